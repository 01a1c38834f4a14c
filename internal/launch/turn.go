package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"seance/internal/store"
	"seance/status"
)

// takeTurn lets one start at a time go from looking at the sessions to having a row among them,
// so that two cannot both find a name or a conversation free.
func takeTurn(ctx context.Context, stored store.Store) (release func(), err error) {
	if err := os.MkdirAll(stored.Root(), 0o700); err != nil {
		return nil, fmt.Errorf("cannot keep sessions: %w", err)
	}
	file, err := os.OpenFile(filepath.Join(stored.Root(), store.StartingLock), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot keep sessions: %w", err)
	}
	for {
		switch err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); {
		case err == nil:
			return sync.OnceFunc(func() { file.Close() }), nil
		case !errors.Is(err, unix.EWOULDBLOCK):
			file.Close()
			return nil, fmt.Errorf("cannot lock %s: %w", file.Name(), err)
		}
		select {
		case <-ctx.Done():
			file.Close()
			return nil, fmt.Errorf("another `seance new` or `seance resume` is stuck: %w", context.Cause(ctx))
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// rowsOf delivers the rows of the session that this process is about to supervise, until the
// context ends. The channel is closed if they cannot be followed.
func rowsOf(ctx context.Context, stored store.Store, supervisor int) <-chan status.Row {
	rows := make(chan status.Row)
	began := time.Now().Add(-time.Minute) // Only to spare reading the origin of every session.
	ours := map[string]bool{}
	deliver := func(row status.Row) {
		if _, seen := ours[row.ID]; !seen && row.Started.After(began) {
			session, err := stored.ByID(row.ID)
			ours[row.ID] = err == nil && session.Origin().Supervisor.PID == supervisor
		}
		if ours[row.ID] {
			select {
			case rows <- row:
			case <-ctx.Done():
			}
		}
	}
	go func() {
		defer close(rows)
		_ = stored.Follow(ctx, store.Follower{Row: deliver}) // The wrapper meets the same fault, and shows it.
	}()
	return rows
}
