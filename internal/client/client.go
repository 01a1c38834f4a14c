// Package client makes typed calls to sessions, here or over SSH. Its errors carry the exit codes
// of package control.
package client

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"seance/internal/control"
	"seance/internal/view"
	"seance/status"
)

// Machine is the sessions of one machine. A query is what the user may write for SESSION.
type Machine interface {
	// Host is the SSH destination, or "" for this machine.
	Host() string
	// List returns the sessions, most urgent first.
	List(ctx context.Context, wanted Listing) ([]view.Entry, error)
	// Follow reports the current rows and then every change, until the context ends. With a query
	// it reports that session alone, and returns when it has ended.
	Follow(ctx context.Context, query string, report func(status.Row)) error
	// Ask sends a request to a live session, and returns the text of its response.
	Ask(ctx context.Context, query string, request control.Request) (string, error)
	// Kill ends a session, and tells what it left running.
	Kill(ctx context.Context, query string) (told string, err error)
	// Jump focuses a session or, with no query, the one that most wants the user. Where it cannot,
	// it returns directions.
	Jump(ctx context.Context, query string) (directions string, err error)
}

// Listing says what a list holds beyond the rows of live sessions.
type Listing struct{ History, Processes bool }

const (
	// QuickAnswer bounds the requests that wait on nothing, in case the wrapper itself is stopped.
	QuickAnswer = 5 * time.Second
	// hostPatience bounds the wait for one of several machines.
	hostPatience = 10 * time.Second
)

// WithTimeout ends the context with exit code 124, unless the limit is 0.
func WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, control.Fail(control.ExitTimeout, "timed out after %s", limit))
}

// ListAll lists several machines at once. With an error, it still returns what the others said.
func ListAll(ctx context.Context, machines []Machine, wanted Listing) ([]view.Entry, error) {
	if len(machines) == 1 {
		return machines[0].List(ctx, wanted)
	}
	ctx, cancel := context.WithTimeout(ctx, hostPatience)
	defer cancel()
	found := make([][]view.Entry, len(machines))
	faults := make([]error, len(machines))
	var asking sync.WaitGroup
	for i, machine := range machines {
		asking.Go(func() { found[i], faults[i] = machine.List(ctx, wanted) })
	}
	asking.Wait()
	entries := slices.Concat(found...)
	slices.SortFunc(entries, func(a, b view.Entry) int { return status.ByUrgency(a.Row, b.Row) })
	return entries, errors.Join(faults...)
}
