//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"seance/internal/lab"
	"seance/internal/proc"
	"seance/status"
)

// lookAway takes the focus from the terminal, at which the TUI hides its cursor and draws one.
func lookAway(s *lab.Session, ui string) {
	if ui == lab.TUI {
		s.Press("\x1b[O")
		s.Lab.Until("the cursor to be hidden", func() bool { return !s.Screen.Snapshot().CursorShown })
	}
}

func TestSendWaitFiftyTimesRunning(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Watch("api", "hermes", ui) // The first send must itself wait for the prompt.
		for range 50 {
			equal(t, "the result", l.Try("seance", "send", "api", "--wait", "do say 42"), lab.Result{Stdout: "42\n"})
		}
	})
}

// stallInPaste blocks the TUI, as a slow redraw does: the first time that it is in a long paste,
// and at any paste while the file "frozen" exists.
const stallInPaste = `
const fs = require("fs"), home = process.env.HOME;
const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const read = process.stdin.read.bind(process.stdin);
let stalled = false;
process.stdin.read = () => {
	const keys = read();
	if (!stalled && String(keys).includes("a long paste 200")) {
		stalled = true;
		setImmediate(() => sleep(700));
	}
	while (String(keys).includes("[200~") && fs.existsSync(home + "/frozen")) {
		fs.writeFileSync(home + "/freezing", "yes");
		sleep(20);
	}
	return keys;
};`

// freezeInPaste does the second of those to the classic UI.
const freezeInPaste = `
import pathlib, time
from prompt_toolkit.buffer import Buffer
insert = Buffer.insert_text
def insert_when_thawed(*args, **options):
    while (pathlib.Path.home() / "frozen").exists():
        (pathlib.Path.home() / "freezing").write_text("yes")
        time.sleep(0.02)
    insert(*args, **options)
Buffer.insert_text = insert_when_thawed
`

func TestSend(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		if ui == lab.TUI {
			l.Write("stall.cjs", stallInPaste)
			l.Env["NODE_OPTIONS"] = "--require " + l.Path("stall.cjs")
		} else {
			l.Write("freeze/sitecustomize.py", freezeInPaste)
			l.Env["PYTHONPATH"] = l.Path("freeze")
		}
		s := l.Hermes("api", ui)
		send := func(args ...string) lab.Result { return l.Try(append([]string{"seance", "send", "api"}, args...)...) }

		step(t, l, "a send that gives up takes its text back", func(t *testing.T) {
			s.AwaitPrompt()
			l.Write("frozen", "")
			abandoned := l.Start("seance", "send", "api", "do say late\nand a second line")
			awaitFile(l, "freezing")
			abandoned.Press(ctrlC)
			abandoned.Wait()
			l.Check(os.Remove(l.Path("frozen")))
			equal(t, "the next prompt", send("--wait", "do echo"), lab.Result{Stdout: `"do echo"` + "\n"})
			equal(t, "the abandoned prompt's calls", l.Model.Count("say late"), 0)
		})
		step(t, l, "also when a prompt opens before Enter", func(t *testing.T) {
			hooks := puppet{s, proc.Identify(s.Row().PID).Getenv("SEANCE_PIPE")}
			s.AwaitPrompt()
			l.Check(os.Remove(l.Path("freezing")))
			l.Write("frozen", "")
			sent := l.Begin("", "seance", "send", "api", "do say late")
			awaitFile(l, "freezing")
			hooks.hook("approval-request", "")
			exits(t, sent(), 3, "will be erased")
			l.Check(os.Remove(l.Path("frozen")))
			s.Await("❯ do say late")
			hooks.hook("llm-complete", "")
			s.AwaitPrompt()
			equal(t, "the abandoned prompt's calls", l.Model.Count("say late"), 0)
		})
		step(t, l, "keys pressed during a send stay the user's draft", func(t *testing.T) {
			s.AwaitPrompt()
			sent := l.Begin("", "seance", "send", "--wait", "api", "do hold typing")
			l.Until("the paste", func() bool { return s.Reading().Draft || s.Row().State == status.Running }, s.Text)
			s.Press("mine")
			l.Model.Open("typing")
			equal(t, "the result", sent(), lab.Result{Stdout: "finished\n"})
			equal(t, "the prompt's calls", l.Model.Count("hold typing"), 1)
			s.Await("❯ mine")
			s.Press("\x15")
			s.AwaitPrompt()
		})
		step(t, l, "text arrives as it was given", func(t *testing.T) {
			for _, prompt := range []string{
				"do echo\n\n  two \"quoted\" $lines 'é' 🎉\nmail me@example.org",
				"do echo\n" + lab.Lines(800, "a long paste"),
				"do echo\nends in a backslash \\",
				"do echo\nends in a path ./.her",
			} {
				result := l.Begin(strings.ReplaceAll(prompt, "\n", "\r\n")+"\r\n", "seance", "send", "--wait", "api", "-")()
				var heard string
				exits(t, result, 0, "")
				l.Check(json.Unmarshal([]byte(result.Stdout), &heard))
				equal(t, "the prompt", strings.TrimSpace(heard), prompt)
			}
		})
		step(t, l, "what Hermes would act on is refused", func(t *testing.T) {
			calls := len(l.Model.Requests())
			for _, text := range []string{"/yolo", "  /yolo", "[200~/yolo", "!touch x", "say {!touch x}", "see @file:.hermes/config.yaml", "@diff", "~/notes.txt"} {
				exits(t, send(text), 1, "--raw")
			}
			exits(t, send("--raw", "a\x1b[201~\r/yolo\r"), 1, "control character")
			exits(t, send(" \n"), 1, "empty")
			equal(t, "the model's calls", len(l.Model.Requests()), calls)
		})
		step(t, l, "a draft is left alone", func(t *testing.T) {
			s.AwaitPrompt()
			s.Press("mine")
			s.Await("❯ mine")
			exits(t, send("do say no"), 1, "draft")
			s.Press("\x01") // To the start of the line, where an empty prompt has its cursor too.
			exits(t, send("do say no"), 1, "draft")
			contains(t, l.Run("seance", "peek", "api"), "❯ mine")
			lookAway(s, ui)
			exits(t, send("do say no"), 1, "draft")
			s.Press("\x0b")
			s.AwaitPrompt()
		})
		step(t, l, "a running session refuses unless queued", func(t *testing.T) {
			exits(t, send("do hold busy"), 0, "")
			equal(t, "the state once sent", l.PS()[0].State, status.Running)
			exits(t, send("do say no"), 1, "--queue")
			exits(t, send("--queue", "--timeout", "200ms", "do say abandoned"), 124, "timed out")
			var queued []func() lab.Result
			for i := range 3 {
				queued = append(queued, l.Begin("", "seance", "send", "--queue", "--wait", "api", fmt.Sprint("do say reply ", i)))
			}
			l.Model.Open("busy")
			for i, wait := range queued {
				equal(t, "the result", wait(), lab.Result{Stdout: fmt.Sprintln("reply", i)})
			}
			equal(t, "the abandoned prompt's calls", l.Model.Count("say abandoned"), 0)
		})
		step(t, l, "a long reply arrives whole", func(t *testing.T) {
			reply := lab.Lines(2200, strings.Repeat("🎉é", 15)) + "\n"
			result := send("--wait", "do repeat 2200 "+strings.Repeat("🎉é", 15))
			equal(t, "whether the reply is whole", result == lab.Result{Stdout: reply} && len(reply) > 200_000, true)
			equal(t, "whether peek has it", l.Run("seance", "peek", "--reply", "api") == reply, true)
		})
		step(t, l, "a failed turn exits 4", func(t *testing.T) {
			exits(t, send("--wait", "do http 401"), 4, "HTTP 401")
			peeked := l.Try("seance", "peek", "--reply", "api")
			exits(t, peeked, 4, "HTTP 401")
			equal(t, "the reply", peeked.Stdout, "")
		})
		step(t, l, "the death of Hermes exits 5", func(t *testing.T) {
			waiting := l.Begin("", "seance", "send", "--wait", "api", "do hold never")
			awaitCall(s, "hold never")
			l.Check(syscall.Kill(s.Row().PID, syscall.SIGKILL))
			exits(t, waiting(), 5, "ended")
		})
	})
}

func TestInterrupt(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		s := l.Hermes("api", ui)
		lookAway(s, ui)
		step(t, l, "interrupt stops the turn and never Hermes", func(t *testing.T) {
			exits(t, l.Try("seance", "interrupt", "api"), 1, "no turn")
			for _, work := range []string{"hold never", "run sleep 30", "run rm -rf ./precious then hold never"} {
				l.Run("seance", "send", "api", "do "+work)
				awaitCall(s, strings.Split(work, " then ")[0])
				if strings.Contains(work, "rm") {
					s.AwaitState(status.NeedsInput, "")
				}
				twice := l.Begin("", "seance", "interrupt", "api")
				if codes := l.Try("seance", "interrupt", "api").Code + twice().Code; codes > 1 {
					t.Fatalf("neither interrupt of %q worked", work)
				}
				exits(t, l.Try("seance", "wait", "api"), 4, "interrupted")
				equal(t, "the reply afterwards", l.Run("seance", "send", "--wait", "api", "do say alive"), "alive\n")
			}
		})
	})
}

func TestVerbsThatTypeRefuseWhereTheyCannotSee(t *testing.T) {
	l := standIn(t)
	events := l.Events()
	l.Begin("", "SEANCE_NAME=piped", "hermes", "sleep", "60")
	events.Await("piped", "a row", func(row status.Row) bool { return row.ID != "" })
	for _, verb := range [][]string{{"send", "piped", "hi"}, {"interrupt", "piped"}, {"peek", "piped"}} {
		exits(t, l.Try(append([]string{"seance"}, verb...)...), 1, "no terminal")
	}

	other := l.Watch("other", "seance", "run", "cat")
	for _, verb := range [][]string{{"send", "other", "hi"}, {"send", "--queue", "other", "hi"}, {"interrupt", "other"}} {
		exits(t, l.Try(append([]string{"seance"}, verb...)...), 1, "only into Hermes")
	}
	other.Press("mine")
	other.Await("mine")
	equal(t, "the screen", l.Run("seance", "peek", "other"), "mine\n")

	p := newPuppet(l, "strange")
	p.hook("approval-request", "")
	exits(t, l.Try("seance", "interrupt", "strange"), 1, "screen does not show")
	p.hook("llm-complete", "")
	exits(t, l.Try("seance", "send", "strange", "hi"), 1, "screen does not show")
}
