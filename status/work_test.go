package status

import (
	"slices"
	"testing"
)

func tasked(kind Kind, key string) Signal {
	return with(hook(kind, ""), func(s *Signal) { s.Key, s.Work = key, key })
}

func followed(s *Signal) { s.Followed = true }

func judged(goal Goal) Signal {
	return with(tasked(WorkEnd, "Judging"), func(s *Signal) { s.Goal, s.Followed = goal, goal == GoalActive })
}

func held(want Reason) fact { return has(func(v View) Reason { return v.Next }, want) }

var (
	compress   = tasked(WorkStart, "Compressing")
	compressed = tasked(WorkEnd, "Compressing")
	judge      = tasked(WorkStart, "Judging")
	goalReply  = with(reply, func(s *Signal) { s.Goal = GoalActive })
	job        = tasked(JobStart, "j")
	jobEnd     = tasked(JobEnd, "j")
	sideTurn   = with(start, func(s *Signal) { s.Turn, s.Conversation, s.Side = "bg", "bg_1", true })
)

func TestWorkThatIsNoTurn(t *testing.T) {
	stories{
		"it runs, and the outcome returns": {start, end, compress, compress, "running Compressing", compressed, "idle completed", turnCount(1)},
		"the latest beats a tool":          {start, keyed(PreToolUse, "a"), compress, judge, "running Judging", tasked(WorkEnd, "Judging"), "running Compressing", compressed, "running a"},
		"another process cannot end it":    {compress, with(compressed, otherProcess), with(workerGone, otherProcess), "running Compressing", workerGone, "idle"},
		"it explains a busy screen":        {start, end, idle, enter, compress, enter, busy, turnCount(1)},
		"even one drawn late":              {start, end, idle, enter, compress, compressed, busy, "idle completed"},
		"or one taken for a turn":          {start, end, idle, enter, busy, compress, compressed, "idle completed", has(func(v View) int { return len(v.Results) }, 1)},
		"it shows for its conversation":    {start, end, inChat("d", next), compress, chats("c running Compressing", "d running"), compressed, chats("c idle completed", "d running")},
		"a turn may follow it":             {compress, with(compressed, followed), held(HandOver), 3 * second, "idle"},
		"as does a prompt typed meanwhile": {compress, enter, compressed, held(TypedPrompt)},
		"or one that Hermes has waiting":   {start, with(end, followed), held(HandOver), second, "idle completed"},
		"or queued before":                 {start, queueing, enter, goalReply, end, judge, judged(GoalDone), held(TypedPrompt)},
	}.check(t, AgentHermes)
}

func TestAPromptThatThePluginNamedWaitsForItsOwnHook(t *testing.T) {
	named := func(s *Signal) { s.Request.Handle = "h" }
	request, resolved := with(hook(ApprovalRequest, "t"), named), with(twin, func(s *Signal) { s.Kind = InputResolved })
	stories{
		"the general hook does not close it": {start, request, twin, resolved, "needs_input Pending approval", with(hook(ApprovalResponse, "t"), named), "running"},
		"one without the name does":          {start, request, hook(ApprovalResponse, "t"), "running"},
		"it closes its own":                  {start, twin, resolved, "running"},
	}.check(t, AgentHermes)
}

func TestWhatACommandChanges(t *testing.T) {
	withdrawn := func(want bool) fact {
		return has(func(v View) bool { return v.Results[len(v.Results)-1].Withdrawn }, want)
	}
	place := func(want string) fact { return has(func(v View) string { return words(v.Model, v.Cwd) }, want) }
	stories{
		"the model and the folder":            {compress, with(compressed, func(s *Signal) { s.Model, s.Cwd = "m", "/w" }), place("m /w"), compressed, place("m /w")},
		"the last turn":                       {start, reply, end, withdrawn(false), hook(Undone, ""), "idle", withdrawn(true), next, nextStops, withdrawn(false)},
		"a dialog just after a turn":          {start, busy, end, idle, looks(NeedsInput, Question), "needs_input Waiting for user input"},
		"is no question drawn late":           {start, busy, end, looks(NeedsInput, Question), "idle completed"},
		"a box that lingers is no dialog":     {start, asking, end, second, looks(NeedsInput, Question), "idle completed"},
		"but a prompt of another kind counts": {start, password, end, second, asking, "needs_input Pending approval"},
		"as does a dialog some time after":    {start, busy, end, second, looks(NeedsInput, Question), "needs_input Waiting for user input"},
		"an approval drawn late is over":      {idle, start, end, asking, "idle completed"},
	}.check(t, AgentHermes)
}

func TestCompressingBeforeATurnsFirstHook(t *testing.T) {
	inTurn := func(s *Signal) { s.InTurn = true }
	begun, done := with(compress, inTurn), with(compressed, inTurn)
	stories{
		"the turn on display stays":  {start, end, idle, enter, busy, begun, "running Compressing", done, "running", held(""), next, turnCount(2)},
		"one that is not is awaited": {start, end, begun, done, held(StartUp), next, "running"},
	}.check(t, AgentHermes)
}

func TestStoppingATurnBeforeItsFirstHook(t *testing.T) {
	stopping := with(tasked(WorkStart, "Stopping"), func(s *Signal) { s.InTurn, s.Stopping = true, true })
	stopped := with(stopping, func(s *Signal) { s.Kind = WorkEnd })
	late := func(s *Signal) { s.Look.Habits.StartsLate = true }
	asked := []any{hook(Ready, ""), idle, enter, with(busy, late), ctrlC, stopping, with(idle, late)}
	stories{
		"it runs until Hermes lets go": append(slices.Clone(asked), hour, "running Stopping", stopped, "idle interrupted"),
		"which may be at once":         append(slices.Clone(asked), stopped, "idle interrupted"),
		"or until the hook":            append(slices.Clone(asked), start, stopped, "idle? interrupted", turnCount(1), ends("t", Interrupted), "idle interrupted"),
		"a new prompt is not stopped":  append(slices.Clone(asked), with(idle, drafted), enter, busy, stopped, held(TypedPrompt)),
		"nor does other work stop one": {hook(Ready, ""), idle, enter, busy, ctrlC, compressed, "idle? interrupted"},
	}.check(t, AgentHermes)
}

func TestAGoal(t *testing.T) {
	stories{
		"it runs from round to round":      {start, goalReply, end, held(NextRound), 2 * second, judge, hour, "running Judging", judged(GoalActive), held(NextRound), next, "running"},
		"until it is done":                 {start, goalReply, end, judge, judged(GoalDone), "idle completed Goal done", compress, compressed, "idle completed Goal done", next, nextStops, "idle interrupted"},
		"or paused or parked":              {judge, judged(GoalPaused), "idle Goal paused", judged(GoalParked), "idle Goal parked"},
		"a judge that never comes lapses":  {start, goalReply, end, 3 * second, "idle completed"},
		"as does a round":                  {judge, judged(GoalActive), 3 * second, "idle"},
		"which is held only if promised":   {judge, with(judged(GoalActive), func(s *Signal) { s.Followed = false }), "idle"},
		"an interrupted round is the last": {start, goalReply, ends("t", Interrupted), "idle interrupted"},
		"other work leaves its hold":       {start, goalReply, end, compress, compressed, held(NextRound)},
		"its end leaves another's":         {child, childStop, judged(GoalDone), held(HandOver)},
	}.check(t, AgentHermes)
}

func TestTheBackground(t *testing.T) {
	count := func(want int) fact { return has(func(v View) int { return v.Background }, want) }
	ofSide := func(s *Signal) { s.Turn, s.Conversation, s.Tokens, s.ReplyLine = "bg", "bg_1", 2, "aside" }
	stories{
		"a job leaves the row idle":    {start, job, job, count(1), end, "idle completed 1 background job", sideTurn, "idle completed 2 background jobs", jobEnd, count(1), "idle completed 1 background job"},
		"its end may start a turn":     {job, with(jobEnd, followed), count(0), held(HandOver)},
		"it goes at a resync":          {job, hook(Resync, ""), count(0)},
		"a failure is said alone":      {start, job, apiError, hook(TurnEnd, "t"), "idle failed Failed: HTTP 429"},
		"a side turn is not the row's": {start, end, with(sideTurn, func(s *Signal) { s.Kind = SessionStart }), sideTurn, with(reply, ofSide), second, "idle completed", turnCount(1), chats(), has(func(v View) []any { return []any{v.SessionID, v.Reply, v.Tokens, len(v.Results)} }, []any{"c", "", 2, 1})},
		"but its prompts need input":   {sideTurn, with(hook(ApprovalRequest, "t"), ofSide), "needs_input Pending approval"},
		"it does not keep a turn open": {unwatched, busy, idle, sideTurn, second, "idle 1 background job"},
	}.check(t, AgentHermes)
}

func TestATurnThatHermesIsSlowToGetRoundTo(t *testing.T) {
	slowly := func(s *Signal) { s.Followed, s.Delay = true, 5*second }
	stories{
		"a job's is awaited for longer":  {job, with(jobEnd, slowly), 7 * second, held(HandOver), second, "idle"},
		"also past a turn that was open": {start, job, with(jobEnd, slowly), second, with(jobEnd, followed), second, end, 3 * second, held(HandOver), second, "idle completed"},
		"unless that outlasts the delay": {start, job, with(jobEnd, slowly), hour, end, held(HandOver), second, "idle completed"},
		"so is a queued one":             {start, with(end, slowly), 5 * second, held(HandOver), second, "idle completed"},
		"even one that was typed here":   {start, queueing, enter, with(end, slowly), idle, 5 * second, held(TypedPrompt), second, "idle completed"},
	}.check(t, AgentHermes)
}

func TestMissedPrompts(t *testing.T) {
	timeout := func(key string) Signal { return with(keyed(PostToolUse, key), func(s *Signal) { s.TimedOut = true }) }
	asks := func(kind PromptKind, key string) Signal {
		return with(keyed(InputRequest, key), func(s *Signal) { s.Ask = kind })
	}
	missed := func(want int) fact { return has(func(v View) int { return v.Missed }, want) }
	a := asks(Approval, "a")
	stories{
		"one is named":            {start, a, timeout("a"), timeout("a"), missed(1), end, "idle completed Missed approval: a", has(func(v View) int { return v.Results[0].Missed }, 1), next, missed(0)},
		"several are counted":     {start, a, timeout("a"), asks(Question, "q"), timeout("q"), end, "idle completed Missed 2 prompts, the last: q"},
		"a password is not":       {start, asks(Password, "p"), timeout("p"), missed(0)},
		"a goal's rounds keep it": {start, a, timeout("a"), job, goalReply, end, next, ends("u", Completed), judged(GoalDone), "idle completed Goal done, 1 background job, Missed approval: a"},
		"the history does not":    {start, a, timeout("a"), end, has(func(v View) string { return v.Unquoted().Detail }, "Missed approval")},
	}.check(t, AgentHermes)
}
