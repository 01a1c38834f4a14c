package store

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"seance/status"
)

func temporary(t *testing.T) Store {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	store, err := Open()
	if err == nil {
		err = store.prepare()
	}
	if err != nil {
		t.Fatal(err)
	}
	return store
}

// The sample was written by format 1, and must open in every later release.
func TestFormatOneOpensWhole(t *testing.T) {
	store := temporary(t)
	if err := os.CopyFS(filepath.Join(store.ended, "1798900000000000-0a1b2c3d"), os.DirFS("testdata/format1")); err != nil {
		t.Fatal(err)
	}
	session, err := store.Find("api")
	at := func(second int) status.Time {
		return status.Time{Time: time.Date(2027, 1, 2, 12, 0, second, 1000, time.UTC)}
	}
	want := status.Row{
		ID: "0a1b2c3d", Name: "api", Started: at(0), PID: 42, Cwd: "/srv/api", TTY: "/dev/pts/3", Host: "box", Profile: "coder",
		Activity: status.Activity{State: status.Exited, Confirmed: true, Outcome: status.Completed, Since: at(9)},
		Model:    "m", Surface: "tui", SessionID: "s1", Tokens: 1010, ExitCode: new(3),
		Agent: "hermes", Ending: status.Crashed,
	}
	if err != nil || !reflect.DeepEqual(session.Row, want) {
		t.Fatalf("got %+v, %v", session.Row, err)
	}
	if origin := session.Origin(); origin.HermesHome != "/srv/hermes" || origin.Leftovers[0].Start != "b:9" {
		t.Fatalf("got %+v", origin)
	}
}

func TestALiveSessionOfFormatOneIsListed(t *testing.T) {
	store := temporary(t)
	// The place and the lock are spelled out, since a wrapper that is running cannot change them.
	machine := fnv.New32a()
	machine.Write(machineIdentity())
	path := fmt.Sprintf("%s/seance/%08x/live/0a1b2c3d", os.Getenv("XDG_STATE_HOME"), machine.Sum32())
	check(t, os.CopyFS(path, os.DirFS("testdata/format1")))
	held, err := os.Open(path)
	check(t, err)
	check(t, syscall.Flock(int(held.Fd()), syscall.LOCK_EX))
	sample, err := os.ReadFile(path + "/journal")
	check(t, err)
	check(t, os.WriteFile(path+"/journal", []byte(strings.Replace(string(sample), `"exited"`, `"running"`, 1)), 0o600))
	listing, err := store.List(false)
	check(t, err)
	listing.RetireDead()
	if session, err := store.Find("api"); session.State != status.Running || session.Agent != "hermes" || session.Handle() != "0a1b2c3d" {
		t.Fatalf("got %+v, %v", session, err)
	}
	check(t, held.Close())
	if session, err := store.Find("api"); session.Ending != status.CutOff || !session.MidTurn {
		t.Fatalf("once its boot is over, got %+v, %v", session, err)
	}
}

func TestTheHistoryIsBoundedEvenWhenTheClockJumps(t *testing.T) {
	store, now := temporary(t), time.Now()
	for i := range maxEnded + 20 {
		if err := os.Mkdir(filepath.Join(store.ended, fmt.Sprintf("%016d-%08x", now.Add(-time.Duration(i)*time.Minute).UnixMicro(), i)), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	const year = 365 * 24 * time.Hour
	for _, test := range []struct {
		jump time.Duration
		kept int
	}{{-year, maxEnded}, {maxAge - 500*time.Minute, 500}, {year, alwaysKept}} {
		store.prune(now.Add(test.jump))
		left, _ := names(store.ended)
		if newest, _ := filepath.Glob(filepath.Join(store.ended, "*-00000000")); len(left) != test.kept || len(newest) != 1 {
			t.Fatalf("after %v, %d are left, want %d", test.jump, len(left), test.kept)
		}
	}
}

// A session's deadlines use the monotonic clock, so only its stamps can run backwards.
func TestTheLastRecordWinsWhateverItsTime(t *testing.T) {
	store := temporary(t)
	journal := store.NewJournal()
	if err := journal.Publish(); err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	for i, state := range []status.State{status.Running, status.Idle} {
		at := status.Time{Time: time.Now().Add(-time.Duration(i) * 24 * time.Hour)}
		journal.Add(Record{At: at, Row: status.Row{ID: journal.ID, Activity: status.Activity{State: state, Since: at}}})
		journal.Flush()
	}
	if session, err := store.Find(journal.ID); session.State != status.Idle {
		t.Fatalf("got %+v, %v", session, err)
	}
}
