package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"seance/internal/proc"
	"seance/status"
)

func TestReadingChangesNothing(t *testing.T) {
	store := temporary(t)
	begin(t, store, "live", Origin{})
	dead := begin(t, store, "dead", Origin{})
	dead.die()
	long := time.Now().Add(-time.Hour)
	for _, dir := range []string{filepath.Join(store.live, "00000000"), store.live, filepath.Dir(store.live)} {
		check(t, os.MkdirAll(dir, 0o700))
		check(t, os.Chtimes(dir, long, long))
	}
	check(t, os.Chmod(store.root, 0o755))
	before := everything(t, store.root)

	store, err := Open()
	check(t, err)
	for _, query := range []string{"/", ".", "..", "../live", "./" + dead.ID, dead.ID + "/", "\x00", "00000000"} {
		if session, err := store.Find(query); err == nil {
			t.Errorf("%q found %+v", query, session)
		}
	}
	listing, err := store.List(true)
	check(t, err)
	if len(listing.Sessions) != 2 || listing.Sessions[1].State != status.Exited || everything(t, store.root) != before {
		t.Fatalf("got %+v, and:\n%s\nin place of:\n%s", listing.Sessions, everything(t, store.root), before)
	}

	listing.RetireDead()
	live, _ := names(store.live)
	if info, _ := os.Stat(store.root); len(live) != 1 || store.endedName(dead.ID) == "" || info.Mode().Perm() != 0o700 {
		t.Fatalf("after retiring:\n%s", everything(t, store.root))
	}
}

func TestASessionIsStillReadAfterItsFolderWasRetired(t *testing.T) {
	store := temporary(t)
	begin(t, store, "api", Origin{HermesHome: "/srv/hermes"}).die()
	listing, err := store.List(true)
	check(t, err)
	listing.RetireDead()
	session := listing.Sessions[0]
	origin := session.Origin()
	origin.Reopened = "0a1b2c3d"
	session.KeepOrigin(origin)
	records, err := session.Records(9)
	if kept := session.Origin(); kept.HermesHome != "/srv/hermes" || kept.Reopened != origin.Reopened || len(records) != 2 {
		t.Fatalf("got %+v and %+v, %v", kept, records, err)
	}
}

func TestNothingIsDeletedThatIsNotOurs(t *testing.T) {
	store, long := temporary(t), time.Now().Add(-2*maxAge)
	notes := []string{filepath.Join(store.live, "notes"), filepath.Join(store.ended, "0-notes")}
	for _, dir := range notes {
		check(t, os.Mkdir(dir, 0o700))
		check(t, os.Chtimes(dir, long, long))
	}
	elsewhere := filepath.Join(t.TempDir(), "project", "0a1b2c3d")
	check(t, os.MkdirAll(elsewhere, 0o700))
	check(t, os.Chtimes(elsewhere, long, long))
	for i := range alwaysKept {
		check(t, os.Mkdir(filepath.Join(store.ended, strings.Repeat("1", i+1)+"-00000000"), 0o700))
	}
	retireDead(t, store)
	store.prune(time.Now())
	RetireAbandoned(elsewhere)
	RetireAbandoned("")
	for _, dir := range append(notes, elsewhere) {
		if files, err := os.ReadDir(dir); err != nil || len(files) > 0 {
			t.Errorf("%s has %v: %v", dir, files, err)
		}
	}
}

func TestTheHistoryQuotesNothingHoweverASessionEnds(t *testing.T) {
	for name, end := range map[string]func(*testing.T, *writer){
		"exit":      func(_ *testing.T, w *writer) { w.exit(new(0)) },
		"panic":     func(_ *testing.T, w *writer) { w.Close() },
		"abandoned": func(_ *testing.T, w *writer) { w.die(); RetireAbandoned(w.Path()) },
		"found by several": func(t *testing.T, w *writer) {
			w.die()
			var readers sync.WaitGroup
			for range 4 {
				readers.Go(func() { retireDead(t, w.store) })
			}
			readers.Wait()
		},
		"killed while writing": func(t *testing.T, w *writer) {
			_, _ = w.file.WriteString(`{"v":1,"row":{"detail":"` + secret)
			check(t, os.WriteFile(filepath.Join(w.Path(), nextFile), []byte(secret), 0o600))
			w.die()
			retireDead(t, w.store)
		},
	} {
		t.Run(name, func(t *testing.T) {
			store := temporary(t)
			w := begin(t, store, "api", Origin{})
			w.ask()
			w.rotateNow()
			w.ask()
			end(t, w)
			session, err := store.Find("api")
			check(t, err)
			records, err := session.Records(9)
			check(t, err)
			if stored := everything(t, store.root); strings.Contains(stored, secret) || filepath.Dir(session.Dir) != store.ended {
				t.Fatalf("stored:\n%s", stored)
			}
			if len(records) != 5 || records[1].Row.Detail != "Pending approval" || !session.MidTurn {
				t.Fatalf("got %+v", records)
			}
		})
	}
}

// rotateNow adds a record, which begins a new journal.
func (w *writer) rotateNow() {
	w.Add(Record{Changed: true, Row: w.row})
	_ = w.rotate(w.pending)
	w.pending = nil
}

func TestEndings(t *testing.T) {
	const terminal = "/dev/pts/1"
	self := proc.Identify(os.Getpid())
	exit := func(code int) func(*writer) { return func(w *writer) { w.exit(&code) } }
	kill := func(w *writer) { Session{Dir: w.Path()}.MarkKilled() }
	hangUp := func(w *writer) { MarkHungUp(w.Path()) }
	work := func(w *writer) { w.become(status.Running, "") }
	stop := func(w *writer) { w.become(status.Idle, "") }
	unwrappedExit := func(w *writer) { w.exit(nil) }
	die := (*writer).die
	reboot := func(w *writer) { check(t, writeOrigin(w.Path(), Origin{Boot: "earlier"})) }
	wait := func(w *writer) {
		long := time.Now().Add(-2 * markLife)
		check(t, os.Chtimes(filepath.Join(w.Path(), markHungUp), long, long))
	}
	type steps []func(*writer)
	for name, test := range map[string]struct {
		origin  Origin
		steps   steps
		ending  status.Ending
		midTurn bool
	}{
		"quit":                    {steps: steps{work, stop, exit(0)}, ending: status.Quit},
		"Ctrl-C":                  {steps: steps{exit(130)}, ending: status.Quit},
		"failed":                  {steps: steps{exit(1)}, ending: status.Crashed},
		"out of memory":           {steps: steps{work, exit(137)}, ending: status.Crashed, midTurn: true},
		"seance kill":             {steps: steps{kill, hangUp, exit(137)}, ending: status.Killed},
		"a kill that failed":      {steps: steps{func(w *writer) { Session{Dir: w.Path()}.MarkKilled()() }, exit(0)}, ending: status.Quit},
		"SIGHUP":                  {steps: steps{exit(129)}, ending: status.CutOff},
		"a hang-up, handled":      {steps: steps{work, hangUp, stop, exit(0)}, ending: status.CutOff, midTurn: true},
		"a hang-up, outlived":     {steps: steps{hangUp, wait, exit(0)}, ending: status.Quit},
		"a hang-up, then killed":  {steps: steps{hangUp, die}, ending: status.CutOff},
		"no wrapper":              {steps: steps{unwrappedExit}, ending: status.Quit},
		"no wrapper, in a turn":   {steps: steps{work, unwrappedExit}, ending: status.Crashed, midTurn: true},
		"the wrapper killed":      {Origin{Terminal: terminal}, steps{die, func(w *writer) { RetireAbandoned(w.Path()) }}, status.Crashed, false},
		"seen before its monitor": {Origin{Terminal: terminal, Parent: self}, steps{die}, status.Crashed, false},
		"a piped wrapper killed":  {steps: steps{die}, ending: status.Crashed},
		"a container stopped":     {Origin{Terminal: terminal}, steps{die}, status.CutOff, false},
		"a reboot":                {steps: steps{work, reboot, die}, ending: status.CutOff, midTurn: true},
	} {
		store := temporary(t)
		w := begin(t, store, "api", test.origin)
		for _, step := range test.steps {
			step(w)
		}
		for _, when := range []string{"before", "after"} {
			if got, err := store.Find("api"); got.Ending != test.ending || got.MidTurn != test.midTurn {
				t.Errorf("%s, %s retiring: got %q, mid-turn %v, %v", name, when, got.Ending, got.MidTurn, err)
			}
			retireDead(t, store)
		}
	}
}

func TestThoseLastCutOffTogether(t *testing.T) {
	const second, minute, hour = time.Second, time.Minute, time.Hour
	type end struct {
		name, boot string
		ago        time.Duration // Of its last record.
		recorded   bool
	}
	this, oldTab := proc.Boot(), end{"old tab", "first", 20 * hour, true}
	for name, test := range map[string]struct {
		up   time.Duration
		ends []end
		want []string
	}{
		"none": {hour, nil, nil},
		"each within a minute of the next": {hour, []end{
			{"a", this, 0, true}, {"b", this, 50 * second, true}, {"c", this, 100 * second, true}, {"tab", this, 3 * minute, true},
		}, []string{"a", "b", "c"}},
		"a power cut, and a tab closed since": {hour, []end{
			oldTab, {"busy", "first", 2 * hour, false}, {"idle", "first", 72 * hour, false}, {"tab", this, second, true},
		}, []string{"busy", "idle"}},
		"a tab closed just after another's last signal": {hour, []end{
			{"idle", "first", 9 * hour, false}, {"tab", "first", 9*hour - 30*second, true},
		}, []string{"idle"}},
		"a logout, and tmux ended later": {hour, []end{
			oldTab, {"tmux", "first", 9 * hour, true}, {"tab", "first", 9*hour + 90*second, true},
		}, []string{"tmux", "tab"}},
		"a reboot that only some could record": {hour, []end{
			oldTab, {"tab", "first", hour + 2*minute, true}, {"idle", "first", 9 * hour, false},
		}, []string{"tab", "idle"}},
		"a clock that is behind at the start": {99 * hour, []end{oldTab, {"idle", "first", 9 * hour, false}}, []string{"idle"}},
	} {
		store, now := temporary(t), time.Now()
		begin(t, store, "quit", Origin{}).exit(new(0))
		for _, end := range test.ends {
			w := begin(t, store, end.name, Origin{})
			check(t, writeOrigin(w.Path(), Origin{Boot: end.boot}))
			w.row.Since.Time = now.Add(-end.ago)
			if end.recorded {
				w.row.State, w.row.ExitCode = status.Exited, new(129)
			}
			w.Add(Record{At: w.row.Since, Row: w.row})
			w.Flush()
			w.die()
		}
		retireDead(t, store)
		history, _ := store.List(true)
		var got []string
		for _, session := range lastCutOff(history.Sessions, now.Add(-test.up)) {
			got = append(got, session.Name)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
