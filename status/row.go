// Package status holds a session's row and the state machine that decides it.
// It does no I/O and reads no clock: every signal carries its own time.
package status

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// State is what a session is doing.
type State string

// The states of a row.
const (
	NeedsInput State = "needs_input"
	Running    State = "running"
	Idle       State = "idle"
	Suspended  State = "suspended"
	Exited     State = "exited"
)

// States lists every state, most urgent first.
var States = []State{NeedsInput, Running, Idle, Suspended, Exited}

// Label is the state as people read it.
func (s State) Label() string {
	switch s {
	case NeedsInput:
		return "Needs input"
	case Running:
		return "Running"
	case Idle:
		return "Idle"
	case Suspended:
		return "Suspended"
	case Exited:
		return "Exited"
	}
	return "Unknown"
}

// Outcome is how a turn ended. It is empty when only the screen saw the end.
type Outcome string

// The outcomes of a turn.
const (
	Completed   Outcome = "completed"
	Interrupted Outcome = "interrupted"
	Failed      Outcome = "failed"
)

// Time is written as RFC 3339 with exactly six decimals, so that it sorts as text.
type Time struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	return t.UTC().AppendFormat(make([]byte, 0, 32), `"2006-01-02T15:04:05.000000Z"`), nil
}

// Row is one Hermes process. Its JSON form is a public contract: see docs/contract.md.
type Row struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Activity         // The part that Hermes's work changes.
	Started   Time   `json:"started"`
	PID       int    `json:"pid"`
	Cwd       string `json:"cwd"`
	TTY       string `json:"tty"`
	Host      string `json:"host"`
	Profile   string `json:"profile"`
	Model     string `json:"model"`
	Surface   string `json:"surface"`
	SessionID string `json:"session_id"`
	Subagents int    `json:"subagents"`
	Tokens    int64  `json:"tokens"`
	ExitCode  *int   `json:"exit_code"`

	Agent          string       `json:"agent"`
	Prompt         *OpenPrompt  `json:"prompt,omitempty"`
	Prompts        []OpenPrompt `json:"prompts,omitempty"` // All of them, when several are open.
	Missed         int          `json:"missed"`
	Background     int          `json:"background"`
	Title          string       `json:"title"`
	TitleIsPrompt  bool         `json:"title_is_prompt,omitempty"` // Hermes has chosen no title yet.
	Branch         string       `json:"branch"`
	Reply          string       `json:"reply"`
	Unread         bool         `json:"unread"`
	Muted          bool         `json:"muted"`
	CostUSD        *float64     `json:"cost_usd"`
	ContextPercent *float64     `json:"context_percent"`
	Number         int          `json:"number"`
	Ending         Ending       `json:"ending"`
	MidTurn        bool         `json:"mid_turn,omitempty"` // It ended in the middle of a turn.

	Conversations []Conversation `json:"conversations,omitempty"`
}

// AgentHermes is the agent of a row whose program is Hermes.
const AgentHermes = "hermes"

// OpenPrompt names the prompt that a row's detail describes.
type OpenPrompt struct {
	ID         string     `json:"id"`
	Kind       PromptKind `json:"kind"`
	Expires    *Time      `json:"expires"`
	Choices    []string   `json:"choices,omitempty"`
	Answerable bool       `json:"answerable,omitempty"` // The plugin can apply an answer.
	Exact      bool       `json:"exact,omitempty"`      // Its detail is the whole text, unmasked.
	Detail     string     `json:"detail,omitempty"`     // Only in a list of several.
}

// Ending is how a session ended.
type Ending string

// The endings of a session.
const (
	Quit    Ending = "quit"
	Killed  Ending = "killed" // By `seance kill`.
	Crashed Ending = "crashed"
	CutOff  Ending = "cut_off" // Its terminal or its machine went away.
)

// Activity is the state of a row or of one of its conversations.
type Activity struct {
	State     State   `json:"state"`
	Confirmed bool    `json:"confirmed"`
	Detail    string  `json:"detail"`
	Outcome   Outcome `json:"outcome"`
	Since     Time    `json:"since"`
}

// Conversation is one chat of a Hermes process that serves several.
type Conversation struct {
	SessionID string `json:"session_id"`
	Surface   string `json:"surface"`
	Activity
}

// Done reports whether a turn has ended that nobody has seen yet.
func (r Row) Done() bool { return r.State == Idle && r.Unread }

// Silent reports whether Hermes has run for a while with no sign of its state, which may never come.
func (r Row) Silent() bool { return r.Detail == noSignal }

// ByUrgency orders rows for a person: of those that need input, and then of those that are done,
// who has waited longest comes first, and of the rest the latest change.
func ByUrgency(a, b Row) int {
	age := b.Since.Compare(a.Since.Time)
	if a.State == NeedsInput || a.Done() {
		age = -age
	}
	return cmp.Or(a.rank()-b.rank(), age, cmp.Compare(a.ID, b.ID))
}

func (r Row) rank() int {
	if r.Done() {
		return 1
	}
	return 2 * slices.Index(States, r.State)
}

// Ended returns the row of a session that ended at the given time, with what was known.
func (r Row) Ended(at time.Time) Row {
	if r.State != Exited {
		r.Activity = Activity{State: Exited, Confirmed: true, Outcome: r.Outcome, Since: Time{at}}
		r.Subagents, r.Background, r.Conversations, r.Unread = 0, 0, nil, false
	}
	return r.Unquoted()
}

// Unquoted returns the row as the history keeps it: with no command, question, prompt or reply.
func (r Row) Unquoted() Row {
	r.Activity = r.unquoted()
	r.Prompt, r.Prompts, r.Reply = nil, nil, ""
	if r.TitleIsPrompt {
		r.Title, r.TitleIsPrompt = "", false
	}
	r.Conversations = slices.Clone(r.Conversations)
	for i := range r.Conversations {
		r.Conversations[i].Activity = r.Conversations[i].unquoted()
	}
	return r
}

// unquoted relies on a detail quoting only after a colon. A failure's cause is our own words.
func (a Activity) unquoted() Activity {
	if !strings.HasPrefix(a.Detail, "Failed: ") && !strings.HasPrefix(a.Detail, "Retrying: ") {
		a.Detail, _, _ = strings.Cut(a.Detail, ":")
	}
	return a
}

// become takes on the next activity, and keeps Since unless the state changed.
func (a *Activity) become(next Activity, now time.Time) {
	next.Since = a.Since
	if next.State != a.State {
		next.Since = Time{now}
	}
	*a = next
}
