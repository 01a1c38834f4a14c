package status

import "time"

// Reason is why another turn is expected.
type Reason string

// The reasons to expect a turn.
const (
	StartUp     Reason = "start-up"       // A session has begun, which it can do with no turn.
	TypedPrompt Reason = "a typed prompt" // Enter was pressed while Hermes was busy.
	HandOver    Reason = "a hand-over"    // A subagent's result goes to its parent.
	Resend      Reason = "a resend"       // A prompt interrupted its own turn.
)

const (
	// startUpHold is how long on_session_start shows Running.
	startUpHold = 2 * time.Second
	// followUpHold bridges the gap between a turn and one that was waiting for it.
	followUpHold = 500 * time.Millisecond
	// handOverHold is the wait for the turn that takes a subagent's result, which all but always
	// comes, and on a busy machine can take over a second to.
	handOverHold = 3 * time.Second
)

// expectation is a turn that is about to start by itself. The row stays Running for it.
type expectation struct {
	why   Reason // "" if none is expected.
	until time.Time
}

// expect holds Running for at least this long. The longest hold gives the reason.
func (m *Machine) expect(why Reason, hold time.Duration, now time.Time) {
	if until := now.Add(hold); why != "" && until.After(m.next.until) {
		m.next = expectation{why, until}
	}
}

// expectNothing ends the hold, and returns what it was for.
func (m *Machine) expectNothing() Reason {
	why := m.next.why
	m.next = expectation{}
	return why
}

// nothingCame ends a hold that has run out, unless the program is busy: with the turn that we
// expect, or still with the last.
func (m *Machine) nothingCame(now time.Time) {
	why := m.expectNothing()
	if !m.showsWork() || len(m.ownTurns()) > 0 {
		return
	}
	if m.heard {
		m.expect(why, followUpHold, now)
	} else {
		m.begin(m.display.witness)
	}
}

// sequel returns why a turn that ended in this way will be followed by another, or "".
func (t *turn) sequel(outcome Outcome) Reason {
	// A prompt typed just as a turn ends interrupts its own turn instead, and Hermes sends it again.
	if t.because != "" && t.witness == watched && outcome == Interrupted && t.stop.state == notAsked {
		return Resend
	}
	return t.then
}
