package status

import (
	"encoding/json"
	"math"
	"testing"
)

func user(kind Kind) Signal { return Signal{Kind: kind, Source: User} }

func TestTitleAndConversation(t *testing.T) {
	title := func(want string, isPrompt bool) fact {
		return has(func(v View) []any { return []any{v.Title, v.TitleIsPrompt} }, []any{want, isPrompt})
	}
	opening := func(signal Signal) Signal { return with(signal, func(s *Signal) { s.Opening = "prompt " + s.Turn }) }
	titled := with(hook(Titled, ""), func(s *Signal) { s.Title = "Chosen" })
	moved := with(hook(ConversationOpen, ""), func(s *Signal) { s.Conversation, s.Cwd = "d", "/d" })
	place := has(func(v View) string { return v.SessionID + v.Cwd }, "d/d")
	stories{
		"the first prompt stands in":         {start, title("", false), opening(next), opening(third), title("prompt u", true), titled, title("Chosen", false)},
		"another chat's title is ignored":    {start, inChat("d", titled), title("", false)},
		"a title moves no conversation":      {busy, titled, has(func(v View) string { return v.SessionID }, "")},
		"a new conversation resets it":       {start, titled, next, title("Chosen", false), inChat("d", opening(third)), title("prompt v", true)},
		"a compression does not":             {start, titled, inChat("e", hook(APIResponse, "t")), title("Chosen", false)},
		"opening one moves the row":          {start, titled, end, moved, place, title("", false), "idle"},
		"and may bring its title":            {with(moved, func(s *Signal) { s.Title = "Old" }), title("Old", false)},
		"opening the same one loses nothing": {start, end, inChat("c", moved), "idle completed"},
	}.check(t, AgentHermes)
}

func TestFigures(t *testing.T) {
	figures := func(want string) fact {
		return has(func(v View) string {
			text, _ := json.Marshal([]any{v.CostUSD, v.ContextPercent})
			return string(text)
		}, want)
	}
	costing := func(signal Signal, cost float64) Signal { return with(signal, func(s *Signal) { s.Cost = &cost }) }
	filling := func(signal Signal, percent float64) Signal {
		return with(signal, func(s *Signal) { s.Context = &percent })
	}
	stories{
		"cost adds up from unknown": {start, figures("[null,null]"), costing(start, 0), figures("[0,null]"), costing(childTurn, 1), costing(sideTurn, 2), costing(start, -5), figures("[3,null]")},
		"and stays a number":        {costing(start, math.MaxFloat64), costing(start, math.MaxFloat64), figures("[1.7976931348623157e+308,null]")},
		"context is the own turn's": {filling(start, 40), filling(childTurn, 9), start, figures("[null,40]"), filling(compressed, -1), figures("[null,null]")},
		"and goes with its chat":    {filling(start, 40), inChat("d", hook(ConversationOpen, "")), figures("[null,null]")},
	}.check(t, AgentHermes)
}

func TestTheInbox(t *testing.T) {
	seen := func(signal Signal) Signal { return with(signal, func(s *Signal) { s.Attended = true }) }
	served := with(start, func(s *Signal) { s.Surface, s.Habits.Unattended = "chat", true })
	unread := func(want bool) fact { return has(func(v View) bool { return v.Unread }, want) }
	muted := func(want bool) fact { return has(func(v View) bool { return v.Muted }, want) }
	said := func(want string) fact { return has(func(v View) string { return v.Reply }, want) }
	stories{
		"the reply lasts until the next turn": {start, with(reply, func(s *Signal) { s.ReplyLine = "hi" }), end, said("hi"), next, said("")},
		"an end that nobody saw is unread":    {start, end, unread(true), user(Read), unread(false), user(Unread), unread(true), next, unread(false)},
		"but not with somebody there":         {start, seen(end), unread(false)},
		"unless they left during a judging":   {start, seen(end), judge, judged(GoalDone), unread(true)},
		"and not if they stayed":              {start, seen(end), judge, seen(judged(GoalDone)), unread(false)},
		"other work leaves it read":           {start, seen(end), compress, compressed, unread(false)},
		"as does an interrupted goal":         {start, ends("t", Interrupted), judge, judged(GoalPaused), unread(false)},
		"or one where nobody types":           {served, end, judge, judged(GoalDone), unread(false)},
		"nor an interrupt":                    {start, ends("t", Interrupted), unread(false)},
		"nor where nobody types":              {served, end, unread(false)},
		"it shows once the row is idle":       {start, child, end, unread(false), hour, unread(true)},
		"and confirmed":                       {idle, busy, idle, unread(true), unreadable, hour, unread(false)},
		"it can be read before":               {start, enter, end, user(Read), hour, unread(false)},
		"a session can be muted":              {user(Mute), muted(true), user(Unmute), muted(false)},
		"and has a branch":                    {Signal{Kind: Located, Source: Process, Branch: "main"}, has(func(v View) string { return v.Branch }, "main")},
	}.check(t, AgentHermes)
}
