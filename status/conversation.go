package status

import (
	"cmp"
	"slices"
	"time"
)

// chat is a conversation, with how its last turn ended.
type chat struct {
	Conversation
	last Result
}

// noteChat moves the signal's conversation, which had the id `was`, to the end of the list.
func (m *Machine) noteChat(was string, s Signal) {
	var noted chat
	m.chats = slices.DeleteFunc(m.chats, func(c chat) bool {
		same := c.SessionID == was || c.SessionID == s.Conversation
		if same {
			noted = c
		}
		// A UI with one conversation at a time leaves it without a hook on /resume.
		return same || s.Habits.OneConversation && c.Surface == s.Surface && c.State == Idle
	})
	noted.SessionID, noted.Surface = s.Conversation, cmp.Or(s.Surface, noted.Surface)
	m.chats = bounded(m.chats, noted, maxOpen)
}

func (m *Machine) noteResult(conversation string) {
	for i := range m.chats {
		if m.chats[i].SessionID == conversation {
			m.chats[i].last = Result{Outcome: m.last.Outcome, Cause: m.last.Cause}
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
	if len(m.chats) == 1 && cmp.Or(m.chats[0].Surface, m.facts.Surface) == m.facts.Surface {
		return nil
	}
	var list []Conversation
	for _, chat := range m.chats {
		list = append(list, chat.Conversation)
	}
	return list
}

func (m *Machine) chatActivity(chat chat) Activity {
	var open doings
	for _, t := range m.ownTurns() {
		if t.conversation == chat.SessionID {
			open.turns, open.prompts = append(open.turns, t), append(open.prompts, t.prompts...)
		}
	}
	for _, work := range m.work {
		if work.conversation == chat.SessionID {
			open.work = append(open.work, work)
		}
	}
	for _, sub := range m.subagents {
		if sub.parent == chat.SessionID {
			open.subagents++
		}
	}
	return open.activity(chat.last.idle())
}
