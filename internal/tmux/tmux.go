// Package tmux holds every call of tmux.
package tmux

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"seance/internal/text"
)

// Server is a tmux server. Without a socket it is the one that tmux itself would choose.
type Server struct{ Socket string }

// Pane is one pane of a server. Its ID, such as %3, is empty outside tmux.
type Pane struct {
	Server
	ID string
}

// Enclosing returns the pane that this process's environment names. A terminal opened from inside
// tmux inherits those variables without being that pane: see Locate.
func Enclosing() Pane {
	socket, _, _ := strings.Cut(os.Getenv("TMUX"), ",")
	return Pane{Server{socket}, os.Getenv("TMUX_PANE")}
}

func (s Server) run(ctx context.Context, args ...string) (string, error) {
	if s.Socket != "" {
		args = append([]string{"-S", s.Socket}, args...)
	}
	return answerOf(exec.CommandContext(ctx, "tmux", args...))
}

func answerOf(command *exec.Cmd) (string, error) {
	output, err := command.CombinedOutput()
	said := strings.TrimSpace(string(output))
	switch {
	case err != nil && said != "":
		return "", fmt.Errorf("tmux: %s", said)
	case err != nil:
		return "", fmt.Errorf("cannot run tmux: %w", err)
	}
	return said, nil
}

// Describe expands a tmux format for the pane.
func (p Pane) Describe(ctx context.Context, format string) (string, error) {
	return p.run(ctx, "display-message", "-p", "-t", p.ID, format)
}

// Locate returns the pane's place, such as work:1.0, if it is still there and is this terminal.
func (p Pane) Locate(ctx context.Context, tty string) (place string, found bool) {
	if p.ID == "" {
		return "", false
	}
	answer, err := p.Describe(ctx, "#{pane_tty} #{session_name}:#{window_index}.#{pane_index}")
	paneTTY, place, _ := strings.Cut(answer, " ")
	return place, err == nil && paneTTY == tty
}

// Select makes the pane the current one of its tmux session.
func (p Pane) Select(ctx context.Context) error {
	_, err := p.run(ctx, "select-window", "-t", p.ID, ";", "select-pane", "-t", p.ID)
	return err
}

// Switch brings the caller's client to the pane, and reports whether it has one on that server.
func (p Pane) Switch(ctx context.Context) bool {
	if Enclosing().Server != p.Server {
		return false
	}
	_, err := p.run(ctx, "switch-client", "-t", p.ID)
	return err == nil
}

// AttachCommand is what a person would type to see the pane.
func (p Pane) AttachCommand() string {
	return "tmux -S " + text.ShellWord(p.Socket) + " attach -t " + p.ID
}
