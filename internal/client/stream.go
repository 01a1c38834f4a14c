package client

import (
	"context"
	"errors"
	"io"
	"sync"

	"seance/status"
)

// Stream writes the rows of several machines, and then every change.
type Stream struct {
	Machines []Machine
	Query    string
	Encode   func(status.Row) []byte
	// Warn is told of a machine that fails while others go on.
	Warn func(error)
}

// Run writes until the context ends, or nothing is left to follow.
func (s Stream) Run(ctx context.Context, out io.Writer) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	lines := &backlog{waiting: make(chan struct{}, 1), stop: stop}
	var following sync.WaitGroup
	for _, machine := range s.Machines {
		following.Go(func() {
			err := machine.Follow(ctx, s.Query, func(row status.Row) { lines.add(s.Encode(row)) })
			if err != nil && len(s.Machines) > 1 {
				s.Warn(err)
			} else if err != nil {
				stop(err)
			}
		})
	}
	go func() {
		following.Wait()
		close(lines.waiting)
	}()
	if err := lines.writeTo(out); err != nil || errors.Is(context.Cause(ctx), context.Canceled) {
		return err
	}
	return context.Cause(ctx)
}

// backlog lets journals be read on time however slowly our own output is.
type backlog struct {
	sync.Mutex
	lines   []byte
	waiting chan struct{}
	stop    context.CancelCauseFunc
}

func (b *backlog) add(line []byte) {
	const limit = 256 << 20
	b.Lock()
	defer b.Unlock()
	if len(b.lines) > limit {
		b.stop(errors.New("the reader fell 256 MiB behind, so later events were not printed"))
		return
	}
	b.lines = append(b.lines, line...)
	select {
	case b.waiting <- struct{}{}:
	default:
	}
}

func (b *backlog) writeTo(out io.Writer) error {
	for range b.waiting {
		b.Lock()
		lines := b.lines
		b.lines = nil
		b.Unlock()
		if _, err := out.Write(lines); err != nil {
			return err
		}
	}
	return nil
}
