// Package drive acts on a session for someone who is not at its terminal. It types only
// what the screen shows to be safe, and believes only Hermes's own word that it worked.
package drive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"seance/internal/control"
	"seance/internal/hermes"
	"seance/pty"
	"seance/status"
)

const (
	// drawTime is how long Hermes may take to draw what the row already says, or what we typed.
	drawTime = 5 * time.Second
	// confirmTime is how long Hermes may take to act on a key.
	confirmTime = 15 * time.Second
	// echoTime is how long a key of the user's may take to show as a draft.
	echoTime = 300 * time.Millisecond
	// glanceEvery paces reading the screen, only while a request waits on it.
	glanceEvery = 5 * time.Millisecond
)

var (
	errEnded      = control.Fail(control.ExitEnded, "the session has ended")
	errNoTerminal = errors.New("the session has no terminal: it is piped, in the background, or was not started by the wrapper")
	errTooSlow    = errors.New("time is up")
)

// Driver drives one session.
type Driver struct {
	Watch func() (status.View, <-chan struct{})
	Relay *pty.Relay // Nil for a session with no terminal.

	reader       hermes.Reader
	keyboard     chan struct{}
	makeKeyboard sync.Once
	// pastedAfter is set while text of ours is in the input, to the user's last key before it.
	pastedAfter atomic.Pointer[time.Time]
}

// moment is the row and the screen, seen together.
type moment struct {
	status.View
	screen hermes.Reading
	// quietSince is the user's last key as of then. Any later one voids what was seen.
	quietSince time.Time
}

// Look says what the screen shows. Call it at each redraw: the reader learns from what it sees.
func (d *Driver) Look() status.Look { return d.read().Look }

func (d *Driver) read() hermes.Reading {
	shot := d.Relay.Screen.Snapshot()
	return d.reader.Read(shot, d.touch()) // In this order, so that no key on the screen is unknown.
}

// touch counts our text as typed, or the reader could take it for a skin's prompt. After a key of
// the user's, which may be Enter, the relay knows best.
func (d *Driver) touch() pty.Touch {
	if key := d.pastedAfter.Load(); key != nil && key.Equal(d.Relay.TypedAt()) {
		return max(d.Relay.Touch(), pty.Typed)
	}
	return d.Relay.Touch()
}

func isHermes(view status.View) bool {
	return cmp.Or(view.Agent, status.AgentHermes) == status.AgentHermes
}

// canType says why nothing can ever be typed into this session.
func (d *Driver) canType() error {
	if view, _ := d.Watch(); !isHermes(view) {
		return fmt.Errorf("the session runs %s, and seance types only into Hermes; see `seance jump`", view.Agent)
	}
	if d.Relay == nil {
		return errNoTerminal
	}
	return nil
}

// takeKeyboard lets one request type at a time.
func (d *Driver) takeKeyboard(ctx context.Context) (release func(), err error) {
	if err := d.canType(); err != nil {
		return nil, err
	}
	d.makeKeyboard.Do(func() { d.keyboard = make(chan struct{}, 1) })
	select {
	case d.keyboard <- struct{}{}:
		return sync.OnceFunc(func() { <-d.keyboard }), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// awaitRow returns the first view that satisfies the condition. A limit of 0 means none.
func (d *Driver) awaitRow(ctx context.Context, limit time.Duration, satisfied func(status.View) bool) (status.View, error) {
	var timeout <-chan time.Time
	if limit > 0 {
		timeout = time.After(limit)
	}
	for {
		view, changed := d.Watch()
		if satisfied(view) {
			return view, nil
		} else if view.State == status.Exited {
			return view, errEnded
		}
		select {
		case <-changed:
		case <-timeout:
			return view, errTooSlow
		case <-ctx.Done():
			return view, ctx.Err()
		}
	}
}

// awaitScreen returns the first moment that satisfies the condition, or else the last.
func (d *Driver) awaitScreen(ctx context.Context, limit time.Duration, satisfied func(moment) bool) (moment, error) {
	for deadline := time.Now().Add(limit); ; time.Sleep(glanceEvery) {
		now := moment{quietSince: d.Relay.TypedAt(), screen: d.read()}
		now.View, _ = d.Watch()
		switch {
		case now.State == status.Exited:
			return now, errEnded
		case ctx.Err() != nil:
			return now, ctx.Err()
		case satisfied(now):
			return now, nil
		case time.Now().After(deadline):
			return now, errTooSlow
		}
	}
}

// settled reports whether all that the user has typed has had time to be drawn.
func (m moment) settled() bool { return time.Since(m.quietSince) > echoTime }

// draftSettles returns a condition that holds once text has been at the prompt long enough for
// Enter to submit it, and so is no half-drawn frame either.
func draftSettles() func(hermes.Reading) bool {
	var since time.Time
	return func(screen hermes.Reading) bool {
		switch {
		case !screen.Typable:
			return false
		case !screen.Draft:
			since = time.Time{}
			return false
		case since.IsZero():
			since = time.Now()
		}
		return time.Since(since) >= hermes.EnterDelay
	}
}

// because replaces running out of time with what that means to the caller.
func because(err error, meaning string) error {
	if errors.Is(err, errTooSlow) {
		return errors.New(meaning)
	}
	return err
}

// Peek returns the screen as text.
func (d *Driver) Peek(ctx context.Context) (string, error) {
	if d.Relay == nil {
		return "", errNoTerminal
	}
	// The classic UI takes its prompt down for a moment whenever it prints.
	now, _ := d.awaitScreen(ctx, echoTime, func(m moment) bool { return m.screen.Surface != "" || m.Surface != hermes.SurfaceClassic })
	return strings.Trim(strings.Join(now.screen.Shot.Lines, "\n"), "\n"), nil
}

// Reply returns the reply of the last turn that ended, or why that has none.
func (d *Driver) Reply() (string, error) {
	view, _ := d.Watch()
	switch {
	case !isHermes(view):
		return "", fmt.Errorf("the session runs %s, which does not report its replies; see `seance peek`", view.Agent)
	case len(view.Results) == 0:
		return "", errors.New("the session has not finished a turn yet")
	case view.Results[len(view.Results)-1].Withdrawn:
		return "", errors.New("the last turn was undone, or belongs to a conversation that the session has left")
	}
	return replyOf(view.Results[len(view.Results)-1])
}

func replyOf(result status.Result) (string, error) {
	switch result.Outcome {
	case status.Completed:
		return result.Reply, nil
	case status.Failed:
		return "", control.Fail(control.ExitTurnFailed, "the turn failed: %s", result.Cause)
	case status.Interrupted:
		return "", control.Fail(control.ExitTurnFailed, "the turn was interrupted")
	}
	return "", errors.New("the turn is over, but the plugin did not report its reply; see `seance peek` and `seance doctor`")
}
