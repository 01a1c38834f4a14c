package status

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
	os.Exit(m.Run())
}

// run feeds a machine signals and the timeouts that it asks for. A duration lets time pass.
type run struct {
	*Machine
	now   time.Time
	trail []string
}

func newRun() *run {
	start := time.Unix(1e9, 0)
	return &run{Machine: New(Row{Started: Time{start}}), now: start, trail: []string{"idle"}}
}

func (r *run) feed(steps ...any) {
	for _, step := range steps {
		signal, isSignal := step.(Signal)
		if !isSignal {
			end := r.now.Add(step.(time.Duration))
			for due := r.Deadline(); !due.IsZero() && !due.After(end); due = r.Deadline() {
				r.now = due
				r.feed(Signal{Kind: Timeout, Source: Clock})
			}
			r.now = end
			continue
		}
		signal.At = r.now
		r.Apply(signal)
		state := string(r.Row().State)
		if !r.Row().Confirmed && r.Row().State == Idle {
			state += "?"
		}
		r.trail = slices.Compact(append(r.trail, state))
	}
}

func hook(kind Kind, turn string) Signal {
	signal := Signal{Kind: kind, Source: Hook, FromPlugin: true, PID: 7, Turn: turn, Conversation: "c"}
	if kind == ApprovalRequest || kind == ApprovalResponse {
		signal.Ask = Approval
	}
	return signal
}

func with(signal Signal, change func(*Signal)) Signal {
	change(&signal)
	return signal
}

func looks(state State, ask PromptKind) Signal {
	return Signal{Kind: Redraw, Source: Screen, Look: Look{State: state, Ask: ask, Surface: "tui"}}
}

func TestRules(t *testing.T) {
	var (
		unwatched = hook(PromptSubmit, "t")
		start     = with(unwatched, func(s *Signal) { s.Watched = true })
		next      = with(start, func(s *Signal) { s.Turn = "u" })
		end       = with(hook(SessionEnd, "t"), func(s *Signal) { s.Outcome = Completed })
		nextStops = with(hook(SessionEnd, "u"), func(s *Signal) { s.Outcome = Interrupted })
		third     = with(start, func(s *Signal) { s.Turn = "v" })
		ctrlC     = Signal{Kind: Interrupt, Source: Keys}
		enter     = Signal{Kind: Enter, Source: Keys}
		busy      = looks(Running, "")
		idle      = looks(Idle, "")
		asking    = looks(NeedsInput, Approval)
		child     = with(hook(SubagentStart, ""), func(s *Signal) { s.Key = "child" })
		childStop = with(child, func(s *Signal) { s.Kind = SubagentStop })
		approval  = func(kind Kind, key string) Signal { return with(hook(kind, "t"), func(s *Signal) { s.Key = key }) }
		twin      = with(hook(InputRequest, "t"), func(s *Signal) { s.Ask, s.Key = Approval, "twin" })
		drafted   = func(s *Signal) { s.Look.Draft = true }
		hour      = time.Hour
	)
	for name, test := range map[string]struct {
		steps   []any
		trail   string
		outcome Outcome
	}{
		"silence never ends a turn":               {[]any{start, 9 * hour}, "running", ""},
		"an unknown turn changes nothing":         {[]any{hook(PreToolUse, "x"), hook(ApprovalRequest, "x")}, "", ""},
		"a tool outside any turn opens none":      {[]any{hook(PreToolUse, ""), hook(PostToolUse, "")}, "", ""},
		"a prompt outside any turn still shows":   {[]any{hook(ApprovalRequest, ""), hook(ApprovalResponse, "")}, "needs_input idle", ""},
		"even if a turn starts meanwhile":         {[]any{hook(ApprovalRequest, ""), start, hook(ApprovalResponse, "")}, "needs_input running", ""},
		"and it goes with its process":            {[]any{hook(ApprovalRequest, ""), Signal{Kind: WorkerGone, Source: Process, PID: 7}}, "needs_input idle", ""},
		"a Ctrl-C that was outlived is forgotten": {[]any{start, ctrlC, hour, hook(TurnEnd, "t")}, "running idle? running idle", Failed},
		"a start after its end is ignored":        {[]any{end, start}, "", ""},
		"an old end leaves the next turn":         {[]any{start, end, next, hook(TurnEnd, "t")}, "running idle running", ""},
		"a reply waits for the verdict":           {[]any{start, hook(LLMComplete, "t"), with(end, func(s *Signal) { s.Outcome = Failed })}, "running idle", Failed},
		"but not for long":                        {[]any{start, hook(LLMComplete, "t"), time.Second}, "running idle", Completed},
		"an end with no hook is a failure":        {[]any{start, hook(TurnEnd, "t")}, "running idle", Failed},
		"unless Ctrl-C came first":                {[]any{start, ctrlC, hook(TurnEnd, "t")}, "running idle? idle", Interrupted},
		"new work takes Ctrl-C back":              {[]any{start, ctrlC, keyLag, hook(PreToolUse, "t")}, "running idle? running", ""},
		"unless it crossed with the key":          {[]any{start, ctrlC, hook(PreToolUse, "t"), time.Second, hook(TurnEnd, "t")}, "running idle? idle", Interrupted},
		"in a turn that is watched":               {[]any{unwatched, ctrlC, hook(PreToolUse, "t")}, "running idle? running", ""},
		"so does a turn that is still watched":    {[]any{start, ctrlC, hour}, "running idle? running", ""},
		"and a screen that is still busy":         {[]any{unwatched, busy, ctrlC, hour}, "running idle? running", ""},
		"with no evidence Ctrl-C stands":          {[]any{unwatched, ctrlC, hour}, "running idle? idle", Interrupted},
		"Ctrl-C at a prompt decides nothing":      {[]any{start, approval(ApprovalRequest, "a"), ctrlC, hour}, "running needs_input", ""},
		"Ctrl-C over a draft is no guess":         {[]any{start, with(busy, drafted), ctrlC, hour}, "running", ""},
		"an idle screen confirms Ctrl-C":          {[]any{unwatched, busy, ctrlC, idle}, "running idle? idle", Interrupted},
		"but not for a turn that still unwinds":   {[]any{start, busy, ctrlC, idle, 2 * time.Second}, "running idle?", Interrupted},
		"where it makes a guess of a draft's":     {[]any{start, with(busy, drafted), ctrlC, idle}, "running idle?", Interrupted},
		"a prompt typed meanwhile runs on":        {[]any{start, busy, ctrlC, idle, with(idle, drafted), enter, busy, 2 * time.Second, end, idle, next, busy}, "running idle? running", ""},
		"as does one typed just after":            {[]any{start, busy, ctrlC, idle, end, enter, busy, idle, 400 * time.Millisecond, next}, "running idle? idle running", ""},
		"also with no plugin":                     {[]any{idle, enter, busy, ctrlC, idle, enter, busy, idle, 100 * time.Millisecond, busy, hour}, "running idle? idle running", ""},
		"whose other turns end at once":           {[]any{idle, enter, busy, idle}, "running idle", ""},
		"a turn that no hook reports lapses":      {[]any{idle, start, end, enter, busy, idle, time.Second}, "running idle running idle", ""},
		"two prompts need two answers":            {[]any{start, approval(ApprovalRequest, "a"), approval(ApprovalRequest, "b"), approval(ApprovalResponse, "a"), approval(PostToolUse, "a")}, "running needs_input", ""},
		"a prompt told twice needs one":           {[]any{start, twin, approval(ApprovalRequest, "a"), twin, approval(ApprovalResponse, "a")}, "running needs_input running", ""},
		"a prompt drawn late does not reopen":     {[]any{start, approval(ApprovalRequest, "a"), approval(ApprovalResponse, "a"), asking}, "running needs_input running", ""},
		"a password straight after one does":      {[]any{start, approval(ApprovalRequest, "a"), asking, approval(ApprovalResponse, "a"), looks(NeedsInput, Password)}, "running needs_input running needs_input", ""},
		"a busy screen drawn late is no turn":     {[]any{idle, enter, start, end, busy, idle}, "running idle", Completed},
		"Enter bridges to the next turn":          {[]any{start, enter, end, 400 * time.Millisecond, next}, "running", ""},
		"and a busy screen bridges further":       {[]any{start, busy, enter, end, hour, next}, "running", ""},
		"even past a screen that is slow":         {[]any{start, busy, enter, end, 900 * time.Millisecond, idle, 400 * time.Millisecond, next}, "running", ""},
		"which keeps the outcome":                 {[]any{start, busy, enter, end, time.Second, idle, time.Second}, "running idle", Completed},
		"and past a prompt that stops itself":     {[]any{start, enter, end, next, nextStops, third}, "running", ""},
		"even one typed after the last hook":      {[]any{start, with(busy, drafted), end, enter, next, nextStops, idle, third}, "running idle running", ""},
		"the bridge lapses":                       {[]any{start, enter, end, time.Second}, "running idle", Completed},
		"an idle screen ends a missed turn":       {[]any{unwatched, busy, idle, time.Second}, "running idle", ""},
		"but not if it is busy again":             {[]any{unwatched, busy, idle, 900 * time.Millisecond, busy, hour}, "running", ""},
		"nor one that is watched":                 {[]any{start, busy, idle, hour}, "running", ""},
		"a subagent bridges to its parent":        {[]any{start, child, end, time.Second, childStop, 2 * time.Second, next}, "running", ""},
		"one that never works lapses":             {[]any{start, child, end, hour}, "running idle", Completed},
		"a worker takes its work with it":         {[]any{start, child, Signal{Kind: WorkerGone, Source: Process, PID: 7}}, "running idle", Failed},
		"a resync closes what it omits":           {[]any{start, hook(Resync, "")}, "running idle", ""},
		"another chat's reset ends nothing":       {[]any{start, with(hook(Interrupt, ""), func(s *Signal) { s.Conversation = "new" })}, "running", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun()
			r.feed(test.steps...)
			if trail := strings.Join(r.trail[1:], " "); trail != test.trail || r.Row().Outcome != test.outcome {
				t.Fatalf("went %q to outcome %q, want %q and %q", trail, r.Row().Outcome, test.trail, test.outcome)
			}
		})
	}
}

// story returns the hooks of one turn with a subagent. The last two end them.
func story(n int) []Signal {
	turn, child := fmt.Sprint("t", n), fmt.Sprint("child", n)
	var signals []Signal
	for _, kind := range []Kind{PromptSubmit, APIError, APIResponse, PreToolUse, ApprovalRequest, InputRequest, ApprovalResponse, InputResolved, PostToolUse, LLMComplete} {
		signals = append(signals, with(hook(kind, turn), func(s *Signal) { s.Watched, s.Conversation = true, fmt.Sprint("c", n%2) }))
	}
	ofChild := func(s *Signal) { s.Key = child }
	return append(signals,
		hook(SessionStart, ""),
		with(hook(SubagentStart, ""), ofChild),
		with(hook(PromptSubmit, "sub"+turn), func(s *Signal) { s.OfSubagent, s.Conversation, s.Watched = true, child, true }),
		with(hook(SubagentStop, ""), ofChild), hook(TurnEnd, turn))
}

func TestOnceEveryEndIsSeenNothingRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var steps []any
		for n := range rapid.IntRange(1, 3).Draw(t, "turns") {
			signals := story(n)
			for i, signal := range signals {
				least := max(0, i-len(signals)+3)
				steps = append(steps, slices.Repeat([]any{signal}, rapid.IntRange(min(least, 1), 2).Draw(t, "copies"))...)
			}
		}
		noise := []any{Signal{Kind: Interrupt, Source: Keys}, Signal{Kind: Enter, Source: Keys}, time.Millisecond, 3 * time.Second}
		steps = append(steps, rapid.SliceOfN(rapid.SampledFrom(noise), 0, 6).Draw(t, "noise")...)
		r := newRun()
		r.feed(rapid.Permutation(steps).Draw(t, "order")...)
		r.feed(handOverHold)
		if row := r.Row(); row.State != Idle || !row.Confirmed || row.Subagents != 0 || slices.ContainsFunc(row.Conversations, func(c Conversation) bool { return c.State != Idle }) {
			t.Fatalf("the row is %+v", row)
		}
	})
}

func TestAnySignalsKeepTheRowSoundAndAnExitIsFinal(t *testing.T) {
	steps := []any{
		looks(Running, ""), looks(Idle, ""), looks(NeedsInput, Password), looks("", ""), time.Second, 20 * time.Second,
		Signal{Kind: Interrupt, Source: Keys}, Signal{Kind: Enter, Source: Keys}, Signal{Kind: Stop}, Signal{Kind: Continue},
		Signal{Kind: WorkerGone, PID: 7}, hook(Resync, ""), hook(ConversationEnd, ""), hook(Interrupt, ""),
	}
	for _, signal := range append(story(0), story(1)...) {
		steps = append(steps, signal, with(signal, func(s *Signal) { s.Turn, s.PID, s.Watched, s.FromPlugin = "", 0, false, false }))
	}
	rapid.Check(t, func(t *rapid.T) {
		r := newRun()
		for _, step := range rapid.SliceOfN(rapid.SampledFrom(steps), 0, 60).Draw(t, "before") {
			before := r.Row()
			r.feed(step)
			if _, isSignal := step.(Signal); isSignal && r.Row().State == before.State && r.Row().Since != before.Since {
				t.Fatal("since moved without a change of state")
			}
			if view := r.View(); view.State != Suspended && (view.State == NeedsInput) != (len(view.Prompts) > 0) {
				t.Fatalf("%s with prompts %v", view.State, view.Prompts)
			}
		}
		r.feed(Signal{Kind: Exit, Source: Process})
		r.feed(rapid.SliceOfN(rapid.SampledFrom(steps), 0, 10).Draw(t, "after")...)
		if r.trail[len(r.trail)-1] != "exited" || !r.Deadline().IsZero() {
			t.Fatalf("went %v", r.trail)
		}
	})
}
