// Package hooks is the channel to Hermes's plugin, both ways, and says what its events mean.
package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"seance/internal/hermes"
	"seance/internal/text"
	"seance/status"
)

const (
	// ReplyLimit is the most characters of a reply that are kept. The plugin has the same limit.
	ReplyLimit = 1_000_000
	// DetailLimit is the most characters of a command, question or cause that a row shows.
	DetailLimit = 200
	idLimit     = 256
)

// ContractEvents are the events that `seance ctl hermes-hook` documents.
var ContractEvents = []status.Kind{
	status.SessionStart, status.PromptSubmit, status.PreToolUse, status.PostToolUse, status.LLMComplete,
	status.ApprovalRequest, status.ApprovalResponse, status.SessionEnd, status.Interrupt,
}

var pluginEvents = []status.Kind{
	status.TurnEnd, status.APIResponse, status.APIError, status.InputRequest, status.InputResolved,
	status.SubagentStart, status.SubagentStop, status.ConversationEnd, status.Resync,
}

// Event is one hook, as it travels on the pipe.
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
	for _, field := range []*string{&e.SessionID, &e.TurnID, &e.Platform, &e.Model, &e.ToolName, &e.ToolCallID, &e.Choice} {
		*field = text.Clip(*field, idLimit)
	}
	const pathLimit = 4096
	e.Cwd, e.Command, e.Prompt = text.Clip(e.Cwd, pathLimit), text.Clip(e.Command, pathLimit), text.Clip(e.Prompt, pathLimit)
	e.Reply = text.Clip(e.Reply, ReplyLimit)
	if len(e.ToolInput) > 0 {
		e.Prompt, e.ToolInput = text.Clip(question(e.ToolInput), pathLimit), nil
	}
	return e
}

// Signal returns what the event means, and false if it means nothing to a person.
// headroomURL lets a failure name that proxy.
func (e Event) Signal(headroomURL string) (status.Signal, bool) {
	e = e.Clipped()
	s := status.Signal{
		Kind: e.Name, Source: status.Hook, PID: e.PID, Turn: e.TurnID, Conversation: e.SessionID,
		Surface: e.Platform, Model: e.Model, Cwd: e.Cwd, Watched: e.Watched, Key: e.ToolCallID,
		Tokens: max(e.Tokens, 0), Open: e.OpenTurns,
		FromPlugin: e.PID != 0, OfSubagent: e.Platform == hermes.SurfaceSubagent, Habits: hermes.HabitsOf(e.Platform),
	}
	switch e.Name {
	case status.PreToolUse, status.PostToolUse:
		s.Tool = text.Line(e.ToolName)
		if e.ToolName == "clarify" {
			s.Ask, s.Subject = status.Question, text.Summary(e.Prompt, DetailLimit)
		}
	case status.ApprovalRequest:
		s.Ask, s.Subject = status.Approval, text.Summary(e.Command, DetailLimit)
	case status.ApprovalResponse:
		s.Ask, s.Choice = status.Approval, e.Choice
	case status.InputRequest, status.InputResolved:
		s.Ask, s.Key, s.Subject = promptKind(e.Kind), e.RequestID, text.Summary(e.Prompt, DetailLimit)
	case status.LLMComplete:
		s.Reply = e.Reply
	case status.SessionEnd, status.TurnEnd:
		s.Outcome = e.outcome()
		if e.FinishReason == "length" {
			s.Cause = "the reply was cut off"
		}
	case status.APIError:
		s.Cause = e.cause(headroomURL)
		if e.Retryable && e.RetryCount+1 < e.MaxRetries {
			s.Retry = fmt.Sprintf("Retrying: %s (try %d of %d)", s.Cause, e.RetryCount+2, e.MaxRetries)
		}
	case status.SubagentStart, status.SubagentStop:
		s.Key, s.Conversation = text.Clip(e.ChildSessionID, idLimit), e.ParentSessionID
	}
	// In a smart approval a model decides, and nobody is asked.
	return s, Known(e.Name) && e.Surface != "smart"
}

func (e Event) outcome() status.Outcome {
	switch {
	case e.Interrupted: // Hermes also calls such a turn completed.
		return status.Interrupted
	case e.Completed == nil && e.Name == status.TurnEnd:
		return ""
	case e.Completed == nil || *e.Completed:
		return status.Completed
	}
	return status.Failed
}

func (e Event) cause(headroomURL string) string {
	if e.StatusCode != 0 {
		return fmt.Sprintf("HTTP %d", e.StatusCode)
	}
	if !strings.Contains(e.ErrorType, "Connect") {
		return text.Summary(cmp.Or(e.ErrorType, "the model's reply was not valid"), DetailLimit)
	}
	if SameServer(e.BaseURL, headroomURL) {
		proxy, _ := url.Parse(headroomURL)
		return "cannot reach the Headroom proxy at " + proxy.Host
	}
	return "connection error"
}

// SameServer reports whether two URLs name the same host and port.
func SameServer(a, b string) bool {
	first, errFirst := url.Parse(a)
	second, errSecond := url.Parse(b)
	numeric := strings.NewReplacer("localhost", "127.0.0.1")
	return errFirst == nil && errSecond == nil && first.Host != "" && numeric.Replace(first.Host) == numeric.Replace(second.Host)
}

func promptKind(kind string) status.PromptKind {
	switch kind {
	case "approval":
		return status.Approval
	case "sudo", "secret":
		return status.Password
	}
	return status.Question
}

// question returns what the arguments of the clarify tool ask.
func question(input json.RawMessage) string {
	type asking struct{ Question string }
	var args struct {
		asking
		Questions []asking
	}
	var encoded string
	if json.Unmarshal(input, &encoded) == nil { // Some senders encode the arguments twice.
		input = []byte(encoded)
	}
	_ = json.Unmarshal(input, &args) // Whatever could be read will do.
	if len(args.Questions) == 0 {
		return args.Question
	}
	if len(args.Questions) == 1 {
		return args.Questions[0].Question
	}
	return fmt.Sprintf("%s (and %d more)", args.Questions[0].Question, len(args.Questions)-1)
}
