package status

import "time"

const (
	// idleProof is how long an idle display takes to end a turn whose last hook was missed.
	idleProof = time.Second
	// displayLag is how far the display may trail the hook for the same event.
	displayLag = 300 * time.Millisecond
)

// sight is what the program shows of its status, by its report or else by its screen.
type sight struct {
	witness witness // byReport or byScreen; unseen until the program has shown anything.
	state   State   // "" once neither says anything.
	ask     PromptKind
	subject string
	outcome Outcome // Of the turn that an idle sight ends.
}

// display is the latest sight, and what has been made of it.
type display struct {
	sight
	prompt   *Prompt   // The one on display, unless a hook has closed it.
	closedAt time.Time // When a prompt or a turn last ended.
	provenAt time.Time // When an idle sight will have lasted long enough to end turns.
}

// lost reports whether the program has shown its status before, and now does not.
func (d *display) lost() bool { return d.witness != unseen && d.state == "" }

// close discounts the prompt on display, which has ended ahead of the redraw.
func (d *display) close(now time.Time) { d.prompt, d.closedAt = nil, now }

// showsWork reports whether the program shows itself busy with what may be a turn.
func (m *Machine) showsWork() bool {
	return m.display.state == Running && (m.display.witness == byReport || !m.keys.shell)
}

func (m *Machine) show(seen sight, now time.Time) {
	before := m.display.sight
	if seen == before {
		return
	}
	m.display.sight, m.display.prompt = seen, nil
	if seen.state != Idle {
		m.display.provenAt = time.Time{}
	}
	for _, t := range m.turns {
		if !t.hooked() {
			t.witness = seen.witness
		}
	}
	switch seen.state {
	case NeedsInput:
		// A password prompt often follows an approval at once, and has no hook of its own.
		if seen.ask == Password || !m.heard || now.Sub(m.display.closedAt) >= displayLag {
			m.prompted++
			m.display.prompt = &Prompt{Serial: m.prompted, Kind: seen.ask, Text: seen.subject, Reported: seen.witness == byReport}
		}
	case Running:
		// Where Hermes's hooks work, a busy sight that no Enter explains is only late.
		if m.showsWork() && len(m.ownTurns()) == 0 && (m.keys.entered || !m.heard || m.foreign) {
			m.begin(seen.witness)
		}
	case Idle:
		// A program may tell how its work ended without having said that it began.
		if (seen.outcome == Completed || seen.outcome == Failed) && !m.heard && len(m.turns) == 0 {
			m.end(m.begin(seen.witness), seen.outcome, reportedFailure, now)
		} else if before.witness != unseen && before.state != Idle {
			m.wentIdle(now)
		}
	}
}

// wentIdle allows for a UI that goes idle at Ctrl-C without waiting for its backend, and again
// for an instant when the backend is done, even over a prompt that was typed meanwhile.
func (m *Machine) wentIdle(now time.Time) {
	m.keys.shell = false
	m.expect(m.next.why, followUpHold, now) // Only now can Hermes turn to what comes next.
	afterInterrupt := len(m.results) > 0 && m.results[len(m.results)-1].Outcome == Interrupted
	for _, t := range m.ownTurns() {
		switch {
		case t.witness == watched:
			if t.stop.state == asked && t.then == "" {
				t.stop.believe(now)
			}
		case t.stop.state != notAsked || !m.heard && !afterInterrupt:
			m.endAsShown(t, now)
		case m.heard:
			m.display.provenAt = now.Add(idleProof)
		default:
			m.display.provenAt = now.Add(displayLag)
		}
	}
}

func (m *Machine) idleProven(now time.Time) {
	m.display.provenAt = time.Time{}
	for _, t := range m.ownTurns() {
		// A watched turn reports its own end; the UI may be showing another conversation.
		if t.witness != watched {
			m.endAsShown(t, now)
		}
	}
}

// endAsShown ends a turn with the outcome on display, unless its hooks have told another.
func (m *Machine) endAsShown(t *turn, now time.Time) {
	if t.trouble != "" {
		m.end(t, "", "", now)
	} else {
		m.end(t, m.display.outcome, reportedFailure, now)
	}
}
