//go:build system

package e2e

import (
	"strconv"
	"testing"

	"seance/internal/lab"
	"seance/internal/proc"
	"seance/status"
)

func TestASharedDaemonsEventsReachTheirOwnTerminal(t *testing.T) {
	l := standIn(t)
	l.Write("gateway/run.py", pluginHost+`
until("go")
first = begin("one", "t1")
fire("pre_tool_call", session_id="one", turn_id="t1", tool_name="clarify", tool_call_id="c", args={"questions": [{"question": "Which?"}, {"question": "Why?"}]})
fire("on_human_input_request", session_id="two", kind="clarify", request_id="q", prompt="Which?\nWhy?")
second = begin("two", "t2", "tui")
fire("subagent_start", parent_session_id="two", child_session_id="child")
fire("on_human_input_request", session_id="one", kind="sudo", request_id="p", prompt="sudo ls")
begin("child", "t3", "subagent")
fire("post_api_request", session_id="child", turn_id="t3", usage={"total_tokens": 7})
begin("chat", "t4", "telegram")
until("next")
first.closed = True
until("last")
fire("pre_tool_call", session_id="two", turn_id="t2", tool_name="terminal", tool_call_id="d")
until("never")`)
	breadcrumb := `mkdir -p .hermes/terminal-sessions; echo "{\"session_id\": \"$1\", \"ts\": $2}" > .hermes/terminal-sessions/tty$(tty | tr / -)`
	l.Script("classic", breadcrumb+"\n[ $1 = one ] && (setsid python3 gateway/run.py < /dev/null &)\necho ready; exec sleep 600")
	l.Script("tui", `echo '{"session_id": "two"}' > active; HERMES_TUI_ACTIVE_SESSION_FILE=$PWD/active sh -c 'echo ready; sleep 600'; :`)
	a, b := l.Watch("a", "hermes", "./classic", "one", "9999999999"), l.Watch("b", "hermes", "./tui")
	stale := l.Watch("stale", "hermes", "./classic", "chat", "1")
	for _, s := range []*lab.Session{a, b, stale} {
		s.Await("ready")
	}
	l.Write("go", "")

	own := a.Events.Await("gateway", "the rest", func(row status.Row) bool { return row.State == status.Running })
	equal(t, "the daemon's own conversations", [2]any{len(own.Conversations), own.Conversations[0].SessionID}, [2]any{1, "chat"})
	equal(t, "a's conversation", a.AwaitState(status.NeedsInput, "Waiting for user input: Which? (and 1 more)").SessionID, "one")
	b.AwaitState(status.NeedsInput, "Waiting for user input: password")
	b.AwaitRow("its subagent's tokens", func(row status.Row) bool { return row.Subagents == 1 && row.Tokens == 7 })

	l.Write("next", "")
	a.AwaitState(status.Idle, "Failed")
	went(t, a, "running needs_input idle")
	went(t, b, "running needs_input")
	went(t, stale, "")

	l.Run("seance", "kill", "--tree", "a")
	l.Run("seance", "kill", "b")
	l.Write("last", "")
	a.Events.Await("gateway", "the turn that lost its terminal", func(row status.Row) bool { return len(row.Conversations) == 2 })
}

func TestKillEndsTheToolsThatABackendRunsForASession(t *testing.T) {
	l := withHermes(t)
	startBackend(l)
	jobs := map[string]proc.ID{}
	for _, name := range []string{"a", "b"} {
		l.Hermes(name, lab.TUI)
		l.Run("seance", "send", "--wait", name, `do tool terminal {"command": "echo $$ > `+name+`; sleep 600", "background": true}`)
		pid, _ := strconv.Atoi(awaitFile(l, name))
		jobs[name] = proc.Identify(pid)
	}
	exits(t, l.Try("seance", "kill", "--tree", "a"), 0, "sleep 600")
	equal(t, "which jobs live", [2]bool{jobs["a"].Alive(), jobs["b"].Alive()}, [2]bool{false, true})
	equal(t, "the other's reply", l.Run("seance", "send", "--wait", "b", "do say alive"), "alive\n")
}

func TestASessionCutOffInABackendsTurnCanBeResumed(t *testing.T) {
	l := withHermes(t)
	startBackend(l)
	var conversation string
	cutOffInATurn := func(s *lab.Session, gate string) {
		l.Run("seance", "send", "--queue", "a", "do hold "+gate)
		awaitCall(s, "hold "+gate)
		conversation = rowOf(l, "a").SessionID
		s.HangUp()
		s.AwaitState(status.Exited, "")
		l.Until("the backend to take the turn", func() bool { return rowOf(l, "dashboard").State == status.Running })
		equal(t, "the backend's conversation", rowOf(l, "dashboard").SessionID, conversation)
		l.Model.Open(gate)
		l.Run("seance", "wait", "dashboard")
	}
	first := l.Hermes("a", lab.TUI)
	l.Hermes("b", lab.TUI)
	cutOffInATurn(first, "first")
	exits(t, l.Try("seance", "resume", "dashboard"), 1, "still open")
	second := l.Watch("a", "seance", "resume", conversation)
	second.AwaitState(status.Idle, "")
	exits(t, l.Try("seance", "resume", conversation), 1, "seance jump "+rowOf(l, "a").ID)
	cutOffInATurn(second, "second")
	contains(t, l.Run("seance", "resume", "--all"), "[1/1]")
	equal(t, "the reply", l.Run("seance", "send", "--queue", "--wait", "a", "do say back"), "back\n")
	equal(t, "the conversation", rowOf(l, "a").SessionID, conversation)
}
