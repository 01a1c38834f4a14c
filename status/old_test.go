package status

import (
	"encoding/json"
	"testing"
	"time"

	"pgregory.net/rapid"

	"seance/status/internal/old"
)

func alphabet() (hooks, terminal []any) {
	for _, signal := range append(story(0), story(1)...) {
		hooks = append(hooks, signal, with(signal, func(s *Signal) { s.Watched = false }),
			with(signal, func(s *Signal) { s.Turn, s.PID, s.Watched, s.FromPlugin = "", 0, false, false }))
	}
	hooks = append(hooks, start, unwatched, next, end, nextStops, reply, apiError, twin, hook(ApprovalRequest, ""), hook(ApprovalResponse, ""),
		keyed(PreToolUse, "a"), keyed(PostToolUse, "a"), hook(Resync, ""), hook(ConversationEnd, ""), hook(Interrupt, ""), ctl(Interrupt),
		ends("t0", Interrupted), ends("t1", Completed), workerGone, suspend, resume)
	terminal = []any{
		busy, idle, asking, password, shell, with(busy, drafted), with(idle, drafted), with(asking, stopsAtPrompt), with(busy, stopsAtPrompt),
		enter, enter, ctrlC, ctrlC, 100 * ms, 400 * ms, second, 5 * second, 15 * second,
	}
	return hooks, terminal
}

// Unreadable looks are left out: the old machine never let a look expire.
func TestTheOldMachineAgrees(t *testing.T) {
	hooks, terminal := alphabet()
	rapid.Check(t, func(t *rapid.T) {
		r := newRun(AgentHermes)
		was := old.New(old.Row{ID: "s", Started: old.Time{Time: r.now}, Agent: AgentHermes})
		apply := func(signal Signal) {
			signal.At = r.now
			var same old.Signal
			data, _ := json.Marshal(signal)
			_ = json.Unmarshal(data, &same)
			r.Apply(signal)
			was.Apply(same)
			view := r.View()
			view.Next = ""
			got, _ := json.Marshal(view)
			want, _ := json.Marshal(was.View())
			if string(got) != string(want) || !r.Deadline().Equal(was.Deadline()) {
				t.Fatalf("got %s at %v\nwant %s at %v", got, r.Deadline(), want, was.Deadline())
			}
		}
		step := rapid.SampledFrom(terminal)
		if rapid.IntRange(0, 4).Draw(t, "plugin") > 0 {
			step = rapid.OneOf(step, rapid.SampledFrom(hooks))
		}
		for _, step := range rapid.SliceOfN(step, 25, 60).Draw(t, "steps") {
			if signal, isSignal := step.(Signal); isSignal {
				apply(signal)
				continue
			}
			until := r.now.Add(step.(time.Duration))
			for due := r.Deadline(); !due.IsZero() && !due.After(until); due = r.Deadline() {
				r.now = due
				apply(Signal{Kind: Timeout, Source: Clock})
			}
			r.now = until
		}
	})
}
