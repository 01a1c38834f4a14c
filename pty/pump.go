package pty

import (
	"errors"
	"math"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	forever  = -time.Millisecond
	noCancel = -1
	// floodPasses is how many reads in a row, with no wait between, show a flood.
	floodPasses = 2
)

// pump runs one direction of the relay, in a goroutine that can be stopped while it waits.
// A plain blocking read would go on to take a key that was meant for the shell.
type pump struct {
	source   *os.File // What Go's poller waits on, or nil.
	wake     *os.File
	stopping atomic.Bool
	done     chan struct{}
}

// passer reads once and passes that on. It stops waiting when cancel is readable.
type passer func(buffer []byte, cancel int) (int, error)

// start calls pass whenever fd has something to read, until that fails or finds the end.
func (p *pump) start(fd int, pass passer) error {
	if p.done != nil {
		return nil
	}
	source, err := readiness(fd)
	if err != nil {
		return err
	}
	cancel, wake, err := os.Pipe()
	if err != nil {
		source.Close()
		return err
	}
	p.source, p.wake, p.done = source, wake, make(chan struct{})
	p.stopping.Store(false)
	go func() {
		defer close(p.done)
		defer cancel.Close()
		p.run(fd, int(cancel.Fd()), pass)
	}()
	return nil
}

// run waits in Go's poller where that takes terminals. One thread then carries a key in and its
// echo out, which after a pause is a fifth faster than waking two.
func (p *pump) run(fd, cancel int, pass passer) {
	buffer := make([]byte, chunkSize)
	ended := false
	passUpTo := func(limit int) (more bool) {
		for passes := 0; passes < limit && !p.stopping.Load(); passes++ {
			if n, err := pass(buffer, cancel); n <= 0 && !errors.Is(err, unix.EINTR) {
				ended = !again(err)
				return false
			}
		}
		ended = p.stopping.Load()
		return !ended
	}
	if poller, err := p.source.SyscallConn(); err == nil {
		_ = poller.Read(func(source uintptr) (leave bool) {
			if !passUpTo(floodPasses) {
				return ended
			}
			unwatch(int(source), fd) // In a flood, each arrival would wake an idle thread for nothing.
			passUpTo(math.MaxInt)
			return ended || watch(int(source), fd) != nil
		})
	}
	for !ended && await(fd, false, cancel, forever) {
		passUpTo(math.MaxInt)
	}
}

func (p *pump) stop() {
	if p.done != nil {
		p.stopping.Store(true)
		p.wake.Close()
		p.source.Close()
		<-p.done
		p.done = nil
	}
}

func again(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

// writeAll writes to a non-blocking descriptor. It gives up when cancelled, or when the reader
// has taken nothing for the whole of its patience.
func writeAll(fd int, data []byte, cancel int, patience time.Duration) error {
	var stalled time.Time
	for len(data) > 0 {
		n, err := write(fd, data)
		switch {
		case err == nil:
			data, stalled = data[n:], time.Time{}
		case !again(err):
			return err
		case stalled.IsZero():
			stalled = time.Now()
		case patience >= 0 && time.Since(stalled) >= patience:
			return os.ErrDeadlineExceeded
		}
		if len(data) > 0 && !await(fd, true, cancel, patience) {
			return os.ErrClosed
		}
	}
	return nil
}
