package client

import (
	"context"
	"errors"
	"slices"

	"seance/internal/config"
	"seance/internal/control"
	"seance/internal/jump"
	"seance/internal/store"
	"seance/status"
)

// Jump implements Machine.
func (l Local) Jump(ctx context.Context, query string) (string, error) {
	return l.jump(ctx, query, false)
}

// JumpOnTerminal is Jump, except that it attaches this terminal to a session of `seance new`.
func (l Local) JumpOnTerminal(ctx context.Context, query string) (string, error) {
	return l.jump(ctx, query, true)
}

func (l Local) jump(ctx context.Context, query string, onTerminal bool) (string, error) {
	session, err := l.toJumpTo(query)
	if err != nil {
		return "", err
	}
	settings, err := config.Load()
	if err != nil && l.Warn != nil {
		l.Warn(err)
	}
	left, err := jump.To(ctx, session, jump.Options{Command: settings.JumpCommand, OnTerminal: onTerminal})
	if err == nil && session.Unread {
		_, _ = call(ctx, session, control.Request{Op: control.Read}) // The jump stands, whatever the mark does.
	}
	if left.Attach != nil {
		err = left.Attach(ctx)
	}
	return left.Directions, err
}

func (l Local) toJumpTo(query string) (store.Session, error) {
	if query != "" {
		return findLive(store.Store.Find, query)
	}
	_, sessions, err := l.Sessions(false)
	if err != nil {
		return store.Session{}, err
	}
	at := slices.IndexFunc(sessions, func(s store.Session) bool { return s.State == status.NeedsInput || s.Done() })
	if at < 0 {
		return store.Session{}, errors.New("no session is waiting for input or has an unread reply; name one from `seance ps`")
	}
	return sessions[at], nil
}

// JumpOnTerminal is Jump, except that it attaches this terminal to a session of `seance new`. It
// asks first, since an older seance cannot take the verb on a terminal.
func (r Remote) JumpOnTerminal(ctx context.Context, query string) (string, error) {
	directions, err := r.Jump(ctx, query)
	if id := jump.Attachable(directions); id != "" {
		return "", r.RunOnTerminal(ctx, Verb{Name: "jump", Args: []string{id}})
	}
	return directions, err
}
