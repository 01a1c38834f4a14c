package old

import (
	"time"
)

// screen is what the terminal has shown and been typed.
type screen struct {
	look         Look
	prompt       Prompt // The one on display, unless a hook has closed it.
	coveredUntil time.Time
	idleProvenAt time.Time
	submitted    bool // Enter was pressed, and no turn has started since.
	shell        bool // That Enter ran a shell command.
}

// cover discounts the prompt on display, which a hook has closed ahead of the redraw.
func (s *screen) cover(now time.Time) {
	s.prompt, s.coveredUntil = Prompt{}, now.Add(screenLag)
}

func (m *Machine) applyLook(look Look, now time.Time) {
	before := m.screen.look
	if look.State == "" {
		return
	}
	m.screen.look = look
	if look.Surface != "" {
		m.facts.Surface, m.unattended = look.Surface, look.Habits.Unattended
	}
	if look.State == before.State && look.Ask == before.Ask {
		return
	}
	m.screen.prompt, m.screen.idleProvenAt = Prompt{}, time.Time{}
	switch look.State {
	case NeedsInput:
		// A password prompt often follows an approval at once, and has no hook of its own.
		if look.Ask == Password || !m.heard || !now.Before(m.screen.coveredUntil) {
			m.prompted++
			m.screen.prompt = Prompt{Serial: m.prompted, Kind: look.Ask}
		}
	case Running:
		// Where hooks work, a busy screen that no Enter explains is only drawn late.
		if len(m.ownTurns()) == 0 && !m.screen.shell && (m.screen.submitted || !m.heard) {
			m.open(Signal{Source: Screen})
		}
	case Idle:
		if before.State != "" {
			m.looksIdle(now)
		}
	}
}

// looksIdle allows for the TUI, which goes idle at Ctrl-C without waiting for its backend, and
// again for an instant when the backend is done, even over a prompt that was typed meanwhile.
func (m *Machine) looksIdle(now time.Time) {
	m.screen.shell = false
	if !m.holdUntil.IsZero() { // Only now can Hermes turn to what comes next.
		m.hold(now.Add(followUpHold))
	}
	afterInterrupt := len(m.results) > 0 && m.results[len(m.results)-1].Outcome == Interrupted
	for _, t := range m.ownTurns() {
		switch {
		case t.watched:
			if t.interrupted && !t.followUp {
				t.guessOver(now)
			}
		case t.interrupted || !m.heard && !afterInterrupt:
			m.end(t, "", "", now)
		case m.heard:
			m.screen.idleProvenAt = now.Add(idleScreenProof)
		default:
			m.screen.idleProvenAt = now.Add(screenLag)
		}
	}
}

func (m *Machine) applyKey(s Signal) {
	own := m.ownTurns()
	atPrompt := len(m.prompts()) > 0
	if s.Kind == Interrupt {
		m.lastCtrlC = s.At
	}
	switch {
	case s.Kind == Enter && atPrompt:
	case s.Kind == Enter && len(own) == 0:
		// Hermes stays busy for a moment after a turn's last hook, and queues a prompt typed then.
		if look := m.screen.look; look.State == Running && look.Draft && !look.Shell && !m.screen.shell {
			m.hold(s.At.Add(followUpHold))
		}
		m.screen.submitted, m.screen.shell = true, m.screen.look.Shell
	case s.Kind == Enter:
		last := own[len(own)-1]
		if last.followUp = true; m.screen.look.Draft {
			last.guessUntil = time.Time{} // A new prompt waits for this turn to unwind.
		}
	case len(own) != 1:
		// With several conversations at work, only the hooks can tell which one was stopped.
	case atPrompt:
		// Both UIs deny the prompt; only the classic one goes on to interrupt.
		// Changed for the comparison: a second Ctrl-C used to cost a turn that was believed over its outcome.
		own[0].interrupted = m.screen.look.Habits.StopsAtPrompt || own[0].guessedOver()
	default:
		own[0].interrupted, own[0].followUp = true, false
		// Over a draft, newer Hermes only clears it.
		if !m.screen.look.Draft {
			own[0].guessOver(s.At)
		}
	}
}
