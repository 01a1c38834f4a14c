//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

func TestTwoTUIsOnOneBackend(t *testing.T) {
	l := withHermes(t)
	l.Configure("", "compression: {in_place: false, protect_first_n: 0, protect_last_n: 1, target_ratio: 0.1}\n")
	l.Write(".config/seance/config.toml", `notify.command = ["sh", "-c", "echo \"$SEANCE_TITLE: $SEANCE_BODY\" >> $HOME/notices"]`)
	l.Write(".profile", "PATH="+l.Env["PATH"]) // Tools run in a login shell.
	startBackend(l)
	a, b := l.Hermes("a", lab.TUI), l.Hermes("b", lab.TUI)
	says := func(t *testing.T, name, words string) {
		t.Helper()
		equal(t, "the reply", l.Try("seance", "send", "--queue", "--wait", name, "do say "+words), lab.Result{Stdout: words + "\n"})
	}

	step(t, l, "each turn, prompt and tool is its own terminal's", func(t *testing.T) {
		says(t, "a", "one")
		says(t, "b", "two")
		l.Script("linger", "seance wait --until needs_input b; seance answer b allow 2> refused; "+untilFile("enough"))
		l.Run("seance", "send", "a", "do run ./linger")
		l.Until("the tool under a, and only there", func() bool {
			holders := ""
			for _, entry := range l.PS("--tree") {
				if hasProcess(entry, "sh ./linger") {
					holders += entry.Name
				}
			}
			return holders == "a"
		}, func() string { return l.Run("seance", "ps", "--tree") })
		exits(t, l.Try("seance", "send", "--wait", "b", "do run rm -rf ./junk"), 3, "")
		contains(t, awaitFile(l, "refused"), "inside an agent's session")
		exits(t, l.Try("seance", "answer", "b", "allow"), 0, "rm -rf ./junk")
		exits(t, l.Try("seance", "wait", "b"), 0, "")
		exits(t, l.Try("seance", "interrupt", "a"), 0, "stopped")
	})
	step(t, l, "routing survives a new id for the transcript", func(t *testing.T) {
		l.Run("seance", "send", "--queue", "--wait", "a", "do repeat 1500 a line that fills the context with words")
		says(t, "a", "last")
		before := rowOf(l, "a").SessionID
		l.Run("seance", "send", "--raw", "a", "/compress ")
		awaitCall(a, lab.SummaryGate)
		a.AwaitState(status.Idle, "")
		says(t, "a", "after")
		if rowOf(l, "a").SessionID == before {
			t.Fatal("the compression left the id as it was")
		}
	})
	step(t, l, "of two terminals on one conversation, the one that asked gets the reply", func(t *testing.T) {
		l.Hermes("twin", lab.TUI, "--resume", rowOf(l, "b").SessionID)
		for i := range 12 {
			says(t, []string{"b", "twin", "twin"}[i%3], fmt.Sprint("reply ", i))
		}
		l.Run("seance", "kill", "twin")
	})
	step(t, l, "a terminal that is stopped misses nothing, and holds up no other", func(t *testing.T) {
		l.Run("seance", "send", "--queue", "a", "do run "+untilFile("stopped")+" then repeat 3000 a reply that is longer than any pipe")
		awaitCall(a, "run "+untilFile("stopped"))
		l.Check(a.Command.Process.Signal(syscall.SIGSTOP))
		l.Write("stopped", "")
		awaitCall(a, "repeat 3000 a reply that is longer than any pipe")
		for i := range 5 {
			says(t, "b", fmt.Sprint("meanwhile ", i))
		}
		l.Check(a.Command.Process.Signal(syscall.SIGCONT))
		a.AwaitRow("the turn's end", func(row status.Row) bool {
			return row.State == status.Idle && strings.HasPrefix(row.Reply, "a reply that")
		})
	})
	step(t, l, "kill stops the turn too", func(*testing.T) {
		l.Run("seance", "send", "a", "do hold killed")
		awaitCall(a, "hold killed")
		l.Run("seance", "kill", "a")
		a.Events.Await("dashboard", "the turn's end", func(row status.Row) bool { return row.Outcome == status.Interrupted })
	})
	step(t, l, "a turn that outlives its terminal is still announced and answered", func(t *testing.T) {
		l.Write("work/file", "")
		l.Run("seance", "send", "b", "do run "+untilFile("closed")+" then run rm -rf ./work")
		awaitCall(b, "run "+untilFile("closed"))
		b.HangUp()
		b.AwaitState(status.Exited, "")
		l.Write("closed", "")
		l.Until("the notice", func() bool { return strings.Contains(l.Read("notices"), "rm -rf ./work") })
		exits(t, l.Try("seance", "answer", "dashboard", "allow"), 0, "rm -rf ./work")
		l.Until("the command", func() bool { return !l.Exists("work") })
	})
}

// The daemon of the newest Hermes, as its source has it.
func TestADaemonsOneShotsLogicalIDsAndReloads(t *testing.T) {
	l := standIn(t)
	l.Write("gateway/run.py", pluginHost+`
chat = contextvars.ContextVar("chat", default="")
sys.modules["gateway.session_context"] = types.SimpleNamespace(get_session_env=lambda name: chat.get())
begin("elsewhere", "t1", "telegram")
begin("shot", "t2", user_message="count the files")
load("reloaded")
chat.set("logical")
begin("rotated", "t3")
chat.set("")
begin("later", "t4", "telegram")
until("never")`)
	l.Script("bin/hermes", `mkdir -p .hermes/terminal-sessions; echo '{"session_id": "logical"}' > .hermes/terminal-sessions/tty$(tty | tr / -)
echo ready; while sleep 1; do :; done`)
	chat := l.Watch("chat", "hermes")
	chat.Await("ready")
	for name, prompt := range map[string]string{"asked": "count the files", "other": "count the folders"} {
		l.Begin("", "SEANCE_NAME="+name, "hermes", "-z", prompt)
		chat.Events.Await(name, "a row", func(row status.Row) bool { return row.ID != "" })
	}
	l.Begin("", "python3", "gateway/run.py")
	chat.Events.Await("gateway", "its own two", func(row status.Row) bool { return len(row.Conversations) == 2 })
	chat.AwaitRow("its turn", func(row status.Row) bool { return row.SessionID == "rotated" })
	chat.Events.Await("asked", "its turn", func(row status.Row) bool { return row.SessionID == "shot" })
	equal(t, "the other one-shot's detail", rowOf(l, "other").Detail, "Starting")
	equal(t, "the rows", len(l.PS()), 4)
}
