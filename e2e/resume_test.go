//go:build e2e

package e2e

import (
	"fmt"
	"os"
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
			s := l.Watch(name, "sh", "-c", "cd project && exec hermes -p coder "+ui)
			l.Run("seance", "send", "--wait", name, "do say I am "+name)
			ids[name] = l.PS()[0].SessionID
			exits(t, l.Try("seance", "resume", name), 1, "still open")
			l.Check(s.Command.Process.Kill()) // As a power cut would.
			s.Wait()
		}
		exits(t, l.Try("seance", "resume"), 1, "no conversation")
		for _, test := range [][2]string{{"newer", "cd project && exec seance resume"}, {"older", "exec seance resume older"}} {
			name := test[0]
			s := l.Watch(name, "sh", "-c", test[1])
			l.Run("seance", "send", "--wait", name, "do say back in "+name)
			row := s.AwaitState(status.Idle, "")
			equal(t, "the resumed row", [4]string{row.SessionID, row.Cwd, row.Profile, row.Surface}, [4]string{ids[name], l.Path("project"), "coder", ui[2:]})
			for _, request := range l.Model.Requests() {
				if request.Step == "say back in "+name {
					equal(t, "how often the model was reminded", strings.Count(fmt.Sprint(request.Messages), "do say I am "), 1)
					contains(t, fmt.Sprint(request.Messages), "do say I am "+name)
				}
			}
		}
	})
}
