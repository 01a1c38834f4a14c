package status

import "time"

// lookLife is how long a look counts once the screen cannot be read.
const lookLife = 2 * time.Second

// screen is the last look that could be read, until it expires.
type screen struct {
	look    Look
	expires time.Time // Zero while the screen can be read.
}

func (m *Machine) applyLook(look Look, now time.Time) {
	if m.foreign {
		return
	}
	if look.State == "" {
		if m.screen.look.State != "" && m.screen.expires.IsZero() {
			m.screen.expires = now.Add(lookLife)
		}
		return
	}
	m.screen = screen{look: look}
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
