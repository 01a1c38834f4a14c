package status

import "testing"

func reports(state ReportState) Signal {
	return Signal{Kind: Reported, Source: Reports, Report: Report{State: state}}
}

func blocked(ask PromptKind, message string) Signal {
	return with(reports(ReportBlocked), func(s *Signal) { s.Report.Ask, s.Report.Message = ask, message })
}

func from(app string, signal Signal) Signal {
	return with(signal, func(s *Signal) { s.Report.App = app })
}

func agent(want string) fact { return has(func(v View) string { return v.Agent }, want) }

var (
	resting = reports(ReportIdle)
	working = reports(ReportWorking)
	done    = reports(ReportDone)
	failure = reports(ReportError)
	dialog  = looks(NeedsInput, Question)
	cleared = reports(ReportCleared)
)

const failedAsReported = "idle failed Failed: the program reported an error"

func TestHermesReportsWithNoHooks(t *testing.T) {
	answerable := func(want bool) fact {
		return has(func(v View) bool { return !v.Prompts[0].Reported }, want)
	}
	stories{
		"done completes a turn":             {resting, "idle", turnCount(0), working, "running", working, done, "idle completed", done, turnCount(1)},
		"idle interrupts it":                {working, resting, "idle interrupted"},
		"error fails it":                    {working, failure, failedAsReported},
		"an end needs no start":             {resting, done, "idle completed", failure, failedAsReported, turnCount(2)},
		"blocked needs input":               {working, blocked(Approval, "rm x"), "needs_input Pending approval: rm x", answerable(false), working, "running", turnCount(1)},
		"for a question unless it says":     {blocked("", ""), "needs_input Waiting for user input", blocked(Password, "secret"), "needs_input Waiting for user input: password"},
		"each message is a prompt":          {blocked(Approval, "a"), blocked(Approval, "a"), promptIDs("s-1"), blocked(Approval, "b"), promptIDs("s-2")},
		"the screen then says nothing":      {resting, busy, password, "idle", working, idle, unreadable, hour, "running"},
		"but for a dialog opened when idle": {resting, dialog, with(dialog, drafted), "needs_input Waiting for user input", promptIDs("s-1"), idle, "idle", dialog, working, "running"},
		"and not one left from a turn":      {working, dialog, "running", done, with(dialog, drafted), "idle completed"},
		"a report takes over its turn":      {idle, busy, working, done, "idle completed", turnCount(1)},
		"or ends it":                        {idle, busy, done, "idle completed", turnCount(1)},
		"the screen still shows a draft":    {working, with(idle, drafted), ctrlC, "running"},
		"but no shell command":              {resting, shell, enter, working, "running"},
		"Ctrl-C is a guess until idle":      {working, ctrlC, "idle? interrupted", resting, "idle interrupted"},
		"and working outlives it":           {working, ctrlC, 5 * second, "running"},
		"a typed prompt is bridged":         {working, enter, done, "running?", 400 * ms, working, "running", turnCount(2)},
		"once cleared the screen speaks":    {password, working, cleared, answerable(true), idle, "idle", turnCount(1)},
		"with no screen nothing is known":   {working, cleared, "idle?", busy, "running", turnCount(1)},
		"clearing nothing does nothing":     {cleared, "idle"},
		"nor does an unknown state":         {working, reports("newer"), "running"},
		"no app renames Hermes":             {from("codex", working), agent(AgentHermes)},
	}.check(t, AgentHermes)
}

func TestAReportIsBelowHooks(t *testing.T) {
	a := keyed(ApprovalRequest, "a")
	stories{
		"it ends no watched turn":          {start, working, done, hour, "running", working, failure, cleared, hour, "running", turnCount(1)},
		"nor closes a hook's prompt":       {start, a, working, done, hour, "needs_input Pending approval: a"},
		"nor rewords it":                   {start, a, blocked(Approval, "b"), "needs_input Pending approval: a", keyed(ApprovalResponse, "a"), "running"},
		"nor changes an outcome":           {start, working, end, failure, hour, "idle completed", turnCount(1)},
		"nor opens what would have a hook": {start, blocked(Approval, "b"), "running", blocked(Question, "q"), "running", end, "idle completed"},
		"it supplies a password prompt":    {start, blocked(Password, ""), "needs_input Waiting for user input: password"},
		"and any outside a watched turn":   {unwatched, blocked(Question, "q"), "needs_input Waiting for user input: q"},
		"a spent one hides no later one":   {start, a, blocked(Approval, "a"), end, second, blocked(Approval, "b"), "needs_input Pending approval: b"},
		"work told late is no turn":        {start, end, working, "idle completed"},
		"but after Enter it is":            {start, end, done, enter, working, "running", resting, second, "idle"},
		"which a hook takes over":          {resting, enter, working, start, done, hour, "running", turnCount(1)},
		"it stands in for a missed hook":   {unwatched, working, done, 999 * ms, "running", ms, "idle completed"},
		"with the cause that hooks gave":   {unwatched, working, apiError, done, second, "idle failed Failed: HTTP 429"},
		"an end told twice ends it once":   {unwatched, working, failure, 500 * ms, done, 500 * ms, "idle completed"},
	}.check(t, AgentHermes)
}

func TestOtherPrograms(t *testing.T) {
	stories{
		"one is a guess until it reports": {"running?", idle, password, enter, ctrlC, hour, "running?", exit, "exited"},
		"its app becomes the agent":       {agent("cx"), from("codex", resting), "idle", working, agent("codex")},
		"but never Hermes":                {from(AgentHermes, working), agent("cx"), ctrlC, idle, "running"},
		"keys decide nothing":             {working, ctrlC, "running", enter, done, "idle completed"},
		"typing keeps the outcome":        {working, done, resting, "idle completed", working, "running"},
		"some have no done":               {working, resting, "idle"},
		"it can need input":               {working, blocked(Approval, ""), "needs_input Pending approval", done, "idle completed"},
		"cleared, it is a guess again":    {working, cleared, "running?", resting, "idle", working, turnCount(2)},
		"but exits with its outcome":      {working, done, cleared, exit, "exited completed"},
		"hooks still come first":          {start, "running", working, done, cleared, hour, "running", end, "idle completed", working, "running"},
	}.check(t, "cx")
}
