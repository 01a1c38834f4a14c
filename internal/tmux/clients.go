package tmux

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Client is a terminal that is attached to a server.
type Client struct {
	PID int
	TTY string

	elsewhere int // 1 if it shows another tmux session than the pane's.
	activity  int64
}

// Clients returns the server's clients: those on the pane's tmux session first, and then the one
// that was used last.
func (p Pane) Clients(ctx context.Context) (clients []Client) {
	answer, _ := p.run(ctx, "display-message", "-p", "-t", p.ID, "#{session_id}", ";",
		"list-clients", "-F", "#{client_pid} #{client_tty} #{client_activity} #{session_id}")
	wanted, list, _ := strings.Cut(answer, "\n")
	for line := range strings.Lines(list) {
		var client Client
		var shown string
		if _, err := fmt.Sscan(line, &client.PID, &client.TTY, &client.activity, &shown); err != nil {
			continue // A control client has no terminal.
		}
		if shown != wanted {
			client.elsewhere = 1
		}
		clients = append(clients, client)
	}
	slices.SortStableFunc(clients, func(a, b Client) int { return cmp.Or(a.elsewhere-b.elsewhere, cmp.Compare(b.activity, a.activity)) })
	return clients
}

// PassesTo returns the names of the terminal to which tmux would now pass on a sequence of the
// pane's, or "" if it would drop it.
func (p Pane) PassesTo(ctx context.Context) string {
	// The client's formats describe another tmux session's client if this one has none.
	const (
		reachable = "#{?session_attached,#{?client_control_mode,0,#{?pane_in_mode,0,1}},0}"
		onDisplay = "#{?window_active,#{?window_zoomed_flag,#{pane_active},1},0}"
	)
	answer, _ := p.Describe(ctx, reachable+" "+onDisplay+" #{allow-passthrough} #{client_termname} #{client_termtype}")
	words := strings.SplitN(answer, " ", 4)
	if len(words) < 4 || words[0] != "1" {
		return ""
	}
	shown, allowed, names := words[1] == "1", words[2], words[3]
	if allowed == "all" || shown && (allowed == "on" || allowed == "1") {
		return names
	}
	return ""
}

// ShowOn brings one client to the pane.
func (p Pane) ShowOn(ctx context.Context, client Client) error {
	_, err := p.run(ctx, "switch-client", "-c", client.TTY, "-t", p.ID)
	return err
}

// Ours reports whether `seance new` made the pane's tmux session.
func (p Pane) Ours(ctx context.Context) bool {
	mark, _ := p.Describe(ctx, "#{@seance}")
	return mark == "1"
}

// Attach shows the pane in this terminal, until the user detaches.
func (p Pane) Attach(ctx context.Context) error {
	command := exec.CommandContext(ctx, "tmux", "-S", p.Socket, "attach-session", "-t", p.ID)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("cannot stay attached to tmux: %w", err)
	}
	return nil
}

// Say shows a line of text in the current client's status line.
func (s Server) Say(ctx context.Context, line string) error {
	// It is read as a format, which can run commands, and a last semicolon would end the command.
	literal := strings.NewReplacer("#", "##", "%", "%%").Replace(line) + " "
	_, err := s.run(ctx, "display-message", "--", literal)
	return err
}
