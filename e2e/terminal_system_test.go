//go:build system

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"seance/internal/lab"
	"seance/pty"
	"seance/status"
)

func TestCodexThroughATurnAnApprovalAndItsExit(t *testing.T) {
	l := standIn(t)
	release := l.Codex()
	s := l.Watch("api", "seance", "run", "--", "codex", "--no-daemon")
	equal(t, "the agent", s.AwaitState(status.Idle, "").Agent, "codex")
	submit := func(prompt string) {
		s.Mark()
		s.Press(pty.Paste(prompt))
		s.Await(prompt)
		s.Press("\r")
	}

	submit("hello")
	s.AwaitState(status.Running, "")
	waited := l.Begin("", "seance", "wait", "api")
	release()
	exits(t, waited(), 0, "")
	ends(t, s, status.Completed, "running idle")
	s.Await("finished")

	submit("run touch allowed")
	equal(t, "the prompt's kind", s.AwaitState(status.NeedsInput, "").Prompt.Kind, status.Approval)
	s.Await("May it?")
	contains(t, l.Run("seance", "peek", "api"), "touch allowed")
	exits(t, l.Try("seance", "answer", "api", "allow"), 1, "")
	equal(t, "whether the command ran", l.Exists("allowed"), false)
	l.Until("the approval to close", func() bool {
		s.Press("y") // Codex takes no key in the instant after it opens one.
		return s.Row().State != status.NeedsInput
	}, s.Text)
	l.Until("the command to run", func() bool { return l.Exists("allowed") }, s.Text)
	ends(t, s, status.Completed, "running needs_input running idle")

	s.Press("\x15") // Clears any y too many.
	submit("/quit")
	equal(t, "the exit code", s.Wait().ExitStatus(), 0)
	equal(t, "the ending", s.AwaitState(status.Exited, "").Ending, status.Quit)
}

// drawnByTmux returns the lines that tmux shows after this output.
func drawnByTmux(l *lab.Lab, output string, columns, rows int) string {
	name := fmt.Sprint("pane", rand.Int())
	l.Write(name, output+"\x1b]2;drawn\a")
	l.Run("tmux", "-f", "/dev/null", "new", "-d", "-s", name, "-x", fmt.Sprint(columns), "-y", fmt.Sprint(rows), "stty raw -echo; cat "+name+"; sleep 90")
	l.Until("tmux to draw", func() bool { return l.Run("tmux", "display", "-p", "-t", name, "#{pane_title}") == "drawn\n" })
	return strings.TrimRight(l.Run("tmux", "capture-pane", "-p", "-t", name), "\n")
}

func TestTheScreenIsDrawnAsTmuxDrawsIt(t *testing.T) {
	l := standIn(t)
	const columns, rows = 30, 10
	random := rand.New(rand.NewPCG(1, 2))
	steps := []string{
		"\r", "\n", "\n", "\t", "\x1bM", "\x1bE", "\x1b7", "\x1b8", "\x1b[#A", "\x1b[#B", "\x1b[#E", "\x1b[#F", "\x1b[#;#H", "\x1b[#d",
		"\r\x1b[K", "\x1b[#S", "\x1b[#T", "\x1b[2;8r", "\x1b[4;6r", "\x1b[r", "\x1b[5H\x1b[#L", "\x1b[5H\x1b[#M",
		"\rline # of text", "\r日本 🎉 e\u0301 #\x1b[K", "\r-\x1b[#b\x1b[K", "\r# is so much longer than the screen is wide\x1b[K",
	}
	for range 25 {
		var output string
		for range 60 {
			output += strings.ReplaceAll(steps[random.IntN(len(steps))], "#", fmt.Sprint(1+random.IntN(4)))
		}
		screen := pty.NewScreen()
		screen.Resize(columns, rows)
		screen.Feed([]byte(output))
		drawn := strings.TrimRight(strings.Join(screen.Snapshot().Lines, "\n"), "\n")
		equal(t, fmt.Sprintf("the screen after %q", output), drawn, drawnByTmux(l, output, columns, rows))
	}
}
