package hooks

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"time"

	"seance/internal/hermes"
	"seance/internal/mask"
	"seance/internal/text"
	"seance/status"
)

const (
	titleLimit   = 100
	workStopping = "stop"
	longestDelay = time.Minute
)

// Signal returns what the event means, and false if it means nothing to a person.
// headroomURL lets a failure name that proxy.
func (e Event) Signal(headroomURL string) (status.Signal, bool) {
	e = e.Clipped()
	s := status.Signal{
		Kind: e.Name, Source: status.Hook, PID: e.PID, FromPlugin: e.PID != 0, Turn: e.TurnID, Conversation: e.SessionID,
		Surface: e.Platform, Habits: hermes.HabitsOf(e.Platform), OfSubagent: e.Platform == hermes.SurfaceSubagent,
		Model: e.Model, Cwd: e.Cwd, Watched: e.Watched, Side: e.Side, Key: cmp.Or(e.ToolCallID, e.Key), Open: e.OpenTurns,
		Tokens: max(e.Tokens, 0), Cost: e.Cost, Context: e.Context, Title: mask.Prose(e.Title, titleLimit),
		Followed: e.Followed, InTurn: e.InTurn, TimedOut: e.TimedOut, Goal: status.Goal(e.Goal), Request: e.Request(),
		Delay: time.Duration(min(max(e.Delay, 0), longestDelay.Seconds()) * float64(time.Second)),
	}
	switch e.Name {
	case status.PromptSubmit:
		s.Opening = mask.Prose(e.Opening, titleLimit)
	case status.PreToolUse, status.PostToolUse:
		s.Tool = text.Line(e.ToolName)
		if e.ToolName == "clarify" {
			e.ask(&s, status.Question, e.Prompt)
		}
	case status.ApprovalRequest:
		e.ask(&s, status.Approval, e.Command)
	case status.ApprovalResponse:
		s.Ask, s.Choice = status.Approval, e.Choice
	case status.InputRequest, status.InputResolved:
		s.Key = e.RequestID
		e.ask(&s, promptKind(e.Kind), e.Prompt)
	case status.LLMComplete:
		s.Reply, s.ReplyLine = e.Reply, mask.Prose(e.Reply, DetailLimit)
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
	case status.WorkStart, status.WorkEnd:
		s.Work, s.Stopping = workLabel(e.Kind), e.Kind == workStopping
	}
	// In a smart approval a model decides, and nobody is asked.
	return s, Known(e.Name) && e.Surface != "smart"
}

// Request says how to reach the prompt or turn that the event opens.
func (e Event) Request() status.Request {
	request := status.Request{Handle: e.Handle, Turn: e.TurnID}
	if e.TakesOrders {
		request.Address = e.Orders
	}
	if e.Expires > 0 {
		request.Expires = time.UnixMicro(int64(e.Expires * 1e6))
	}
	return request
}

func (e Event) ask(s *status.Signal, kind status.PromptKind, whole string) {
	s.Ask = kind
	s.Request.Whole, s.Request.Partial = whole, e.Partial
	if kind == status.Question {
		s.Subject = mask.Prose(whole, DetailLimit)
		s.Request.Exact = s.Subject == whole
	} else {
		s.Subject, s.Request.Exact = mask.Command(whole, DetailLimit)
	}
	s.Request.Exact = s.Request.Exact && !e.Partial
	s.Request.RawChoices = e.Choices
	for _, choice := range e.Choices {
		s.Request.Choices = append(s.Request.Choices, mask.Prose(choice, DetailLimit))
	}
}

// workLabel puts a command's name after a colon, since someone typed it.
func workLabel(kind string) string {
	switch kind {
	case workStopping:
		return "Stopping"
	case "goal":
		return "Judging the goal"
	case "/compress", "/compact":
		return "Compressing"
	}
	return "Command: " + text.Line(kind)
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
		return mask.Prose(cmp.Or(e.ErrorType, "the model's reply was not valid"), DetailLimit)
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
