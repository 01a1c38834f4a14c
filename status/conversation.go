package status

import (
	"cmp"
	"slices"
	"time"
)

// noteChat moves the signal's conversation, which had the id `was`, to the end of the list.
func (m *Machine) noteChat(was string, s Signal) {
	chat := Conversation{SessionID: s.Conversation, Surface: s.Surface}
	m.chats = slices.DeleteFunc(m.chats, func(c Conversation) bool {
		same := c.SessionID == was || c.SessionID == s.Conversation
		if same {
			chat.Activity, chat.Surface = c.Activity, cmp.Or(s.Surface, c.Surface)
		}
		// A UI with one conversation at a time leaves it without a hook on /resume.
		return same || s.Habits.OneConversation && c.Surface == s.Surface && c.State == Idle
	})
	m.chats = bounded(m.chats, chat, maxOpen)
}

func (m *Machine) noteResult(conversation string) {
	for i := range m.chats {
		if chat := &m.chats[i]; chat.SessionID == conversation {
			idle := m.last.idle()
			chat.Outcome, chat.Detail = idle.Outcome, idle.Detail
		}
	}
}

// conversations brings the list up to date: all that are at work, and the latest idle ones.
func (m *Machine) conversations(now time.Time) []Conversation {
	idleChats := 0
	for i := len(m.chats) - 1; i >= 0; i-- {
		chat := &m.chats[i]
		chat.become(m.chatActivity(*chat), now)
		if chat.State == Idle {
			idleChats++
			if idleChats > keptIdleChats {
				m.chats = slices.Delete(m.chats, i, i+1)
			}
		}
	}
	if len(m.chats) == 0 || len(m.chats) == 1 && cmp.Or(m.chats[0].Surface, m.facts.Surface) == m.facts.Surface {
		return nil
	}
	return slices.Clone(m.chats)
}

func (m *Machine) chatActivity(chat Conversation) Activity {
	var turns []*turn
	var prompts []Prompt
	for _, t := range m.turns {
		if t.conversation == chat.SessionID {
			turns, prompts = append(turns, t), append(prompts, t.prompts...)
		}
	}
	subagents := 0
	for _, sub := range m.subagents {
		if sub.parent == chat.SessionID {
			subagents++
		}
	}
	idle := Activity{State: Idle, Confirmed: true, Outcome: chat.Outcome}
	if chat.Outcome == Failed {
		idle.Detail = chat.Detail
	}
	return activity(turns, prompts, subagents, idle)
}
