package status

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	ms     = time.Millisecond
	second = time.Second
	hour   = time.Hour
)

// The steps that stories are made of.
var (
	unwatched  = hook(PromptSubmit, "t")
	start      = with(unwatched, func(s *Signal) { s.Watched = true })
	next       = with(start, func(s *Signal) { s.Turn = "u" })
	third      = with(start, func(s *Signal) { s.Turn = "v" })
	end        = ends("t", Completed)
	nextStops  = ends("u", Interrupted)
	child      = with(hook(SubagentStart, ""), func(s *Signal) { s.Key = "child" })
	childTurn  = with(start, func(s *Signal) { s.Turn, s.Conversation, s.OfSubagent = "sub", "child", true })
	childStop  = with(child, func(s *Signal) { s.Kind = SubagentStop })
	twin       = with(hook(InputRequest, "t"), func(s *Signal) { s.Ask, s.Key = Approval, "twin" })
	apiError   = with(hook(APIError, "t"), func(s *Signal) { s.Cause, s.Retry = "HTTP 429", "Retrying" })
	reply      = with(hook(LLMComplete, "t"), func(s *Signal) { s.Reply = "hello" })
	ctrlC      = Signal{Kind: Interrupt, Source: Keys}
	enter      = Signal{Kind: Enter, Source: Keys}
	suspend    = Signal{Kind: Stop, Source: Process}
	resume     = Signal{Kind: Continue, Source: Process}
	exit       = Signal{Kind: Exit, Source: Process}
	workerGone = Signal{Kind: WorkerGone, Source: Process, PID: 7}
	busy       = looks(Running, "")
	idle       = looks(Idle, "")
	asking     = looks(NeedsInput, Approval)
	password   = looks(NeedsInput, Password)
	shell      = with(idle, func(s *Signal) { s.Look.Draft, s.Look.Shell = true, true })
	queueing   = with(busy, func(s *Signal) { s.Look.Draft, s.Look.Habits.KeepsQueue = true, true })
	unreadable = Signal{Kind: Redraw, Source: Screen}
)

func hook(kind Kind, turn string) Signal {
	signal := Signal{Kind: kind, Source: Hook, FromPlugin: true, PID: 7, Turn: turn, Conversation: "c"}
	if kind == ApprovalRequest || kind == ApprovalResponse {
		signal.Ask = Approval
	}
	return signal
}

// ctl is a hook as `seance ctl` sends it.
func ctl(kind Kind) Signal {
	return with(hook(kind, ""), func(s *Signal) { s.FromPlugin, s.PID, s.Conversation = false, 0, "" })
}

func ends(turn string, outcome Outcome) Signal {
	return with(hook(SessionEnd, turn), func(s *Signal) { s.Outcome = outcome })
}

// keyed is a hook of turn t about one tool or prompt, which is named after its key.
func keyed(kind Kind, key string) Signal {
	return with(hook(kind, "t"), func(s *Signal) { s.Key, s.Tool, s.Subject = key, key, key })
}

func inChat(conversation string, signal Signal) Signal {
	return with(signal, func(s *Signal) { s.Conversation = conversation })
}

func looks(state State, ask PromptKind) Signal {
	return Signal{Kind: Redraw, Source: Screen, Look: Look{State: state, Ask: ask, Surface: "ui"}}
}

func drafted(s *Signal)       { s.Look.Draft = true }
func stopsAtPrompt(s *Signal) { s.Look.Habits.StopsAtPrompt = true }
func otherProcess(s *Signal)  { s.PID = 8 }

func with(signal Signal, change func(*Signal)) Signal {
	change(&signal)
	return signal
}

// run feeds a machine signals and the timeouts that it asks for. A duration lets time pass.
type run struct {
	*Machine
	now   time.Time
	trail []string
}

// newRun starts from a confirmed Idle.
func newRun() *run { return launched(AgentHermes, Launch{Service: true}) }

func launched(agent string, launch Launch) *run {
	now := time.Unix(1e9, 0)
	r := &run{Machine: New(Row{ID: "s", Started: Time{now}, Agent: agent}, launch), now: now}
	r.trail = []string{stateOf(r.Row().Activity)}
	return r
}

func (r *run) feed(steps ...any) {
	for _, step := range steps {
		switch step := step.(type) {
		case Signal:
			step.At = r.now
			r.Apply(step)
			state := stateOf(r.Row().Activity)
			if state == "running?" && r.trail[0] == "idle" {
				state = "running" // A held Running bridges two turns of Hermes.
			}
			r.trail = slices.Compact(append(r.trail, state))
		case time.Duration:
			r.wait(step)
		}
	}
}

func (r *run) wait(span time.Duration) {
	until := r.now.Add(span)
	for due := r.Deadline(); !due.IsZero() && !due.After(until); due = r.Deadline() {
		r.now = due
		r.feed(Signal{Kind: Timeout, Source: Clock})
		if r.Deadline().Equal(due) {
			panic("a deadline stays after its timeout")
		}
	}
	r.now = until
}

func stateOf(a Activity) string {
	if a.Confirmed {
		return string(a.State)
	}
	return string(a.State) + "?"
}

func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func describe(a Activity) string { return words(stateOf(a), string(a.Outcome), a.Detail) }

// A fact is a step that checks one part of the view.
type fact struct {
	of   func(View) string
	want string
}

// stories names lists of signals, durations, facts, and strings that describe the row's activity.
type stories map[string][]any

func (all stories) check(t *testing.T, agent string) { all.checkFrom(t, agent, Launch{Service: true}) }

func (all stories) checkFrom(t *testing.T, agent string, launch Launch) {
	for name, steps := range all {
		t.Run(name, func(t *testing.T) {
			r := launched(agent, launch)
			for i, step := range steps {
				if want, isActivity := step.(string); isActivity {
					step = fact{func(v View) string { return describe(v.Activity) }, want}
				}
				expected, isFact := step.(fact)
				if !isFact {
					r.feed(step)
				} else if got := expected.of(r.View()); got != expected.want {
					t.Fatalf("step %d: got %q, want %q", i+1, got, expected.want)
				}
			}
		})
	}
}

func has[T any](part func(View) T, want T) fact {
	return fact{func(v View) string { return fmt.Sprint(part(v)) }, fmt.Sprint(want)}
}

func turnCount(want int) fact { return has(func(v View) int { return v.Turns }, want) }

func promptIDs(want ...string) fact {
	return has(func(v View) (ids []string) {
		for _, prompt := range v.Prompts {
			ids = append(ids, prompt.ID)
		}
		return ids
	}, want)
}

func chats(want ...string) fact {
	return has(func(v View) (list []string) {
		for _, chat := range v.Conversations {
			list = append(list, words(chat.SessionID, chat.Surface, describe(chat.Activity)))
		}
		return list
	}, want)
}
