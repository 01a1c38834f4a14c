package old

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"time"
)

const (
	// sessionStartLapse is how long on_session_start, which can fire with no turn, shows Running.
	sessionStartLapse = 2 * time.Second
	// followUpHold bridges the gap before a turn that is about to start by itself.
	followUpHold = 500 * time.Millisecond
	// handOverHold is the same for the turn that takes a subagent's result, which all but always
	// comes, and on a busy machine can take over a second to.
	handOverHold = 3 * time.Second
	// verdictWait is how long a reply waits for the hook that tells whether the turn failed.
	verdictWait = 250 * time.Millisecond
	// interruptProof is how long Ctrl-C is believed without evidence.
	interruptProof = 5 * time.Second
	// idleScreenProof is how long an idle screen takes to end a turn whose end was missed.
	idleScreenProof = time.Second
	// screenLag is how far a redraw may trail the hook for the same event.
	screenLag = 300 * time.Millisecond
	// keyLag is how long Hermes may go on starting work before it has read a Ctrl-C.
	keyLag = 300 * time.Millisecond
	// subagentLapse bounds a subagent that has no turn open, in case its stop never comes.
	subagentLapse = 15 * time.Second
)

// Machine fuses signals into a row. docs/status.md gives its rules in prose.
type Machine struct {
	row   Row
	facts Row // The row, less what is derived from the rest of the machine.

	// turnless holds the prompts that the plugin reports outside any turn, as from a script that a
	// subagent runs. No hook would end a turn opened for them.
	turnless turn

	turns      []*turn // Open, oldest first.
	ended      recentIDs
	subagents  []*subagent
	chats      []Conversation
	screen     screen
	holdUntil  time.Time
	stopped    bool
	unattended bool
	heard      bool // A hook has arrived, so the screen is not the only witness.

	started   int // Counts own turns.
	hooked    int // The latest of them that a hook reported.
	prompted  int // Counts prompts.
	last      Result
	results   []Result
	answer    Answer
	lastCtrlC time.Time
}

// Result is how one of the session's own turns ended.
type Result struct {
	Turn    int
	Outcome Outcome
	Cause   string
	Reply   string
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
	OwnTurn    int      // The open turn that is no subagent's, or 0.
	Turns      int      // How many own turns have started.
	Hooked     int      // The latest own turn that a hook reported.
	Results    []Result // The last few, oldest first.
	Answer     Answer
	LastCtrlC  time.Time
	Unattended bool   // Nobody types into this session, as with a gateway.
	Next       Reason // Why Running is held for a turn that has not begun, or "".
}

// Reason is why another turn is expected.
type Reason string

// New returns the machine of an idle session.
func New(row Row) *Machine {
	row.Activity = Activity{State: Idle, Confirmed: true, Since: row.Started}
	return &Machine{row: row, facts: row, unattended: row.Surface != ""}
}

// Row returns the current row.
func (m *Machine) Row() Row { return m.row }

// View returns a copy of what the machine knows.
func (m *Machine) View() View {
	view := View{
		Row: m.row, Prompts: m.prompts(), Turns: m.started, Hooked: m.hooked,
		Results: slices.Clone(m.results), Answer: m.answer, LastCtrlC: m.lastCtrlC, Unattended: m.unattended,
	}
	if own := m.ownTurns(); len(own) > 0 {
		view.OwnTurn = own[len(own)-1].serial
	}
	return view
}

// Apply takes in one signal, and reports whether the row changed.
func (m *Machine) Apply(s Signal) bool {
	if m.row.State == Exited {
		return false
	}
	m.expire(s.At)
	switch s.Source {
	case Hook:
		m.applyHook(s)
	case Keys:
		m.applyKey(s)
	case Screen:
		m.applyLook(s.Look, s.At)
	default:
		m.applyFact(s)
	}
	next := m.derive(s.At)
	if s.Kind == Exit {
		next = next.Ended(s.At)
		next.ExitCode = s.Code
	}
	changed := !reflect.DeepEqual(&next, &m.row)
	m.row = next
	return changed
}

func (m *Machine) applyFact(s Signal) {
	switch s.Kind {
	case Stop, Continue:
		m.stopped = s.Kind == Stop
	case Rename:
		m.facts.Name = s.Name
	case WorkerGone:
		m.endWhere(func(t *turn) bool { return t.pid == s.PID }, Failed, "Hermes's backend ended", s.At)
		m.forget(s.PID)
	}
}

// Deadline returns when the machine next needs a Timeout signal, or the zero time.
func (m *Machine) Deadline() time.Time {
	var first time.Time
	consider := func(t time.Time) {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	if m.row.State == Exited {
		return first
	}
	consider(m.holdUntil)
	consider(m.screen.idleProvenAt)
	for _, t := range m.turns {
		consider(t.guessUntil)
		consider(t.verdictBy)
	}
	for _, sub := range m.subagents {
		consider(sub.lapses)
	}
	return first
}

// expire acts on the deadlines that have passed.
func (m *Machine) expire(now time.Time) {
	passed := func(deadline *time.Time) bool {
		if deadline.IsZero() || now.Before(*deadline) {
			return false
		}
		*deadline = time.Time{}
		return true
	}
	for _, t := range slices.Clone(m.turns) {
		switch {
		case passed(&t.verdictBy):
			m.end(t, Completed, "", now)
		case !passed(&t.guessUntil):
		case t.watched || m.screen.look.State == Running:
			t.carryOn()
		default:
			m.end(t, Interrupted, "", now)
		}
	}
	if passed(&m.screen.idleProvenAt) {
		// A watched turn reports its own end; the TUI may be showing another conversation.
		m.endWhere(func(t *turn) bool { return t.own() && !t.watched }, "", "", now)
	}
	m.subagents = slices.DeleteFunc(m.subagents, func(sub *subagent) bool { return passed(&sub.lapses) })
	if !passed(&m.holdUntil) || m.screen.look.State != Running || m.screen.shell || len(m.ownTurns()) > 0 {
		return
	}
	// The screen is busy: with the turn that we expect, or still with the last.
	if m.heard {
		m.hold(now.Add(followUpHold))
	} else {
		m.open(Signal{Source: Screen})
	}
}

func (m *Machine) hold(until time.Time) {
	if until.After(m.holdUntil) {
		m.holdUntil = until
	}
}

// prompts returns the open prompts, oldest first. The screen supplies those with no hook.
func (m *Machine) prompts() []Prompt {
	open := slices.Clone(m.turnless.prompts)
	for _, t := range m.turns {
		open = append(open, t.prompts...)
	}
	if len(open) == 0 && m.screen.prompt.Serial != 0 {
		open = []Prompt{m.screen.prompt}
	}
	for i := range open {
		open[i].ID = m.facts.ID + "-" + strconv.Itoa(open[i].Serial)
	}
	slices.SortFunc(open, func(a, b Prompt) int { return cmp.Compare(a.Serial, b.Serial) })
	return open
}
