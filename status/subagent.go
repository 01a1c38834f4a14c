package status

import (
	"slices"
	"time"
)

// subagentLapse bounds a subagent that has no turn open, in case its stop never comes.
const subagentLapse = 15 * time.Second

// subagent is counted from its start to its stop; its turn lies between the two.
type subagent struct {
	id     string
	parent string
	pid    int
	lapses time.Time // Zero while its turn is open.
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

func (m *Machine) startSubagent(s Signal) {
	if m.ended.has(s.Key) {
		return
	}
	sub := m.subagent(s.Key, s.PID)
	sub.parent = s.Conversation
	if !slices.ContainsFunc(m.turns, func(t *turn) bool { return t.conversation == s.Key }) {
		sub.lapses = s.At.Add(subagentLapse)
	}
}

// restSubagent notes that a subagent's turn has ended.
func (m *Machine) restSubagent(id string, now time.Time) {
	for _, sub := range m.subagents {
		if sub.id == id {
			sub.lapses = now.Add(subagentLapse)
		}
	}
}

func (m *Machine) stopSubagent(s Signal) {
	if m.ended.has(s.Key) {
		return
	}
	m.ended.add(s.Key)
	m.endWhere(func(t *turn) bool { return t.role == ofSubagent && t.conversation == s.Key }, "", "", s.At)
	m.subagents = slices.DeleteFunc(m.subagents, func(sub *subagent) bool { return sub.id == s.Key })
	m.handOver(HandOver, s)
}
