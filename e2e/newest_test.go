//go:build e2e

package e2e

import (
	_ "embed"
	"strings"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

//go:embed testdata/daemon.py
var daemonShapes string

var daemonsConversation = "local-" + strings.Repeat("0a", 32)

// onDaemon returns a terminal, "chat", whose conversation a stand-in daemon takes through the script.
func onDaemon(t *testing.T, script string) (*lab.Lab, *lab.Session) {
	l := standIn(t)
	l.Write("gateway/run.py", pluginHost+daemonShapes+script+"\nuntil('never')")
	l.Script("bin/hermes", `mkdir -p .hermes/terminal-sessions
echo '{"session_id": "`+daemonsConversation+`"}' > .hermes/terminal-sessions/tty$(tty | tr / -)
echo ready; while sleep 1; do :; done`)
	chat := l.Watch("chat", "hermes")
	chat.Await("ready")
	chat.AwaitRow("a row", func(row status.Row) bool { return row.ID != "" })
	l.Begin("", "python3", "gateway/run.py")
	return l, chat
}

func TestTheDaemonsPromptsAreAnsweredAndClosed(t *testing.T) {
	l, chat := onDaemon(t, `
turn("t")
approve("t", "rm -r one")
ask("t", "Which?")
del SessionAuthority.executing
approve("t", "rm -r two")
end("t")`)
	chat.AwaitState(status.NeedsInput, "Pending approval: rm -r one")
	exits(t, l.Try("seance", "answer", "chat", "allow"), 0, "rm -r one")
	equal(t, "what the terminals were told", awaitFile(l, "snapshots"), "ours True 7 0")
	chat.AwaitState(status.NeedsInput, "Waiting for user input: Which?")
	exits(t, l.Try("seance", "answer", "chat", "the left one"), 0, "")
	equal(t, "the answer", awaitFile(l, "answer"), "the left one, 2 left open")
	chat.AwaitState(status.NeedsInput, "Pending approval: rm -r two")
	exits(t, l.Try("seance", "answer", "chat", "deny"), 0, "rm -r two") // Though the daemon has changed.
}

func TestTheDaemonsWorkThatIsNoTurn(t *testing.T) {
	l, chat := onDaemon(t, `
turn("t")
end("t")
until("retitle")
titles._set_session_title_in_transaction(None, None, LOGICAL, "New title", source="user")
titles._set_session_title_in_transaction(None, None, LOGICAL, "Refused title", source="derived")
try:
    asyncio.run(compress.prepare_compress(authority, authority.sessions[LOGICAL], {}, {}))
except LookupError as error:
    note("raised", error)
until("btw")
side_question.answer_side_question("why?", [], main_runtime={"session_id": LOGICAL})
until("bg")
turn("side", sides._admit(None, ref, {"text": "look"}, "bg")[3])`)
	background := func(count int) {
		t.Helper()
		chat.AwaitRow("the background", func(row status.Row) bool { return row.State == status.Idle && row.Background == count })
	}
	chat.AwaitRow("the stored title", func(row status.Row) bool { return row.Title == "Stored title" && row.Outcome == status.Completed })
	l.Write("retitle", "")
	equal(t, "the title", chat.AwaitState(status.Running, "Compressing").Title, "New title")
	l.Write("summarized", "")
	equal(t, "what Hermes caught", awaitFile(l, "raised"), "too short")
	background(0)
	l.Write("btw", "")
	background(1)
	l.Write("asked aside", "")
	background(0)
	l.Write("bg", "")
	background(1)
}

func TestTheDaemonsLateTurnsAreAwaited(t *testing.T) {
	l, chat := onDaemon(t, `
turn("first")
authority.set_rows("started", "queued")
until("waiting")
end("first")
time.sleep(1)
authority.set_rows("started")
turn("queued")
fire("post_tool_call", session_id=LOGICAL, turn_id="queued", tool_name="terminal", result='{"session_id": "j"}')
end("queued")
until("finish")
job._completion_event.set()
time.sleep(4)
turn("of the job")
until("release")
end("of the job")`)
	chat.AwaitState(status.Running, "")
	chat.Mark()
	l.Write("waiting", "")
	chat.AwaitState(status.Idle, "1 background job")
	went(t, chat, "idle")
	chat.Mark()
	l.Write("finish", "")
	chat.AwaitState(status.Running, "")
	went(t, chat, "running")
}

func TestAConversationOpensThoughTheDatabaseIsUnreadable(t *testing.T) {
	l := standIn(t)
	l.Write("locked", "")
	l.Write("agent.py", pluginHost+daemonShapes+`
manager = type("Manager", (), {})()
sys.modules["seance"].register(Thing(register_hook=hooks.__setitem__, _manager=manager))
manager._cli_ref = Thing(session_id="resumed", conversation_history=["earlier"])
until("never")`)
	l.Watch("agent", "hermes", "python3", "agent.py").AwaitRow("its id", func(row status.Row) bool { return row.SessionID == "resumed" })
}

func TestDoctorNamesTheSettingsThatCutThePluginOff(t *testing.T) {
	l := withHermes(t)
	l.Configure("", "plugins: {isolation: host}\nsession: {terminal_continue: false}\n")
	l.Run("seance", "install", "--no-modify-path")
	contains(t, l.Try("seance", "doctor").Stdout, "`answer` refuses approvals",
		"config set plugins.isolation in_process", "config set session.terminal_continue true")
}
