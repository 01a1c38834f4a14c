package status

import (
	"cmp"
	"slices"
	"time"
)

// verdictWait is how long a reply waits for the hook that tells whether the turn failed.
const verdictWait = 250 * time.Millisecond

// applyHook handles what concerns the whole session, and passes the rest to a turn.
func (m *Machine) applyHook(s Signal) {
	m.heard = m.heard || s.Kind != Resync // A reporter tells every terminal of a resync.
	switch s.Kind {
	case SessionStart:
		if !s.OfSubagent && !s.Side && len(m.ownTurns()) == 0 {
			m.expect(StartUp, startUpHold, s.At)
		}
	case Ready:
		m.notePlace(s)
	case ConversationOpen:
		m.openConversation(s)
	case Interrupt:
		m.reset(s)
	case ConversationEnd:
		m.endWhere(func(t *turn) bool { return t.hooked() && t.conversation == s.Conversation }, Interrupted, "", s.At)
		m.chats = slices.DeleteFunc(m.chats, func(c chat) bool { return c.SessionID == s.Conversation })
	case SubagentStart:
		m.startSubagent(s)
	case SubagentStop:
		m.stopSubagent(s)
	case WorkStart:
		m.startWork(s)
	case WorkEnd:
		m.endWork(s)
	case JobStart:
		m.jobs.start(s)
	case JobEnd:
		m.endJob(s)
	case Resync:
		m.resync(s)
	case Undone:
		m.withdrawLast()
	case Titled:
	default:
		m.route(s)
	}
	m.noteTitle(s)
	m.noteCost(s)
}

// reset handles /new, /reset and the interrupt event. The plugin names the new conversation,
// beside which others may be running; `seance ctl` speaks for the whole session.
func (m *Machine) reset(s Signal) {
	m.withdrawLast()
	for _, t := range m.ownTurns() {
		if !s.FromPlugin || t.hooked() && t.conversation == s.Conversation {
			m.end(t, Interrupted, "", s.At)
		}
	}
	if !s.FromPlugin {
		m.expectNothing()
	}
	m.notePlace(s)
}

// resync forgets what a process said before; it goes on to repeat what still holds.
func (m *Machine) resync(s Signal) {
	m.endWhere(func(t *turn) bool { return t.pid == s.PID && !slices.Contains(s.Open, t.id) }, "", "", s.At)
	m.forget(s.PID)
	for _, t := range m.turns {
		if t.pid == s.PID {
			t.tools, t.prompts = nil, nil
			if t.role == ofSubagent {
				m.subagent(t.conversation, t.pid)
			}
		}
	}
}

// forget drops what a process had open outside its turns.
func (m *Machine) forget(pid int) {
	m.subagents = slices.DeleteFunc(m.subagents, func(sub *subagent) bool { return sub.pid == pid })
	m.work.forget(pid)
	m.jobs.forget(pid)
	m.strays = slices.DeleteFunc(m.strays, func(p Prompt) bool { return p.pid == pid })
}

// route passes a hook to its turn, or to the prompts outside any.
func (m *Machine) route(s Signal) {
	// The answer to a stray prompt is not for a turn that has begun since.
	if s.Turn == "" && s.Ask != "" && (len(m.strays) > 0 || s.FromPlugin && m.find(s) == nil) {
		m.facts.Tokens += s.Tokens
		m.applyToPrompts(&m.strays, s)
	} else if t := m.turnFor(s); t != nil {
		m.facts.Tokens += s.Tokens
		if t.role == own {
			m.noteFacts(t, s)
		}
		m.applyToPrompts(&t.prompts, s)
		m.applyToTurn(t, s)
	}
}

// turnFor returns the turn that the signal belongs to, opening one if it may. It returns nil
// for a turn that has ended or was never announced, such as a background review.
func (m *Machine) turnFor(s Signal) *turn {
	if t := m.find(s); t != nil && (t.hooked() || s.Kind != PromptSubmit) {
		return t
	}
	wholeSession := !s.FromPlugin && s.Turn == ""
	switch s.Kind {
	case PromptSubmit:
		if !m.ended.has(s.Turn) && (!s.OfSubagent || !m.ended.has(s.Conversation)) {
			return m.open(s)
		}
	case PreToolUse, PostToolUse, ApprovalRequest, ApprovalResponse, InputRequest, InputResolved:
		if wholeSession {
			return m.open(s)
		}
	case LLMComplete, SessionEnd, TurnEnd:
		m.ended.add(s.Turn) // Its start may yet come, late.
		if wholeSession {
			m.expectNothing()
		}
	}
	return nil
}

func (m *Machine) applyToTurn(t *turn, s Signal) {
	if s.Followed {
		t.then = cmp.Or(t.then, HandOver)
		t.delaySequel(s)
	}
	switch s.Kind {
	case PromptSubmit:
		if s.Turn == "" {
			t.carryOn()
			t.prompts = nil
		}
	case PreToolUse:
		// Only a watched turn that does go on is sure to be taken back later.
		if t.witness != watched {
			t.carryOn()
		}
		m.signOfLife(t, s.At)
		t.retry = ""
		if s.Ask == "" && !slices.Contains(t.tools, tool{s.Key, s.Tool}) {
			t.tools = bounded(t.tools, tool{s.Key, s.Tool}, maxOpen)
		}
	case PostToolUse:
		t.tools = slices.DeleteFunc(t.tools, func(open tool) bool { return open.key == s.Key })
	case ApprovalRequest, InputRequest:
		t.carryOn()
	case APIResponse:
		t.trouble, t.retry = "", ""
		m.signOfLife(t, s.At)
	case APIError:
		t.trouble, t.retry = s.Cause, s.Retry
		m.signOfTrouble(t, s)
	case LLMComplete:
		t.reply, t.replyLine, t.pursuesGoal = s.Reply, s.ReplyLine, s.Goal == GoalActive
		if t.witness == watched {
			t.verdictBy = s.At.Add(verdictWait)
		} else {
			m.end(t, Completed, "", s.At)
		}
	case SessionEnd:
		m.end(t, s.Outcome, s.Cause, s.At)
	case TurnEnd:
		m.end(t, cmp.Or(s.Outcome, Failed), s.Cause, s.At)
	}
}
