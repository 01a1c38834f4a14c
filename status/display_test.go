package status

import (
	"testing"
	"time"
)

func TestTheScreen(t *testing.T) {
	const askingPassword = "needs_input Waiting for user input: password"
	a, answered := keyed(ApprovalRequest, "a"), keyed(ApprovalResponse, "a")
	stories{
		"it supplies prompts with no hook":   {start, password, askingPassword, with(password, drafted), promptIDs("s-1"), busy, "running"},
		"each kind is a prompt of its own":   {idle, dialog, asking, password, promptIDs("s-3")},
		"a hook's prompt hides it":           {start, asking, a, "needs_input Pending approval: a", promptIDs("s-2"), answered, "running"},
		"a redraw may trail by 300 ms":       {start, a, answered, 299 * ms, asking, "running", busy, ms, asking, "needs_input Pending approval"},
		"also behind a turn's end":           {start, password, end, "idle completed", asking, "idle completed"},
		"with no plugin nothing trails":      {idle, busy, idle, asking, "needs_input Pending approval"},
		"it fills in before the first hook":  {start, end, idle, enter, busy, "running", idle, 999 * ms, "running", ms, "idle"},
		"but only after Enter":               {start, end, idle, busy, "idle completed"},
		"and not one at a prompt":            {start, end, second, password, enter, busy, "idle completed"},
		"a first look ends nothing":          {unwatched, idle, hour, "running"},
		"nor does an idle one a later turn":  {unwatched, busy, idle, next, nextStops, hour, "running"},
		"nor a subagent's":                   {childTurn, unwatched, busy, idle, hour, "running 1 subagent"},
		"nor a watched one beside another":   {next, unwatched, busy, idle, hour, "running"},
		"after an interrupt it takes 300 ms": {idle, busy, ctrlC, idle, busy, idle, 299 * ms, "running", ms, "idle", busy, idle, "idle"},
		"a shell command is no turn":         {shell, enter, busy, "idle", idle, busy, "running"},
		"and no reason to hold":              {start, with(busy, drafted), end, with(shell, func(s *Signal) { s.Look.State = Running }), enter, "idle completed", with(busy, drafted), enter, "idle completed"},
		"nor to go on holding":               {child, childStop, shell, enter, busy, 3 * second, "idle"},
		"nor is Enter on nothing":            {start, busy, end, enter, "idle completed"},
		"or at an idle prompt":               {with(idle, drafted), enter, "idle"},
		"a closed prompt may stay on it":     {start, a, asking, answered, unreadable, hour, asking, "running", password, askingPassword},
		"even if it was drawn late":          {start, a, answered, asking, unreadable, hour, asking, "running"},
		"or could not be read then":          {start, busy, a, unreadable, hour, answered, second, asking, "running"},
		"but not if it was never drawn":      {start, busy, a, answered, second, asking, "needs_input Pending approval"},
		"a busy look in a turn opens none":   {idle, busy, password, busy, turnCount(1)},
		"nor does a hold that lapses in one": {start, busy, next, enter, nextStops, second, held(""), turnCount(2)},
	}.check(t, AgentHermes)
}

func TestAUIThatQueuesPrompts(t *testing.T) {
	emptied := with(queueing, func(s *Signal) { s.Look.Draft = false })
	stops := ends("t", Interrupted)
	stories{
		"Ctrl-C keeps the queue":  {start, queueing, enter, emptied, ctrlC, idle, stops, held(TypedPrompt), next, ends("u", Completed), "idle completed"},
		"each prompt gets a turn": {start, queueing, enter, enter, idle, end, next, ends("u", Completed), held(TypedPrompt), third, ends("v", Completed), "idle completed"},
		"until one does not come": {start, queueing, enter, enter, idle, end, second, next, ends("u", Completed), "idle completed"},
		"Enter alone queues none": {start, emptied, enter, ctrlC, stops, "idle interrupted"},
		"another UI drops them":   {start, with(busy, drafted), enter, ctrlC, stops, "idle interrupted"},
	}.check(t, AgentHermes)
}

func TestAUIThatStartsLate(t *testing.T) {
	late := func(s *Signal) { s.Look.Habits.StartsLate = true }
	busy, idle := with(busy, late), with(idle, late)
	stories{
		"an idle screen proves no stop":  {idle, busy, ctrlC, idle, 4999 * ms, "idle? interrupted", ms, "idle interrupted"},
		"since the turn may yet begin":   {idle, busy, ctrlC, idle, second, start, "running", turnCount(1)},
		"also after other turns":         {start, end, idle, enter, busy, ctrlC, idle, "idle? interrupted"},
		"but not with no plugin":         {idle, busy, idle, "idle", busy, ctrlC, idle, "idle interrupted"},
		"nor where it reports":           {idle, busy, working, ctrlC, resting, "idle interrupted"},
		"nor once a hook has come":       {unwatched, busy, ctrlC, idle, "idle interrupted"},
		"a new prompt is a new turn":     {idle, busy, ctrlC, idle, with(idle, drafted), enter, busy, "running", turnCount(2)},
		"Enter alone is not":             {idle, busy, ctrlC, idle, enter, "idle? interrupted"},
		"nor a prompt with no Ctrl-C":    {start, end, idle, enter, busy, with(idle, drafted), enter, "running"},
		"nor one typed while it is busy": {idle, busy, ctrlC, with(busy, drafted), enter, "running"},
	}.check(t, AgentHermes)
}

func TestCtrlC(t *testing.T) {
	a, answered := keyed(ApprovalRequest, "a"), keyed(ApprovalResponse, "a")
	stories{
		"it is believed for 5 s":                  {start, ctrlC, 4 * second, ctrlC, 999 * ms, "idle? interrupted", ms, "running"},
		"a response may cross with it":            {start, ctrlC, hook(APIResponse, "t"), "idle? interrupted", hook(TurnEnd, "t"), "idle interrupted"},
		"but shows that a draft took it":          {start, with(busy, drafted), ctrlC, keyLag, hook(APIResponse, "t"), idle, "running"},
		"a turn may complete all the same":        {start, ctrlC, end, "idle completed"},
		"a second, over a draft, changes nothing": {start, ctrlC, with(busy, drafted), ctrlC, "idle? interrupted"},
		"a prompt typed after it waits":           {start, busy, ctrlC, with(busy, drafted), enter, "running", idle, "running", hook(TurnEnd, "t"), hour, "idle interrupted"},
		"but Enter alone does not":                {start, busy, ctrlC, enter, "idle? interrupted"},
		"nor does Enter stop anything":            {start, with(busy, drafted), enter, hook(TurnEnd, "t"), idle, hour, "idle failed Failed: the turn ended without a reply"},
		"it drops what was queued":                {start, enter, ctrlC, hook(TurnEnd, "t"), "idle interrupted"},
		"one UI stops at a prompt":                {start, with(asking, stopsAtPrompt), a, ctrlC, answered, "running", hook(TurnEnd, "t"), "idle interrupted"},
		"and anywhere else":                       {start, with(busy, stopsAtPrompt), ctrlC, "idle? interrupted"},
		"the other only denies":                   {start, asking, a, ctrlC, answered, idle, "running"},
		"with several at work it is silent":       {start, inChat("d", next), ctrlC, "running"},
		"a later response takes it back":          {start, ctrlC, keyLag, hook(APIResponse, "t"), "running"},
		"so does a later error":                   {start, ctrlC, apiError, "idle? interrupted", keyLag, apiError, "running Retrying"},
		"after which Hermes may yet stop":         {start, ctrlC, keyLag, apiError, hook(TurnEnd, "t"), "idle interrupted"},
		"but not after two":                       {start, ctrlC, keyLag, apiError, apiError, hook(TurnEnd, "t"), "idle failed Failed: HTTP 429"},
		"nor after a final one":                   {start, ctrlC, keyLag, with(apiError, func(s *Signal) { s.Retry = "" }), hook(TurnEnd, "t"), "idle failed Failed: HTTP 429"},
		"a denial leaves an earlier belief":       {start, ctrlC, password, ctrlC, busy, "idle? interrupted"},
		"but not an earlier doubt":                {start, with(busy, drafted), ctrlC, password, ctrlC, idle, "running"},
		"its time is kept":                        {ctrlC, second, enter, has(func(v View) time.Duration { return v.LastCtrlC.Sub(v.Started.Time) }, 0)},
		"a turn that it stops is not resent":      {start, enter, end, next, ctrlC, nextStops, "idle interrupted"},
		"nor one that is not watched":             {start, enter, end, hook(PromptSubmit, "u"), nextStops, "idle interrupted"},
		"nor one that completes":                  {start, enter, end, next, ends("u", Completed), "idle completed"},
	}.check(t, AgentHermes)
}
