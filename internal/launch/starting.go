package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"seance/internal/family"
	"seance/internal/proc"
	"seance/internal/store"
	"seance/internal/tmux"
	"seance/status"
)

const (
	// ownTime bounds each step that waits on tmux or the wrapper alone, and takes milliseconds.
	ownTime = 30 * time.Second
	// A screen that waits at a question for this many glances, a second apart, is a dialog.
	glanceEvery, dialogGlances = time.Second, 3
)

var (
	errLost   = errors.New("cannot follow the new session; see `seance doctor`")
	errExited = errors.New("Hermes exited before it took a prompt")                                                   //nolint:staticcheck // A name.
	errDialog = errors.New("Hermes stopped at a dialog, and was ended; run `hermes` in a terminal to deal with that") //nolint:staticcheck // A name.
)

// starting is a window on its way to being a session that takes a prompt.
type starting struct {
	ctx     context.Context
	stored  store.Store
	window  tmux.Window
	process proc.ID
	exited  context.Context // Ends when the window's process does.
	rows    <-chan status.Row
	row     status.Row // The latest.
}

func watch(ctx context.Context, stored store.Store, window tmux.Window) (*starting, func()) {
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	exited, exit := context.WithCancelCause(context.WithoutCancel(ctx))
	process := proc.Identify(window.PID)
	go func() {
		process.Await(watching)
		exit(errExited)
	}()
	return &starting{ctx: ctx, stored: stored, window: window, process: process, exited: exited, rows: rowsOf(watching, stored, window.PID)}, stop
}

// begin starts the wrapper, and waits for its first row. It does not heed the caller's giving up:
// a session whose id is unknown could only be cut off, and would then be one to reopen.
func (s *starting) begin(socket *handover, o order) error {
	ctx, cancel := context.WithTimeoutCause(s.exited, ownTime, errors.New("Hermes got no session, and was ended")) //nolint:staticcheck // A name.
	defer cancel()
	if err := s.window.Hold(ctx); err != nil {
		return err
	}
	if err := socket.give(ctx, o); err != nil {
		return err
	}
	select {
	case row, followed := <-s.rows:
		s.row = row
		if !followed {
			return errLost
		}
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// finish waits until Hermes takes a prompt, and hands the window to the user.
func (s *starting) finish() error {
	glance := time.NewTicker(glanceEvery)
	defer glance.Stop()
	var last tmux.Screen
	for waited := 0; !takesPrompts(s.row); {
		if s.row.State == status.NeedsInput && s.row.Confirmed || waited == dialogGlances {
			return errDialog
		}
		select {
		case row, followed := <-s.rows:
			if !followed {
				return errLost
			}
			s.row = row
		case <-glance.C:
			screen := s.window.Screen(s.ctx)
			waited++
			if screen != last || !screen.MidLine || s.isWorking() {
				waited = 0
			}
			last = screen
		case <-s.exited.Done():
			return errExited
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		}
	}
	err := s.window.Release(s.ctx)
	return cmp.Or(context.Cause(s.ctx), err)
}

// takesPrompts counts a turn too: Hermes's arguments may have given it its first.
func takesPrompts(row status.Row) bool {
	return row.Confirmed && (row.State == status.Idle || row.State == status.Running)
}

// isWorking tells a slow start from a question. Those of Hermes's set-up come before its UI and its
// plugins, so they reach no row.
func (s *starting) isWorking() bool {
	table, err := proc.Snapshot()
	tree := table.Tree([]proc.ID{s.process}, func(proc.Process) bool { return false })
	proc.Measure(tree)
	return err != nil || slices.ContainsFunc(tree, func(member proc.Process) bool { return member.CPU >= 1 })
}

// abandon ends what was started, and adds what it showed to the error.
func (s *starting) abandon(cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), ownTime)
	defer cancel()
	screen := s.window.Screen(ctx)
	if s.row.ID != "" {
		_, _ = family.KillAll(s.stored, []string{s.row.ID}, true) // If that fails, losing its terminal ends it.
	}
	s.window.Close(ctx)
	if screen.Text == "" {
		return cause
	}
	return fmt.Errorf("%w. Its screen:\n%s", cause, screen.Text)
}
