package client

import (
	"context"
	"errors"
	"maps"
	"slices"

	"seance/internal/control"
	"seance/internal/store"
	"seance/status"
)

// Goal is what a wait is for. The zero value waits until every session has stopped running.
type Goal struct {
	Until      []status.State // These states instead.
	Any        bool           // The first session to get there is enough.
	Background bool           // An idle session with background jobs is still at work.
}

// Wait waits for these sessions or, with none, all live ones, and reports each as it arrives.
// The error carries the highest of their exit codes.
func (l Local) Wait(ctx context.Context, queries []string, goal Goal, arrived func(status.Row)) error {
	stored, awaited, err := l.awaited(queries)
	switch {
	case err != nil:
		return err
	case len(awaited) == 0 && goal.Until == nil && !goal.Any:
		return nil
	case len(awaited) == 0:
		return errors.New("there is no session to wait for")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	highest := 0
	err = stored.Follow(ctx, store.Follower{Only: slices.Collect(maps.Keys(awaited)), Row: func(row status.Row) {
		code, reached := goal.reachedBy(row)
		if !reached || !awaited[row.ID] {
			return
		}
		arrived(row)
		highest = max(highest, code)
		delete(awaited, row.ID)
		if goal.Any || len(awaited) == 0 {
			clear(awaited)
			stop()
		}
	}})
	switch {
	case err != nil:
		return err
	case len(awaited) > 0:
		return context.Cause(ctx)
	case highest != 0:
		return control.Fail(highest, "")
	}
	return nil
}

func (l Local) awaited(queries []string) (store.Store, map[string]bool, error) {
	awaited := map[string]bool{}
	if len(queries) == 0 {
		stored, sessions, err := l.Sessions(false)
		for _, session := range sessions {
			awaited[session.ID] = true
		}
		return stored, awaited, err
	}
	stored, err := store.Open()
	for i := 0; i < len(queries) && err == nil; i++ {
		var session store.Session
		session, err = stored.Find(queries[i])
		awaited[session.ID] = true
	}
	return stored, awaited, err
}

// reachedBy reports whether the wait for this row is over, and with which exit code.
func (g Goal) reachedBy(row status.Row) (code int, reached bool) {
	switch {
	case !row.Confirmed && !row.Silent(): // A session that never gives a sign would hold a wait for ever.
		return 0, false
	// A prompt or a stop ends the wait even so: the jobs' turn could never start.
	case g.Background && row.Background > 0 && row.State == status.Idle:
		return 0, false
	case slices.Contains(g.Until, row.State):
		return 0, true
	case row.State == status.Exited:
		return control.ExitEnded, true
	case g.Until != nil || row.State == status.Running:
		return 0, false
	case row.State == status.NeedsInput:
		return control.ExitNeedsInput, true
	case row.State == status.Suspended:
		return control.ExitError, true
	case row.Outcome == status.Failed || row.Outcome == status.Interrupted || row.Missed > 0:
		return control.ExitTurnFailed, true
	}
	return 0, true
}
