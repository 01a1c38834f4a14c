//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

func TestResumeGivesEachSessionItsOwnConversation(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Write(".hermes/profiles/coder/config.yaml", l.Read(".hermes/config.yaml"))
		l.Check(os.Mkdir(l.Path("project"), 0o755))
		ids := map[string]string{}
		for _, name := range []string{"older", "newer"} {
			s := l.Watch(name, "sh", "-c", "cd project && exec hermes -p coder -m large "+ui)
			s.AwaitState(status.Idle, "")
			l.Run("seance", "send", "--wait", name, "do say I am "+name)
			ids[name] = l.PS()[0].SessionID
			exits(t, l.Try("seance", "resume", name), 1, "still open")
			ending := status.Crashed
			if name == "older" {
				l.Check(s.Command.Process.Kill())
			} else {
				s.HangUp()
				ending = status.CutOff
			}
			equal(t, "the ending", s.AwaitState(status.Exited, "").Ending, ending)
		}
		exits(t, l.Try("seance", "resume"), 1, "no conversation")
		for _, test := range [][2]string{{"newer", "cd project && exec seance resume"}, {"older", "exec seance resume older"}} {
			name := test[0]
			s := l.Watch(name, "sh", "-c", test[1])
			equal(t, "the first row's conversation", s.Events.Of(name)[0].SessionID, ids[name])
			s.AwaitState(status.Idle, "")
			l.Run("seance", "send", "--wait", name, "do say back in "+name)
			row := s.AwaitState(status.Idle, "")
			equal(t, "the resumed row", [5]string{row.SessionID, row.Cwd, row.Profile, row.Surface, row.Model},
				[5]string{ids[name], l.Path("project"), "coder", ui[2:], "large"})
			for _, request := range l.Model.Requests() {
				if request.Step == "say back in "+name {
					equal(t, "how often the model was reminded", strings.Count(fmt.Sprint(request.Messages), "do say I am "), 1)
					contains(t, fmt.Sprint(request.Messages), "do say I am "+name)
				}
			}
		}
	})
}

func TestResumingTwiceAtOnceOpensTheConversationOnce(t *testing.T) {
	l := standIn(t)
	l.Write(".hermes/config.yaml", "")
	l.Run("SEANCE_NAME=api", "hermes", "sh", "-c", `echo '{"session_id": "20270101_1"}' | seance ctl hermes-hook prompt-submit`)
	// Each is held after its look at the sessions, until all have looked.
	l.Script("bin/hermes", `case $3 in sessions) echo >> looked; until [ $(wc -l < looked) = 4 ]; do sleep 0.01; done ;; *) exec cat ;; esac`)
	var all []*lab.Terminal
	for range 4 {
		all = append(all, l.Start("seance", "resume", "api"))
	}
	l.Until("three to be refused", func() bool {
		open := slices.DeleteFunc(slices.Clone(all), func(one *lab.Terminal) bool { return strings.Contains(one.Text(), "still open") })
		return len(open) == 1
	}, all[0].Text, all[1].Text)
	equal(t, "the live sessions", len(l.PS()), 1)
}
