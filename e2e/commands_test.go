//go:build e2e

package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"seance/internal/lab"
	"seance/status"
)

// addPlugin gives Hermes a plugin of the test's, to make it misbehave.
func addPlugin(l *lab.Lab, source string) {
	l.Write(".hermes/plugins/test/plugin.yaml", "name: test\nkind: standalone\n")
	l.Write(".hermes/plugins/test/__init__.py", source)
	l.Configure("", "plugins:\n  enabled:\n    - test\n")
}

// While the file "deaf" exists, Hermes loses each Ctrl-C. The file "full" makes it compress, once.
const faultsPlugin = `
import os, sys

def is_full(*_):
    try:
        os.remove(os.path.expanduser("~/full"))
    except FileNotFoundError:
        return False
    return True

def add_faults(**_):
    agents = sys.modules["run_agent"].AIAgent
    hear = vars(agents).get("hear", agents.interrupt)
    agents.hear = hear
    sys.modules["agent.context_compressor"].ContextCompressor.should_compress = is_full
    agents.interrupt = lambda *args, **kwargs: None if os.path.exists(os.path.expanduser("~/deaf")) else hear(*args, **kwargs)

def register(ctx):
    ctx.register_hook("pre_llm_call", add_faults)
`

func TestSlashCommands(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		addPlugin(l, faultsPlugin)
		l.Configure("", "agent: {api_max_retries: 2}\ncompression: {protect_first_n: 0, protect_last_n: 1, target_ratio: 0.1}\n")
		l.Write(".hermes/skills/demo/SKILL.md", "---\nname: demo\ndescription: A demo\n---\ndo say skilled\n")
		s := l.Hermes("work", ui)
		command := func(line string) {
			s.AwaitState(status.Idle, "")
			s.AwaitPrompt()
			s.Mark()
			l.Run("seance", "send", "--queue", "--raw", "work", line)
		}

		for _, turn := range [][2]string{{"/queue do say queued", "queued"}, {"/retry", "queued"}, {"/steer do say steered", "steered"}, {"/demo", "skilled"}} {
			step(t, l, "one that starts a turn runs until its end: "+turn[0][1:], func(t *testing.T) {
				before := s.Row().Tokens
				command(turn[0])
				row := s.AwaitRow("the turn's end", func(row status.Row) bool { return row.Tokens > before && lab.Confirmed(status.Idle, "")(row) })
				equal(t, "the reply", row.Reply, turn[1])
				went(t, s, "running idle")
			})
		}
		step(t, l, "a compression that comes before a turn is part of it", func(t *testing.T) {
			s.AwaitPrompt()
			s.Mark()
			l.Write("full", "")
			equal(t, "the reply", l.Run("seance", "send", "--wait", "work", "do say roomy"), "roomy\n")
			s.AwaitRow("the turn's end", func(row status.Row) bool { return row.Reply == "roomy" })
			went(t, s, "running idle")
			if explained := l.Run("seance", "explain", "-n", "12", "work"); !regexp.MustCompile(`(?s)Compressing.*prompt-submit`).MatchString(explained) {
				t.Fatalf("Hermes did not compress first:\n%s", explained)
			}
		})
		step(t, l, "a side question is no turn of the row's, even as it starts", func(t *testing.T) {
			command("/btw do hold side")
			awaitCall(s, "hold side")
			s.AwaitState(status.Idle, "1 background job")
			l.Model.Open("side")
			s.AwaitRow("its end", func(row status.Row) bool { return row.Background == 0 })
			lacks(t, l.Run("seance", "explain", "-n", "8", "work"), "start-up")
		})
		step(t, l, "it is not done until each job's result has had its turn", func(t *testing.T) {
			job := `tool terminal {"command": "` + untilFile("jobs") + `; : NAME", "background": true, "notify_on_complete": true} then `
			before := s.AwaitState(status.Idle, "").Tokens
			s.Submit("do " + strings.Replace(job, "NAME", "a", 1) + strings.Replace(job, "NAME", "b", 1) + "hold jobs")
			awaitCall(s, "hold jobs")
			l.Write("jobs", "")
			s.AwaitRow("the jobs' end", func(row status.Row) bool { return row.Background == 0 && row.Tokens == before+2*1010 })
			l.Model.Open("jobs")
			equal(t, "the calls when it was first idle", (s.AwaitState(status.Idle, "").Tokens-before)/1010, 5)
			went(t, s, "running idle")
		})
		step(t, l, "a dialog needs input", func(t *testing.T) {
			command("/new")
			s.AwaitState(status.NeedsInput, "Waiting for user input")
			exits(t, l.Try("seance", "send", "work", "y"), 3, "nothing was typed")
			s.Press(map[string]string{lab.Classic: "3", lab.TUI: "n"}[ui])
			equal(t, "the reply", s.AwaitState(status.Idle, "").Reply, "finished")
		})
		step(t, l, "a branch is the row's conversation at once", func(*testing.T) {
			first := s.Row().SessionID
			command("/branch")
			row := s.AwaitRow("the branch", func(row status.Row) bool { return row.SessionID != first })
			l.Until("Hermes to list it", func() bool {
				return regexp.MustCompile(row.SessionID).MatchString(l.Run("hermes", "sessions", "export", "-"))
			})
		})
		step(t, l, "a lost Ctrl-C is taken back at the next API error", func(t *testing.T) {
			l.Write("deaf", "")
			s.AwaitState(status.Idle, "")
			s.Submit("do http 500 fail")
			awaitCall(s, "http 500 fail")
			s.Press(ctrlC)
			guess := s.AwaitRow("a guess", func(row status.Row) bool { return row.State == status.Idle && !row.Confirmed })
			l.Until("an error not to cross with the key", func() bool { return time.Since(guess.Since.Time) > 300*time.Millisecond })
			l.Model.Open("fail")
			equal(t, "the outcome", s.AwaitState(status.Idle, "").Outcome, status.Failed)
			went(t, s, "running idle running idle")
			if explained := l.Run("seance", "explain", "work"); !regexp.MustCompile(`api-error +Idle → Running, Retrying`).MatchString(explained) {
				t.Fatalf("the error did not take the guess back:\n%s", explained)
			}
			l.Run("rm", "deaf")
		})
		step(t, l, "another model shows at once", func(*testing.T) {
			command("/model other")
			s.AwaitRow("the model", func(row status.Row) bool { return row.Model == "other" })
		})
		step(t, l, "a turn that is undone leaves no reply", func(t *testing.T) {
			l.Run("seance", "send", "--queue", "--wait", "work", "do say mistaken")
			command("/undo")
			if ui == lab.Classic {
				s.AwaitState(status.NeedsInput, "")
				s.Press("1")
			}
			s.AwaitRow("no reply", func(row status.Row) bool { return row.State == status.Idle && row.Reply == "" })
			lacks(t, l.Try("seance", "peek", "--reply", "work").Stdout, "mistaken")
		})
	})
}

// Each turn stays in its start-up, before any hook, until the file "go" exists.
const slowStartPlugin = `
import os, sys, time

def slow_down(**_):
    agents = sys.modules["run_agent"].AIAgent
    build = vars(agents).get("build", agents._build_system_prompt)

    def build_slowly(*args, **kwargs):
        with open(os.path.expanduser("~/starting"), "w") as mark:
            mark.write("yes")
        while not os.path.exists(os.path.expanduser("~/go")):
            time.sleep(0.01)
        return build(*args, **kwargs)

    agents.build, agents._build_system_prompt = build, build_slowly

def register(ctx):
    ctx.register_hook("on_session_reset", slow_down)
`

func TestStoppingTheTUIWhileItsFirstTurnStarts(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(s *lab.Session) func() lab.Result{
		"Ctrl-C":    func(s *lab.Session) func() lab.Result { s.Press(ctrlC); return func() (_ lab.Result) { return } },
		"interrupt": func(s *lab.Session) func() lab.Result { return s.Lab.Begin("", "seance", "interrupt", "work") },
	} {
		t.Run(name, func(t *testing.T) {
			l := withHermes(t)
			addPlugin(l, slowStartPlugin)
			s := l.Hermes("work", lab.TUI)
			l.Until("the agent", func() bool {
				return regexp.MustCompile(`hook +interrupt`).MatchString(l.Run("seance", "explain", "work"))
			})
			s.Submit("do hold never")
			awaitFile(l, "starting")
			before := len(s.Events.Of("work"))
			stopped := stop(s)
			s.AwaitState(status.Running, "Stopping")
			// Longer than a Ctrl-C is believed without evidence.
			exits(t, l.Try("seance", "wait", "--timeout=5.5s", "work"), 124, "")
			equal(t, "whether the row was a confirmed Idle meanwhile", slices.ContainsFunc(s.Events.Of("work")[before:], lab.Confirmed(status.Idle, "")), false)

			l.Write("go", "")
			exits(t, stopped(), 0, "")
			equal(t, "the outcome", s.AwaitState(status.Idle, "").Outcome, status.Interrupted)
			equal(t, "the next reply", l.Run("seance", "send", "--queue", "--wait", "work", "do say next"), "next\n")
		})
	}
}

func TestAPasswordBehindTheTUIsAnsweredBoxNeedsInput(t *testing.T) {
	l := withHermes(t)
	l.Script("bin/sudo", "exit 1") // Hermes asks for a password only where sudo would.
	s := l.Hermes("work", lab.TUI)
	s.Submit("do run rm -rf ./junk then run sudo true")
	s.AwaitState(status.NeedsInput, "Pending approval")
	awaitMenu(s)
	l.Run("seance", "answer", "work", "deny")
	s.AwaitState(status.NeedsInput, "Waiting for user input: password")
	l.Run("seance", "interrupt", "work")
	equal(t, "the outcome", s.AwaitState(status.Idle, "").Outcome, status.Interrupted)
}
