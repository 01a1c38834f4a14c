package session

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"seance/internal/control"
	"seance/internal/family"
)

// mayApprove says why the sender may not allow a command, or send one of Hermes's own such as /yolo.
// orders is the pipe of the plugin that would act, if known.
func (s *Session) mayApprove(request control.Request, orders string) error {
	callers, err := family.Enclosing(s.sessions, request.Peer)
	if err != nil {
		return errors.New("cannot tell where the request comes from, so nothing was done")
	}
	if request.Caller != "" {
		callers = append(callers, strings.Split(request.Caller, control.CallerSeparator)...)
	}
	// A daemon's tool that no terminal has claimed may be working for any of them.
	ofDaemon := len(callers) > 0 && orders != "" && callers[0] == filepath.Base(filepath.Dir(orders))
	return verdictOn(len(callers) > 0, ofDaemon || slices.Contains(callers, s.id), s.settings.AgentsMayApprove)
}

func verdictOn(inSession, inThisOne, agentsMayApprove bool) error {
	const who = "this command runs inside an agent's session, and "
	switch {
	case inThisOne:
		return errors.New(who + "an agent may never approve for itself or send itself raw text; ask the user")
	case inSession && !agentsMayApprove:
		return errors.New(who + "only the user may approve or send raw text; ask them")
	}
	return nil
}
