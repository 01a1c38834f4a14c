package client

import (
	"context"
	"slices"

	"seance/internal/control"
	"seance/internal/family"
	"seance/internal/proc"
	"seance/internal/store"
	"seance/internal/text"
	"seance/internal/view"
	"seance/status"
)

// Local is this machine.
type Local struct {
	// Warn, if set, receives faults that do not end a call, such as a session that cannot be read.
	Warn func(error)
}

// Host implements Machine.
func (Local) Host() string { return "" }

// Sessions returns the store and its sessions, most urgent first.
func (l Local) Sessions(history bool) (store.Store, []store.Session, error) {
	stored, err := store.Open()
	if err != nil {
		return stored, nil, err
	}
	listing, err := stored.List(history)
	listing.RetireDead()
	if l.Warn != nil {
		for _, fault := range listing.Unreadable {
			l.Warn(fault)
		}
	}
	return stored, listing.Sessions, err
}

// Find returns the store, and the session, live or ended, that the query names.
func (Local) Find(query string) (store.Store, store.Session, error) {
	stored, err := store.Open()
	if err != nil {
		return stored, store.Session{}, err
	}
	session, err := stored.Find(query)
	return stored, session, err
}

func findLive(find func(store.Store, string) (store.Session, error), query string) (store.Session, error) {
	stored, err := store.Open()
	if err != nil {
		return store.Session{}, err
	}
	session, err := find(stored, query)
	if err == nil && session.State == status.Exited {
		err = control.Fail(control.ExitEnded, "%s has ended; `seance resume %s` reopens it", text.Line(session.Name), session.ID)
	}
	return session, err
}

// List implements Machine.
func (l Local) List(_ context.Context, wanted Listing) ([]view.Entry, error) {
	stored, sessions, err := l.Sessions(wanted.History)
	entries := entriesOf(sessions)
	if err != nil || !wanted.Processes {
		return entries, err
	}
	census, err := family.Take(stored)
	trees := make([][]proc.Process, len(sessions))
	for i, session := range sessions {
		trees[i] = append([]proc.Process{}, census.Tree(session)...)
		entries[i].Processes = trees[i]
	}
	proc.Measure(trees...)
	return entries, err
}

// Glance lists what it can, and neither changes nor reports anything, as suits tab completion.
func Glance(history bool) []view.Entry {
	stored, err := store.Open()
	if err != nil {
		return nil
	}
	listing, _ := stored.List(history)
	return entriesOf(listing.Sessions)
}

func entriesOf(sessions []store.Session) []view.Entry {
	entries := make([]view.Entry, len(sessions))
	for i := range sessions {
		entries[i].Row = sessions[i].Row
	}
	return entries
}

// Follow implements Machine.
func (l Local) Follow(ctx context.Context, query string, report func(status.Row)) error {
	if query == "" {
		stored, err := store.Open()
		if err != nil {
			return err
		}
		return stored.Follow(ctx, store.Follower{Row: report, Warn: l.Warn})
	}
	stored, session, err := l.Find(query)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return stored.Follow(ctx, store.Follower{Only: []string{session.ID}, Warn: l.Warn, Row: func(row status.Row) {
		report(row)
		if row.State == status.Exited {
			stop()
		}
	}})
}

// Ask implements Machine.
func (Local) Ask(ctx context.Context, query string, request control.Request) (string, error) {
	request, err := checked(request)
	if err != nil {
		return "", err
	}
	find := store.Store.Find
	if request.Op == control.Answer || request.Op == control.Prompt {
		find = store.Store.FindAsking
	}
	session, err := findLive(find, query)
	if err == nil {
		err = guardOlder(session, request)
	}
	if err != nil {
		return "", err
	}
	response, err := call(ctx, session, request)
	if request.Wait && (response != "" || err == nil) {
		// The reply has been taken, whether or not the mark can be cleared.
		_, _ = call(context.WithoutCancel(ctx), session, control.Request{Op: control.Read})
	}
	return response, err
}

func call(ctx context.Context, session store.Session, request control.Request) (string, error) {
	// Its wrapper is stopped too, and would take the request only after fg.
	if session.State == status.Suspended {
		return "", control.Fail(control.ExitError, "%s is suspended; resume it with fg in its terminal", text.Line(session.Name))
	}
	if !slices.Contains([]control.Op{control.Send, control.Answer, control.Interrupt}, request.Op) {
		var cancel context.CancelFunc
		ctx, cancel = WithTimeout(ctx, QuickAnswer)
		defer cancel()
	}
	return control.Call(ctx, session.Dir, request)
}

// Kill implements Machine.
func (Local) Kill(_ context.Context, query string) (string, error) {
	stored, err := store.Open()
	if err != nil {
		return "", err
	}
	killed, err := family.KillAll(stored, []string{query}, false)
	if len(killed) == 0 {
		return "", err
	}
	return killed[0].String(), err
}
