// Package launch starts Hermes for the user: anew in tmux, or to reopen sessions that have ended.
package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"seance/internal/config"
	"seance/internal/control"
	"seance/internal/hermes"
	"seance/internal/session"
	"seance/internal/store"
)

const nameVariable = "SEANCE_NAME"

// Plan is one start of Hermes.
type Plan struct {
	Name string // Empty for the wrapper's own choice.
	Dir  string
	Args []string
	Env  []string // Set on top of the caller's environment, as NAME=value.

	Muted bool
}

func (p Plan) title() string { return cmp.Or(p.Name, filepath.Base(p.Dir)) }

// variables returns all that the plan adds to the caller's environment.
func (p Plan) variables() []string {
	return append([]string{"PWD=" + p.Dir, nameVariable + "=" + cmp.Or(p.Name, os.Getenv(nameVariable))}, p.Env...)
}

// mark gives the new session what no argument or variable carries.
func (p Plan) mark(ctx context.Context, stored store.Store, id string) {
	if !p.Muted {
		return
	}
	if started, err := stored.ByID(id); err == nil {
		_, _ = control.Call(ctx, started.Dir, control.Request{Op: control.Mute}) // No reason to give up the session.
	}
}

func setVariables(variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		_ = os.Setenv(name, value) // It refuses only what no program could read.
	}
}

// enter moves this process to the folder, and gives it the variables in place of any session's.
func enter(dir string, variables []string) error {
	if err := os.Chdir(dir); err != nil {
		return fmt.Errorf("cannot enter the session's folder: %w", err)
	}
	session.Leave()
	setVariables(variables)
	return nil
}

func checkFolder(dir string) error {
	switch err := unix.Access(dir+"/.", unix.X_OK); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no folder %s", dir)
	case err != nil:
		return fmt.Errorf("cannot enter %s: %w", dir, err)
	}
	return nil
}

// checkTrackable refuses what would never get a row that takes a prompt.
func checkTrackable(args []string) error {
	if hermes.ParseCommand(args).NoChat {
		return errors.New("with these arguments Hermes never takes a prompt; run it directly")
	}
	settings, err := config.Load()
	if err == nil && !settings.HermesHooks {
		return errors.New("the settings turn tracking off, so Hermes would have no session; remove hermes-hooks = false")
	}
	return err
}
