package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/pprof"
	"testing"
	"time"

	"seance/internal/proc"
	"seance/status"
)

// rows is what a follower reports. It goes no faster than the test takes them.
type rows struct {
	t       *testing.T
	arrived chan status.Row
}

func follow(t *testing.T, run func(context.Context, Follower)) rows {
	ctx, cancel := context.WithCancel(t.Context())
	r, returned := rows{t, make(chan status.Row)}, make(chan struct{})
	go func() {
		defer close(returned)
		run(ctx, Follower{Warn: func(err error) { t.Error(err) }, Row: func(row status.Row) {
			select {
			case r.arrived <- row:
			case <-ctx.Done():
			}
		}})
	}()
	t.Cleanup(func() {
		cancel()
		<-returned
	})
	return r
}

func followAll(t *testing.T, store Store) rows {
	return follow(t, func(ctx context.Context, follower Follower) { _ = store.Follow(ctx, follower) })
}

func (r rows) next() status.Row {
	r.t.Helper()
	select {
	case row := <-r.arrived:
		return row
	case <-time.After(30 * time.Second):
		r.t.Fatal("no row came")
		return status.Row{}
	}
}

func (r rows) expect(wanted ...string) {
	r.t.Helper()
	for _, want := range wanted {
		row := r.next()
		if got := fmt.Sprint(row.Name, " ", row.State, row.Ending); got != want {
			r.t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestAFollowerWhoIsBehindNeitherLosesNorRepeatsARow(t *testing.T) {
	for ending, end := range map[status.Ending]func(*writer){
		status.Quit: func(w *writer) { w.exit(new(0)) },
		status.Crashed: func(w *writer) {
			w.die()
			RetireAbandoned(w.Path())
		},
	} {
		for taken := range 2 { // Behind from before it holds the journal, and from after.
			store := temporary(t)
			w, reported := begin(t, store, "a", Origin{}), followAll(t, store)
			reported.expect("a idle")
			if taken > 0 {
				w.become(status.Idle, "")
				reported.expect("a idle")
			}
			w.become(status.Running, "")
			w.ask()
			w.rotateNow()
			w.become(status.Idle, "")
			end(w)
			reported.expect("a running", "a needs_input", "a needs_input", "a idle", "a exited"+string(ending))
			begin(t, store, "b", Origin{})
			reported.expect("b idle")
		}
	}
}

func TestAFollowerRetiresWhatDiesAndKeepsUpWithWhatComesBack(t *testing.T) {
	store := temporary(t)
	w, reported := begin(t, store, "a", Origin{}), followAll(t, store)
	reported.expect("a idle")
	w.become(status.Idle, "")
	reported.expect("a idle")
	for _, path := range []string{filepath.Join(w.Path(), journalFile), w.Path(), store.root} {
		check(t, os.RemoveAll(path))
		check(t, w.Publish())
		w.ask()
		reported.expect("a needs_input")
	}
	w.die()
	reported.expect("a exitedcrashed")
	if store.endedName(w.ID) == "" {
		t.Fatal("it was not retired")
	}
}

func TestAPollFindsWhatAMacsWatchesMiss(t *testing.T) {
	t.Parallel()
	store := storeAt(filepath.Join(t.TempDir(), "machine"))
	w := begin(t, store, "a", Origin{Supervisor: proc.Identify(os.Getpid())})
	reported := follow(t, func(ctx context.Context, follower Follower) {
		f := store.newFollowing(ctx, follower)
		defer f.release()
		current := f.reportCurrent()
		f.startWatching(true)
		f.run(current)
	})
	reported.expect("a idle")
	w.become(status.Running, "")
	reported.expect("a running")
	// No watch tells of a write through a link elsewhere, nor of a lock that comes free.
	elsewhere := filepath.Join(t.TempDir(), journalFile)
	check(t, os.Link(filepath.Join(w.Path(), journalFile), elsewhere))
	file, err := os.OpenFile(elsewhere, os.O_WRONLY|os.O_APPEND, 0)
	check(t, err)
	w.file.Close()
	w.file = file
	w.ask()
	w.die()
	reported.expect("a needs_input", "a exitedcrashed")
}

func TestFollowingTakesNoThreadForASession(t *testing.T) {
	const sessions = 100
	store := temporary(t)
	for range sessions {
		begin(t, store, "a", Origin{Supervisor: proc.Identify(os.Getpid())})
	}
	before := pprof.Lookup("threadcreate").Count()
	reported := followAll(t, store)
	for range sessions {
		reported.next()
	}
	begin(t, store, "b", Origin{})
	reported.expect("b idle")
	if made := pprof.Lookup("threadcreate").Count() - before; made > sessions/2 {
		t.Fatalf("%d sessions took %d threads", sessions, made)
	}
}
