package status

import (
	"cmp"
	"math"
)

// applyFact handles what the process and the user say.
func (m *Machine) applyFact(s Signal) {
	switch s.Kind {
	case Stop, Continue:
		m.suspended = s.Kind == Stop
	case WorkerGone:
		m.endWhere(func(t *turn) bool { return t.pid == s.PID }, Failed, "Hermes's backend ended", s.At)
		m.forget(s.PID)
	case Located:
		m.facts.Branch = s.Branch
	case Rename:
		m.facts.Name = s.Name
	case Mute, Unmute:
		m.facts.Muted = s.Kind == Mute
	case Read, Unread:
		m.last.unread = s.Kind == Unread
	}
}

// noteFacts takes what a hook of one of the session's own turns says of the session.
func (m *Machine) noteFacts(t *turn, s Signal) {
	m.hooked = max(m.hooked, t.serial)
	m.facts.Model = cmp.Or(s.Model, m.facts.Model)
	m.notePlace(s)
	m.noteContext(s)
	// Compressing a conversation gives it a new id in the middle of a turn.
	renamed := s.Conversation != t.conversation
	if s.Conversation != "" && (renamed || s.Kind == PromptSubmit) {
		if !renamed && s.Conversation != m.facts.SessionID {
			m.facts.Title, m.facts.TitleIsPrompt = "", false
		}
		m.noteChat(t.conversation, s)
		t.conversation, m.facts.SessionID = s.Conversation, s.Conversation
	}
	if m.facts.Title == "" {
		m.facts.Title, m.facts.TitleIsPrompt = s.Opening, s.Opening != ""
	}
}

// openConversation moves the row to another conversation, of which nothing is known yet.
func (m *Machine) openConversation(s Signal) {
	m.notePlace(s)
	if s.Conversation != m.facts.SessionID {
		m.facts.SessionID, m.facts.ContextPercent = s.Conversation, nil
		m.facts.Title, m.facts.TitleIsPrompt = "", false
		m.withdrawLast()
	}
}

func (m *Machine) notePlace(s Signal) {
	m.facts.Cwd = cmp.Or(s.Cwd, m.facts.Cwd)
	if m.facts.Surface == "" {
		m.facts.Surface, m.unattended = s.Surface, s.Habits.Unattended
	}
}

func (m *Machine) noteTitle(s Signal) {
	if s.Title != "" && s.Conversation == m.facts.SessionID {
		m.facts.Title, m.facts.TitleIsPrompt = s.Title, false
	}
}

func (m *Machine) noteContext(s Signal) {
	switch {
	case s.Context == nil:
	case *s.Context < 0:
		m.facts.ContextPercent = nil
	default:
		m.facts.ContextPercent = s.Context
	}
}

// noteCost makes a new sum, since published rows share the old one. JSON has no infinity.
func (m *Machine) noteCost(s Signal) {
	if s.Cost == nil {
		return
	}
	sum := max(*s.Cost, 0)
	if m.facts.CostUSD != nil {
		sum = min(sum+*m.facts.CostUSD, math.MaxFloat64)
	}
	m.facts.CostUSD = &sum
}
