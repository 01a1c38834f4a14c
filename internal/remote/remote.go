// Package remote runs seance's verbs on another machine, through the user's own OpenSSH.
package remote

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"seance/internal/control"
	"seance/internal/text"
)

// Verb is the hidden verb that receives a call on the other machine.
const Verb = "remote-call"

// Call is one verb to run on one host.
type Call struct {
	Host   string
	Args   []string
	Input  []byte
	Stdout io.Writer
	// Unattended forbids asking for a password, as when many hosts are asked at once.
	Unattended bool
}

// command encodes the arguments, since the user's shell over there may quote in any way. A
// command run by ssh often lacks the PATH of a login, so the usual places are added.
func (c Call) command(ctx context.Context, options ...string) *exec.Cmd {
	args := base64.RawURLEncoding.EncodeToString([]byte(strings.Join(c.Args, "\x00")))
	script := `sh -c 'PATH="$PATH:$HOME/.local/share/seance/bin:$HOME/.local/bin" exec seance ` + Verb + " " + args + "'"
	if c.Unattended {
		options = append(options, "-o", "BatchMode=yes", "-o", "ConnectTimeout=5", "-o", "ServerAliveInterval=5")
	}
	command := exec.CommandContext(ctx, "ssh", append(options, "--", c.Host, script)...)
	command.WaitDelay = time.Second // A shared connection's master may keep the pipes.
	return command
}

// Run runs the verb, and returns what it said on standard error, and its failure.
func (c Call) Run(ctx context.Context) (notes string, err error) {
	options := []string{"-T"}
	if socket := sharedSocket(ctx, c.Host); socket != "" {
		options = append(options, sharingOptions(socket)...)
	}
	command := c.command(ctx, options...)
	var stderr bytes.Buffer
	command.Stdout, command.Stderr = c.Stdout, &stderr
	// The input stays open: its end tells the other side that we have gone.
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return "", fmt.Errorf("cannot run ssh: %w", err)
	}
	go fmt.Fprintf(input, "%d\n%s", len(c.Input), c.Input)
	err = command.Wait()
	notes = strings.TrimSpace(text.Block(withoutSharingNotes(stderr.String())))
	if err := c.failure(err, strings.TrimPrefix(notes, "seance: ")); err != nil {
		return "", err
	}
	return notes, nil
}

// RunOnTerminal runs a verb that takes over the terminal.
func (c Call) RunOnTerminal(ctx context.Context) error {
	command := c.command(ctx, "-t")
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	return c.failure(command.Run(), "the command failed")
}

func (c Call) failure(err error, said string) error {
	const sshFailed, notFound = 255, 127
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case !exited:
		return fmt.Errorf("cannot run ssh: %w", err)
	case exit.ExitCode() == sshFailed || exit.ExitCode() < 0:
		return fmt.Errorf("cannot reach %s: %s", c.Host, cmp.Or(said, "it did not answer in time"))
	case exit.ExitCode() == notFound:
		return fmt.Errorf("cannot find seance on %s; run `make install` there", c.Host)
	case exit.ExitCode() == control.ExitUsage && strings.HasPrefix(said, "unknown "):
		unknown, _, _ := strings.Cut(said, "\n") // This seance knows it, or it would not have been sent.
		return fmt.Errorf("%s did nothing, because its seance is older than this one (%s); upgrade it there", c.Host, unknown)
	case said == "":
		return control.Fail(exit.ExitCode(), "")
	}
	return control.Fail(exit.ExitCode(), "%s: %s", c.Host, said)
}

// Arguments decodes a call's arguments.
func Arguments(encoded string) ([]string, error) {
	joined, err := base64.RawURLEncoding.DecodeString(encoded)
	return strings.Split(string(joined), "\x00"), err
}

// Input reads a call's input, and returns a context that ends when the caller goes away.
func Input(ctx context.Context, stream io.Reader) (context.Context, io.Reader, error) {
	buffered := bufio.NewReader(stream)
	var size int64
	var input bytes.Buffer
	_, err := fmt.Fscanln(buffered, &size)
	if err == nil {
		_, err = io.CopyN(&input, buffered, size)
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, buffered)
	}()
	return ctx, &input, err
}
