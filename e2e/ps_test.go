//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"seance/internal/proc"
	"seance/status"
)

func TestTheContractsEvents(t *testing.T) {
	l := standIn(t)
	p := newPuppet(l, "p")
	for _, test := range [][3]string{
		{"session-start", `{"session_id": "s1"}`, "running "},
		{"prompt-submit", `{"session_id": "s1", "cwd": "/srv"}`, "running "},
		{"pre-tool-use", `{"tool_name": "terminal", "tool_input": {"command": "ls"}}`, "running terminal"},
		{"approval-request", `{"command": "rm -r x"}`, "needs_input Pending approval: rm -r x"},
		{"approval-response", `{"choice": "once"}`, "running terminal"},
		{"post-tool-use", `{"tool_name": "terminal"}`, "running "},
		{"pre-tool-use", `{"tool_name": "clarify", "tool_input": {"questions": [{"question": "Which?"}]}}`, "needs_input Waiting for user input: Which?"},
		{"post-tool-use", `{}`, "running "},
		{"llm-complete", `{"assistant_response": "hi"}`, "idle "},
		{"session-end", ``, "idle "},
		{"approval-request", "\uFEFF{\"command\": null, \"session_id\": 7}\r\n", "needs_input Pending approval"},
		{"interrupt", `{"session_id": "s2"}`, "idle "},
		{"session-start", `{}`, "running "},
		{"interrupt", `{}`, "idle "},
		{"post-tool-use", `{}`, "running "},
		{"session-end", `{}`, "idle "},
	} {
		p.hook(test[0], test[1])
		row := l.PS()[0]
		equal(t, "the row after "+test[0], string(row.State)+" "+row.Detail, test[2])
		if test[0] == "llm-complete" {
			equal(t, "the reply", l.Run("seance", "peek", "--reply", "p"), "hi\n")
		}
	}
	equal(t, "the conversation", l.PS()[0].SessionID, "s1")
	equal(t, "the reply of a later turn that gave none", l.Run("seance", "peek", "--reply", "p"), "")

	p.Mark()
	p.hook("session-start", "")
	p.AwaitRow("it to lapse", func(status.Row) bool { return p.Trail() == "running idle" })

	exits(t, l.Try("SEANCE_PIPE="+p.pipe, "seance", "ctl", "hermes-hook", "nonsense"), 1, "unknown event")
	exits(t, l.Begin("[1", "SEANCE_PIPE="+p.pipe, "seance", "ctl", "hermes-hook", "interrupt")(), 1, "one JSON object")
	exits(t, l.Try("SEANCE_PIPE="+p.pipe, "seance", "ctl", "hermes-hook", "interrupt", "--workspace", "1", "--surface", "2"), 0, "OK")
	exits(t, l.Try("seance", "ctl", "hermes-hook", "interrupt"), 1, "not running under")
}

func TestCtrlCInEveryEncodingInterrupts(t *testing.T) {
	l := standIn(t)
	p := newPuppet(l, "p")
	for _, keys := range []string{ctrlC, "\x1b[99;5u", "\x1b[27;5;99~", "\x1b[99;69u"} {
		p.hook("prompt-submit", "")
		p.AwaitState(status.Running, "")
		for _, key := range keys {
			p.Press(string(key))
		}
		p.AwaitRow("a guess", func(row status.Row) bool { return row.State == status.Idle && !row.Confirmed })
		exits(t, l.Try("seance", "wait", "p", "--timeout", "50ms"), 124, "timed out")
		p.hook("session-end", `{"interrupted": true}`)
		exits(t, l.Try("seance", "wait", "p"), 4, "interrupted")
	}
}

func TestSessionsFoundDeadTogetherKeepTheirOrder(t *testing.T) {
	l := standIn(t)
	puppets := []puppet{newPuppet(l, "a"), newPuppet(l, "b"), newPuppet(l, "c"), newPuppet(l, "d")}
	for _, at := range []int{2, 0, 3, 1} {
		puppets[at].hook("prompt-submit", "")
		puppets[at].Events.Stop() // Nobody is watching when the power goes.
	}
	for _, p := range puppets {
		// Neither the wrapper nor its monitor lives to tell of the other's end.
		monitor := parentOf(p.Row().PID)
		l.Check(p.Command.Process.Signal(syscall.SIGSTOP))
		l.Until("the wrapper to stop", func() bool {
			return strings.Contains(l.Read(fmt.Sprint("/proc/", p.Command.Process.Pid, "/status")), "(stopped)")
		})
		l.Check(proc.Kill(monitor, syscall.SIGKILL))
		l.Check(p.Command.Process.Kill())
		p.Wait()
	}
	l.Until("all to be found dead", func() bool { return len(l.PS()) == 0 })
	order := ""
	for _, row := range l.PS("-a") {
		order += row.Name
	}
	equal(t, "the order", order, "bdac")
}

func TestASuspendedHermesThatIsKilledLeavesTheList(t *testing.T) {
	l := standIn(t)
	s := l.WatchInShell("job", "hermes sleep 60")
	s.Press(ctrlZ)
	l.Check(syscall.Kill(s.AwaitState(status.Suspended, "").PID, syscall.SIGKILL))
	s.AwaitState(status.Exited, "")
}

func TestPsIsOrderedFittedAndSafe(t *testing.T) {
	l := standIn(t)
	empty := l.Try("seance", "ps")
	exits(t, empty, 0, "No Hermes sessions")
	equal(t, "the output", empty.Stdout+l.Run("seance", "ps", "--json")+l.Run("seance", "status"), "[]\n")

	newPuppet(l, "calm")
	newPuppet(l, "日本語のプロジェクトの長い名前").hook("prompt-submit", `{"cwd": "/srv/データ/とても長いフォルダーの名前/\u009b2J"}`)
	newPuppet(l, "first").hook("approval-request", `{"command": "rm \u001b]0;x\u0007\u009b2J\u202e\r\n🎉 API_KEY=hunter2hunter2 `+strings.Repeat("長", 500)+`"}`)
	newPuppet(l, "second").hook("approval-request", "")

	var names []string
	for _, row := range l.PS() {
		names = append(names, row.Name)
	}
	equal(t, "the order", strings.Join(names, " "), "first second 日本語のプロジェクトの長い名前 calm")
	equal(t, "the status line", l.Run("seance", "status"), "2 need input, 1 running, 1 idle\n")
	for _, printed := range []string{l.Run("seance", "ps"), l.Run("seance", "ps", "--json"), l.Start("NO_COLOR=1", "seance", "ps").Finish()} {
		lacks(t, printed, "\x1b", "\a", "\u009b", "\u202e", "hunter2")
	}
	lacks(t, l.Run("sh", "-c", "cat .local/state/seance/*/live/*/journal"), "hunter2")
	contains(t, l.Start("seance", "ps").Finish(), "\x1b[", "Needs input")

	for _, width := range []int{30, 47, 61, 80, 133} {
		lines := strings.Split(strings.TrimSpace(l.Start("sh", "-c", fmt.Sprint("stty cols ", width, "; seance ps")).Finish()), "\r\n")
		equal(t, "the lines", len(lines), 5)
		columns := map[int]bool{}
		for _, line := range lines {
			if ansi.StringWidth(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
			plain := ansi.Strip(line)
			columns[ansi.StringWidth(plain[:regexp.MustCompile("STATE|Needs|Running|Idle").FindStringIndex(plain)[0]])] = true
		}
		equal(t, "the columns at which states start", len(columns), 1)
	}
}

func TestARowHasTheContractsFields(t *testing.T) {
	l := standIn(t)
	newPuppet(l, "p")
	var rows []map[string]any
	l.Check(json.Unmarshal([]byte(l.Run("seance", "ps", "--json")), &rows))
	for field := range strings.FieldsSeq("id name state confirmed detail outcome since started pid cwd tty host profile model surface session_id subagents tokens exit_code " +
		"agent missed background title branch reply unread muted cost_usd context_percent number ending") {
		if _, there := rows[0][field]; !there {
			t.Errorf("%s is missing", field)
		}
	}
	equal(t, "whether the time is to the microsecond", regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d:]{8}\.\d{6}Z$`).MatchString(rows[0]["since"].(string)), true)
	contains(t, rows[0]["tty"].(string), "/dev/")
}

func TestSessionsAreFoundByAnyOfTheirNames(t *testing.T) {
	l := standIn(t)
	a, b := newPuppet(l, "one"), newPuppet(l, "two")
	a.hook("prompt-submit", `{"session_id": "20270101_a"}`)
	id := a.Row().ID
	for _, query := range []string{id, id[:6], "one", "20270101_a"} {
		contains(t, l.Run("seance", "explain", query), id)
	}
	exits(t, l.Try("seance", "peek", "../nobody"), 1, "no session matches")
	exits(t, l.Try("seance", "rename", "two", "a\x1bb"), 2, "control characters")
	exits(t, l.Try("seance", "rename", "two"), 2, "--help")
	l.Run("seance", "rename", "two", "one")
	exits(t, l.Try("seance", "peek", "one"), 1, b.Row().ID)
	const handle = "one:2"
	contains(t, l.Run("seance", "explain", handle), b.Row().ID)
	contains(t, l.Run("seance", "ps")+l.Run("seance", "__complete", "peek", ""), handle+" ", handle+"\t")
	l.Run("seance", "kill", id)
	contains(t, l.Run("seance", "explain", "one"), b.Row().ID)
	exits(t, l.Try("seance", "peek", id), 5, "has ended")
	l.Run("SEANCE_NAME="+b.Row().ID[:2], "hermes", "true")
	exits(t, l.Try("seance", "kill", b.Row().ID[:2]), 0, "already ended")
	contains(t, l.Run("seance", "__complete", "peek", ""), "one\t")
}

func TestWaitSaysWhyItReturned(t *testing.T) {
	l := standIn(t)
	exits(t, l.Try("seance", "wait"), 0, "")
	a, b := newPuppet(l, "a"), newPuppet(l, "b")
	exits(t, l.Try("seance", "wait", "--until", "busy"), 2, "not a state")
	a.hook("prompt-submit", "")
	b.hook("prompt-submit", "")
	exits(t, l.Try("seance", "wait", "--any", "--timeout", "100ms"), 124, "timed out")
	exits(t, l.Try("seance", "wait", "--until", "running,idle"), 0, "a: Running")

	all, first, asking := l.Begin("", "seance", "wait"), l.Begin("", "seance", "wait", "--any", "a", "b"), l.Begin("", "seance", "wait", "--until", "needs_input", "b")
	a.hook("llm-complete", "")
	exits(t, first(), 0, "a: Idle")
	b.hook("approval-request", `{"command": "ls"}`)
	exits(t, all(), 3, "b: Needs input, Pending approval: ls")
	exits(t, asking(), 0, "b: Needs input")

	idle := l.Begin("", "seance", "wait", "--until", "idle", "b")
	l.Check(b.Command.Process.Kill())
	exits(t, idle(), 5, "b: Exited")
	exits(t, l.Try("seance", "events", "b"), 0, `"exited"`)
}

func TestWaitDoesNotHangOnASessionThatGivesNoSign(t *testing.T) {
	l := standIn(t)
	newPuppet(l, "p")
	exits(t, l.Try("seance", "wait", "p"), 0, "No signal")
}
