//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"seance/internal/lab"
	"seance/internal/store"
	"seance/status"
)

// reporterOf returns the reporter that a Hermes has started, or 0.
func reporterOf(l *lab.Lab, hermes int) (pid int) {
	for line := range strings.Lines(l.Run("ps", "-eo", "pid,args")) {
		if strings.Contains(line, fmt.Sprintf("seance report %d ", hermes)) {
			_, _ = fmt.Sscan(line, &pid)
		}
	}
	return pid
}

func TestAGatewayThatNoWrapperStarted(t *testing.T) {
	l := withHermes(t)
	l.Run("seance", "install", "--no-modify-path")
	events := l.Events()
	gateway, chat := startGateway(l, l.HermesBin+"/hermes")
	await := func(state status.State, conversations int) status.Row {
		return events.Await("gateway", fmt.Sprint(state, " with ", conversations), func(row status.Row) bool {
			return row.State == state && row.Confirmed && len(row.Conversations) == conversations
		}, gateway.Text)
	}
	equal(t, "the rows before any turn", len(l.PS()), 0)

	go chat("do hold one")
	first := await(status.Running, 1)
	equal(t, "the row", [2]any{first.PID, first.Conversations[0].Surface}, [2]any{gateway.Command.Process.Pid, "api_server"})
	chat("do say quick")
	contains(t, l.Run("seance", "ps"), "└ "+await(status.Running, 2).Conversations[1].SessionID)

	l.Check(syscall.Kill(reporterOf(l, first.PID), syscall.SIGKILL))
	if await(status.Running, 1).ID == first.ID {
		t.Fatal("the old row is still there")
	}
	l.Model.Open("one")
	equal(t, "the outcome", await(status.Idle, 1).Outcome, status.Completed)
	for i := range 10 {
		chat(fmt.Sprint("do say ", i))
	}
	await(status.Idle, 8)

	exits(t, l.Try("seance", "doctor"), 0, "needs no restart")
	l.Write(".hermes/plugins/seance/__init__.py", l.Read(".hermes/plugins/seance/__init__.py"))
	exits(t, l.Try("seance", "doctor"), 1, "fix: hermes gateway restart")

	l.Check(gateway.Command.Process.Kill())
	await(status.Exited, 0)
	l.Until("the reporter to end", func() bool { return reporterOf(l, first.PID) == 0 })
}

func TestADirectPathToHermesStillHasARow(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Run("seance", "install", "--no-modify-path")
		events, terminal := l.Events(), l.Start("SEANCE_NAME=direct", l.HermesBin+"/hermes", ui)
		terminal.AwaitPrompt()
		terminal.Type("do http 401")
		row := events.Await("direct", "the failure", func(row status.Row) bool { return row.Detail == "Failed: HTTP 401" }, terminal.Text)
		equal(t, "the surface", row.Surface, ui[2:])
	})
}

func TestHermesWorksWithNoReporter(t *testing.T) {
	t.Parallel()
	for name, sabotage := range map[string][2]string{
		"hermes-hooks is off": {".config/seance/config.toml", "hermes-hooks = false"},
		"the binary is gone":  {".hermes/plugins/seance/seance-path", "/nowhere/seance"},
	} {
		t.Run(name, func(t *testing.T) {
			l := withHermes(t)
			l.Run("seance", "install", "--no-modify-path")
			l.Write(sabotage[0], sabotage[1])
			equal(t, "the result", l.Try(l.HermesBin+"/hermes", "-z", "do run true then say fine"), lab.Result{Stdout: "fine\n"})
			equal(t, "the rows", len(l.PS("-a")), 0)
			lacks(t, l.Read(".hermes/logs/errors.log"), "seance")
		})
	}
}

func TestTheHookNeverWaitsForItsReader(t *testing.T) {
	l := standIn(t)
	l.Write("agent.py", pluginHost+`
begin("s", "t")
until("stopped")
for i in range(6000):
    hooks["pre_tool_call"](session_id="s", turn_id="t", tool_name="x" * 4000, tool_call_id=str(i))
    hooks["post_tool_call"](session_id="s", turn_id="t", tool_call_id=str(i))
for command in "ab":
    fire("pre_approval_request", turn_id="t", command=command, tool_call_id=command)
open("flooded", "w").write("yes")
for command in "ba":
    until(command)
    fire("post_approval_response", turn_id="t", choice="once", tool_call_id=command)
fire("post_llm_call", session_id="s", turn_id="t", assistant_response="é\ud800" + "\x01" * 2_000_000)
fire("on_session_end", session_id="s", turn_id="t", completed=True)
until("killed")
begin("s", "u")
open("survived", "w").write(str([hook(turn_id=object(), args=1, usage=2) for hook in hooks.values()].count(None) == len(hooks)))`)
	// In a subshell, so that it outlives the wrapper.
	s := l.Watch("agent", "hermes", "sh", "-c", "trap '' HUP; python3 agent.py; :")
	s.AwaitState(status.Running, "")
	wrapper := s.Command.Process
	l.Check(wrapper.Signal(syscall.SIGSTOP))
	l.Write("stopped", "")
	awaitFile(l, "flooded")
	l.Check(wrapper.Signal(syscall.SIGCONT))

	s.AwaitState(status.NeedsInput, "Pending approval: a")
	l.Write("b", "")
	l.Until("the first answer", func() bool {
		return strings.Contains(l.Run("seance", "explain", "-n", "1", "agent"), "approval-response")
	})
	equal(t, "the row with one of two prompts answered", l.PS()[0].Detail, "Pending approval: a")
	l.Write("a", "")
	equal(t, "the outcome", s.AwaitState(status.Idle, "").Outcome, status.Completed)
	equal(t, "whether the reply was clipped", l.Run("seance", "peek", "--reply", "agent") == "é?"+strings.Repeat("\x01", 999_997)+"…\n", true)

	l.Check(wrapper.Signal(os.Kill))
	s.Wait()
	l.Write("killed", "")
	equal(t, "whether every hook returned None", awaitFile(l, "survived"), "True")
	equal(t, "the live rows", len(l.PS()), 0)
	lacks(t, l.Run("find", ".local/state"), store.PipeFile, store.SocketFile)
}
