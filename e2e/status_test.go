//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"seance/internal/lab"
	"seance/status"
)

func TestEverydayMoments(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Script("bin/sudo", "exit 1") // Hermes asks for a password only where sudo would.
		config := l.Read(".hermes/config.yaml")
		s := l.Hermes("work", ui)

		step(t, l, "the first launch installs the plugin and shows idle", func(t *testing.T) {
			equal(t, "the notices", strings.Count(s.Output(), "seance: installed the Hermes plugin"), 1)
			contains(t, l.Read(".hermes/config.yaml"), config+"plugins:\n  enabled:\n    - seance\n")
			row := s.AwaitRow("the UI", func(row status.Row) bool { return row.Surface == ui[2:] })
			equal(t, "the folder", row.Cwd, l.Home)
			equal(t, "the state", row.State, status.Idle)
			went(t, s, "")
		})
		step(t, l, "a turn", func(t *testing.T) {
			s.Submit("do hold first")
			awaitCall(s, "hold first")
			contains(t, l.Run("seance", "ps"), "work", "Running")
			l.Model.Open("first")
			row := ends(t, s, status.Completed, "running idle")
			equal(t, "the model", row.Model, "scripted")
			equal(t, "the tokens", row.Tokens, 1010)
			contains(t, l.Run("hermes", "sessions", "list"), row.SessionID)
		})
		step(t, l, "a command's exit code reaches the model", func(t *testing.T) {
			s.Submit("do run exit 3")
			ends(t, s, status.Completed, "running idle")
			contains(t, lastToolResult(l), `"exit_code": 3`)
		})
		step(t, l, "an approved command that is still running", func(t *testing.T) {
			l.Script("linger", untilFile("approved"))
			s.Submit("do run rm -rf ./junk; ./linger")
			reaches(t, s, status.NeedsInput, "Pending approval: rm -rf ./junk; ./linger")
			awaitMenu(s)
			s.Press("1")
			s.AwaitState(status.Running, "terminal")
			l.Until("the tool in the tree", func() bool { return hasProcess(l.PS("--tree")[0], "sh ./linger") })
			l.Write("approved", "")
			ends(t, s, status.Completed, "running needs_input running idle")
		})
		step(t, l, "a question", func(t *testing.T) {
			s.Submit("do ask Which colour?")
			equal(t, "the detail", reaches(t, s, status.NeedsInput, "").Detail, "Waiting for user input: Which colour?")
			awaitMenu(s)
			s.Press("2")
			ends(t, s, status.Completed, "running needs_input running idle")
		})
		step(t, l, "a sudo password", func(t *testing.T) {
			s.Submit("do run sudo true then hold sudo")
			reaches(t, s, status.NeedsInput, "Waiting for user input: password")
			exits(t, l.Try("seance", "answer", "work", "hunter2"), 1, "password")
			exits(t, l.Try("seance", "send", "work", "hunter2"), 3, "nothing was typed")
			s.Press("\r")
			reaches(t, s, status.Running, "")
			l.Model.Open("sudo")
			ends(t, s, status.Completed, "running needs_input running idle")
		})
		step(t, l, "a reply that looks like prompts", func(t *testing.T) {
			rule := strings.Repeat("─", 100)
			s.Submit(`do say ` + rule + `\n⚠ ❯\n` + rule + `\n🔐 sudo password required\n⚕ ❯`)
			ends(t, s, status.Completed, "running idle")
			s.Await("sudo password required")
			s.Submit("do say again")
			ends(t, s, status.Completed, "running idle")
		})
		step(t, l, "a prompt typed mid-turn", func(t *testing.T) {
			s.Submit("do hold early")
			awaitCall(s, "hold early")
			s.Type("do hold late")
			if ui == lab.TUI {
				s.Await("queued")
				l.Model.Open("early")
			}
			awaitCall(s, "hold late")
			l.Model.Open("late")
			ends(t, s, status.Completed, "running idle")
		})
		step(t, l, "a subagent that outlives its parent's turn", func(t *testing.T) {
			s.Submit("do delegate hold child")
			s.AwaitState(status.Running, "1 subagent")
			s.AwaitPrompt()
			equal(t, "the subagents", s.Row().Subagents, 1)
			exits(t, l.Try("seance", "interrupt", "work"), 1, "only subagents")
			waited := l.Begin("", "seance", "wait", "work")
			awaitCall(s, "hold child")
			before := s.Row().Tokens
			l.Model.Open("child")
			exits(t, waited(), 0, "work: Idle, completed")
			// The subagent's call, and the parent's turn that nobody typed.
			equal(t, "the tokens when wait returned", l.PS()[0].Tokens, before+2020)
			equal(t, "the subagents", ends(t, s, status.Completed, "running idle").Subagents, 0)
		})
		for _, command := range []string{"/new", "/reset"} {
			step(t, l, "after "+command[1:], func(t *testing.T) {
				s.Submit("do http 400")
				failed := ends(t, s, status.Failed, "running idle")
				s.AwaitPrompt()
				s.Type(command + " ")
				s.Await(map[string]string{lab.Classic: "Approve Once", lab.TUI: "Start a new session?"}[ui])
				s.Press(map[string]string{lab.Classic: "1", lab.TUI: "y"}[ui])
				s.AwaitRow("a clean idle", func(row status.Row) bool { return row.State == status.Idle && row.Detail == "" })
				s.Submit("do say anew")
				if row := ends(t, s, status.Completed, "running idle"); row.SessionID == failed.SessionID {
					t.Fatalf("the conversation is still %s", row.SessionID)
				}
			})
		}
		step(t, l, "explain quotes nothing unless asked", func(t *testing.T) {
			explained := l.Run("seance", "explain", "-n", "500", "work")
			contains(t, explained, "hook", "approval-request", "Running → Needs input, Pending approval")
			lacks(t, explained, "junk", "colour", l.Home)
			contains(t, l.Run("seance", "explain", "-n", "500", "--details", "work"), "rm -rf ./junk")
		})
		step(t, l, "the history keeps it after it quits", func(t *testing.T) {
			last := s.Row()
			s.AwaitPrompt()
			s.Type("/quit ")
			equal(t, "the exit code", s.Wait().ExitStatus(), 0)
			equal(t, "the live rows", len(l.PS()), 0)
			ended := l.PS("-a")[0]
			equal(t, "the ended row", [3]any{ended.SessionID, ended.Cwd, *ended.ExitCode}, [3]any{last.SessionID, l.Home, 0})
			lacks(t, l.Try("hermes", "--version").Stderr, "seance")
		})
	})
}

func TestCtrlC(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		s := l.Hermes("work", ui)
		var last time.Time

		step(t, l, "in a tool it shows before Hermes's own hook", func(t *testing.T) {
			s.Submit("do run echo up > started; sleep 30")
			awaitFile(l, "started")
			pressCtrlC(s, &last)
			ends(t, s, status.Interrupted, "running idle")
			if !slices.ContainsFunc(s.Events.Of("work"), func(row status.Row) bool { return row.State == status.Idle && !row.Confirmed }) {
				t.Fatal("the key did not make the row idle")
			}
		})
		step(t, l, "a prompt typed while the tool unwinds", func(t *testing.T) {
			s.Submit("do run echo up > again; sleep 30")
			awaitFile(l, "again")
			pressCtrlC(s, &last)
			s.Type("do hold instead")
			awaitCall(s, "hold instead")
			l.Model.Open("instead")
			ends(t, s, status.Completed, "running idle running idle")
		})
		step(t, l, "at the model", func(t *testing.T) {
			s.Submit("do hold never")
			awaitCall(s, "hold never")
			pressCtrlC(s, &last)
			ends(t, s, status.Interrupted, "running idle")
		})
		step(t, l, "while waiting to retry", func(t *testing.T) {
			l.Until("a Ctrl-C to be safe", func() bool { return time.Since(last) > 2500*time.Millisecond })
			s.Submit("do http 429")
			s.AwaitState(status.Running, "Retrying: HTTP 429")
			pressCtrlC(s, &last)
			ends(t, s, status.Interrupted, "running idle")
		})
		for _, asking := range []string{"run rm -rf ./junk", "ask Why?"} {
			step(t, l, "at a prompt: "+asking[:3], func(t *testing.T) {
				s.Submit("do " + asking + " then hold " + asking)
				reaches(t, s, status.NeedsInput, "")
				awaitMenu(s)
				pressCtrlC(s, &last)
				if ui == lab.Classic {
					ends(t, s, status.Interrupted, "running needs_input running idle")
					return
				}
				awaitCall(s, "hold "+asking)
				s.AwaitState(status.Running, "")
				l.Model.Open(asking)
				ends(t, s, status.Completed, "running needs_input running idle")
			})
		}
	})
}

func TestFailedTurns(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Configure("", "agent: {api_max_retries: 2}\n")
		s := l.Hermes("work", ui)
		for _, failure := range [][2]string{
			{"http 400", "HTTP 400"}, {"http 401", "HTTP 401"}, {"http 500", "HTTP 500"},
			{"drop", "connection error"}, {"cut", "the reply was cut off"},
		} {
			step(t, l, failure[0], func(t *testing.T) {
				s.Submit("do " + failure[0])
				equal(t, "the detail", ends(t, s, status.Failed, "running idle").Detail, "Failed: "+failure[1])
			})
		}
		if !slices.ContainsFunc(s.Events.Of("work"), func(row status.Row) bool { return row.Detail == "Retrying: HTTP 500 (try 2 of 2)" }) {
			t.Fatal("the wait to retry had no detail")
		}
	})
}

func TestWorkThatNobodyAskedForLeavesNoTrace(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Configure("mode: manual", "mode: smart")
		l.Configure("", "memory: {nudge_interval: 1}\n")
		l.Model.Shut(lab.VerdictGate)
		l.Model.Shut(lab.ReviewGate)
		s := l.Hermes("work", ui)

		s.Submit("do run rm -rf ./junk")
		awaitCall(s, lab.VerdictGate)
		equal(t, "the state during a smart approval", l.PS()[0].State, status.Running)
		l.Model.Open(lab.VerdictGate)
		before := ends(t, s, status.Completed, "running idle")

		awaitCall(s, lab.ReviewGate)
		equal(t, "the row during a review", l.PS()[0].Activity, before.Activity)
		l.Model.Open(lab.ReviewGate)
		s.Submit("do say next")
		equal(t, "the tokens", ends(t, s, status.Completed, "running idle").Tokens, before.Tokens+1010)
		lacks(t, l.Run("seance", "explain", "work"), "approval")
	})
}

func TestTheScreenAloneGivesTheStatus(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Env["HERMES_SAFE_MODE"] = "1"
		s := l.Hermes("work", ui)

		s.Submit("do hold first then say done")
		awaitCall(s, "hold first")
		l.Model.Open("first")
		ends(t, s, "", "running idle")

		for prompt, detail := range map[string]string{"run rm -rf ./junk": "Pending approval", "ask Why?": "Waiting for user input"} {
			s.Submit("do " + prompt + " then hold " + detail)
			reaches(t, s, status.NeedsInput, detail)
			awaitMenu(s)
			s.Press("1")
			reaches(t, s, status.Running, "")
			l.Model.Open(detail)
			ends(t, s, "", "running needs_input running idle")
		}

		s.Submit("do hold never")
		awaitCall(s, "hold never")
		s.Press(ctrlC)
		ends(t, s, status.Interrupted, "running idle")
		lacks(t, l.Run("seance", "explain", "work"), "hook")
	})
}

func TestAHermesThatHermesStartsHasItsOwnRow(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Write(".profile", "PATH="+l.Env["PATH"]) // Tools run in a login shell.
		s := l.Hermes("parent", ui)
		child := func(t *testing.T, name, program, trail string, start func(command string)) {
			l.Script(name, "SEANCE_NAME="+name+" "+program+" -z 'do hold "+name+"'")
			start("./" + name)
			awaitCall(s, "hold "+name)
			s.Events.Await(name, "running", func(row status.Row) bool { return row.State == status.Running })
			went(t, s, trail)
			l.Model.Open(name)
			s.Events.Await(name, "the end", func(row status.Row) bool { return row.State == status.Exited })
			went(t, s, trail)
		}
		for name, program := range map[string]string{"wrapped": "hermes", "direct": l.HermesBin + "/hermes"} {
			step(t, l, "from a tool, "+name, func(t *testing.T) {
				child(t, name, program, "running", func(command string) { s.Submit("do run " + command + " then hold after " + name) })
				l.Model.Open("after " + name)
				ends(t, s, status.Completed, "running idle")
			})
			if ui == lab.TUI {
				step(t, l, "from the prompt, "+name, func(t *testing.T) {
					s.AwaitPrompt()
					s.Mark()
					child(t, "bang-"+name, program, "", func(command string) { exits(t, l.Try("seance", "send", "--raw", "parent", "!"+command), 0, "") })
				})
			}
		}
	})
}

func TestCtrlZThenFg(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		s := l.WatchInShell("work", "hermes "+ui)
		s.Submit("do hold first")
		awaitCall(s, "hold first")
		if ui == lab.Classic {
			s.Press(ctrlZ)
		} else { // The TUI ignores the key, so this sends what the key would.
			l.Check(syscall.Kill(-s.Row().PID, syscall.SIGTSTP))
		}
		s.AwaitState(status.Suspended, "")
		s.Await("Stopped")
		exits(t, l.Try("seance", "peek", "work"), 1, "suspended")
		s.Press("fg\r")
		s.AwaitState(status.Running, "")
		l.Model.Open("first")
		ends(t, s, status.Completed, "running suspended running idle")
	})
}

func TestTheTerminalIsUsableAfterHermesIsKilled(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		s := l.Watch("work", "sh", "-c", "stty -g > before; hermes "+ui+"; stty -g > after; cat")
		s.AwaitPrompt()
		l.Check(syscall.Kill(-s.Row().PID, syscall.SIGKILL))
		equal(t, "the terminal's settings", awaitFile(l, "after"), awaitFile(l, "before"))
		l.Until("the modes to be undone", func() bool {
			shot := s.Screen.Snapshot()
			return !shot.Alternate && !shot.TakesPaste && shot.CursorShown
		})
		equal(t, "the exit code", *s.AwaitState(status.Exited, "").ExitCode, 137)
	})
}

func TestATurnEndsWithTheBackendThatRanIt(t *testing.T) {
	l := withHermes(t)
	s := l.Hermes("work", lab.TUI)
	s.Submit("do hold never")
	awaitCall(s, "hold never")
	for _, member := range l.PS("--tree")[0].Processes {
		if strings.Contains(member.Command, "tui_gateway.entry") {
			l.Check(syscall.Kill(member.PID, syscall.SIGKILL))
		}
	}
	equal(t, "the detail", ends(t, s, status.Failed, "running idle").Detail, "Failed: Hermes's backend ended")
}
