package old

import (
	"cmp"
	"slices"
	"time"
)

// Bounds far above real use, so that a stream of garbage cannot grow the machine.
const (
	maxOpen       = 256
	maxEndedIDs   = 4096
	keptResults   = 4
	keptIdleChats = 8
)

type turn struct {
	id           string
	conversation string
	pid          int
	serial       int  // 0 for a subagent's turn.
	watched      bool // The plugin will report its end.
	screenOnly   bool // No hook has reported it yet.

	tools   []tool
	prompts []Prompt
	trouble string // The last API error, unless a response followed.
	retry   string
	reply   string

	foreseen    bool // It began while Running was held for it.
	followUp    bool // Enter was pressed during it.
	interrupted bool // Ctrl-C was pressed, and no new work began since.
	guessUntil  time.Time
	verdictBy   time.Time
}

type tool struct{ key, name string }

func (t *turn) own() bool { return t.serial != 0 }

// guessedOver reports whether Ctrl-C is, for now, believed to have ended the turn.
func (t *turn) guessedOver() bool { return !t.guessUntil.IsZero() }

func (t *turn) guessOver(now time.Time) {
	if !t.guessedOver() {
		t.guessUntil = now.Add(interruptProof)
	}
}

// carryOn takes back an interrupt that the turn outlived.
func (t *turn) carryOn() {
	t.interrupted, t.guessUntil = false, time.Time{}
}

// subagent is counted from its start to its stop; its turn lies between the two.
type subagent struct {
	id     string
	parent string
	pid    int
	lapses time.Time // Zero while its turn is open.
}

// recentIDs remembers the latest ids added to it.
type recentIDs struct{ newer, older map[string]bool }

func (r *recentIDs) has(id string) bool { return r.newer[id] || r.older[id] }

func (r *recentIDs) add(id string) {
	if id == "" {
		return
	}
	if r.newer == nil || len(r.newer) >= maxEndedIDs/2 {
		r.newer, r.older = map[string]bool{}, r.newer
	}
	r.newer[id] = true
}

// bounded appends to a list, and drops the oldest item of one that is full.
func bounded[T any](list []T, item T, limit int) []T {
	if len(list) >= limit {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}

func (m *Machine) ownTurns() []*turn {
	return slices.DeleteFunc(slices.Clone(m.turns), func(t *turn) bool { return !t.own() })
}

// find returns the turn that a hook speaks of: the one named, or else the current one.
func (m *Machine) find(s Signal) *turn {
	for _, t := range slices.Backward(m.turns) {
		if s.Turn != "" && t.id == s.Turn {
			return t
		}
		sameChat := s.Conversation == "" || t.conversation == "" || t.conversation == s.Conversation
		if s.Turn == "" && t.own() && sameChat {
			return t
		}
	}
	return nil
}

// open starts a turn. A hook takes over the turn that the screen saw first.
func (m *Machine) open(s Signal) *turn {
	own := !s.OfSubagent
	at := slices.IndexFunc(m.turns, func(t *turn) bool { return t.screenOnly })
	t := &turn{screenOnly: s.Source == Screen}
	if own && at >= 0 {
		t = m.turns[at]
		t.screenOnly = false
	} else {
		m.turns = bounded(m.turns, t, maxOpen)
		if own {
			m.started++
			t.serial = m.started
		}
	}
	t.id, t.conversation, t.pid, t.watched = s.Turn, s.Conversation, s.PID, s.Watched
	if !own {
		m.subagent(s.Conversation, s.PID).lapses = time.Time{}
		return t
	}
	t.foreseen = !m.holdUntil.IsZero()
	m.last, m.holdUntil = Result{}, time.Time{}
	m.screen.submitted, m.screen.idleProvenAt = false, time.Time{}
	return t
}

// end closes a turn. With no outcome given, what was seen during the turn decides.
func (m *Machine) end(t *turn, outcome Outcome, cause string, now time.Time) {
	m.turns = slices.DeleteFunc(m.turns, func(other *turn) bool { return other == t })
	m.ended.add(t.id)
	if !t.own() {
		for _, sub := range m.subagents {
			if sub.id == t.conversation {
				sub.lapses = now.Add(subagentLapse)
			}
		}
		return
	}
	switch {
	case outcome == Completed || outcome == Interrupted:
	case t.interrupted:
		outcome = Interrupted
	case outcome == "" && t.reply != "":
		outcome = Completed
	case t.trouble != "":
		outcome = Failed
	}
	m.last = Result{Turn: t.serial, Outcome: outcome, Reply: t.reply}
	if outcome == Failed {
		m.last.Cause = cmp.Or(cause, t.trouble, "the turn ended without a reply")
	}
	m.results = bounded(m.results, m.last, keptResults)
	m.noteResult(t.conversation)
	m.screen.cover(now)
	// A prompt typed just as a turn ends interrupts its own turn instead, and Hermes sends it again.
	if t.followUp || t.foreseen && t.watched && outcome == Interrupted && !t.interrupted {
		m.hold(now.Add(followUpHold))
	}
}

func (m *Machine) endWhere(match func(*turn) bool, outcome Outcome, cause string, now time.Time) {
	for _, t := range slices.Clone(m.turns) {
		if match(t) {
			m.end(t, outcome, cause, now)
		}
	}
}

// subagent returns the one with this id, and adds it if it is new.
func (m *Machine) subagent(id string, pid int) *subagent {
	for _, sub := range m.subagents {
		if sub.id == id {
			return sub
		}
	}
	sub := &subagent{id: id, pid: pid}
	m.subagents = bounded(m.subagents, sub, maxOpen)
	return sub
}

// forget drops what a process had open outside its turns.
func (m *Machine) forget(pid int) {
	m.subagents = slices.DeleteFunc(m.subagents, func(sub *subagent) bool { return sub.pid == pid })
	m.turnless.prompts = slices.DeleteFunc(m.turnless.prompts, func(p Prompt) bool { return p.pid == pid })
}
