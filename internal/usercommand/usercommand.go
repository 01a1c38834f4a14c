// Package usercommand runs a command from the user's settings about one session.
package usercommand

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"syscall"
	"time"

	"seance/status"
)

const timeLimit = 30 * time.Second

// Run runs the command with no shell. It gets the row on its standard input, and all other text in
// these variables, so that no text is ever part of a command line.
func Run(ctx context.Context, argv []string, row status.Row, variables ...string) error {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	encoded, err := json.Marshal(row)
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Stdin = bytes.NewReader(append(encoded, '\n'))
	command.Env = append(os.Environ(), variables...)
	// Its own session keeps it off the terminal, which may be Hermes's.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.WaitDelay = time.Second
	return command.Run()
}
