package status

import (
	"cmp"
	"slices"
	"time"
)

// witness is what tells of a turn, weakest first.
type witness int

const (
	unseen witness = iota
	byScreen
	byReport
	byHook
	watched // The plugin will report its end, however it comes.
)

type turn struct {
	id           string
	conversation string
	pid          int
	ofSubagent   bool
	serial       int // Counts the session's own turns, from 1.

	witness witness
	stop    stop
	because Reason // Why it was expected, if it was.
	then    Reason // Why another will follow it, if one will.

	tools     []tool
	prompts   promptList
	trouble   string // The last API error, unless a response followed.
	retry     string
	reply     string
	verdictBy time.Time // When a reply stops waiting for the hook that tells whether the turn failed.
}

type tool struct{ key, name string }

func (t *turn) hooked() bool { return t.witness >= byHook }

// ownTurns returns the open turns that are no subagent's.
func (m *Machine) ownTurns() []*turn {
	return slices.DeleteFunc(slices.Clone(m.turns), func(t *turn) bool { return t.ofSubagent })
}

// find returns the turn that a hook speaks of: the one named, or else the current one.
func (m *Machine) find(s Signal) *turn {
	for _, t := range slices.Backward(m.turns) {
		if s.Turn != "" && t.id == s.Turn {
			return t
		}
		sameChat := s.Conversation == "" || t.conversation == "" || t.conversation == s.Conversation
		if s.Turn == "" && !t.ofSubagent && sameChat {
			return t
		}
	}
	return nil
}

// begin starts one of the session's own turns, or takes over the one that was only shown so far.
func (m *Machine) begin(by witness) *turn {
	at := slices.IndexFunc(m.turns, func(t *turn) bool { return !t.hooked() })
	if at < 0 {
		m.started++
		m.turns = bounded(m.turns, &turn{serial: m.started}, maxOpen)
		at = len(m.turns) - 1
	}
	t := m.turns[at]
	t.witness, t.because = by, m.expectNothing()
	m.last, m.keys.entered, m.display.provenAt = Result{}, false, time.Time{}
	return t
}

// open starts the turn that a hook announces.
func (m *Machine) open(s Signal) *turn {
	by := byHook
	if s.Watched {
		by = watched
	}
	var t *turn
	if s.OfSubagent {
		t = &turn{ofSubagent: true, witness: by}
		m.turns = bounded(m.turns, t, maxOpen)
		m.subagent(s.Conversation, s.PID).lapses = time.Time{}
	} else {
		t = m.begin(by)
	}
	t.id, t.conversation, t.pid = s.Turn, s.Conversation, s.PID
	return t
}

// end closes a turn. The cause counts only if it failed.
func (m *Machine) end(t *turn, told Outcome, cause string, now time.Time) {
	m.turns = slices.DeleteFunc(m.turns, func(other *turn) bool { return other == t })
	m.ended.add(t.id)
	if t.ofSubagent {
		m.restSubagent(t.conversation, now)
		return
	}
	m.last = Result{Turn: t.serial, Outcome: t.outcome(told), Reply: t.reply}
	if m.last.Outcome == Failed {
		m.last.Cause = cmp.Or(cause, t.trouble, "the turn ended without a reply")
	}
	m.results = bounded(m.results, m.last, keptResults)
	m.noteResult(t.conversation)
	m.display.close(now)
	m.expect(t.sequel(m.last.Outcome), followUpHold, now)
}

// outcome weighs how the turn is said to have ended against what was seen during it.
func (t *turn) outcome(told Outcome) Outcome {
	switch {
	case told == Completed || told == Interrupted:
		return told
	case t.stop.state != notAsked:
		return Interrupted
	case told == "" && t.reply != "":
		return Completed
	case t.trouble != "":
		return Failed
	}
	return told
}

func (m *Machine) endWhere(match func(*turn) bool, outcome Outcome, cause string, now time.Time) {
	for _, t := range slices.Clone(m.turns) {
		if match(t) {
			m.end(t, outcome, cause, now)
		}
	}
}
