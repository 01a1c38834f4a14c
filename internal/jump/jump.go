// Package jump brings a session's terminal before the user's eyes.
package jump

import (
	"cmp"
	"context"
	"fmt"

	"seance/internal/store"
	"seance/internal/text"
	"seance/internal/tmux"
)

// To focuses the session's terminal. Where it cannot, it returns directions for the user.
func To(ctx context.Context, session store.Session) (directions string, err error) {
	origin := session.Origin()
	pane := tmux.Pane{Server: tmux.Server{Socket: origin.TmuxSocket}, ID: origin.TmuxPane}
	where := fmt.Sprintf("%s is on %s of %s, in %s (PID %d)", session.Name, cmp.Or(session.TTY, "no terminal"), session.Host, session.Cwd, session.PID)
	place, found := pane.Locate(ctx, session.TTY)
	if !found {
		return text.Line(where + ", which is no tmux pane."), nil
	}
	if err := pane.Select(ctx); err != nil {
		return "", fmt.Errorf("cannot select tmux pane %s: %w", place, err)
	}
	if pane.Switch(ctx) {
		return "", nil
	}
	return text.Line(where + ", in tmux pane " + place + "; to see it: " + pane.AttachCommand()), nil
}
