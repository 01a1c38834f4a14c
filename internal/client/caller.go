package client

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"seance/internal/control"
	"seance/internal/family"
	"seance/internal/store"
)

// CallerFlag is how `answer` and `send` learn the session that a call over SSH comes from.
const CallerFlag = "caller"

// caller returns the session that this process runs in, or "" for the user's own shell.
func caller() (string, error) {
	stored, err := store.Open()
	var ids []string
	if err == nil {
		ids, err = family.Enclosing(stored, os.Getpid())
	}
	if err != nil {
		return "", fmt.Errorf("cannot tell whether this runs inside a session, so nothing was sent: %w", err)
	}
	if len(ids) == 0 {
		return "", nil
	}
	return ids[0], nil
}

// mayApprove reports whether the verb could approve something, and so depends on who runs it.
func (v Verb) mayApprove() bool {
	if v.Name == string(control.Answer) {
		return len(v.Args) != 2 || v.Args[1] != "deny"
	}
	return v.Name == string(control.Send) && slices.Contains(v.Flags, rawFlag)
}

// signed tells the far side which session the verb comes from, since it cannot see our processes.
// The flag comes last, where it overrides any other, and an older seance refuses it.
func (v Verb) signed() (Verb, error) {
	if !v.mayApprove() {
		return v, nil
	}
	id, err := caller()
	if id != "" {
		v.Flags = append(slices.Clone(v.Flags), "--"+CallerFlag+"="+id)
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
	id, err := caller()
	if id != "" || request.Caller != "" {
		return errors.New("a process inside a session cannot allow, or send --raw; ask the user to")
	}
	return err
}
