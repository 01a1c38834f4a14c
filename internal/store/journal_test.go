package store

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"seance/status"
)

func TestWhatIsDeletedComesBackUnlessItWasPurged(t *testing.T) {
	store := temporary(t)
	w := begin(t, store, "api", Origin{})
	for _, path := range []string{filepath.Join(w.Path(), journalFile), w.Path(), store.root} {
		check(t, os.RemoveAll(path))
		w.become(status.Running, "")
		if !w.Deleted() {
			t.Fatalf("the loss of %s went unnoticed", path)
		}
		check(t, w.Publish())
		w.become(status.Running, path)
		if session, err := store.Find("api:1"); session.Detail != path || w.Deleted() {
			t.Fatalf("got %+v, %v", session, err)
		}
	}
	if other := begin(t, store, "api", Origin{}); other.Number() != 2 {
		t.Fatalf("the next number is %d", other.Number())
	}
	check(t, store.Purge())
	w.exit(new(0))
	if _, err := os.Stat(store.root); w.Deleted() || !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("the history came back: %v", err)
	}
}

func TestSessionsThatStartAtOnceGetNumbersOfTheirOwn(t *testing.T) {
	store := temporary(t)
	writers := make([]*writer, 2*inOrder)
	var starting sync.WaitGroup
	for i := range writers {
		starting.Go(func() { writers[i] = begin(t, store, "api", Origin{}) })
	}
	starting.Wait()
	holders := map[int]*writer{}
	for _, w := range writers {
		holders[w.Number()] = w
	}
	if len(holders) != len(writers) || holders[0] != nil || holders[1] == nil || holders[inOrder] == nil {
		t.Fatalf("got %v", holders)
	}
	holders[3].die()
	if next := begin(t, store, "api", Origin{}); next.Number() != 3 {
		t.Fatalf("the next number is %d", next.Number())
	}
}

func TestEachNameCountsFromOneAndARenameKeepsTheNumberUnlessItIsTaken(t *testing.T) {
	store := temporary(t)
	web, first, second := begin(t, store, "web", Origin{}), begin(t, store, "api", Origin{}), begin(t, store, "api", Origin{})
	numbers := func() [3]int { return [3]int{web.Number(), first.Number(), second.Number()} }
	if got := numbers(); got != [3]int{1, 1, 2} {
		t.Fatalf("the numbers are %v", got)
	}
	for _, renamed := range []*writer{second, first} {
		renamed.Add(Record{Row: status.Row{ID: renamed.ID, Name: "web"}})
	}
	if got := numbers(); got != [3]int{1, 3, 2} {
		t.Fatalf("after two renames the numbers are %v", got)
	}
}

func TestASharedNameNeedsAHandleUnlessOneIsAsking(t *testing.T) {
	store := temporary(t)
	begin(t, store, "api", Origin{}).exit(new(0))
	first, second := begin(t, store, "api", Origin{}), begin(t, store, "api", Origin{})
	for query, want := range map[string]string{"api:1": first.ID, "api:2": second.ID, "api:3": "", "web:1": "", "api:": "", "api": ""} {
		if session, _ := store.FindAsking(query); session.ID != want {
			t.Errorf("%s found %q, want %q", query, session.ID, want)
		}
	}
	second.ask()
	if _, err := store.Find("api"); err == nil || !strings.Contains(err.Error(), "api:1") || !strings.Contains(err.Error(), "api:2") {
		t.Errorf("got %v", err)
	}
	if session, err := store.FindAsking("api"); session.ID != second.ID {
		t.Errorf("got %+v, %v", session, err)
	}
	first.ask()
	if session, err := store.FindAsking("api"); err == nil {
		t.Errorf("of two that ask, it took %+v", session)
	}
}

func TestTheStoreIsNotMadeInAnotherUsersFolder(t *testing.T) {
	const root, ann, bob = 0, 1000, 1001
	if mayBuildIn(ann, 0o755, root) || mayBuildIn(ann, 0o777, bob) {
		t.Error("another's folder was allowed")
	}
	if !mayBuildIn(ann, 0o700, ann) || !mayBuildIn(root, 0o775, ann) || !mayBuildIn(bob, 0o777|fs.ModeSticky, ann) {
		t.Error("a folder of one's own, or for all, was refused")
	}
}

func TestASocketInALongPathIsReachedAsOnAMac(t *testing.T) {
	const macLimit = 104
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 40))
	check(t, os.Mkdir(dir, 0o700))
	var used string
	check(t, atShortPath(dir, macLimit, func(address string) error {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: address})
		check(t, err)
		listener.SetUnlinkOnClose(false)
		t.Cleanup(func() { listener.Close() })
		return nil
	}))
	check(t, atShortPath(dir, macLimit, func(address string) error {
		used = address
		conn, err := net.Dial("unix", address)
		check(t, err)
		return conn.Close()
	}))
	if _, err := os.Lstat(filepath.Dir(filepath.Dir(used))); err == nil || len(used) >= macLimit {
		t.Fatalf("%s was too long, or is still there", used)
	}
}
