package jump

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"seance/internal/proc"
	"seance/internal/remote"
	"seance/internal/usercommand"
	"seance/status"
)

// patience bounds the talk with a terminal or a display.
const patience = 2 * time.Second

// terminal is a tab or window of a terminal emulator, known by a process that runs in it.
type terminal struct {
	tty      string
	occupant proc.ID
}

// placeVariables are those by which terminals name a window, tab or pane to their own tools.
var placeVariables = [...]string{
	"TERM_PROGRAM", "TERM_SESSION_ID", "ITERM_SESSION_ID", "WEZTERM_PANE", "WEZTERM_UNIX_SOCKET",
	"KONSOLE_DBUS_SERVICE", "KONSOLE_DBUS_SESSION", "KONSOLE_DBUS_WINDOW", "ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID",
}

// raise focuses the terminal by the built-in ways and, unless one chose the tab, by the user's
// command. Only that can fail, even with the window raised: the others are guesses.
func (t terminal) raise(ctx context.Context, row status.Row, command []string) (raised bool, err error) {
	if t.tty == "" || !t.occupant.Alive() || remote.IsLogin() {
		return false, nil
	}
	// Both: only kitty can choose the tab, and a window manager may refuse it the focus.
	onX11 := t.raiseOnX11()
	if t.raiseInKitty() {
		return true, nil
	}
	if len(command) == 0 {
		return onX11, nil
	}
	variables := []string{"SEANCE_TTY=" + t.tty, "SEANCE_PID=" + strconv.Itoa(t.occupant.PID)}
	for _, name := range placeVariables { // Even if empty: the caller's own would name the wrong place.
		variables = append(variables, name+"="+t.occupant.Getenv(name))
	}
	if err := usercommand.Run(ctx, command, row, variables...); err != nil {
		return onX11, fmt.Errorf("the [jump] command failed: %w", err)
	}
	return true, nil
}
