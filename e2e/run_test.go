//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"seance/status"
)

// reporting makes each line that is typed a status report.
const reporting = `stty -echo; echo ready; while read body; do printf '\033]7501;%s\033\\said %s\n' "$body" "$body"; done; exit 5`

func TestAProgramThatReports(t *testing.T) {
	l := standIn(t)
	l.Script("builder", reporting)
	s := l.Watch("job", "seance", "run", "--", "./builder")
	s.Await("ready")
	s.Press("state=idle:app=acme\r")
	equal(t, "the agent", s.AwaitState(status.Idle, "").Agent, "acme")

	s.Mark()
	s.Press("state=working:app=acme\r")
	s.AwaitState(status.Running, "")
	waited := l.Begin("", "seance", "wait", "job")
	s.Press("state=blocked:app=acme:kind=permission:msg=RGVwbG95Pw==\r")
	contains(t, s.AwaitState(status.NeedsInput, "").Detail, "Deploy?")
	exits(t, waited(), 3, "")
	contains(t, l.Run("seance", "ps"), "job", "Needs input", "Deploy?")
	s.Await("said state=blocked")
	contains(t, l.Run("seance", "peek", "job"), "said state=blocked")
	for _, verb := range [][]string{{"answer", "job", "allow"}, {"send", "job", "hi"}, {"interrupt", "job"}} {
		exits(t, l.Try(append([]string{"seance"}, verb...)...), 1, "")
	}
	s.Press("state=working\rstate=done\r")
	ends(t, s, status.Completed, "running needs_input running idle")
	s.Await("said state=done")
	equal(t, "the lines that it read", strings.Count(s.Text(), "said"), 5)
	contains(t, s.Output(), "\x1b]7501;state=done\x1b\\")

	l.Run("seance", "kill", "job")
	equal(t, "the ending", s.AwaitState(status.Exited, "").Ending, status.Killed)
	equal(t, "whether Hermes's home was touched", l.Exists(".hermes"), false)
}

func TestAProgramThatNeverReports(t *testing.T) {
	l := standIn(t)
	s := l.Watch("job", "seance", "run", "sh", "-c", `trap '' INT; printf '❯ \033]0;✓ idle\a'; read line; echo heard; read line; exit 3`)
	s.Await("❯")
	waited := l.Begin("", "seance", "wait", "job")
	s.Press(ctrlC + "\r")
	s.Await("heard")
	contains(t, l.Run("seance", "peek", "job"), "heard")
	row := l.PS()[0]
	if row.Agent != "sh" || row.State != status.Running || row.Confirmed {
		t.Fatalf("got %+v", row)
	}
	s.Press("\r")
	equal(t, "the exit code", s.Wait().ExitStatus(), 3)
	equal(t, "the row's exit code", *s.AwaitState(status.Exited, "").ExitCode, 3)
	went(t, s, "exited")
	exits(t, waited(), 5, "")
}

func TestReportsInAFloodAndAtTheLastMomentAreAllRead(t *testing.T) {
	l := standIn(t)
	const turns = 20
	turn := "\x1b]7501;state=working\a" + strings.Repeat("flood\n", 50_000) + "\x1b]7501;state=blocked\a"
	l.Write("flood", strings.Repeat(turn, turns))
	s := l.Watch("job", "seance", "run", "sh", "-c", `printf '\033]7501;state=idle\a'; read line; exec cat flood`)
	s.AwaitState(status.Idle, "")
	s.Mark()
	s.Press("\r")
	s.AwaitState(status.Exited, "")
	went(t, s, strings.Repeat("running needs_input ", turns)+"exited")
}

func TestTheSupportQuestionGetsOneAnswerThroughTwoWrappers(t *testing.T) {
	l := standIn(t)
	l.Script("asker", `stty raw -echo; printf '\033]7501;?\033\\\033[c'; head -c 16 > "$1"`)
	l.Start("seance", "run", "./asker", "one").Wait()
	l.Start("seance", "run", "sh", "-c", "seance run ./asker two; true").Wait()
	equal(t, "the rows", len(l.PS("-a")), 3)
	for _, file := range []string{"one", "two"} {
		equal(t, "the answers", l.Read(file), "\x1b]7501;?\x1b\\\x1b[?62c")
	}
}

func TestRunFindsProgramsAsAShellDoes(t *testing.T) {
	l := standIn(t)
	exits(t, l.Try("seance", "run"), 2, "--help")
	exits(t, l.Try("seance", "run", "--", "no-such-program"), 127, "cannot find no-such-program")
	exits(t, l.Try("seance", "run", "--", "./no-such-program"), 127, "cannot run")
	exits(t, l.Try("seance", "run", "--", "/etc"), 126, "cannot run")
	equal(t, "the rows", len(l.PS("-a")), 0)

	l.Script("bin/tool", `echo "[$*]"`)
	l.Check(os.Mkdir(l.Path("front"), 0o755))
	l.Check(os.Symlink(l.Bin+"/seance", l.Path("front/tool")))
	l.SetPath(l.Path("front"), l.Bin, l.HermesBin)
	for runs, argv := range [][]string{{"tool"}, {"seance", "run", "tool"}, {"seance", "run", "--", "front/tool"}} {
		contains(t, l.Start(append(argv, "--help", "-x")...).Finish(), "[--help -x]")
		rows := l.PS("-a")
		equal(t, "the rows", len(rows), runs+1)
		equal(t, "the agent", rows[0].Agent, "tool")
	}
	contains(t, l.Start("seance", "run", "hermes", "true").Finish(), "plugin")
	equal(t, "the agent", l.PS("-a")[0].Agent, status.AgentHermes)
}

func TestAProgramThatIsBlockedIsAnnounced(t *testing.T) {
	l := standIn(t)
	l.Write(".config/seance/config.toml", "[notify]\ncommand = ['sh', '-c', 'env > notified']")
	l.Watch("job", "seance", "run", "sh", "-c", `printf '\033]7501;state=blocked:msg=RGVwbG95Pw\a'; read line`)
	l.Until("a notification", func() bool { return strings.Contains(l.Read("notified"), "Deploy?") })
}
