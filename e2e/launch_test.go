//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

func TestOtherWrappersOnPathAreSkipped(t *testing.T) {
	l := standIn(t)
	l.Run("sh", "-c", "mkdir copy link && cp "+l.Bin+"/seance copy/hermes && ln -s "+l.Bin+"/seance link/hermes")
	// A shim that, like the Séance app's, runs the first other hermes on PATH.
	l.Script("shim/hermes", `exec `+l.Bin+`/hermes "$@"`)
	l.SetPath(l.Bin, l.Path("copy"), l.Path("shim"), l.Path("link"), l.HermesBin)
	contains(t, l.Start("hermes", "echo", "reached").Finish(), "reached")
	equal(t, "the rows", len(l.PS("-a")), 1)
}

func TestARelaunchKeepsItsRowAndAChildGetsItsOwn(t *testing.T) {
	l := standIn(t)
	l.Start("hermes", "sh", "-c", "hermes sh -c 'exit 2'; exec hermes sh -c 'exit 3'").Wait()
	var codes []string
	for _, row := range l.PS("-a") {
		codes = append(codes, strconv.Itoa(*row.ExitCode))
	}
	equal(t, "the exit codes", strings.Join(codes, " "), "3 2")
}

func TestAMissingOrBrokenHermesIsExplained(t *testing.T) {
	l := standIn(t)
	l.Write("bin/hermes", "\x7fELF\x00 of another system\ntouch harmed")
	exits(t, l.Try("hermes"), 126, "cannot run")
	equal(t, "the exit code on a terminal", l.Start("hermes").Wait().ExitStatus(), 126)
	equal(t, "whether it was taken for a script", l.Exists("harmed"), false)
	l.Script("bin/hermes", "exec "+l.Bin+"/hermes")
	exits(t, l.Try("SEANCE_HERMES_HOOKS_DISABLED=1", "hermes"), 127, "only looks it up again")
	l.Check(os.Remove(l.Path("bin/hermes")))
	exits(t, l.Try("hermes"), 127, "install")
	equal(t, "the rows", len(l.PS("-a")), 0)
}

func TestHermesRunsBareWhereTrackingCannotOrMayNot(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ variable, settings, said string }{
		"an unwritable home":  {"HOME=/dev/null/home", "", "running Hermes untracked"},
		"no home":             {"HOME=", "", "running Hermes untracked"},
		"broken settings":     {"A=", "\nhermes-hooks = maybe", "line 2"},
		"hermes-hooks is off": {"A=", "hermes-hooks = false", ""},
		"off under behavior":  {"A=", "[font]\nsize = 9\n[behavior]\nhermes-hooks = false", ""},
		"off for one run":     {"SEANCE_HERMES_HOOKS_DISABLED=1", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			l := standIn(t)
			l.Write(".config/seance/config.toml", test.settings)
			terminal := l.Start(test.variable, "hermes", "sh", "-c", "echo $$; exit 3")
			output := terminal.Finish()
			contains(t, output, test.said, fmt.Sprint(terminal.Command.Process.Pid, "\r\n"))
			equal(t, "the lines of ours", strings.Count(output, "seance:"), min(len(test.said), 1))
			equal(t, "the exit code", terminal.Wait().ExitStatus(), 3)
			equal(t, "whether anything was installed or stored", l.Exists(".hermes") || l.Exists(".local"), false)
		})
	}
}

func TestASlowShimIsPassedOverToo(t *testing.T) {
	l := standIn(t)
	l.Script("shim/hermes", `sleep 1.1; exec `+l.Bin+`/hermes "$@"`)
	l.SetPath(l.Bin, l.Path("shim"), l.HermesBin)
	piped, chore := l.Begin("", "hermes", "echo", "reached"), l.Begin("", "hermes", "--version")
	contains(t, l.Start("hermes", "echo", "reached").Finish(), "reached")
	exits(t, piped(), 0, "reached")
	exits(t, chore(), 127, "--version: not found") // The stand-in tried to run it.
}

func TestHermesMayRelaunchItselfAndNestAsOftenAsItLikes(t *testing.T) {
	l := standIn(t)
	l.Script("again", `[ "$1" = 0 ] && echo reached || exec hermes ./again $(($1 - 1))`)
	contains(t, l.Start("hermes", "./again", "10").Finish(), "reached")
}

func TestALauncherWithNoInterpreterLineRuns(t *testing.T) {
	sameAsBare(t, "[a b]\r\n3\r\n[c]\r\n[--version]", func(l *lab.Lab) string {
		warm(l).Write("bin/hermes", `printf '[%s]\n' "$@"; exit 3`)
		return l.Start("bash", "-c", "hermes 'a b'; echo $?; hermes c | cat; hermes --version; true").Finish()
	})
}

func TestAChoreLeavesNoRowAndNoTrace(t *testing.T) {
	l := withHermes(t)
	config := l.Read(".hermes/config.yaml")
	terminal := l.Start("bash", "--norc", "-i")
	terminal.Await("$")
	terminal.Press("hermes sessions list\rtouch typed-ahead\r")
	l.Until("the second line to run", func() bool { return l.Exists("typed-ahead") }, terminal.Text)
	contains(t, terminal.Text(), "No sessions")
	contains(t, l.Run("hermes", "--version"), "Hermes Agent")
	equal(t, "the rows", len(l.PS("-a")), 0)
	equal(t, "the config", l.Read(".hermes/config.yaml"), config)
}

func TestOtherJobsLinesStayStraightDuringAOneShot(t *testing.T) {
	sameAsBare(t, "one\r\njob\r\ntwo\r\n", func(l *lab.Lab) string {
		warm(l).Script("bin/hermes", "echo one; "+untilFile("printed")+"; echo two; seq 20000")
		terminal := l.Start("bash", "-c", "{ "+untilFile("go")+"; echo job; touch printed; } & hermes chat -Q -q hi; stty -g")
		terminal.Await("one")
		l.Write("go", "")
		return terminal.Finish()
	})
}

func TestNoOutputFreezesTheRowOrHoldsUpTheExit(t *testing.T) {
	l := standIn(t)
	s := l.Watch("api", "hermes", "sh", "-c", `printf 'x\2332000000000b x\033[2000000000b\r\nafter\n'; read line; exit 3`)
	l.Until("the screen to be read", func() bool { return strings.Contains(l.Try("seance", "peek", "api").Stdout, "after") })
	s.Press("\r")
	equal(t, "the exit code", s.Wait().ExitStatus(), 3)
	s.AwaitState(status.Exited, "")
}

func TestTheMonitorRetiresTheFolderOfAKilledWrapper(t *testing.T) {
	l := standIn(t)
	terminal := l.Start("hermes", "sh", "-c", `trap '' HUP; echo $PPID > monitor; echo "$SEANCE_PIPE" > pipe; exec sleep 60`)
	folder := filepath.Dir(awaitFile(l, "pipe"))
	l.Until("a row", func() bool { return len(l.PS()) == 1 })
	// On macOS, the terminal that it must put right cannot be reached through /dev/tty.
	lacks(t, l.Run("sh", "-c", "readlink /proc/"+awaitFile(l, "monitor")+"/fd/*"), "/dev/tty")
	l.Check(terminal.Command.Process.Signal(syscall.SIGKILL))
	l.Until("the folder to go, with no command looking", func() bool { return !l.Exists(folder) })
	equal(t, "the ending", l.PS("-a")[0].Ending, status.Crashed)
}

func TestTheMonitorGivesBackTheTerminalOfAKilledWrapper(t *testing.T) {
	l := standIn(t)
	l.Start("sh", "-c", `hermes sh -c 'kill -9 $SEANCE_HERMES_PID'; until stty -a | grep -q ' icanon'; do sleep 0.05; done; echo usable; exec cat`).Await("usable")
}

func TestASessionWhoseTerminalClosesIsCutOff(t *testing.T) {
	l := standIn(t)
	s := l.Watch("api", "hermes", "sh", "-c", "trap 'exit 0' HUP; echo ready; while :; do sleep 0.05; done")
	s.Await("ready")
	s.HangUp()
	equal(t, "the ending", s.AwaitState(status.Exited, "").Ending, status.CutOff)
}

func TestTheTraceFollowsTheWrapperAndTheMonitor(t *testing.T) {
	l := standIn(t)
	terminal := l.Start("SEANCE_DEBUG=trace", "hermes", "sh", "-c", "echo ready; read secret; exit 3")
	terminal.Await("ready")
	terminal.Press("hunter2\r")
	terminal.Wait()
	contains(t, l.Read("trace"), " wrapper[", " monitor[", "found "+l.Path("bin/hermes"), "ended with 3")
	lacks(t, l.Read("trace"), "hunter2", "secret")
}
