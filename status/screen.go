package status

import "time"

// lookLife is how long a look counts once the screen cannot be read.
const lookLife = 2 * time.Second

// screen is the last look that could be read, until it expires.
type screen struct {
	look    Look
	expires time.Time // Zero while the screen can be read.
	dialog  *Prompt   // A dialog of the UI's own, at which its report stays idle.
}

func (m *Machine) applyLook(look Look, now time.Time) {
	if m.foreign {
		return
	}
	if look.State == "" {
		m.screen.look.Draft = m.screen.look.Draft || look.Draft // A long draft can hide the rest.
		if m.screen.look.State != "" && m.screen.expires.IsZero() {
			m.screen.expires = now.Add(lookLife)
		}
		return
	}
	if look.Ask != Question {
		m.screen.dialog = nil
	} else if m.screen.look.Ask != Question && m.display.witness == byReport && m.display.state == Idle {
		m.prompted++
		m.screen.dialog = &Prompt{Serial: m.prompted, Kind: Question}
	}
	m.screen.look, m.screen.expires = look, time.Time{}
	m.facts.Surface, m.unattended = look.Surface, look.Habits.Unattended
	m.showScreen(now)
}

func (m *Machine) lookExpired(now time.Time) {
	m.screen = screen{}
	m.showScreen(now)
}

// showScreen lets the screen speak, unless the program's own report does.
func (m *Machine) showScreen(now time.Time) {
	if m.report.State == "" {
		m.show(sight{witness: byScreen, state: m.screen.look.State, ask: m.screen.look.Ask}, now)
	}
}
