//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

func TestTheListIsAnInbox(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		s := l.Hermes("api", ui)
		id, handle := s.Row().ID, fmt.Sprint("api:", s.Row().Number)
		twin := newPuppet(l, "twin")
		l.Run("seance", "rename", "twin", "api")
		twin.Events.Stop()
		row := func(what string, holds func(status.Row) bool) {
			l.T.Helper()
			l.Until(what, func() bool {
				for _, entry := range l.PS() {
					if entry.ID == id {
						return holds(entry.Row)
					}
				}
				return false
			}, func() string { return l.Run("seance", "ps", "--json") })
		}
		top := l.Start("sh", "-c", "stty cols 80 rows 24; exec seance top")
		top.Resize(80, 24, 0, 0)
		shows := func(pattern string) {
			l.T.Helper()
			l.Until(pattern, func() bool { return regexp.MustCompile(pattern).MatchString(top.Text()) }, top.Text)
		}

		step(t, l, "a reply that nobody has seen is Done, until it is read", func(t *testing.T) {
			top.Await("2 idle")
			top.Press("/" + handle + "\r")
			top.Await("1 of 1")
			top.Press("sdo say Should I apply it?\\nIt is ready.\r")
			shows(handle + ` +Done +\d+s .*Should I apply it\?`)
			shows(`(?m)^It is ready\.$`)
			equal(t, "the status line", l.Run("seance", "status"), "1 done, 1 idle\n")
			contains(t, strings.Split(l.Run("COLUMNS=80", "seance", "ps"), "\n")[1], handle, "Done", "Should I apply it?")
			contains(t, l.Run("seance", "metrics"), "seance_sessions_unread 1\n", `seance_session_context_ratio{id="`+id)
			top.Press("u")
			shows(handle + ` +Idle`)
			l.Run("seance", "unread", handle)
			shows(handle + ` +Done`)
			exits(t, l.Try("seance", "jump"), 0, s.Row().TTY)
			shows(handle + ` +Idle`)
			exits(t, l.Try("seance", "jump"), 1, "no session is waiting")
			l.Run("seance", "send", "--wait", handle, "do say Taken.")
			shows(handle + ` +Idle .*Taken`)
		})
		step(t, l, "one bad name does not keep the others from being muted", func(t *testing.T) {
			exits(t, l.Try("seance", "mute", "nobody", handle), 1, "no session matches")
			shows(`\[muted\] Taken`)
			top.Press("m")
			row("it to notify again", func(row status.Row) bool { return !row.Muted })
		})
		step(t, l, "top allows a long command only once its end has been shown", func(t *testing.T) {
			l.Write("precious/file", "")
			command := `echo API_KEY=hunter2hunter2` + strings.Repeat(`\n`, 60) + `rm -rf ./precious`
			exits(t, l.Try("seance", "send", "--wait", handle, `do tool terminal {"command": "`+command+`"}`), 3, "")
			shows(`Needs input +\w+s left`)
			equal(t, "the whole command", l.Run("seance", "peek", "--prompt", "api"), strings.ReplaceAll(command, `\n`, "\n")+"\n")
			exits(t, l.Try("seance", "peek", "--prompt-id", "another", "api"), 1, "")
			exits(t, l.Try("seance", "answer", "--prompt", "", "api", "allow"), 2, "--prompt is empty")
			exits(t, l.Try("seance", "answer", "--expect", "", "api", "allow"), 2, "--expect is empty")
			exits(t, l.Try("seance", "peek", "--prompt-id", "", "api"), 2, "--prompt-id is empty")
			top.Press("a")
			shows(`(?s)1 │ echo API_KEY=hunter2hunter2.*40 more lines`)
			top.Press("yG")
			shows(`(?s)61 │ rm -rf ./precious.*y allow once`)
			equal(t, "whether the folder is there", l.Exists("precious/file"), true)
			top.Press("y")
			top.Await("Answered: allow")
			l.Run("seance", "wait", id)
			equal(t, "whether the folder is there", l.Exists("precious"), false)
		})
		step(t, l, "a yes meant for one prompt does not reach the next", func(t *testing.T) {
			l.Write("precious/file", "")
			exits(t, l.Try("seance", "send", "--wait", handle, "do run rm -rf ./junk"), 3, "")
			shows(`Needs input`)
			top.Press("a")
			top.Await("y allow once")
			l.Run("seance", "answer", "api", "deny")
			l.Run("seance", "wait", id)
			exits(t, l.Try("seance", "send", "--wait", handle, "do run rm -rf ./precious"), 3, "")
			top.Await("this prompt has closed")
			top.Press("y")
			top.Await("no longer open")
			l.Run("seance", "answer", "api", "deny")
			l.Run("seance", "wait", id)
			equal(t, "whether the folder is there", l.Exists("precious/file"), true)
			lacks(t, l.Run("seance", "explain", "-n", "500", id), "precious", "Taken", "apply")
		})
		step(t, l, "it is renamed, and its ending is told in words", func(t *testing.T) {
			top.Press("rweb\r")
			row("the new name", func(row status.Row) bool { return row.Name == "web" })
			l.Run("seance", "send", "web", "do hold never")
			awaitCall(s, "hold never")
			contains(t, l.Run("seance", "ps"), "Thinking")
			s.HangUp()
			l.Until("the ending", func() bool { return strings.Contains(l.Run("seance", "ps", "-a"), "terminal closed mid-turn") })
		})
	})
}
