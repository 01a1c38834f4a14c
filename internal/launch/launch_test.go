package launch

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"seance/internal/store"
	"seance/status"
)

func TestAnOrderArrivesWholeOrNotAtAll(t *testing.T) {
	sent := order{dir: "/a\nb", umask: 0o27, args: []string{"", "\xff;"}, inherited: []string{"A=d=1"}, variables: []string{"B="}}
	encoded := sent.encode()
	if got, err := decode(encoded); err != nil || !reflect.DeepEqual(got, sent) {
		t.Errorf("got %#v and %v, want %#v", got, err, sent)
	}
	for length := range len(encoded) {
		if _, err := decode(encoded[:length]); err == nil {
			t.Errorf("%q passed for a whole order", encoded[:length])
		}
	}
}

func TestThePaneDescribesTheTerminalAndTheCallerAllElse(t *testing.T) {
	o := order{inherited: []string{"KEY=caller", "TERM=xterm", "TMUX_TMPDIR=/t", "COLUMNS=7", "NVIM=/socket", "SEANCE_SURFACE_ID=1"}}
	got := o.environmentIn([]string{"KEY=server", "OTHER=server", "TERM=tmux", "TMUX_PANE=%1"})
	if want := []string{"KEY=caller", "TMUX_TMPDIR=/t", "TERM=tmux", "TMUX_PANE=%1"}; !slices.Equal(got, want) {
		t.Errorf("Hermes gets %q, want %q", got, want)
	}
}

func TestWhichSessionsAreReopened(t *testing.T) {
	noon := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	ended := func(id, conversation string, ending status.Ending, started, until time.Duration) store.Session {
		row := status.Row{ID: id, SessionID: conversation, Ending: ending, Started: status.Time{Time: noon.Add(started)}}
		row.State, row.Since = status.Exited, status.Time{Time: noon.Add(until)}
		return store.Session{Row: row}
	}
	const hour = time.Hour
	other, gateway := ended("other", "", status.CutOff, 0, 3*hour), ended("gateway", "", status.CutOff, 0, 3*hour)
	other.Agent, gateway.Surface = "codex", "gateway"
	live := ended("live", "3", "", 2*hour, 2*hour)
	live.State = status.Idle
	daemon := ended("daemon", "1", "", 0, hour)
	daemon.State, daemon.Surface = status.Idle, "gateway"
	history := []store.Session{
		daemon,
		ended("unused", "", status.CutOff, time.Minute, hour), ended("api", "1", status.CutOff, 0, hour+time.Second),
		ended("failed-start", "1", status.Killed, 2*hour, 2*hour), ended("second-terminal", "1", status.Quit, time.Minute, 2*time.Minute),
		ended("reopened", "2", status.CutOff, 0, hour),
		ended("open-by-hand", "3", status.CutOff, 0, hour), live,
		ended("finished-by-hand", "4", status.CutOff, 0, hour), ended("finisher", "4", status.Quit, 2*hour, 3*hour),
		ended("old-tab", "5", status.CutOff, 0, hour/2), ended("crashed", "6", status.Crashed, 0, hour),
		// These were cut off last, and must not hide the rest.
		ended("one-shot", "7", status.CutOff, 0, 3*hour), ended("piped", "8", status.CutOff, 0, 3*hour), other, gateway,
	}
	var ids []string
	for _, session := range cutOff(history, func(s store.Session) store.Origin {
		origin := store.Origin{Terminal: "/dev/pts/1", NoChat: s.ID == "one-shot"}
		switch s.ID {
		case "reopened":
			origin.Reopened = "since-pruned"
		case "piped":
			origin.Terminal = ""
		}
		return origin
	}) {
		ids = append(ids, session.ID)
	}
	if got, want := strings.Join(ids, " "), "api unused"; got != want {
		t.Errorf("%q are reopened, want %q", got, want)
	}
}
