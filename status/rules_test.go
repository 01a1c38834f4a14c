package status

import (
	"strings"
	"testing"
	"time"
)

// TestRules follows the state through whole stories.
func TestRules(t *testing.T) {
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
		"and it goes with its process":            {[]any{hook(ApprovalRequest, ""), workerGone}, "needs_input idle", ""},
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
		"Ctrl-C at a prompt decides nothing":      {[]any{start, keyed(ApprovalRequest, "a"), ctrlC, hour}, "running needs_input", ""},
		"Ctrl-C over a draft is no guess":         {[]any{start, with(busy, drafted), ctrlC, hour}, "running", ""},
		"an idle screen confirms Ctrl-C":          {[]any{unwatched, busy, ctrlC, idle}, "running idle? idle", Interrupted},
		"but not for a turn that still unwinds":   {[]any{start, busy, ctrlC, idle, 2 * time.Second}, "running idle?", Interrupted},
		"where it makes a guess of a draft's":     {[]any{start, with(busy, drafted), ctrlC, idle}, "running idle?", Interrupted},
		"a prompt typed meanwhile runs on":        {[]any{start, busy, ctrlC, idle, with(idle, drafted), enter, busy, 2 * time.Second, end, idle, next, busy}, "running idle? running", ""},
		"as does one typed just after":            {[]any{start, busy, ctrlC, idle, end, enter, busy, idle, 400 * time.Millisecond, next}, "running idle? idle running", ""},
		"also with no plugin":                     {[]any{idle, enter, busy, ctrlC, idle, enter, busy, idle, 100 * time.Millisecond, busy, hour}, "running idle? idle running", ""},
		"whose other turns end at once":           {[]any{idle, enter, busy, idle}, "running idle", ""},
		"a turn that no hook reports lapses":      {[]any{idle, start, end, enter, busy, idle, time.Second}, "running idle running idle", ""},
		"two prompts need two answers":            {[]any{start, keyed(ApprovalRequest, "a"), keyed(ApprovalRequest, "b"), keyed(ApprovalResponse, "a"), keyed(PostToolUse, "a")}, "running needs_input", ""},
		"a prompt told twice needs one":           {[]any{start, twin, keyed(ApprovalRequest, "a"), twin, keyed(ApprovalResponse, "a")}, "running needs_input running", ""},
		"a prompt drawn late does not reopen":     {[]any{start, keyed(ApprovalRequest, "a"), keyed(ApprovalResponse, "a"), asking}, "running needs_input running", ""},
		"a password straight after one does":      {[]any{start, keyed(ApprovalRequest, "a"), asking, keyed(ApprovalResponse, "a"), looks(NeedsInput, Password)}, "running needs_input running needs_input", ""},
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
		"a worker takes its work with it":         {[]any{start, child, workerGone}, "running idle", Failed},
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
