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
	prompt   *Prompt    // The one on display, unless a hook has closed it.
	spent    PromptKind // Of one that has ended, but may stay on the screen.
	closedAt time.Time  // When a prompt or a turn last ended.
	provenAt time.Time  // When an idle sight will have lasted long enough to end turns.
}

// lost reports whether the program has shown its status before, and now does not.
func (d *display) lost() bool { return d.witness != unseen && d.state == "" }

// close discounts the prompt on display, which has ended ahead of the redraw. Its kind is needed
// only if the screen cannot be read.
func (d *display) close(kind PromptKind, now time.Time) {
	d.prompt, d.spent, d.closedAt = nil, d.ask, now
	if d.lost() {
		d.spent = kind
	}
}

// showsWork reports whether the program shows itself busy with what may be a turn.
func (m *Machine) showsWork() bool {
	return m.display.state == Running && (m.display.witness == byReport || !m.keys.shell)
}

func (m *Machine) show(seen sight, now time.Time) {
	before := m.display.sight
	if seen == before {
		return
	}
	m.display.sight, m.display.prompt, m.screen.dialog = seen, nil, nil
	if seen.state != Idle {
		m.display.provenAt = time.Time{}
	}
	if seen.witness == byReport || seen.state != "" && seen.ask != m.display.spent {
		m.display.spent = ""
	}
	if at := m.shownTurn(); at >= 0 {
		m.turns[at].witness = seen.witness
	}
	switch seen.state {
	case NeedsInput:
		m.showPrompt(before, seen, now)
	case Running:
		// Where Hermes's hooks work, a busy sight that no Enter explains is only late.
		if m.showsWork() && len(m.ownTurns())+len(m.work) == 0 && (m.keys.entered || !m.heard || m.foreign) {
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

func (m *Machine) showPrompt(before, seen sight, now time.Time) {
	// A password prompt often follows an approval at once, and has no hook of its own.
	// Nor has a dialog, which opens from an idle prompt.
	unhooked := seen.ask == Password || seen.ask == Question && before.state == Idle
	// A box that is still drawn once the title is idle looks like a dialog.
	lingers := seen.ask == Question && before.state == NeedsInput
	if !unhooked && m.heard && (lingers || now.Sub(m.display.closedAt) < displayLag) {
		m.display.spent = seen.ask
	}
	if seen.ask != m.display.spent {
		m.prompted++
		m.display.prompt = &Prompt{Serial: m.prompted, Kind: seen.ask, Text: seen.subject, Reported: seen.witness == byReport}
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
		case t.stop.state == believed && m.mayStartLate(t):
		case t.stop.state != notAsked || !m.heard && !afterInterrupt:
			m.endAsShown(t, now)
		case m.heard:
			m.display.provenAt = now.Add(idleProof)
		default:
			m.display.provenAt = now.Add(displayLag)
		}
	}
}

// mayStartLate reports whether a hook may yet announce a turn that is only shown. Before the first
// turn, having heard no hook does not mean that there is no plugin.
func (m *Machine) mayStartLate(t *turn) bool {
	return m.screen.look.Habits.StartsLate && !t.hooked() && (m.heard || t.serial == 1 && t.witness == byScreen)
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
