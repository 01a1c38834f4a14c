package session

import (
	"context"
	"errors"
	"strconv"

	"seance/hooks"
	"seance/internal/control"
	"seance/internal/drive"
	"seance/internal/hermes"
	"seance/internal/trace"
	"seance/status"
)

// serve answers one request on the control socket.
func (s *Session) serve(ctx context.Context, request control.Request) (text string, err error) {
	trace.Printf(s.actor, "request %s from %d", request.Op, request.Peer)
	err = errors.New("internal error; `seance explain` shows it, for a bug report")
	s.guarded(func() { text, err = s.carryOut(ctx, request) })()
	return text, err
}

func (s *Session) carryOut(ctx context.Context, request control.Request) (string, error) {
	view, _ := s.watch()
	switch request.Op {
	case control.Hook:
		return "", s.applyHook(request.Event)
	case control.Rename:
		s.apply(status.Signal{Kind: status.Rename, Source: status.User, Name: request.Text})
		return "", nil
	case control.Mute, control.Unmute, control.Read, control.Unread:
		s.apply(status.Signal{Kind: status.Kind(request.Op), Source: status.User})
		return "", nil
	case control.Send:
		if request.Raw || hermes.CommandIn(request.Text) != "" {
			if err := s.mayApprove(request, s.routedFrom()); err != nil {
				return "", err
			}
		}
		return s.driver.Send(ctx, request.Text, request.Queue, request.Wait)
	case control.Answer:
		return s.answer(ctx, view, request)
	case control.Interrupt:
		return "", s.driver.Interrupt(ctx)
	case control.Peek:
		return s.driver.Peek(ctx)
	case control.Reply:
		return s.driver.Reply()
	case control.Prompt:
		return drive.Show(view, request.Prompt)
	case control.Entered:
		return strconv.FormatInt(s.entered.Load(), 10), nil
	}
	return "", errors.New("this session's seance is too old for that; restart the session")
}

// applyHook takes an event from `seance ctl`, which knows nothing of Hermes's insides.
func (s *Session) applyHook(event *hooks.Event) error {
	if event == nil {
		return errors.New("the request has no event")
	}
	event.Inside = hooks.Inside{Choices: event.Choices, Partial: event.Partial}
	if signal, meant := event.Signal(s.settings.HeadroomURL); meant {
		s.apply(signal)
	}
	return nil
}

// answer returns the prompt that was answered.
func (s *Session) answer(ctx context.Context, view status.View, request control.Request) (string, error) {
	prompt, err := drive.Choice{ID: request.Prompt, Detail: request.Expect}.Find(view)
	if err == nil && prompt.Kind == status.Approval && request.Text == "allow" {
		err = s.mayApprove(request, prompt.Address)
	}
	if err == nil {
		err = s.driver.Answer(ctx, prompt, request.Text)
	}
	if err != nil {
		return "", err
	}
	return prompt.Detail(), nil
}
