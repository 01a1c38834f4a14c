// Package hooks is the channel to Hermes's plugin, both ways, and says what its events mean.
package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seance/internal/text"
	"seance/status"
)

const (
	// ReplyLimit is the most characters of a reply, or of a command, that are kept. The plugin has the same limit.
	ReplyLimit = 1_000_000
	// DetailLimit is the most characters of a command, question or cause that a row shows.
	DetailLimit = 200
	idLimit     = 256
	textLimit   = 4096
	maxChoices  = 16
)

// ContractEvents are the events that `seance ctl hermes-hook` documents.
var ContractEvents = []status.Kind{
	status.SessionStart, status.PromptSubmit, status.PreToolUse, status.PostToolUse, status.LLMComplete,
	status.ApprovalRequest, status.ApprovalResponse, status.SessionEnd, status.Interrupt,
}

var pluginEvents = []status.Kind{
	status.TurnEnd, status.APIResponse, status.APIError, status.InputRequest, status.InputResolved,
	status.SubagentStart, status.SubagentStop, status.ConversationEnd, status.Resync,
	status.Ready, status.WorkStart, status.WorkEnd, status.JobStart, status.JobEnd, status.ConversationOpen, status.Titled,
	status.Undone,
}

// ToolProcess is the event for a command that a daemon has started for a turn. It is no signal.
const ToolProcess status.Kind = "tool-process"

// Event is one hook, or one other observation of the plugin's, as it travels on the pipe.
type Event struct {
	Name      status.Kind `json:"event"`
	PID       int         `json:"pid,omitempty"`
	SessionID string      `json:"session_id,omitempty"`
	TurnID    string      `json:"turn_id,omitempty"`
	Platform  string      `json:"platform,omitempty"`
	Model     string      `json:"model,omitempty"`
	Cwd       string      `json:"cwd,omitempty"`
	Watched   bool        `json:"watched,omitempty"`
	OpenTurns []string    `json:"open_turns,omitempty"`

	ToolName   string          `json:"tool_name,omitempty"`
	ToolCallID string          `json:"tool_call_id,omitempty"`
	ToolInput  json.RawMessage `json:"tool_input,omitempty"`

	Command   string `json:"command,omitempty"`
	Surface   string `json:"surface,omitempty"`
	Choice    string `json:"choice,omitempty"`
	Kind      string `json:"kind,omitempty"`
	RequestID string `json:"request_id,omitempty"`
	Prompt    string `json:"prompt,omitempty"`

	Reply        string `json:"assistant_response,omitempty"`
	Completed    *bool  `json:"completed,omitempty"`
	Interrupted  bool   `json:"interrupted,omitempty"`
	FinishReason string `json:"finish_reason,omitempty"`
	Tokens       int64  `json:"tokens,omitempty"`

	StatusCode int    `json:"status_code,omitempty"`
	ErrorType  string `json:"error_type,omitempty"`
	BaseURL    string `json:"base_url,omitempty"`
	Retryable  bool   `json:"retryable,omitempty"`
	RetryCount int    `json:"retry_count,omitempty"`
	MaxRetries int    `json:"max_retries,omitempty"`

	ParentSessionID string `json:"parent_session_id,omitempty"`
	ChildSessionID  string `json:"child_session_id,omitempty"`

	Inside
}

// Inside is what only the plugin can know, from Hermes's internals.
type Inside struct {
	Handle      string   `json:"handle,omitempty"` // Names a prompt or turn in an order.
	TakesOrders bool     `json:"takes_orders,omitempty"`
	Orders      string   `json:"orders,omitempty"`  // The pipe for them, set by the session that the plugin wrote to.
	Order       string   `json:"order,omitempty"`   // The order that was applied to the prompt that closes, or refused.
	Obeyed      bool     `json:"obeyed,omitempty"`  // Hermes's own report of the answer is what that order said.
	Expires     float64  `json:"expires,omitempty"` // In Unix time.
	TimedOut    bool     `json:"timed_out,omitempty"`
	Partial     bool     `json:"partial,omitempty"` // The command is not all that would run.
	Choices     []string `json:"choices,omitempty"`

	ChatID  string   `json:"chat_id,omitempty"` // The id by which a daemon's client knows the conversation.
	Side    bool     `json:"side,omitempty"`
	Opening string   `json:"user_message,omitempty"`
	Title   string   `json:"title,omitempty"`
	Cost    *float64 `json:"cost,omitempty"` // Since the last report.
	Context *float64 `json:"context,omitempty"`

	Key      string  `json:"key,omitempty"` // Pairs work or a job with its end.
	InTurn   bool    `json:"in_turn,omitempty"`
	Followed bool    `json:"followed,omitempty"`
	Delay    float64 `json:"delay,omitempty"` // The seconds that Hermes may take to get round to the turn that follows.
	Goal     string  `json:"goal,omitempty"`
	ToolPID  int     `json:"tool_pid,omitempty"`
}

// Decode reads an event. A field of an unexpected type is left empty, since Hermes may change
// one without changing what the event means.
func Decode(data []byte) (Event, error) {
	var event Event
	err := json.Unmarshal(data, &event)
	if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) && mismatch.Field != "" {
		err = nil
	}
	return event, err
}

// Known reports whether name is an event.
func Known(name status.Kind) bool {
	return slices.Contains(ContractEvents, name) || slices.Contains(pluginEvents, name)
}

// Clipped returns the event with no more text than a session would keep of it.
func (e Event) Clipped() Event {
	for _, field := range []*string{&e.SessionID, &e.TurnID, &e.Platform, &e.Model, &e.ToolName, &e.ToolCallID, &e.Choice, &e.Kind, &e.Key, &e.Handle} {
		*field = text.Clip(*field, idLimit)
	}
	for _, field := range []*string{&e.Cwd, &e.Prompt, &e.Opening, &e.Title} {
		*field = text.Clip(*field, textLimit)
	}
	e.Reply = text.Clip(e.Reply, ReplyLimit)
	if clipped := text.Clip(e.Command, ReplyLimit); clipped != e.Command {
		e.Command, e.Partial = clipped, true
	}
	if len(e.ToolInput) > 0 {
		e.Prompt, e.Choices = question(e.ToolInput)
		e.Prompt, e.ToolInput = text.Clip(e.Prompt, ReplyLimit), nil
	}
	e.Choices = e.Choices[:min(len(e.Choices), maxChoices)]
	return e
}

// question returns what the arguments of the clarify tool ask and, of a single question, the choices.
func question(input json.RawMessage) (string, []string) {
	type asking struct {
		Question string
		Choices  []any
	}
	var args struct {
		asking
		Questions []asking
	}
	var encoded string
	if json.Unmarshal(input, &encoded) == nil { // Some senders encode the arguments twice.
		input = []byte(encoded)
	}
	_ = json.Unmarshal(input, &args) // Whatever could be read will do.
	if len(args.Questions) > 1 {
		return fmt.Sprintf("%s (and %d more)", args.Questions[0].Question, len(args.Questions)-1), nil
	}
	only := append(args.Questions, args.asking)[0]
	var choices []string
	for _, choice := range only.Choices {
		if label := labelOf(choice); label != "" {
			choices = append(choices, text.Clip(label, textLimit))
		}
	}
	return only.Question, choices
}

// labelOf allows for models that give each choice as an object, as Hermes does.
func labelOf(choice any) string {
	label, _ := choice.(string)
	fields, _ := choice.(map[string]any)
	for _, name := range []string{"label", "description", "text", "title"} {
		field, _ := fields[name].(string)
		label = cmp.Or(label, field)
	}
	return strings.TrimSpace(label)
}
