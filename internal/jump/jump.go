// Package jump brings a session's terminal before the user's eyes.
package jump

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"seance/internal/proc"
	"seance/internal/store"
	"seance/internal/text"
	"seance/internal/tmux"
)

// Options say what a jump may use.
type Options struct {
	// Command is the user's own way to a terminal, for those to which none is built in.
	Command []string
	// OnTerminal says that the caller's terminal may be taken over.
	OnTerminal bool
}

// Result is what is left to do. The zero value is nothing: the session has the focus.
type Result struct {
	Directions string                      // For the user.
	Attach     func(context.Context) error // Shows the session in this terminal, until the user detaches.
}

const attachHint = "; to attach, run in a terminal: seance jump "

// Attachable returns the session to which these directions offer to attach, or "".
func Attachable(directions string) (id string) {
	words := strings.Fields(directions)
	if len(words) > 0 && strings.HasSuffix(strings.TrimSpace(directions), attachHint+words[len(words)-1]) {
		return words[len(words)-1]
	}
	return ""
}

// To focuses the session's terminal.
func To(ctx context.Context, session store.Session, options Options) (Result, error) {
	origin := session.Origin()
	where := fmt.Sprintf("%s is on %s of %s, in %s (PID %d)", session.Name, cmp.Or(session.TTY, "no terminal"), session.Host, session.Cwd, session.PID)
	pane := tmux.Pane{Server: tmux.Server{Socket: origin.TmuxSocket}, ID: origin.TmuxPane}
	if place, found := pane.Locate(ctx, session.TTY); found {
		return toPane(ctx, session, options, pane, where+", in tmux pane "+place)
	}
	// The wrapper is on the user's terminal, and Hermes on one of the wrapper's.
	occupant := origin.Supervisor
	if origin.Parent == (proc.ID{}) {
		occupant = origin.Hermes
	}
	raised, err := terminal{session.TTY, occupant}.raise(ctx, session.Row, options.Command)
	if raised {
		return afterRaising(err), nil
	} else if err != nil {
		return Result{}, fmt.Errorf("%w; %s", err, text.Line(where))
	}
	return Result{Directions: text.Line(where + ", which is no tmux pane, and no window that seance can raise.")}, nil
}

// afterRaising tells of a command that failed, since the window may show another tab.
func afterRaising(failure error) Result {
	if failure == nil {
		return Result{}
	}
	return Result{Directions: text.Line("The window was raised, but " + failure.Error())}
}

func toPane(ctx context.Context, session store.Session, options Options, pane tmux.Pane, where string) (Result, error) {
	if err := pane.Select(ctx); err != nil {
		return Result{}, fmt.Errorf("cannot select the pane: %w; %s", err, text.Line(where))
	}
	switched := pane.Switch(ctx)
	ours := !switched && pane.Ours(ctx)
	if ours && options.OnTerminal && tmux.Enclosing().Socket == "" {
		return Result{Attach: pane.Attach}, nil
	}
	// Even a client that was switched may be behind other windows, as after a click on a notification.
	if clients := pane.Clients(ctx); len(clients) > 0 {
		raised, err := terminal{clients[0].TTY, proc.Identify(clients[0].PID)}.raise(ctx, session.Row, options.Command)
		if raised && !switched {
			return afterRaising(err), pane.ShowOn(ctx, clients[0])
		} else if err != nil && !switched {
			return Result{}, fmt.Errorf("%w; %s", err, text.Line(where))
		}
	}
	switch {
	case switched:
		return Result{}, nil
	case ours && tmux.Enclosing().Socket == "":
		return Result{Directions: text.Line(where + attachHint + session.ID)}, nil
	}
	return Result{Directions: text.Line(where + "; to see it: " + pane.AttachCommand())}, nil
}
