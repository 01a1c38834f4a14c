package session

import (
	"context"
	"errors"
	"fmt"

	"seance/internal/control"
	"seance/status"
)

// serve answers one request on the control socket.
func (s *Session) serve(ctx context.Context, request control.Request) (string, error) {
	switch request.Op {
	case control.Hook:
		if request.Event == nil {
			return "", errors.New("the request has no event")
		}
		if signal, meant := request.Event.Signal(s.settings.HeadroomURL); meant {
			s.apply(signal)
		}
		return "", nil
	case control.Rename:
		s.apply(status.Signal{Kind: status.Rename, Source: status.User, Name: request.Text})
		return "", nil
	case control.Send:
		return s.driver.Send(ctx, request.Text, request.Queue, request.Wait)
	case control.Answer:
		return s.driver.Answer(ctx, request.Text, request.Expect)
	case control.Interrupt:
		return "", s.driver.Interrupt(ctx)
	case control.Peek:
		return s.driver.Peek(ctx)
	case control.Reply:
		return s.driver.Reply()
	}
	return "", fmt.Errorf("this session's seance is too old to %s; restart the session", request.Op)
}
