//go:build e2e

package e2e

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

func awaitNotices(l *lab.Lab, count int) string {
	l.T.Helper()
	l.Until(fmt.Sprint(count, " notices"), func() bool { return strings.Count(l.Read("notices"), "\n") >= count }, func() string { return l.Read("notices") })
	return l.Read("notices")
}

func TestWorkThatIsNoTurn(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Configure("timeout: 600", "timeout: 2")
		l.Configure("", "clarify: {timeout: 2}\ncompression: {protect_first_n: 0, protect_last_n: 1, target_ratio: 0.1}\n")
		l.Write(".config/seance/config.toml", `notify.command = ["sh", "-c", "echo \"$SEANCE_TITLE: $SEANCE_BODY\" >> notices"]`)
		l.Write(".git/HEAD", "ref: refs/heads/main\n")
		l.Model.Priced.Store(true)
		s := l.Hermes("api", ui)
		s.AwaitState(status.Idle, "")
		command := func(line string) {
			s.AwaitPrompt()
			s.Mark()
			l.Run("seance", "send", "--queue", "--raw", "api", line)
		}

		step(t, l, "a turn fills in which session it is, and what it said and cost", func(t *testing.T) {
			l.Run("seance", "send", "api", "Plan the release\ndo hold first then say x")
			s.AwaitRow("the prompt as its title", func(row status.Row) bool { return strings.HasPrefix(row.Title, "Plan the release") })
			l.Write(".git/HEAD", "ref: refs/heads/release\n")
			l.Model.Open("first")
			row := s.AwaitRow("all its facts", func(row status.Row) bool { return row.Title == "A title" && row.Unread && row.Branch == "release" })
			equal(t, "the row", [3]any{row.Reply, math.Round(*row.CostUSD / lab.CallPrice), *row.ContextPercent}, [3]any{"finished", 1.0, 0.5})
			l.Run("seance", "peek", "api")
			equal(t, "the status after peek", l.Run("seance", "status"), "1 done\n")
			awaitNotices(l, 1)
		})
		step(t, l, "a goal runs until it is done, and is announced once", func(t *testing.T) {
			l.Write("notices", "")
			command("/goal ship it")
			awaitCall(s, lab.Judging)
			waited := l.Begin("", "seance", "wait", "api")
			for round, ruling := range []string{"continue", "continue", "done"} {
				l.Until("the judge", func() bool { return l.Model.Count(lab.Judging) > round })
				s.AwaitState(status.Running, "Judging the goal")
				l.Model.Rulings <- ruling
			}
			exits(t, waited(), 0, "Goal done")
			s.AwaitState(status.Idle, "Goal done")
			went(t, s, "running idle")
			equal(t, "the notices", strings.Count(awaitNotices(l, 1), "\n"), 1)

			l.Model.Rulings <- "wait"
			command("/goal outlast the build")
			s.AwaitState(status.Idle, "Goal parked")
			command("/goal clear ")
		})
		step(t, l, "a subagent's cost is counted", func(t *testing.T) {
			s.AwaitState(status.Idle, "")
			before := rowOf(l, "api")
			l.Run("seance", "send", "--queue", "api", "do delegate say helped")
			l.Run("seance", "wait", "api")
			after := rowOf(l, "api")
			equal(t, "the calls paid for", math.Round((*after.CostUSD-*before.CostUSD)/lab.CallPrice), float64(after.Tokens-before.Tokens)/1010)
		})
		step(t, l, "an approval that times out is missed", func(t *testing.T) {
			l.Run("seance", "send", "api", "do run rm -rf ./junk")
			late := s.AwaitState(status.NeedsInput, "").Prompt.ID
			equal(t, "the prompts missed", s.AwaitState(status.Idle, "Missed approval: rm -rf ./junk").Missed, 1)
			exits(t, l.Try("seance", "wait", "api"), 4, "Missed approval")
			exits(t, l.Try("seance", "answer", "--prompt", late, "api", "allow"), 1, "no longer open")
			l.Until("the notice", func() bool { return strings.Contains(strings.ToLower(l.Read("notices")), "missed approval") })
			if ui == lab.Classic { // The TUI's five minutes cannot be shortened.
				l.Run("seance", "send", "api", "do ask Why?")
				s.AwaitState(status.Idle, "Missed question: Why?")
			}
		})
		step(t, l, "a background job is counted, and its turn waited for", func(t *testing.T) {
			job := `{"command": "` + untilFile("job") + `", "background": true, "notify_on_complete": true}`
			l.Run("seance", "send", "--wait", "api", "do tool terminal "+job+" then say started")
			row := s.AwaitState(status.Idle, "1 background job")
			equal(t, "the jobs and the prompts missed", [2]int{row.Background, row.Missed}, [2]int{1, 0})
			exits(t, l.Try("seance", "wait", "api"), 0, "1 background job")
			waited := l.Begin("", "seance", "wait", "--background", "api")
			l.Write("job", "")
			exits(t, waited(), 0, "")
			equal(t, "the reply when wait returned", rowOf(l, "api").Reply, "finished")
		})
		step(t, l, "a side question leaves the row its own conversation", func(t *testing.T) {
			own := s.AwaitState(status.Idle, "").SessionID
			command("/bg do hold side")
			awaitCall(s, "hold side")
			s.AwaitState(status.Idle, "1 background job")
			equal(t, "the reply", l.Run("seance", "send", "--wait", "api", "do say mine"), "mine\n")
			l.Model.Open("side")
			row := s.AwaitRow("its end", func(row status.Row) bool { return row.Background == 0 && row.State == status.Idle })
			equal(t, "the row", [2]string{row.SessionID, row.Reply}, [2]string{own, "mine"})
		})
		step(t, l, "compressing is running", func(t *testing.T) {
			l.Run("seance", "send", "--wait", "api", "do repeat 1500 a line that fills the context with words")
			l.Run("seance", "send", "--wait", "api", "do say last")
			l.Model.Shut(lab.SummaryGate)
			command("/compress ")
			awaitCall(s, lab.SummaryGate)
			s.AwaitState(status.Running, "Compressing")
			l.Model.Open(lab.SummaryGate)
			ends(t, s, status.Completed, "running idle")
		})
		step(t, l, "a failed turn has no reply", func(t *testing.T) {
			exits(t, l.Try("seance", "send", "--wait", "api", "do http 401"), 4, "HTTP 401")
			peeked := l.Try("seance", "peek", "--reply", "api")
			exits(t, peeked, 4, "HTTP 401")
			equal(t, "the reply", peeked.Stdout+rowOf(l, "api").Reply, "")
		})
		step(t, l, "a key reads what was unread", func(*testing.T) {
			l.Run("seance", "send", "api", "do say news")
			s.AwaitRow("news", func(row status.Row) bool { return row.Unread && row.Reply == "news" })
			s.Press("\x05")
			s.AwaitRow("it to be read", func(row status.Row) bool { return !row.Unread })
		})
		step(t, l, "the conversation follows a resume at once", func(*testing.T) {
			first := s.Row().SessionID
			l.Run("hermes", "-z", "do say another")
			var second string
			for _, row := range l.PS("-a") {
				if row.State == status.Exited {
					second = row.SessionID
				}
			}
			command("/resume " + second + " ")
			s.AwaitRow("the other conversation", func(row status.Row) bool { return row.SessionID == second && row.Reply == "" })
			command("/title Renamed ")
			s.AwaitRow("its new title", func(row status.Row) bool { return row.Title == "Renamed" })
			l.Run("seance", "kill", "api")

			again := l.Hermes("again", ui, "--resume", first)
			again.AwaitRow("the id and the title", func(row status.Row) bool { return row.SessionID == first && row.Title == "A title" })
		})
	})
}

func TestContinuingFromAnotherFolder(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Write("project/file", "")
		l.Watch("first", "sh", "-c", "cd project && exec hermes --cli") // The TUI records no folder.
		l.Run("seance", "send", "--wait", "first", "do say hello")
		id := rowOf(l, "first").SessionID
		equal(t, "a cost that Hermes does not know", rowOf(l, "first").CostUSD, nil)
		l.Run("seance", "kill", "first")

		s := l.Hermes("second", ui, "-c")
		s.AwaitRow("the conversation and its folder", func(row status.Row) bool { return row.SessionID == id && row.Cwd == l.Path("project") })
		l.Until("the wrapper, which tmux asks, to follow", func() bool {
			return l.Run("readlink", fmt.Sprintf("/proc/%d/cwd", s.Command.Process.Pid)) == l.Path("project")+"\n"
		})
	})
}

func TestWaitingForAOneShotStartsAtOnce(t *testing.T) {
	l := withHermes(t)
	events := l.Events()
	finished := l.Begin("", "SEANCE_NAME=job", "hermes", "-z", "do hold work")
	events.Await("job", "a row", func(row status.Row) bool { return row.ID != "" })
	waited := l.Begin("", "seance", "wait", "job")
	l.Until("the work", func() bool { return l.Model.Count("hold work") > 0 })
	l.Model.Open("work")
	exits(t, waited(), 0, "Idle, completed")
	finished()
	first := events.Of("job")[0]
	equal(t, "the first row", [2]any{first.Confirmed, first.Detail}, [2]any{false, "Starting"})
}

func TestInterruptingTheTUIWithAPromptQueued(t *testing.T) {
	l := withHermes(t)
	s := l.Hermes("api", lab.TUI)
	for round, stop := range []func(){func() { l.Run("seance", "interrupt", "api") }, func() { s.Press(ctrlC) }} {
		first, second := fmt.Sprint("hold first", round), fmt.Sprint("second", round)
		s.Submit("do " + first)
		awaitCall(s, first)
		marked := len(s.Events.Of("api"))
		s.Type("do hold " + second)
		s.Await("queued")
		stop()
		awaitCall(s, "hold "+second)
		for _, row := range s.Events.Of("api")[marked:] {
			equal(t, "whether the row was a confirmed Idle meanwhile", row.State == status.Idle && row.Confirmed, false)
		}
		l.Model.Open(second)
		s.AwaitState(status.Idle, "")
	}
}
