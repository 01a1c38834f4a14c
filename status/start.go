package status

import "time"

// The details of a Hermes that has given no evidence yet.
const (
	starting = "Starting"
	noSignal = "No signal from Hermes"
)

// Launch is how Hermes was started. The zero value is a UI that takes prompts.
type Launch struct {
	OneShot bool // It runs one turn, and exits.
	Service bool // It was already at work when it was found, as a gateway is.
}

// startPatience is how long Hermes may take to give its first evidence.
const startPatience = 10 * time.Second

// startUp is the time before anything tells what the program is doing.
type startUp struct {
	Launch
	overdueAt time.Time // Zero once that has passed.
}

// unproven returns what to show in place of Idle while there is no evidence for it.
func (m *Machine) unproven() (Activity, bool) {
	switch {
	case m.foreign:
		return Activity{State: Running}, !m.heard && m.report.State == ""
	case m.start.OneShot:
		return Activity{State: Running, Detail: starting}, m.started == 0
	}
	detail := starting
	if m.start.overdueAt.IsZero() {
		detail = noSignal
	}
	return Activity{State: Idle, Detail: detail}, !m.start.Service && !m.heard && m.display.witness == unseen
}
