//go:build e2e

package e2e

import (
	_ "embed"
	"regexp"
	"testing"
	"time"

	"seance/internal/lab"
	"seance/status"
)

//go:embed testdata/reporting_sitecustomize.py
var reportingHermes string

func TestHermessOwnReportsGiveTheStatusWithNoHooks(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Write("site/sitecustomize.py", reportingHermes)
		l.Env["PYTHONPATH"], l.Env["HERMES_SAFE_MODE"] = l.Path("site"), "1"
		l.Script("bin/sudo", "exit 1") // Hermes asks for a password only where sudo would.
		s := l.Hermes("work", ui)
		l.Until("the first report", func() bool { return regexp.MustCompile(`\breport\b`).MatchString(l.Run("seance", "explain", "work")) })
		var last time.Time

		step(t, l, "a turn", func(t *testing.T) {
			s.Submit("do hold first")
			awaitCall(s, "hold first")
			waited := l.Begin("", "seance", "wait", "work")
			l.Model.Open("first")
			ends(t, s, status.Completed, "running idle")
			exits(t, waited(), 0, "completed")
		})
		for _, prompt := range []struct{ step, detail, key string }{
			{"run rm -rf ./junk", "Pending approval: rm -rf ./junk", "1"},
			{"ask Why?", "Waiting for user input: Why?", "1"},
			{"run sudo true", "Waiting for user input: password", "\r"},
		} {
			step(t, l, prompt.step, func(t *testing.T) {
				s.Submit("do " + prompt.step + " then hold " + prompt.step)
				reaches(t, s, status.NeedsInput, prompt.detail)
				exits(t, l.Try("seance", "answer", "work", "allow"), 1, "terminal")
				exits(t, l.Try("seance", "send", "work", "1"), 3, "nothing was typed")
				l.Until("the prompt", func() bool { return s.Reading().Menu || prompt.key == "\r" && s.Reading().State == status.NeedsInput })
				s.Press(prompt.key)
				reaches(t, s, status.Running, "")
				l.Model.Open(prompt.step)
				ends(t, s, status.Completed, "running needs_input running idle")
			})
		}
		for _, failure := range []string{"http 401", "cut"} {
			step(t, l, failure, func(t *testing.T) {
				s.Submit("do " + failure)
				ends(t, s, status.Failed, "running idle")
				exits(t, l.Try("seance", "wait", "work"), 4, "Failed")
			})
		}
		step(t, l, "Ctrl-C at the model", func(t *testing.T) {
			s.Submit("do hold never")
			awaitCall(s, "hold never")
			pressCtrlC(s, &last)
			ends(t, s, status.Interrupted, "running idle")
		})
		step(t, l, "Ctrl-C in a tool", func(t *testing.T) {
			s.Submit("do run echo up > started; sleep 30")
			awaitFile(l, "started")
			pressCtrlC(s, &last)
			ends(t, s, status.Interrupted, "running idle")
		})
		step(t, l, "send and interrupt", func(t *testing.T) {
			s.AwaitPrompt()
			s.Mark()
			l.Run("seance", "send", "work", "do hold sent")
			awaitCall(s, "hold sent")
			l.Run("seance", "interrupt", "work")
			ends(t, s, status.Interrupted, "running idle")
		})
		step(t, l, "a reply that looks like prompts", func(t *testing.T) {
			s.Submit(`do say ⚠ ❯\n🔐 sudo password required\n⚕ ❯`)
			ends(t, s, status.Completed, "running idle")
		})
		step(t, l, "a dialog, of which reports say nothing", func(t *testing.T) {
			s.AwaitPrompt()
			s.Mark()
			s.Type("/new ")
			s.AwaitState(status.NeedsInput, "")
			s.Press(map[string]string{lab.Classic: "3", lab.TUI: "n"}[ui])
			equal(t, "the outcome", s.AwaitState(status.Idle, "").Outcome, status.Completed)
		})
		step(t, l, "explain shows the reports", func(t *testing.T) {
			explained := l.Run("seance", "explain", "-n", "500", "work")
			for _, effect := range []string{"Idle → Running", "Running → Needs input, Pending approval", "Running → Idle, completed", "Running → Idle, failed"} {
				if !regexp.MustCompile(`(?m)^\S+ +report .* ` + effect).MatchString(explained) {
					t.Fatalf("no report gave %q:\n%s", effect, explained)
				}
			}
			lacks(t, explained, "hook", "junk")
		})
	})
}
