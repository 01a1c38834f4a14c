package status

import (
	"fmt"
	"testing"
	"time"
)

func TestTheProcess(t *testing.T) {
	open := has(func(v View) bool { return v.Prompt != nil }, true)
	hidden := has(func(v View) bool { return v.Prompt != nil }, false)
	code := 3
	stories{
		"a stop is a fact":              {start, keyed(ApprovalRequest, "a"), suspend, "suspended", hidden, resume, open},
		"and keeps the outcome":         {start, end, suspend, "suspended completed", resume, "idle completed"},
		"an exit is final":              {start, end, with(exit, func(s *Signal) { s.Code = &code }), next, "exited completed", has(func(v View) int { return *v.ExitCode }, 3)},
		"a turn ends with its process":  {start, workerGone, "idle failed Failed: Hermes's backend ended"},
		"but not with another":          {start, child, with(workerGone, otherProcess), "running", end, "running 1 subagent"},
		"nor does a prompt outside any": {hook(ApprovalRequest, ""), with(workerGone, otherProcess), "needs_input Pending approval"},
		"a session can be renamed":      {Signal{Kind: Rename, Source: User, Name: "api"}, has(func(v View) string { return v.Name }, "api")},
	}.check(t, AgentHermes)
}

func TestTurns(t *testing.T) {
	placed := with(start, func(s *Signal) { s.Model, s.Cwd, s.Surface, s.Tokens = "m", "/w", "ui", 2 })
	facts := func(want string) fact {
		return has(func(v View) string { return words(v.Model, v.Cwd, v.Surface, v.SessionID, fmt.Sprint(v.Tokens)) }, want)
	}
	counts := func(own, started, hooked int) fact {
		return has(func(v View) [3]int { return [3]int{v.OwnTurn, v.Turns, v.Hooked} }, [3]int{own, started, hooked})
	}
	results := func(want ...Result) fact { return has(func(v View) []Result { return v.Results }, want) }
	unattended := func(want bool) fact { return has(func(v View) bool { return v.Unattended }, want) }
	served := with(start, func(s *Signal) { s.Surface, s.Habits.Unattended = "chat", true })
	stories{
		"the detail is the latest tool":    {start, keyed(PreToolUse, "a"), keyed(PreToolUse, "b"), keyed(PreToolUse, "a"), "running b", keyed(PostToolUse, "b"), "running a", keyed(PostToolUse, "a"), "running"},
		"or else the retry":                {start, apiError, "running Retrying", hook(APIResponse, "t"), "running", apiError, keyed(PreToolUse, "a"), keyed(PostToolUse, "a"), "running"},
		"a failure has the last cause":     {start, apiError, hook(TurnEnd, "t"), "idle failed Failed: HTTP 429"},
		"unless a response followed":       {start, apiError, hook(APIResponse, "t"), hook(TurnEnd, "t"), "idle failed Failed: the turn ended without a reply"},
		"an error outlived is no failure":  {start, apiError, end, "idle completed"},
		"nor is one that was interrupted":  {start, apiError, ends("t", Interrupted), "idle interrupted"},
		"an end that was lost, on errors":  {start, apiError, hook(Resync, ""), "idle failed Failed: HTTP 429"},
		"or on a reply":                    {start, reply, hook(Resync, ""), "idle completed"},
		"an unwatched reply ends at once":  {unwatched, reply, "idle completed", results(Result{Turn: 1, Outcome: Completed, Reply: "hello"})},
		"a watched one after 250 ms":       {start, reply, 249 * ms, "running", ms, "idle completed"},
		"the next turn clears the outcome": {start, end, next, hook(Resync, ""), "idle"},
		"turns are counted":                {counts(0, 0, 0), start, start, counts(1, 1, 1), childTurn, counts(1, 1, 1), next, counts(2, 2, 2), hook(APIResponse, "t"), counts(2, 2, 2)},
		"a hook takes over a seen turn":    {idle, enter, busy, counts(1, 1, 0), start, counts(1, 1, 1), idle, hour, "running", end, "idle completed"},
		"even one that names no turn":      {idle, enter, busy, ctl(PromptSubmit), idle, "running", busy, unreadable, hour, "running"},
		"but a subagent's does not":        {idle, enter, busy, childTurn, start, counts(1, 1, 1), childStop, "running"},
		"the plugin says how to stop one":  {with(start, func(s *Signal) { s.Request.Address = "here" }), sideTurn, has(func(v View) string { return v.Stopper.Address }, "here")},
		"a failure told outweighs a reply": {start, reply, ends("t", Failed), "idle failed Failed: the turn ended without a reply"},
		"an exit in a hold has no outcome": {start, enter, end, exit, "exited"},
		"a start after its reply is late":  {reply, start, "idle"},
		"turns bring facts":                {placed, hook(APIResponse, "t"), facts("m /w ui c 2")},
		"a subagent's only its tokens":     {with(placed, func(s *Signal) { s.OfSubagent = true }), facts("2")},
		"so does a prompt outside any":     {with(hook(ApprovalRequest, ""), func(s *Signal) { s.Model, s.Tokens = "m", 2 }), facts("2")},
		"the screen names the surface":     {served, unattended(true), busy, unattended(false), served, facts("ui c 0"), unattended(false)},
		"so does a reset":                  {with(hook(Interrupt, ""), func(s *Signal) { s.Surface = "ui" }), facts("ui 0")},
		"a session's start lapses":         {hook(SessionStart, ""), 1999 * ms, "running?", ms, "idle"},
		"in a turn it holds nothing":       {start, hook(SessionStart, ""), end, "idle completed"},
		"nor does a subagent's":            {with(hook(SessionStart, ""), func(s *Signal) { s.OfSubagent = true }), "idle"},
		"a reset ends its chat's turn":     {start, hook(Interrupt, ""), "idle interrupted", hook(Interrupt, ""), "idle"},
		"but no subagent's":                {childTurn, ctl(Interrupt), hour, "running 1 subagent"},
		"nor one that is only seen":        {idle, enter, busy, inChat("", hook(Interrupt, "")), inChat("", hook(ConversationEnd, "")), "running"},
		"nor a hold":                       {hook(SessionStart, ""), hook(Interrupt, ""), hook(TurnEnd, ""), with(ctl(TurnEnd), func(s *Signal) { s.Turn = "x" }), "running?"},
		"a resync keeps what it lists":     {start, keyed(PreToolUse, "a"), keyed(ApprovalRequest, "b"), with(hook(Resync, ""), func(s *Signal) { s.Open = []string{"t"} }), "running", has(func(v View) int { return v.Subagents }, 0)},
		"and another process's work":       {start, keyed(PreToolUse, "a"), with(hook(Resync, ""), otherProcess), "running a"},
		"it is no sign that hooks work":    {idle, hook(Resync, ""), busy, "running", start, end, idle, hook(Resync, ""), busy, "idle completed"},
	}.check(t, AgentHermes)
}

func TestCtlSpeaksForTheWholeSession(t *testing.T) {
	stories{
		"every kind of work counts":         {ctl(PostToolUse), "running", ctl(TurnEnd), ctl(ApprovalResponse), "running", ctl(TurnEnd), ctl(InputResolved), "running", ctl(TurnEnd), ctl(InputRequest), turnCount(4)},
		"any sign of work opens a turn":     {with(ctl(PreToolUse), func(s *Signal) { s.Tool = "a" }), "running a", ctl(LLMComplete), "idle completed"},
		"so does a prompt":                  {ctl(ApprovalRequest), "needs_input Pending approval", ctl(ApprovalResponse), "running"},
		"but not in a turn that it names":   {with(ctl(PreToolUse), func(s *Signal) { s.Turn = "x" }), "idle"},
		"any tool's end answers a prompt":   {start, keyed(ApprovalRequest, "a"), ctl(PostToolUse), "running"},
		"its interrupt ends every turn":     {start, inChat("d", next), ctl(Interrupt), "idle interrupted"},
		"and a hold":                        {ctl(SessionStart), ctl(Interrupt), "idle"},
		"as does its end":                   {ctl(SessionStart), ctl(SessionEnd), "idle"},
		"its prompt takes Ctrl-C back":      {start, ctrlC, start, "idle? interrupted", ctl(PromptSubmit), "running", turnCount(1)},
		"and closes the turn's prompts":     {ctl(ApprovalRequest), ctl(PromptSubmit), "running"},
		"it speaks of a turn that is shown": {idle, busy, ctl(LLMComplete), "idle completed"},
		"a turn with no chat is anyone's":   {ctl(PromptSubmit), hook(LLMComplete, ""), "idle completed"},
		"a chat's turn is not another's":    {unwatched, inChat("d", hook(LLMComplete, "")), "running", hook(LLMComplete, ""), "idle completed"},
		"a subagent's is never meant":       {with(childTurn, func(s *Signal) { s.Turn = "" }), ctl(LLMComplete), hour, "running 1 subagent"},
	}.check(t, AgentHermes)
}

func TestPrompts(t *testing.T) {
	handled := func(kind Kind, handle string) Signal {
		return with(keyed(kind, "a"), func(s *Signal) { s.Request.Handle, s.Choice = handle, "once" })
	}
	asks := func(kind Kind, ask PromptKind, key string) Signal {
		return with(keyed(kind, key), func(s *Signal) { s.Ask = ask })
	}
	retold := func(key, subject string) Signal {
		return with(keyed(ApprovalRequest, key), func(s *Signal) { s.Subject = subject })
	}
	expires := time.Unix(2e9, 0)
	timed := with(keyed(ApprovalRequest, "a"), func(s *Signal) { s.Request = Request{Expires: expires, Choices: []string{"x"}} })
	public := func(want OpenPrompt) fact { return has(func(v View) OpenPrompt { return *v.Prompt }, want) }
	list := func(want ...OpenPrompt) fact { return has(func(v View) []OpenPrompt { return v.Row.Prompts }, want) }
	a := keyed(ApprovalRequest, "a")
	stories{
		"an approval shows its command":       {start, a, "needs_input Pending approval: a", public(OpenPrompt{ID: "s-1", Kind: Approval})},
		"a question its text":                 {start, asks(PreToolUse, Question, "q"), "needs_input Waiting for user input: q", asks(PostToolUse, Question, "q"), "running"},
		"a password nothing":                  {start, asks(InputRequest, Password, "p"), "needs_input Waiting for user input: password", asks(InputResolved, Password, "p"), "running"},
		"the row has its time and choices":    {start, timed, public(OpenPrompt{ID: "s-1", Kind: Approval, Expires: &Time{expires}, Choices: []string{"x"}})},
		"the oldest comes first":              {start, next, with(a, func(s *Signal) { s.Turn = "u" }), keyed(ApprovalRequest, "b"), promptIDs("s-1", "s-2")},
		"a repeat is one prompt":              {start, a, a, promptIDs("s-1")},
		"another key, text or kind is two":    {start, a, retold("b", "a"), retold("a", "b"), asks(PreToolUse, Question, "a"), promptIDs("s-1", "s-2", "s-3", "s-4")},
		"so is another handle":                {start, handled(ApprovalRequest, "1"), handled(ApprovalRequest, "2"), handled(ApprovalResponse, "2"), promptIDs("s-1"), has(func(v View) Answer { return v.Answer }, Answer{2, "once"})},
		"the older hook says more":            {start, twin, a, twin, "needs_input Pending approval: a", promptIDs("s-2")},
		"the same text keeps its id":          {start, with(twin, func(s *Signal) { s.Subject = "a" }), a, promptIDs("s-1")},
		"the same start does not":             {start, with(twin, func(s *Signal) { s.Subject, s.Request.Whole = "a", "a b" }), a, promptIDs("s-2")},
		"an answer names its prompt":          {start, a, keyed(ApprovalRequest, "b"), keyed(ApprovalResponse, "b"), promptIDs("s-1")},
		"or closes the oldest of its kind":    {start, asks(PreToolUse, Question, "q"), a, keyed(ApprovalRequest, "b"), hook(ApprovalResponse, "t"), promptIDs("s-1", "s-3")},
		"any answers a prompt with no key":    {start, hook(ApprovalRequest, "t"), keyed(PostToolUse, "a"), promptIDs("s-1"), keyed(ApprovalResponse, "a"), promptIDs()},
		"a tool's end closes its own":         {start, a, keyed(PostToolUse, "a"), "running"},
		"one with no turn joins the open":     {start, hook(ApprovalRequest, ""), end, "idle completed"},
		"one with a turn stays in it":         {hook(ApprovalRequest, ""), start, a, keyed(ApprovalResponse, "a"), promptIDs("s-1")},
		"so does what is no prompt":           {hook(ApprovalRequest, ""), unwatched, hook(LLMComplete, ""), hook(ApprovalResponse, ""), "idle completed"},
		"but no other call's":                 {start, hook(ApprovalRequest, "t"), a, hook(PostToolUse, "t"), keyed(PostToolUse, "a"), promptIDs("s-1")},
		"a question's tool needs no id":       {start, asks(PreToolUse, Question, ""), asks(PostToolUse, Question, ""), "running"},
		"and is no tool at work":              {start, asks(PreToolUse, Question, "q"), asks(InputResolved, Question, "q"), "running"},
		"a handle told again brings its time": {start, handled(ApprovalRequest, "1"), with(timed, func(s *Signal) { s.Request.Handle, s.Key = "1", "" }), promptIDs("s-1"), public(OpenPrompt{ID: "s-1", Kind: Approval, Expires: &Time{expires}})},
		"several are listed":                  {start, a, list(), keyed(ApprovalRequest, "b"), list(OpenPrompt{ID: "s-1", Kind: Approval, Detail: "Pending approval: a"}, OpenPrompt{ID: "s-2", Kind: Approval, Detail: "Pending approval: b"})},
		"a prompt takes Ctrl-C back":          {start, ctrlC, a, keyed(ApprovalResponse, "a"), "running", ctrlC, twin, keyed(InputResolved, "twin"), "running"},
		"the row says if it can be answered":  {start, with(a, func(s *Signal) { s.Request = Request{Address: "here", Exact: true} }), public(OpenPrompt{ID: "s-1", Kind: Approval, Answerable: true, Exact: true})},
	}.check(t, AgentHermes)
}

func TestSubagents(t *testing.T) {
	other := with(child, func(s *Signal) { s.Key = "other" })
	stories{
		"they are counted":                 {child, child, "running 1 subagent", other, "running 2 subagents", childStop, "running 1 subagent"},
		"one with no turn lapses in 15 s":  {child, 14999 * ms, "running 1 subagent", ms, "idle"},
		"one with a turn does not":         {child, childTurn, child, hour, "running 1 subagent", inChat("child", ends("sub", Completed)), 14 * second, "running 1 subagent", second, "idle"},
		"whatever another's turn does":     {childTurn, with(childTurn, func(s *Signal) { s.Turn, s.Conversation = "x", "other" }), ends("x", Completed), hour, "running 1 subagent"},
		"a stop holds Running for 3 s":     {child, childStop, 2 * second, childStop, hook(SessionStart, ""), hook(Resync, ""), 1999 * ms, "running?", ms, "idle"},
		"which a shorter hold leaves":      {child, childStop, hook(SessionStart, ""), 2999 * ms, "running?", ms, "idle"},
		"or else follows the open turn":    {start, child, childStop, end, 499 * ms, "running?", ms, "idle completed"},
		"a stop ends its turn":             {childTurn, with(keyed(ApprovalRequest, "a"), func(s *Signal) { s.Turn = "sub" }), childStop, "running?"},
		"and no other":                     {inChat("other", childTurn), inChat("child", start), childStop, "running", end, hour, "running 1 subagent"},
		"nothing follows a stop":           {childStop, child, childTurn, hour, "idle"},
		"but a chat of that name may":      {childStop, inChat("child", start), "running"},
		"a resync keeps those with a turn": {other, childTurn, with(hook(Resync, ""), func(s *Signal) { s.Open = []string{"sub"} }), "running 1 subagent"},
	}.check(t, AgentHermes)
}

func TestConversations(t *testing.T) {
	on := func(surface string, signal Signal) Signal {
		return with(signal, func(s *Signal) { s.Surface, s.Habits.OneConversation = surface, surface == "one" })
	}
	id := func(want string) fact { return has(func(v View) string { return v.SessionID }, want) }
	many := []any{start}
	for i := range 10 {
		name := fmt.Sprint("n", i)
		many = append(many, inChat(name, hook(PromptSubmit, name)), inChat(name, ends(name, Completed)))
	}
	d := inChat("d", next)
	stories{
		"one is not listed":             {on("ui", start), chats(), end, next, chats()},
		"nor one with no surface":       {busy, start, chats()},
		"unless its surface is another": {busy, on("chat", start), chats("c chat running"), end, next, chats("c chat running")},
		"the row is the most urgent":    {start, d, keyed(ApprovalRequest, "a"), "needs_input Pending approval: a", chats("c needs_input Pending approval: a", "d running")},
		"each keeps its outcome":        {start, d, apiError, hook(TurnEnd, "t"), inChat("d", ends("u", Completed)), chats("c idle failed Failed: HTTP 429", "d idle completed")},
		"and its subagents":             {start, d, child, end, inChat("d", nextStops), chats("c running 1 subagent", "d idle interrupted"), childStop, chats("c idle completed", "d idle interrupted")},
		"eight idle ones are kept": append(many, has(func(v View) string {
			return fmt.Sprint(len(v.Conversations), v.Conversations[0].SessionID, v.Conversations[1].SessionID)
		}, "9cn2")),
		"the id is the last prompt's":       {start, d, hook(APIResponse, "t"), id("d"), start, id("c"), inChat("", third), id("c")},
		"compression renames a chat":        {start, inChat("e", hook(APIResponse, "t")), id("e"), chats()},
		"even to an id that is listed":      {start, d, inChat("d", hook(APIResponse, "t")), chats()},
		"a new one has no past":             {start, end, d, inChat("e", third), chats("c idle completed", "d running", "e running"), inChat("d", nextStops), on("ui", inChat("f", hook(PromptSubmit, "w"))), inChat("g", hook(PromptSubmit, "x")), chats("c idle completed", "d idle interrupted", "e running", "f ui running", "g running")},
		"an end takes its turn and listing": {start, d, hook(ConversationEnd, ""), "running", chats(), inChat("d", hook(ConversationEnd, "")), "idle interrupted"},
		"a surface with one forgets":        {on("one", start), end, on("one", d), chats()},
		"but not one at work":               {on("one", start), on("one", d), chats("c one running", "d one running")},
		"nor another surface's":             {on("ui", start), end, on("one", d), chats("c ui idle completed", "d one running")},
		"a reset beside a turn keeps all":   {start, d, inChat("d", ends("u", Completed)), inChat("e", hook(Interrupt, "")), ctrlC, "idle? interrupted"},
	}.check(t, AgentHermes)
}
