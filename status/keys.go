package status

import "time"

const (
	// stopBelief is how long Ctrl-C is believed without evidence.
	stopBelief = 5 * time.Second
	// keyLag is how long Hermes may go on starting work before it has read a Ctrl-C.
	keyLag = 300 * time.Millisecond
)

// keys is what has been typed.
type keys struct {
	entered bool // Enter was pressed, and no turn has started since.
	shell   bool // The last Enter ran a shell command, which looks busy but is no turn.
	queued  int  // Prompts that wait for turns of their own.
	ctrlCAt time.Time
}

// stop is what Ctrl-C has done to a turn.
type stop struct {
	state stopState
	until time.Time // Of a belief.
}

type stopState int

const (
	notAsked stopState = iota
	asked              // Ctrl-C was pressed, and no new work began since. It may have done nothing.
	believed           // The turn is taken to be over.
)

func (s *stop) believe(now time.Time) {
	if s.state != believed {
		*s = stop{believed, now.Add(stopBelief)}
	}
}

// unlessBelieved changes a stop in a way that is no evidence against it.
func (s *stop) unlessBelieved(state stopState) {
	if s.state != believed {
		s.state = state
	}
}

// carryOn takes back a stop that the turn outlived.
func (t *turn) carryOn() { t.stop = stop{} }

// signOfLife takes a stop back, unless the sign may have crossed with the key.
func (m *Machine) signOfLife(t *turn, now time.Time) {
	if now.Sub(m.keys.ctrlCAt) >= keyLag {
		t.carryOn()
	}
}

// signOfTrouble is a weaker sign: Hermes may yet notice the key as it waits to try again, and
// then ends the turn with no hook.
func (m *Machine) signOfTrouble(t *turn, s Signal) {
	wasBelieved := t.stop.state == believed
	m.signOfLife(t, s.At)
	if wasBelieved && s.Retry != "" {
		t.stop.unlessBelieved(asked)
	}
}

// judgeStop settles a belief that has run out.
func (m *Machine) judgeStop(t *turn, now time.Time) {
	if t.witness == watched || m.display.state == Running {
		t.carryOn()
	} else {
		m.end(t, Interrupted, "", now)
	}
}

func (m *Machine) applyKey(s Signal) {
	if m.foreign {
		return
	}
	if s.Kind == Interrupt {
		m.pressCtrlC(s.At)
	} else if len(m.prompts()) == 0 {
		m.pressEnter(s.At)
	}
}

func (m *Machine) pressEnter(now time.Time) {
	look := m.screen.look
	if at := m.shownTurn(); at >= 0 && look.Draft && m.display.state == Idle && m.turns[at].stop.state == believed {
		m.end(m.turns[at], Interrupted, "", now) // A hook that comes now is taken for the new prompt's.
	}
	if open := m.ownTurns(); len(open) > 0 {
		m.typeAhead(open[len(open)-1], look)
		return
	}
	// Hermes stays busy for a moment after a turn's last hook, and queues a prompt typed then.
	if m.showsWork() && look.Draft && !look.Shell {
		m.expect(TypedPrompt, followUpHold, now)
	}
	m.keys.entered, m.keys.shell = true, look.Shell
}

// typeAhead handles Enter during a turn.
func (m *Machine) typeAhead(t *turn, look Look) {
	t.then = TypedPrompt
	if !look.Draft {
		return
	}
	if look.Habits.KeepsQueue {
		m.keys.queued++
	}
	if t.stop.state == believed {
		t.stop = stop{state: asked} // The new prompt waits for this turn to unwind.
	}
}

func (m *Machine) pressCtrlC(now time.Time) {
	m.keys.ctrlCAt = now
	look, open := m.screen.look, m.ownTurns()
	if len(open) != 1 {
		return // With several conversations at work, only the hooks can tell which one was stopped.
	}
	t := open[0]
	switch atPrompt := len(m.prompts()) > 0; {
	case atPrompt && look.Habits.StopsAtPrompt:
		t.stop.unlessBelieved(asked)
	case atPrompt:
		t.stop.unlessBelieved(notAsked)
	case look.Draft: // Newer Hermes only clears it.
		t.then = ""
		t.stop.unlessBelieved(asked)
	default:
		t.then = ""
		t.stop.believe(now)
	}
}
