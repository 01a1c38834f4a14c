//go:build system

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

func TestTopAndJumpInTmux(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		manual, err := os.ReadFile(filepath.Join(lab.Root(), "docs", "watching.md"))
		l.Check(err)
		l.Write(".tmux.conf", regexp.MustCompile("(?s)```tmux\n(.*?)```").FindStringSubmatch(string(manual))[1]+"set -s escape-time 0\n")
		tmux := func(args ...string) string { return strings.TrimSpace(l.Run(append([]string{"tmux"}, args...)...)) }
		events := l.Events()
		screen := l.Start("tmux", "new", "-s", "main", "-n", "top", "seance top; echo top ended; sleep 600")
		screen.Resize(80, 25, 0, 0)
		screen.Await("no sessions")
		exits(t, l.Try("seance", "jump"), 1, "no session is waiting")

		tmux("new", "-d", "-s", "work", "-n", "hermes", "SEANCE_NAME='api#(touch injected)' hermes "+ui)
		id := events.Await("", "a row", func(row status.Row) bool { return row.ID != "" }).ID
		calm := newPuppet(l, "calm")
		exits(t, l.Try("seance", "jump", "calm"), 0, calm.Row().TTY)
		l.Write("precious/file", "")
		l.Run("seance", "send", id, "do run rm -rf ./precious #(touch injected) then ask Which? then hold never")

		step(t, l, "it shows the row, its cost and its screen", func(*testing.T) {
			l.Until("the row", func() bool {
				return regexp.MustCompile(`(?s)❯ +api#.* +Needs input +\w+s left .*Pending approval.*1.0k tokens · \d+% CPU · \d+M`).MatchString(screen.Text())
			}, screen.Text)
			screen.Await("Allow once")
			l.Until("the status bar", func() bool { return strings.Contains(screen.Screen.Snapshot().Lines[24], "1 needs input, 1 idle") }, screen.Text)
		})
		step(t, l, "it answers", func(t *testing.T) {
			screen.Press("a")
			screen.Await("y allow once")
			screen.Press("n")
			screen.Await("Waiting for user")
			screen.Press("a")
			screen.Await("Answer:")
			screen.Press("-teal\r")
			l.Until("the answer", func() bool { return strings.Contains(lastToolResult(l), `"-teal"`) }, screen.Text)
			equal(t, "whether the folder is there", l.Exists("precious/file"), true)
		})
		step(t, l, "the selection stays with its session when the order changes", func(*testing.T) {
			calm.hook("approval-request", "")
			l.Until("the new order", func() bool { return regexp.MustCompile(`(?s)calm +Needs input.*❯ +api`).MatchString(screen.Text()) }, screen.Text)
			screen.Press("i")
			screen.Await("Interrupt api")
			screen.Press("y")
			screen.Await("The turn has stopped")
		})
		step(t, l, "it jumps", func(t *testing.T) {
			screen.Press("\r")
			l.Until("the jump", func() bool { return tmux("list-clients", "-F", "#S:#W") == "work:hermes" }, screen.Text)
			tmux("switch-client", "-t", "main")
			calm.hook("interrupt", "")
			exits(t, l.Try("seance", "send", "--wait", id, "do ask Now?"), 3, "")
			screen.Press("\x02J") // The key that the manual binds.
			l.Until("the jump", func() bool { return tmux("list-clients", "-F", "#S:#W") == "work:hermes" }, screen.Text)
			tmux("switch-client", "-t", "main")
		})
		step(t, l, "it filters, helps and follows a resize", func(*testing.T) {
			screen.Press("?")
			screen.Await("Press any key")
			screen.Press(" /CALM\r")
			screen.Await("1 of 1")
			screen.Resize(44, 12, 0, 0)
			l.Until("a narrow view", func() bool {
				return strings.Contains(screen.Text(), "DETAIL") && !strings.Contains(screen.Text(), "TITLE") && strings.HasPrefix(screen.Screen.Snapshot().Lines[10], "Enter jump")
			}, screen.Text)
		})
		step(t, l, "it kills only when told twice, and then selects nothing", func(t *testing.T) {
			screen.Press("x")
			screen.Await("Kill calm?")
			screen.Press("nx")
			screen.Press("y")
			calm.AwaitState(status.Exited, "")
			screen.Await("calm has ended")
			screen.Press("\x1b")
			screen.Await("api#")
			screen.Press("x")
			screen.Await("Nothing is selected")
			screen.Press("yq")
			screen.Await("top ended")
			equal(t, "the live rows", len(l.PS()), 1)
			equal(t, "whether tmux ran Hermes's text", l.Exists("injected"), false)
		})
	})
}
