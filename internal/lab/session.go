package lab

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"seance/internal/hermes"
	"seance/status"
)

// The flags that choose Hermes's two UIs.
const (
	Classic = "--cli"
	TUI     = "--tui"
)

// UncollapsedPastes is config that makes Hermes show a paste of many lines as if they had been typed.
const UncollapsedPastes = "paste_collapse_threshold: 0\npaste_collapse_threshold_fallback: 0\n"

// Events is all that one `seance events` has printed.
type Events struct {
	// Stop ends the command.
	Stop func()

	lab  *Lab
	lock sync.Mutex
	rows []status.Row
}

// Events starts `seance events` with these arguments.
func (l *Lab) Events(args ...string) *Events {
	l.T.Helper()
	events := &Events{lab: l}
	command := l.Command(append([]string{"seance", "events"}, args...)...)
	output, err := command.StdoutPipe()
	l.Check(err)
	l.Check(command.Start())
	events.Stop = func() { _ = command.Process.Kill() }
	go func() {
		defer command.Wait() //nolint:errcheck // It is killed with the lab.
		for decoder := json.NewDecoder(output); ; {
			var row status.Row
			if decoder.Decode(&row) != nil {
				return
			}
			events.lock.Lock()
			events.rows = append(events.rows, row)
			events.lock.Unlock()
		}
	}()
	return events
}

// Of returns the rows of the sessions with this name, or of all for "".
func (e *Events) Of(name string) []status.Row {
	e.lock.Lock()
	defer e.lock.Unlock()
	return slices.DeleteFunc(slices.Clone(e.rows), func(row status.Row) bool { return name != "" && row.Name != name })
}

// Row returns the latest row with this name.
func (e *Events) Row(name string) status.Row {
	rows := append([]status.Row{{}}, e.Of(name)...)
	return rows[len(rows)-1]
}

// Await waits until the named session's row satisfies the condition.
func (e *Events) Await(name, what string, holds func(status.Row) bool, evidence ...func() string) (row status.Row) {
	e.lab.T.Helper()
	explain := func() string { return e.lab.Try("seance", "explain", "--details", name).Stdout }
	e.lab.Until(name+": "+what, func() bool {
		row = e.Row(name)
		return holds(row)
	}, append(evidence, explain)...)
	return row
}

// Session is a wrapped Hermes on a terminal, and its rows.
type Session struct {
	*Terminal
	Name   string
	Events *Events
	marked int
}

// session starts a command. A test that fails gets the session's signals and screen, since a race
// may not show itself twice.
func (l *Lab) session(name string, argv ...string) *Session {
	l.T.Helper()
	s := &Session{Name: name, Events: l.Events(), Terminal: l.Start(append([]string{"SEANCE_NAME=" + name}, argv...)...)}
	l.T.Cleanup(func() {
		if l.T.Failed() {
			l.T.Logf("%s%s", l.Try("seance", "explain", "--details", "--last=30", name).Stdout, s.Text())
		}
	})
	return s
}

// Watch runs a command that starts a session of this name, and waits for its row.
func (l *Lab) Watch(name string, argv ...string) *Session {
	l.T.Helper()
	s := l.session(name, argv...)
	s.AwaitRow("a row", func(row status.Row) bool { return row.ID != "" })
	return s
}

// WatchInShell is Watch for a line typed into a shell with job control.
func (l *Lab) WatchInShell(name, line string) *Session {
	l.T.Helper()
	s := l.session(name, "bash", "--norc", "-i")
	s.Await("$")
	s.Press(line + "\r")
	s.AwaitRow("a row", func(row status.Row) bool { return row.ID != "" })
	return s
}

// Hermes starts real Hermes in one of its UIs, and waits for its prompt.
func (l *Lab) Hermes(name, ui string, args ...string) *Session {
	l.T.Helper()
	s := l.Watch(name, append([]string{"hermes", ui}, args...)...)
	s.AwaitPrompt()
	return s
}

// Submit enters a prompt once Hermes is ready for one, and waits for the row to change.
// Trail then starts here.
func (s *Session) Submit(prompt string) {
	s.Lab.T.Helper()
	s.AwaitPrompt()
	if row := s.Row(); row.Outcome == status.Interrupted && row.Surface == hermes.SurfaceClassic {
		s.outlastFlush()
	}
	s.Mark()
	s.Type(prompt)
	s.AwaitRow("the turn to start", func(status.Row) bool { return len(s.states()) > 0 })
}

// outlastFlush waits until the classic UI keeps what is typed. Just after an interrupt it shows its
// prompt, and then throws away all that is unread.
func (s *Session) outlastFlush() {
	s.Lab.T.Helper()
	time.Sleep(hermes.FlushTime) // Nothing on the screen tells that it is over.
	s.AwaitPrompt()
}

// Row returns the latest row.
func (s *Session) Row() status.Row { return s.Events.Row(s.Name) }

// AwaitRow waits until the row satisfies the condition.
func (s *Session) AwaitRow(what string, holds func(status.Row) bool) status.Row {
	s.Lab.T.Helper()
	return s.Events.Await(s.Name, what, holds)
}

// Confirmed is the condition that a row is in a confirmed state, with a detail that starts as given.
func Confirmed(state status.State, detail string) func(status.Row) bool {
	return func(row status.Row) bool {
		return row.State == state && row.Confirmed && strings.HasPrefix(row.Detail, detail)
	}
}

// AwaitState waits until the row is Confirmed.
func (s *Session) AwaitState(state status.State, detail string) status.Row {
	s.Lab.T.Helper()
	return s.AwaitRow(fmt.Sprintf("%s %q", state, detail), Confirmed(state, detail))
}

// Mark makes Trail start here.
func (s *Session) Mark() { s.marked = len(s.Events.Of(s.Name)) - 1 }

func (s *Session) states() []string {
	var states []string
	for _, row := range s.Events.Of(s.Name)[s.marked:] {
		states = append(states, string(row.State))
	}
	return slices.Compact(states)[1:]
}

// Trail returns every state that the session has passed through since the mark.
func (s *Session) Trail() string { return strings.Join(s.states(), " ") }
