package status

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
	os.Exit(m.Run())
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
		resting, working, done, failure, cleared, blocked(Approval, "x"), dialog, queueing, compress, compressed, job, jobEnd, sideTurn, goalReply,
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

var typing = []any{busy, idle, asking, dialog, password, shell, queueing, unreadable, enter, ctrlC, 200 * ms, 3 * second}

func TestNothingRunsForEverOnAStaleLook(t *testing.T) {
	steps := append([]any{start, end, child, childStop, hook(SessionStart, "")}, typing...)
	rapid.Check(t, func(t *rapid.T) {
		r := newRun()
		r.feed(rapid.SliceOfN(rapid.SampledFrom(steps), 0, 30).Draw(t, "steps")...)
		r.feed(end, unreadable, time.Minute)
		if r.Row().State != Idle || !r.Deadline().IsZero() {
			t.Fatalf("the row is %+v", r.Row())
		}
	})
}

func TestNoReportEndsAWatchedTurnOrOpensAnApprovalInIt(t *testing.T) {
	steps := []any{resting, working, done, failure, cleared, blocked(Approval, "x"), blocked(Question, "y"), busy, idle, enter, 3 * second}
	rapid.Check(t, func(t *rapid.T) {
		r := newRun()
		r.feed(start)
		r.feed(rapid.SliceOfN(rapid.SampledFrom(steps), 0, 30).Draw(t, "steps")...)
		if !slices.Equal(r.trail, []string{"idle", "running"}) {
			t.Fatalf("went %v", r.trail)
		}
	})
}
