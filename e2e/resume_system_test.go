//go:build system

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"seance/internal/lab"
	"seance/internal/proc"
	"seance/status"
)

// lastEnded returns the latest row of this name that has ended, once none is live.
func lastEnded(l *lab.Lab, name string) (row status.Row) {
	l.T.Helper()
	l.Until(name+" to end", func() bool {
		for _, entry := range l.PS("-a") {
			if entry.Name == name {
				row = entry.Row
				break
			}
		}
		return row.State == status.Exited
	})
	return row
}

func oldestFirst(processes []proc.ID) []proc.ID {
	sort.Slice(processes, func(i, j int) bool { return processes[i].Before(processes[j]) })
	return processes
}

// reboot ends every process before any can react, and makes the live sessions those of an earlier boot.
func reboot(l *lab.Lab) {
	processes := oldestFirst(l.Processes())
	for _, process := range processes {
		process.Signal(syscall.SIGSTOP)
	}
	for _, process := range slices.Backward(processes) { // A parent's death would wake its children.
		process.Signal(syscall.SIGKILL)
	}
	for _, process := range processes {
		process.AwaitEnd()
	}
	origins, _ := filepath.Glob(l.Path(".local/state/seance/*/live/*/origin"))
	for _, origin := range origins {
		l.Write(origin, strings.ReplaceAll(l.Read(origin), proc.Boot(), "earlier"))
	}
}

func TestResumeAllBringsBackWhatWasCutOff(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Write(".hermes/profiles/coder/config.yaml", l.Read(".hermes/config.yaml"))
		l.Run("mkdir", "project", "away")
		var conversation, forgotten string
		isAsItWas := func(t *testing.T) {
			t.Helper()
			row := rowOf(l, "api")
			equal(t, "the row", [4]string{row.SessionID, row.Cwd, row.Profile, row.Surface}, [4]string{conversation, l.Path("project"), "coder", ui[2:]})
		}

		step(t, l, "new returns when a prompt can be sent", func(t *testing.T) {
			l.Run("seance", "new", "--name", "api", "-C", "project", "--", "-p", "coder", ui, "-m", "large", "-t", "terminal", "--yolo")
			equal(t, "the reply", l.Run("seance", "send", "--wait", "api", "do say I am api"), "I am api\n")
			l.Run("seance", "new", "--name", "lost", "--", ui)
			l.Run("seance", "send", "--wait", "lost", "do say I am lost")
			l.Run("seance", "new", "--name", "unused", "-C", "away", "--", ui)
			conversation, forgotten = rowOf(l, "api").SessionID, rowOf(l, "lost").SessionID
			isAsItWas(t)
			exits(t, l.Try("seance", "new", "--", "--resume", forgotten), 1, "still open")
			exits(t, l.Try("seance", "new", "--", "--resume", "20260101_000000_abcdef"), 1, "no longer among Hermes's")
		})
		step(t, l, "tmux dies", func(t *testing.T) {
			l.Run("seance", "send", "api", "do hold never")
			l.Until("the model to be asked", func() bool { return l.Model.Count("hold never") > 0 })
			killTmux(l)
			for _, entry := range l.PS("-a") {
				equal(t, entry.Name+"'s end", [2]any{entry.Ending, entry.MidTurn}, [2]any{status.CutOff, entry.Name == "api"})
			}
			equal(t, "how often ps -a says mid-turn", strings.Count(l.Run("seance", "ps", "-a"), " mid-turn"), 1)
			contains(t, l.Run("seance", "resume", "--all", "--dry-run"), "project  (was cut off in the middle of a turn)", "lost", "unused")
			equal(t, "the live sessions", len(l.PS()), 0)
		})
		step(t, l, "what has gone is named, and does not stop the rest", func(t *testing.T) {
			l.Run("hermes", "sessions", "delete", "--yes", forgotten)
			l.Run("rmdir", "away")
			asked := len(l.Model.Requests())
			result := l.Try("seance", "resume", "--all")
			exits(t, result, 1, "lost failed: conversation "+forgotten+" is no longer among Hermes's")
			contains(t, result.Stderr, "unused failed: there is no folder "+l.Path("away"))
			contains(t, result.Stdout, rowOf(l, "api").ID)
			equal(t, "the live sessions", len(l.PS()), 1)
			equal(t, "the calls of the model", len(l.Model.Requests()), asked)
			isAsItWas(t)
		})
		step(t, l, "only what failed is tried again, and a session with no turn comes back too", func(t *testing.T) {
			l.Run("mkdir", "away")
			exits(t, l.Try("seance", "resume", "--all"), 1, "cannot reopen lost;")
			equal(t, "the live sessions", len(l.PS()), 2)
			equal(t, "its UI", rowOf(l, "unused").Surface, ui[2:])
			exits(t, l.Try("seance", "resume", "lost"), 1, "no longer among Hermes's")
		})
		step(t, l, "a reboot before any turn forgets none, and two calls at once open each once", func(t *testing.T) {
			reboot(l)
			first, second := l.Begin("", "seance", "resume", "--all"), l.Begin("", "seance", "resume", "--all")
			exits(t, first(), 0, "")
			exits(t, second(), 0, "")
			equal(t, "the live sessions", len(l.PS()), 2)
			isAsItWas(t)
		})
		step(t, l, "it has its history and its options, but not --yolo", func(t *testing.T) {
			exits(t, l.Try("seance", "send", "--wait", "api", "do run rm -rf ./work"), 3, "")
			equal(t, "the model", rowOf(l, "api").Model, "large")
			for _, request := range l.Model.Requests() {
				if request.Step == "run rm -rf ./work" {
					contains(t, fmt.Sprint(request.Messages), "do say I am api")
					lacks(t, fmt.Sprint(request.Tools), "write_file")
				}
			}
			exits(t, l.Try("grep", "-r", "-D", "skip", "--include=origin", "yolo", ".local/state"), 1, "")
		})
		step(t, l, "what is ended on purpose stays ended", func(t *testing.T) {
			l.Run("seance", "kill", "api")
			equal(t, "api's ending", lastEnded(l, "api").Ending, status.Killed)
			l.Try("seance", "send", "--raw", "unused", "/quit") // It may end before it is seen to take the command.
			equal(t, "unused's ending", lastEnded(l, "unused").Ending, status.Quit)
			exits(t, l.Try("seance", "resume", "--all"), 0, "No session")
			equal(t, "the live sessions", len(l.PS()), 0)
		})
	})
}

func TestResumeAllTakesOnlyChatsAndAFewAtATime(t *testing.T) {
	l := withPromptingStandIn(t)
	l.Write(".hermes/config.yaml", "")
	for i := range 6 {
		l.Run("seance", "new", "--name", fmt.Sprint("chat-", i))
	}
	crashed := newSession(l, "seance", "new", "--name", "crashed")
	proc.Identify(crashed.PID).Signal(syscall.SIGKILL)
	equal(t, "the ending", lastEnded(l, "crashed").Ending, status.Crashed)
	l.Run("tmux", "new-session", "-d", "SEANCE_NAME=one-shot hermes -z hello", ";", "new-window", "SEANCE_NAME=other seance run -- cat", ";",
		"new-window", "SEANCE_NAME=server hermes acp")
	l.Until("the other sessions", func() bool { return len(l.PS()) == 9 })
	killTmux(l)
	exits(t, l.Try("seance", "resume", "other"), 1, "only Hermes's conversations")
	exits(t, l.Try("seance", "resume", "--all", "other"), 2, "takes no SESSION")
	exits(t, l.Try("seance", "resume", "--dry-run"), 2, "needs --all")

	l.Write("before", "echo >> started; "+untilFile("go")+"; mkdir failed 2>/dev/null && echo It broke && exit 1")
	finish := l.Begin("", "seance", "resume", "--all")
	l.Until("three to start", func() bool { return l.Read("started") == "\n\n\n" })
	equal(t, "the sessions that start together", len(l.PS()), 3)
	l.Write("go", "")
	result := finish()
	exits(t, result, 1, "It broke")
	contains(t, result.Stdout+result.Stderr, "[1/6]", "[6/6]")
	equal(t, "the live sessions", len(l.PS()), 5)
	contains(t, l.Run("seance", "resume", "--all"), "[1/1]")
	exits(t, l.Try("seance", "resume", "--all"), 0, "No session")
	equal(t, "the live sessions", len(l.PS()), 6)
}

// cutOffChat leaves a muted session named api, which has a conversation and has been cut off.
func cutOffChat(t *testing.T) *lab.Lab {
	l := standIn(t)
	l.Write(".hermes/config.yaml", "")
	l.Script("bin/hermes", `case $* in *sessions*) exit ;; esac; [ -e before ] && . ./before
echo '{"session_id": "20270101_1"}' | seance ctl hermes-hook prompt-submit; seance ctl hermes-hook llm-complete < /dev/null; exec sh`)
	l.Run("seance", "new", "--name", "api")
	l.Run("seance", "mute", "api")
	killTmux(l)
	return l
}

func TestOnlyAResumeThatStartsTakesTheSessionsPlace(t *testing.T) {
	l := cutOffChat(t)
	cutOff := lastEnded(l, "api").ID
	l.Write("before", untilFile("fail")+"; exit 1")
	failing := l.Watch("api", "seance", "resume", "api")
	l.Until("its mute", func() bool { return len(l.PS()) == 1 && l.PS()[0].Muted })
	l.Write("fail", "")
	equal(t, "the exit code", failing.Wait().ExitStatus(), 1)
	contains(t, l.Run("seance", "resume", "--all", "--dry-run"), cutOff)

	l.Write("before", "")
	l.Start("seance", "resume", "api")
	l.Until("its place to be taken", func() bool {
		origins, _ := filepath.Glob(l.Path(".local/state/seance/*/ended/*-" + cutOff + "/origin"))
		return strings.Contains(l.Read(origins[0]), "reopened")
	})
	l.Run("seance", "kill", "api")
	exits(t, l.Try("seance", "resume", "--all"), 0, "No session")
}

func TestAResumeThatIsCutOffAsItStartsIsReopenedOnceAndStillMuted(t *testing.T) {
	l := cutOffChat(t)
	l.Write("before", "exec sleep 600")
	l.Start("seance", "resume", "api")
	l.Until("its mute", func() bool { return len(l.PS()) == 1 && l.PS()[0].Muted })
	reboot(l)
	l.Write("before", "")
	contains(t, l.Run("seance", "resume", "--all"), "[1/1]")
	equal(t, "whether it is muted", rowOf(l, "api").Muted, true)
}

func TestResumeAllWaitsForAHermesThatIsStillSaving(t *testing.T) {
	l := withPromptingStandIn(t)
	l.Script("bin/hermes", `trap 'sleep 1; exit' HUP; printf '\033]7501;state=idle:app=hermes\033\\'; while :; do sleep 0.1; done`)
	old := newSession(l, "seance", "new")
	l.Run("tmux", "kill-server")
	l.Until("the hang-up", func() bool {
		marks, _ := filepath.Glob(l.Path(".local/state/seance/*/*/*/hung-up"))
		return len(marks) > 0
	})
	contains(t, l.Run("seance", "resume", "--all", "--dry-run"), old.ID)
}

func TestAnOrderlyShutdownCutsOffEvenWhereTheTerminalGoesLast(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Run("seance", "new", "--name", "api", "--", ui)
		server := panes(l, "#{pid}")[0]
		for _, process := range oldestFirst(l.Processes()) {
			if strconv.Itoa(process.PID) != server {
				process.Signal(syscall.SIGTERM)
			}
		}
		equal(t, "the ending", lastEnded(l, "api").Ending, status.CutOff)
		contains(t, l.Run("seance", "resume", "--all", "--dry-run"), "api")
	})
}

func TestTheRecipeInTheManual(t *testing.T) {
	l := withHermes(t)
	manual, err := os.ReadFile(filepath.Join(lab.Root(), "docs/driving.md"))
	l.Check(err)
	recipe := regexp.MustCompile("(?s)## A batch of jobs.*?```sh\n(.*?)```").FindSubmatch(manual)[1]
	l.Run("mkdir", "-p", "api/build", "api/src", "web", "docs")
	l.Write("api.task", "do run rm -rf ./build then run rm -rf ./src then say cleaned")
	l.Write("web.task", "do say restyled")
	l.Write("docs.task", "do http 401")
	result := l.Try("sh", "-c", string(recipe))
	exits(t, result, 0, "docs failed")
	lacks(t, result.Stdout+result.Stderr, "api failed", "web failed")
	equal(t, "the replies", l.Read("api.reply")+l.Read("web.reply")+l.Read("docs.reply"), "cleaned\nrestyled\n")
	equal(t, "whether build and src are left", [2]bool{l.Exists("api/build"), l.Exists("api/src")}, [2]bool{false, true})
	equal(t, "the live sessions", len(l.PS()), 0)
	l.Until("tmux to end", func() bool { return len(panes(l, "#{pane_id}")) == 0 })
}
