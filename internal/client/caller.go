package client

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"seance/internal/control"
	"seance/internal/family"
	"seance/internal/store"
)

// CallerFlag is how `answer` and `send` learn the sessions that a call over SSH comes from.
const CallerFlag = "caller"

// callers returns the sessions that this process runs in: none for the user's own shell.
func callers(enclosing func(store.Store, int) ([]string, error)) ([]string, error) {
	stored, err := store.Open()
	var ids []string
	if err == nil {
		ids, err = enclosing(stored, os.Getpid())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether this runs inside a session, so nothing was sent: %w", err)
	}
	return ids, nil
}

// mayApprove reports whether the verb could approve something, and so depends on who runs it.
func (v Verb) mayApprove() bool {
	if v.Name == string(control.Answer) {
		return len(v.Args) != 2 || v.Args[1] != "deny"
	}
	return v.Name == string(control.Send) && slices.Contains(v.Flags, rawFlag)
}

// signed tells the far side which sessions the verb comes from, since it cannot see our processes.
// The flag comes last, where it overrides any other, and an older seance refuses it.
func (v Verb) signed() (Verb, error) {
	if !v.mayApprove() {
		return v, nil
	}
	ids, err := callers(family.EnclosingAnywhere)
	if len(ids) > 0 {
		v.Flags = append(slices.Clone(v.Flags), "--"+CallerFlag+"="+strings.Join(ids, control.CallerSeparator))
	}
	return v, err
}

// guardOlder stands in for a session that an earlier seance started, and that has no number. It
// would ignore a prompt's id and the caller, and go ahead.
func guardOlder(session store.Session, request control.Request) error {
	if session.Number > 0 {
		return nil
	}
	if request.Prompt != "" {
		return errors.New("that prompt is not open in this session, whose seance is too old to give prompts ids")
	}
	if slices.Contains([]control.Op{control.Prompt, control.Mute, control.Unmute, control.Read, control.Unread}, request.Op) {
		return errors.New("this session's seance is too old for that; restart the session")
	}
	if approves := request.Op == control.Answer && request.Text == "allow" || request.Raw; !approves {
		return nil
	}
	ids, err := callers(family.Enclosing)
	if len(ids) > 0 || request.Caller != "" {
		return errors.New("a process inside a session cannot allow, or send --raw; ask the user to")
	}
	return err
}
