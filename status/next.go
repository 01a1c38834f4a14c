package status

import "time"

// Reason is why another turn is expected.
type Reason string

// The reasons to expect a turn.
const (
	StartUp     Reason = "start-up"       // A session has begun, which it can do with no turn, or room was made for one.
	TypedPrompt Reason = "a typed prompt" // Enter was pressed while Hermes was busy.
	HandOver    Reason = "a hand-over"    // The result of a subagent or a job goes to the conversation.
	Resend      Reason = "a resend"       // A prompt interrupted its own turn.
	NextRound   Reason = "a goal"         // A judge decides whether it needs another round.
)

const (
	// startUpHold is how long on_session_start shows Running.
	startUpHold = 2 * time.Second
	// followUpHold bridges the gap between a turn and one that was waiting for it.
	followUpHold = 500 * time.Millisecond
	// handOverHold is the wait for the turn that Hermes starts by itself, which all but always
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
	switch {
	case len(m.ownTurns()) > 0:
	case m.showsWork():
		m.expect(why, followUpHold, now)
	default:
		m.keys.queued = 0
	}
}

// expectSequel holds Running if the turn that has ended will be followed by another.
func (m *Machine) expectSequel(t *turn, outcome Outcome, now time.Time) {
	switch {
	case t.pursuesGoal && outcome == Completed:
		m.expect(NextRound, handOverHold, now)
	case m.keys.queued > 0:
		m.expect(TypedPrompt, followUpHold, now)
	// A prompt typed just as a turn ends interrupts its own turn instead, and Hermes sends it again.
	case t.because != "" && t.witness == watched && outcome == Interrupted && t.stop.state == notAsked:
		m.expect(Resend, followUpHold, now)
	}
	m.expect(t.then, followUpHold+max(t.thenAfter.Sub(now), 0), now)
}

// handOver expects the turn that Hermes starts by itself, after any open one.
func (m *Machine) handOver(why Reason, s Signal) {
	open := m.ownTurns()
	for _, t := range open {
		t.then = why
		t.delaySequel(s)
	}
	if len(open) == 0 {
		m.expect(why, handOverHold+s.Delay, s.At)
	}
}

func (t *turn) delaySequel(s Signal) {
	if due := s.At.Add(s.Delay); due.After(t.thenAfter) {
		t.thenAfter = due
	}
}
