package old

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// derive computes the row from all that is open.
func (m *Machine) derive(now time.Time) Row {
	row := m.facts
	row.Subagents = len(m.subagents)
	row.Conversations = m.conversations(now)

	prompts := m.prompts()
	if len(prompts) > 0 && !m.stopped {
		row.Prompt = prompts[0].public()
	}
	next := activity(m.turns, prompts, row.Subagents, m.last.idle())
	if next.State == Idle && !m.holdUntil.IsZero() {
		next = Activity{State: Running}
	}
	if m.stopped {
		next = Activity{State: Suspended, Confirmed: true, Outcome: next.Outcome}
	}
	row.Activity = m.row.Activity
	row.become(next, now)
	return row
}

// activity is the most urgent thing among these turns, prompts and subagents, or else idle.
func activity(turns []*turn, prompts []Prompt, subagents int, idle Activity) Activity {
	if len(prompts) > 0 {
		return Activity{State: NeedsInput, Confirmed: true, Detail: prompts[0].Detail()}
	}
	for _, t := range slices.Backward(turns) {
		if t.guessedOver() {
			idle = Activity{State: Idle, Outcome: Interrupted}
		} else if t.own() {
			detail := t.retry
			if len(t.tools) > 0 {
				detail = t.tools[len(t.tools)-1].name
			}
			return Activity{State: Running, Confirmed: true, Detail: detail}
		}
	}
	switch subagents {
	case 0:
		return idle
	case 1:
		return Activity{State: Running, Confirmed: true, Detail: "1 subagent"}
	}
	return Activity{State: Running, Confirmed: true, Detail: fmt.Sprintf("%d subagents", subagents)}
}

func (r Result) idle() Activity {
	idle := Activity{State: Idle, Confirmed: true, Outcome: r.Outcome}
	if r.Outcome == Failed {
		idle.Detail = "Failed: " + r.Cause
	}
	return idle
}

// noteChat moves the signal's conversation, which had the id `was`, to the end of the list.
func (m *Machine) noteChat(was string, s Signal) {
	chat := Conversation{SessionID: s.Conversation, Surface: s.Surface}
	m.chats = slices.DeleteFunc(m.chats, func(c Conversation) bool {
		same := c.SessionID == was || c.SessionID == s.Conversation
		if same {
			chat.Activity, chat.Surface = c.Activity, cmp.Or(s.Surface, c.Surface)
		}
		// The classic UI has one conversation at a time, and leaves it without a hook on /resume.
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
			if idleChats++; idleChats > keptIdleChats {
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
