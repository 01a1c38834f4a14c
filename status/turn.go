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

// role is whose turn it is.
type role int

const (
	own role = iota // The session's: only these decide its outcome, reply and conversation.
	ofSubagent
	side // Beside the conversation, with the prompt left free.
)

type turn struct {
	id           string
	conversation string
	pid          int
	role         role
	unattended   bool // Nobody types into its surface, so nobody is there to read its reply.
	stopper      Request
	serial       int // Counts the session's own turns, from 1.

	witness   witness
	stop      stop
	because   Reason    // Why it was expected, if it was.
	then      Reason    // Why another will follow it, if one will.
	thenAfter time.Time // When Hermes will have got round to that, at the latest.
	before    lastTurn  // What it replaced, in case it proves to be no turn.

	tools       []tool
	prompts     promptList
	trouble     string // The last API error, unless a response followed.
	retry       string
	reply       string
	replyLine   string
	pursuesGoal bool
	verdictBy   time.Time // When a reply stops waiting for the hook that tells whether the turn failed.
}

type tool struct{ key, name string }

func (t *turn) hooked() bool { return t.witness >= byHook }

// ownTurns returns the session's own open turns.
func (m *Machine) ownTurns() []*turn {
	return slices.DeleteFunc(slices.Clone(m.turns), func(t *turn) bool { return t.role != own })
}

// find returns the turn that a hook speaks of: the one named, or else the current one.
func (m *Machine) find(s Signal) *turn {
	for _, t := range slices.Backward(m.turns) {
		if s.Turn != "" && t.id == s.Turn {
			return t
		}
		sameChat := s.Conversation == "" || t.conversation == "" || t.conversation == s.Conversation
		if s.Turn == "" && t.role == own && sameChat {
			return t
		}
	}
	return nil
}

// shownTurn returns the index of the turn that no hook has reported, or -1.
func (m *Machine) shownTurn() int {
	return slices.IndexFunc(m.turns, func(t *turn) bool { return !t.hooked() })
}

// begin starts one of the session's own turns.
func (m *Machine) begin(by witness) *turn {
	m.started++
	t := &turn{serial: m.started, witness: by, because: m.expectNothing(), before: m.last}
	m.turns = bounded(m.turns, t, maxOpen)
	m.last = lastTurn{}
	if t.because == NextRound { // To the user, a goal's rounds are one piece of work.
		m.last.Missed, m.last.lastMissed = t.before.Missed, t.before.lastMissed
	}
	m.keys.entered, m.keys.queued = false, max(m.keys.queued-1, 0)
	return t
}

// open starts the turn that a hook announces, or takes over the one that was only shown so far.
func (m *Machine) open(s Signal) *turn {
	var t *turn
	switch at := m.shownTurn(); {
	case s.OfSubagent:
		t = m.beginBeside(ofSubagent)
		m.subagent(s.Conversation, s.PID).lapses = time.Time{}
	case s.Side:
		t = m.beginBeside(side)
	case at >= 0:
		t = m.turns[at]
		m.signOfLife(t, s.At)
	default:
		t = m.begin(byHook)
	}
	t.witness = byHook
	if s.Watched {
		t.witness = watched
	}
	t.id, t.conversation, t.pid = s.Turn, s.Conversation, s.PID
	t.stopper, t.unattended = s.Request, s.Habits.Unattended
	if t.role == own {
		m.display.provenAt = time.Time{}
	}
	return t
}

func (m *Machine) beginBeside(as role) *turn {
	t := &turn{role: as}
	m.turns = bounded(m.turns, t, maxOpen)
	return t
}

// end closes a turn. The cause counts only if it failed.
func (m *Machine) end(t *turn, told Outcome, cause string, now time.Time) {
	m.turns = slices.DeleteFunc(m.turns, func(other *turn) bool { return other == t })
	m.ended.add(t.id)
	if t.role != own {
		m.restSubagent(t.conversation, now)
		return
	}
	result := Result{Turn: t.serial, Outcome: t.outcome(told), Reply: t.reply, Missed: m.last.Missed}
	if result.Outcome == Failed {
		result.Cause = cmp.Or(cause, t.trouble, "the turn ended without a reply")
	}
	m.results = bounded(m.results, result, keptResults)
	m.last.Result, m.last.replyLine = result, t.replyLine
	m.last.unread = result.Outcome != Interrupted && !m.attended && !t.unattended
	m.noteResult(t.conversation)
	m.display.close("", now)
	m.expectSequel(t, result.Outcome, now)
}

// outcome weighs how the turn is said to have ended against what was seen during it.
func (t *turn) outcome(told Outcome) Outcome {
	switch {
	case told == Completed || told == Interrupted:
		return told
	case t.stop.state != notAsked:
		return Interrupted
	case told == Failed:
		return Failed
	case t.reply != "":
		return Completed
	case t.trouble != "":
		return Failed
	}
	return ""
}

func (m *Machine) endWhere(match func(*turn) bool, outcome Outcome, cause string, now time.Time) {
	for _, t := range slices.Clone(m.turns) {
		if match(t) {
			m.end(t, outcome, cause, now)
		}
	}
}
