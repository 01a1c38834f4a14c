package old

import (
	"cmp"
	"slices"
	"time"
)

// applyHook handles what concerns the whole session, and passes the rest to a turn.
func (m *Machine) applyHook(s Signal) {
	m.heard = m.heard || s.Kind != Resync // A reporter tells every terminal of a resync.
	switch s.Kind {
	case SessionStart:
		if !s.OfSubagent && len(m.ownTurns()) == 0 {
			m.hold(s.At.Add(sessionStartLapse))
		}
	case Interrupt:
		m.reset(s)
	case ConversationEnd:
		m.endWhere(func(t *turn) bool { return !t.screenOnly && t.conversation == s.Conversation }, Interrupted, "", s.At)
		m.chats = slices.DeleteFunc(m.chats, func(c Conversation) bool { return c.SessionID == s.Conversation })
	case SubagentStart:
		if !m.ended.has(s.Key) {
			m.startSubagent(s)
		}
	case SubagentStop:
		m.stopSubagent(s)
	case Resync:
		m.resync(s)
	default:
		if t := m.turnFor(s); t != nil {
			m.noteFacts(t, s)
			m.applyToTurn(t, s)
		}
	}
}

// reset handles /new, /reset and the interrupt event. The plugin names the new conversation,
// beside which others may be running; `seance ctl` speaks for the whole session.
func (m *Machine) reset(s Signal) {
	if len(m.ownTurns()) == 0 {
		m.last = Result{}
	}
	m.endWhere(func(t *turn) bool {
		return t.own() && (!s.FromPlugin || !t.screenOnly && t.conversation == s.Conversation)
	}, Interrupted, "", s.At)
	if !s.FromPlugin {
		m.holdUntil = time.Time{}
	}
	m.noteSurface(s)
}

func (m *Machine) noteSurface(s Signal) {
	if m.facts.Surface == "" {
		m.facts.Surface, m.unattended = s.Surface, s.Habits.Unattended
	}
}

func (m *Machine) startSubagent(s Signal) {
	sub := m.subagent(s.Key, s.PID)
	sub.parent = s.Conversation
	if !slices.ContainsFunc(m.turns, func(t *turn) bool { return t.conversation == s.Key }) {
		sub.lapses = s.At.Add(subagentLapse)
	}
}

func (m *Machine) stopSubagent(s Signal) {
	if m.ended.has(s.Key) {
		return
	}
	m.ended.add(s.Key)
	m.endWhere(func(t *turn) bool { return !t.own() && t.conversation == s.Key }, "", "", s.At)
	m.subagents = slices.DeleteFunc(m.subagents, func(sub *subagent) bool { return sub.id == s.Key })
	// Hermes hands the subagent's result to the parent as a new turn, after any open one.
	own := m.ownTurns()
	for _, t := range own {
		t.followUp = true
	}
	if len(own) == 0 {
		m.hold(s.At.Add(handOverHold))
	}
}

// resync forgets what a process said before; it goes on to repeat what still holds.
func (m *Machine) resync(s Signal) {
	m.endWhere(func(t *turn) bool { return t.pid == s.PID && !slices.Contains(s.Open, t.id) }, "", "", s.At)
	m.forget(s.PID)
	for _, t := range m.turns {
		if t.pid == s.PID {
			t.tools, t.prompts = nil, nil
			if !t.own() {
				m.subagent(t.conversation, t.pid)
			}
		}
	}
}

// turnFor returns the turn that the signal belongs to, opening one if it may. It returns nil
// for a turn that has ended or was never announced, such as a background review.
func (m *Machine) turnFor(s Signal) *turn {
	t := m.find(s)
	// The answer to a turnless prompt is not for a turn that has begun since.
	if s.Turn == "" && s.Ask != "" && (len(m.turnless.prompts) > 0 || t == nil && s.FromPlugin) {
		return &m.turnless
	}
	if t != nil && (!t.screenOnly || s.Kind != PromptSubmit) {
		return t
	}
	switch s.Kind {
	case PromptSubmit:
		if !m.ended.has(s.Turn) && (!s.OfSubagent || !m.ended.has(s.Conversation)) {
			return m.open(s)
		}
	case PreToolUse, PostToolUse, ApprovalRequest, ApprovalResponse, InputRequest, InputResolved:
		if s.Turn == "" && !s.FromPlugin {
			return m.open(s)
		}
	case LLMComplete, SessionEnd, TurnEnd:
		m.ended.add(s.Turn) // Its start may yet come, late.
		if !s.FromPlugin && s.Turn == "" {
			m.holdUntil = time.Time{}
		}
	}
	return nil
}

func (m *Machine) noteFacts(t *turn, s Signal) {
	m.facts.Tokens += s.Tokens
	if !t.own() {
		return
	}
	m.hooked = max(m.hooked, t.serial)
	m.facts.Model = cmp.Or(s.Model, m.facts.Model)
	m.facts.Cwd = cmp.Or(s.Cwd, m.facts.Cwd)
	m.noteSurface(s)
	// Compressing a conversation gives it a new id in the middle of a turn.
	renamed := s.Conversation != "" && s.Conversation != t.conversation
	if renamed || s.Conversation != "" && (s.Kind == PromptSubmit || m.facts.SessionID == "") {
		m.noteChat(t.conversation, s)
		t.conversation, m.facts.SessionID = s.Conversation, s.Conversation
	}
}

func (m *Machine) applyToTurn(t *turn, s Signal) {
	switch s.Kind {
	case PromptSubmit:
		if s.Turn == "" {
			t.carryOn()
		}
	case PreToolUse:
		// A watched turn that does go on is taken back later anyway.
		if crossed := t.watched && s.At.Sub(m.lastCtrlC) < keyLag; !crossed {
			t.carryOn()
		}
		t.retry = ""
		if s.Ask != "" {
			m.ask(t, s)
		} else if !slices.Contains(t.tools, tool{s.Key, s.Tool}) {
			t.tools = bounded(t.tools, tool{s.Key, s.Tool}, maxOpen)
		}
	case PostToolUse:
		t.tools = slices.DeleteFunc(t.tools, func(open tool) bool { return open.key == s.Key })
		m.resolve(t, s) // A tool that has ended waits for nothing.
	case ApprovalRequest, InputRequest:
		t.carryOn()
		m.ask(t, s)
	case ApprovalResponse, InputResolved:
		m.resolve(t, s)
	case APIResponse:
		t.trouble, t.retry = "", ""
		t.interrupted = t.guessedOver() // Unless it crossed with the key, the turn has gone on.
	case APIError:
		t.trouble, t.retry = s.Cause, s.Retry
	case LLMComplete:
		t.reply = s.Reply
		if t.watched {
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

// ask opens a prompt. Newer Hermes reports each one twice, and the older hook says more.
func (m *Machine) ask(t *turn, s Signal) {
	prompt := Prompt{Kind: s.Ask, Text: s.Subject, Hooked: true, Request: s.Request, pid: s.PID, key: s.Key, generic: s.Kind == InputRequest}
	for i, open := range t.prompts {
		twins := open.Kind == prompt.Kind && open.generic != prompt.generic
		repeated := open.Kind == prompt.Kind && open.key == prompt.key && open.Text == prompt.Text && open.Handle == prompt.Handle
		if twins && open.generic {
			prompt.Serial = open.Serial
			t.prompts[i] = prompt
		}
		if twins || repeated {
			return
		}
	}
	m.prompted++
	prompt.Serial = m.prompted
	t.prompts = bounded(t.prompts, prompt, maxOpen)
}

// resolve closes the oldest prompt that the signal answers.
func (m *Machine) resolve(t *turn, s Signal) {
	at := slices.IndexFunc(t.prompts, func(p Prompt) bool {
		if s.Request.Handle != "" {
			return p.Handle == s.Request.Handle
		}
		return (p.key == s.Key || s.Key == "" || p.key == "") && (s.Ask == "" || p.Kind == s.Ask)
	})
	// A tool with no id may be any of several, so its end answers no other tool's prompt.
	if at < 0 || s.Kind == PostToolUse && s.FromPlugin && t.prompts[at].key != s.Key {
		return
	}
	m.answer = Answer{Prompt: t.prompts[at].Serial}
	if s.Kind == ApprovalResponse {
		m.answer.Choice = s.Choice
	}
	t.prompts = slices.Delete(t.prompts, at, at+1)
	m.screen.cover(s.At)
}
