package status

import (
	"cmp"
	"slices"
)

// task is something that Hermes does outside any turn: work that it waits for, or a job that it
// does not.
type task struct {
	key          string
	pid          int
	conversation string
	label        string
}

// taskList is open tasks, oldest first.
type taskList []task

func (l *taskList) start(s Signal) {
	l.end(s)
	*l = bounded(*l, task{s.Key, s.PID, s.Conversation, s.Work}, maxOpen)
}

func (l *taskList) end(s Signal) {
	*l = slices.DeleteFunc(*l, func(t task) bool { return t.key == s.Key && t.pid == s.PID })
}

func (l *taskList) forget(pid int) {
	*l = slices.DeleteFunc(*l, func(t task) bool { return t.pid == pid })
}

func (m *Machine) startWork(s Signal) {
	m.work.start(s)
	if s.InTurn {
		return
	}
	// The work explains the last Enter and the busy display, which were taken for a turn.
	m.keys.entered = false
	if at := m.shownTurn(); at >= 0 {
		m.last = m.turns[at].before
		m.turns = slices.Delete(m.turns, at, at+1)
	}
}

func (m *Machine) endWork(s Signal) {
	m.work.end(s)
	m.noteContext(s)
	m.notePlace(s)
	m.facts.Model = cmp.Or(s.Model, m.facts.Model)
	if s.Stopping {
		m.endWhere(func(t *turn) bool { return !t.hooked() }, Interrupted, "", s.At)
	} else if s.InTurn && len(m.ownTurns()) == 0 {
		m.expect(StartUp, startUpHold, s.At)
	}
	m.last.goal = cmp.Or(s.Goal, m.last.goal)
	// Whoever saw the last round end may have left during its judging.
	if s.Goal != "" && m.last.Outcome == Completed && !m.attended && !m.unattended {
		m.last.unread = true
	}
	if s.Goal != "" && m.next.why == NextRound {
		m.expectNothing()
	}
	switch {
	case s.Followed && s.Goal == GoalActive:
		m.handOver(NextRound, s)
	case s.Followed:
		m.handOver(HandOver, s)
	case m.keys.entered || m.keys.queued > 0:
		m.expect(TypedPrompt, followUpHold, s.At)
	}
}

func (m *Machine) endJob(s Signal) {
	m.jobs.end(s)
	if s.Followed {
		m.handOver(HandOver, s)
	}
}

// background counts what goes on while Hermes takes prompts.
func (m *Machine) background() int {
	count := len(m.jobs)
	for _, t := range m.turns {
		if t.role == side {
			count++
		}
	}
	return count
}
