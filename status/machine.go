package status

import (
	"cmp"
	"reflect"
	"slices"
	"time"
)

// Machine fuses signals into a row. docs/status.md gives its rules in prose.
type Machine struct {
	row   Row
	facts Row // The row, less what is derived from the rest of the machine.

	foreign    bool // The program is not Hermes, so its keys and its screen mean nothing.
	unattended bool
	attended   bool // Somebody was at the terminal at the latest signal.
	suspended  bool
	heard      bool // A hook has arrived, so turns need no other witness.

	turns     []*turn // Open, oldest first.
	ended     recentIDs
	subagents []*subagent
	work      taskList
	jobs      taskList
	chats     []chat
	next      expectation
	// strays are the prompts that the plugin reports outside any turn, as from a script that a
	// subagent runs. No hook would end a turn opened for them.
	strays promptList

	start   startUp
	report  Report // The one that stands, if any.
	screen  screen
	display display
	keys    keys

	started  int // Counts own turns.
	hooked   int // The latest of them that a hook reported.
	prompted int // Counts prompts.
	last     lastTurn
	results  []Result
	answer   Answer
}

// Answer is Hermes's word that a prompt was answered.
type Answer struct {
	Prompt int
	Choice string
}

// View is all that the machine knows, for those who drive or announce a session.
type View struct {
	Row
	Prompts    []Prompt // Open, oldest first.
	OwnTurn    int      // The latest open turn of the session's own, or 0.
	Turns      int      // How many own turns have started.
	Hooked     int      // The latest own turn that a hook reported.
	Results    []Result // The last few, oldest first.
	Answer     Answer
	LastCtrlC  time.Time
	Stopper    Request // How to ask the plugin to stop OwnTurn.
	Unattended bool    // Nobody types into this session, as with a gateway.
	Next       Reason  // Why Running is held for a turn that has not begun, or "".
}

// New returns the machine of a session that has just started. The agent is Hermes unless the row
// names another.
func New(row Row, launch Launch) *Machine {
	m := &Machine{facts: row, foreign: cmp.Or(row.Agent, AgentHermes) != AgentHermes, unattended: launch.Service}
	m.start = startUp{launch, row.Started.Add(startPatience)}
	m.row = m.derive(row.Started.Time)
	return m
}

// Row returns the current row.
func (m *Machine) Row() Row { return m.row }

// View returns a copy of what the machine knows.
func (m *Machine) View() View {
	view := View{
		Row: m.row, Prompts: m.prompts(), Turns: m.started, Hooked: m.hooked, Results: slices.Clone(m.results),
		Answer: m.answer, LastCtrlC: m.keys.ctrlCAt, Unattended: m.unattended, Next: m.next.why,
	}
	for _, t := range m.ownTurns() {
		view.OwnTurn, view.Stopper = t.serial, t.stopper
	}
	return view
}

// Apply takes in one signal, and reports whether the row changed.
func (m *Machine) Apply(s Signal) bool {
	if m.row.State == Exited {
		return false
	}
	m.attended = s.Attended
	m.expire(s.At)
	switch s.Source {
	case Hook:
		m.applyHook(s)
	case Reports:
		m.applyReport(s.Report, s.At)
	case Screen:
		m.applyLook(s.Look, s.At)
	case Keys:
		m.applyKey(s)
	default:
		m.applyFact(s)
	}
	next := m.derive(s.At)
	if s.Kind == Exit {
		next = m.exited(next, s)
	}
	changed := !reflect.DeepEqual(&next, &m.row)
	m.row = next
	return changed
}

func (m *Machine) exited(row Row, s Signal) Row {
	if m.foreign { // Programs clear their report just before they exit.
		row.Outcome = m.last.Outcome
	}
	row.ExitCode = s.Code
	return row.Ended(s.At)
}

// Deadline returns when the machine next needs a Timeout signal, or the zero time.
func (m *Machine) Deadline() time.Time {
	deadlines := []time.Time{m.start.overdueAt, m.screen.expires, m.display.provenAt, m.next.until}
	for _, t := range m.turns {
		deadlines = append(deadlines, t.stop.until, t.verdictBy)
	}
	for _, sub := range m.subagents {
		deadlines = append(deadlines, sub.lapses)
	}
	deadlines = slices.DeleteFunc(deadlines, time.Time.IsZero)
	if len(deadlines) == 0 || m.row.State == Exited {
		return time.Time{}
	}
	return slices.MinFunc(deadlines, time.Time.Compare)
}

// expire acts on the deadlines that have passed.
func (m *Machine) expire(now time.Time) {
	passed := func(deadline time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }
	if passed(m.start.overdueAt) {
		m.start.overdueAt = time.Time{}
	}
	if passed(m.screen.expires) {
		m.lookExpired(now)
	}
	for _, t := range slices.Clone(m.turns) {
		if passed(t.verdictBy) {
			m.end(t, Completed, "", now)
		} else if passed(t.stop.until) {
			m.judgeStop(t, now)
		}
	}
	if passed(m.display.provenAt) {
		m.idleProven(now)
	}
	m.subagents = slices.DeleteFunc(m.subagents, func(sub *subagent) bool { return passed(sub.lapses) })
	if passed(m.next.until) {
		m.nothingCame(now)
	}
}
