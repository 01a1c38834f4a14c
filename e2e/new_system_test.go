//go:build system

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"seance/internal/lab"
	"seance/internal/proc"
	"seance/status"
)

// newSession runs `seance new`, after any NAME=value words, and returns the row of the id that it printed.
func newSession(l *lab.Lab, argv ...string) status.Row {
	l.T.Helper()
	id := strings.TrimSuffix(l.Run(argv...), "\n")
	for _, entry := range l.PS() {
		if entry.ID == id {
			return entry.Row
		}
	}
	l.T.Fatalf("%q is no live session's id", id)
	return status.Row{}
}

// withPromptingStandIn returns a lab whose `hermes` runs ~/before, reports that it is idle and becomes
// a shell, for what turns on tmux and the process alone.
func withPromptingStandIn(t *testing.T) *lab.Lab {
	l := standIn(t)
	l.Script("bin/hermes", `[ -e "$HOME/before" ] && . "$HOME/before"; printf '\033]7501;state=idle:app=hermes\033\\'; exec sh`)
	return l
}

func panes(l *lab.Lab, format string) []string {
	return strings.FieldsFunc(l.Try("tmux", "list-panes", "-a", "-F", format).Stdout, func(r rune) bool { return r == '\n' })
}

func TestNewShowsTheScreenOfAHermesThatTakesNoPrompt(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		exits(t, l.Try("seance", "new", "--", ui, "--no-such-option"), 1, "unrecognized arguments: --no-such-option")
		l.Write(".hermes/config.yaml", "model_catalog: {enabled: false}\n")
		result := l.Try("seance", "new", "--", ui)
		exits(t, result, 1, "stopped at a dialog")
		contains(t, result.Stderr, "Run setup now?")
		equal(t, "the output", result.Stdout, "")
		equal(t, "the live sessions", len(l.PS()), 0)
		equal(t, "the panes", len(panes(l, "#{pane_id}")), 0)
		exits(t, l.Try("seance", "resume", "--all"), 0, "No session")
	})
}

func TestNewGivesHermesTheCallersEnvironmentAndNobodyElse(t *testing.T) {
	l := withPromptingStandIn(t)
	const secret = "hunter2 \xff'\"\n;#{pid}"
	l.Write("before", "umask > umask")
	row := newSession(l, "API_KEY="+secret, "TERM=vt100", "COLUMNS=7", "TMUX=/gone,1,0", "TMUX_PANE=%99", "sh", "-c", "umask 027 && exec seance new")
	hermes := proc.Identify(row.PID)
	equal(t, "the key", hermes.Getenv("API_KEY"), secret)
	equal(t, "the mask", l.Read("umask"), "0027\n")
	equal(t, "the width", hermes.Getenv("COLUMNS"), "")
	socket, _, _ := strings.Cut(hermes.Getenv("TMUX"), ",")
	equal(t, "the terminal", hermes.Getenv("TERM")+" "+hermes.Getenv("TMUX_PANE")+" "+socket+" 1 off",
		panes(l, "#{default-terminal} #{pane_id} #{socket_path} #{@seance} #{remain-on-exit}")[0])
	lacks(t, l.Run("tmux", "show-environment", "-g")+l.Run("tmux", "show-environment"), "hunter2")
	for _, process := range l.Processes() {
		lacks(t, strings.Join(process.Args(), " "), "hunter2")
	}
	exits(t, l.Try("grep", "-r", "-D", "skip", "hunter2", "."), 1, "")
	left, _ := filepath.Glob(l.Path("run/seance-*"))
	equal(t, "the folders left", len(left), 0)

	l.Run("tmux", "set-environment", "-g", "OF_THE_SERVER", "1")
	equal(t, "the server's variable", proc.Identify(newSession(l, "seance", "new").PID).Getenv("OF_THE_SERVER"), "")
}

func TestNewInsideTmuxOpensAWindowInWhichNamesStayText(t *testing.T) {
	l := withPromptingStandIn(t)
	l.Run("tmux", "new-session", "-d", "-s", "work", "sh")
	l.Run("tmux", "new-session", "-d", "-s", "other", "sh")
	inside := strings.Fields(l.Run("tmux", "display-message", "-p", "-t", "work:", "TMUX=#{socket_path},#{pid},0 TMUX_PANE=#{pane_id}"))
	l.Write("before", `printf '%s|' "$@" > "$HOME/args"`)
	for _, name := range []string{"#(touch ran) #{pid};", "-x ; kill-server", `é.:\;`} {
		for _, where := range [][]string{inside, nil} {
			l.Check(os.MkdirAll(l.Path(name), 0o755))
			row := newSession(l, append(where, "TMPDIR="+l.Path(name), "seance", "new", "--name="+name, "-C", l.Path(name), "--", "-m", name, ";")...)
			equal(t, "the row", row.Name+" in "+row.Cwd, name+" in "+l.Path(name))
			equal(t, "the arguments", l.Read("args"), "-m|"+name+"|;|")
			pane := proc.Identify(row.PID).Getenv("TMUX_PANE")
			describe := func(format string) string { return l.Run("tmux", "display-message", "-p", "-t", pane, format) }
			equal(t, "the window's name", strings.ReplaceAll(describe("#{window_name}"), `\\`, `\`), name+"\n")
			if where != nil {
				equal(t, "its place", describe("#{session_name} #{window_active} #{@seance}"), "work 0 \n")
			}
			l.Run("seance", "kill", row.ID)
		}
	}
	l.Until("the windows to close", func() bool { return len(panes(l, "#{pane_id}")) == 2 })
	equal(t, "whether a name ran", l.Exists("ran"), false)
}

func TestOfSeveralNewsWithOneNameOneSucceeds(t *testing.T) {
	l := withPromptingStandIn(t)
	var all []func() lab.Result
	for _, name := range []string{"x", "x", "y", "x", "x"} {
		all = append(all, l.Begin("", "seance", "new", "--name", name))
	}
	started := 0
	for _, wait := range all {
		if result := wait(); result.Code == 0 {
			started++
		} else {
			exits(t, result, 1, `already named "x"`)
		}
	}
	equal(t, "the starts, sessions and panes", [3]int{started, len(l.PS()), len(panes(l, "#{pane_id}"))}, [3]int{2, 2, 2})
	l.Run("seance", "kill", "x", "y")
	l.Run("seance", "new", "--name", "x")
}

func TestANewThatFailsLeavesNothing(t *testing.T) {
	l := withPromptingStandIn(t)
	exits(t, l.Try("seance", "new", "api"), 2, "after --name")
	exits(t, l.Try("seance", "new", "--name", ""), 2, "a name has")
	exits(t, l.Try("seance", "new", "-C", ""), 2, "empty")
	exits(t, l.Try("seance", "new", "-C", "nowhere"), 1, "there is no folder "+l.Path("nowhere"))
	for _, args := range []string{"-z hello", "--version", "gateway run"} {
		exits(t, l.Try(append([]string{"seance", "new", "--"}, strings.Fields(args)...)...), 1, "never takes a prompt")
	}
	exits(t, l.Try("PATH="+l.Bin, "seance", "new"), 1, "tmux keeps the terminals")
	exits(t, l.Try("PATH="+l.Bin+":/usr/bin:/bin", "seance", "new"), 1, "cannot find Hermes on PATH")

	l.Write("before", "echo Loading; echo 1 > loading; exec sleep 600")
	exits(t, l.Try("seance", "new", "--timeout", "1ms"), 124, "timed out")
	l.Run("rm", "-f", "loading")
	stopped := l.Start("seance", "new")
	awaitFile(l, "loading")
	l.Check(stopped.Command.Process.Signal(syscall.SIGINT))
	stopped.Await("Loading")
	stopped.Wait()
	equal(t, "the sessions and panes", len(l.PS())+len(panes(l, "#{pane_id}")), 0)
	exits(t, l.Try("seance", "resume", "--all"), 0, "No session")
}

func TestWhatAnAgentStartsIsInsideItsSessionAndWhatTheUserStartsIsNot(t *testing.T) {
	l := withPromptingStandIn(t)
	l.Write(".config/seance/config.toml", "agents-may-approve = true")
	agent := l.Watch("agent", "hermes")
	l.Write("before", `echo "$(seance send agent --raw --timeout 1s /yolo 2>&1)." > verdict`)
	verdict := func() string {
		defer os.Remove(l.Path("verdict"))
		return awaitFile(l, "verdict")
	}
	const own = "never approve for itself"
	// As a tool would that passes on only what is needed.
	const agentsNew = "env -u SEANCE_SESSION -u SEANCE_PIPE seance new\r"

	agent.Press(agentsNew)
	contains(t, verdict(), own)
	users := newSession(l, "SEANCE_SESSION=0ddba11", "seance", "new")
	lacks(t, verdict(), own)
	equal(t, "the panes of the user's server", len(panes(l, "#{pane_id}")), 1)

	agent.Press("TMUX=" + proc.Identify(users.PID).Getenv("TMUX") + " " + agentsNew)
	contains(t, verdict(), own)
	equal(t, "the panes of the user's server", len(panes(l, "#{pane_id}")), 2)

	l.Run("tmux", "kill-server")
	agent.Press("until tmux new-session -d sh; do :; done; echo up > up\r")
	awaitFile(l, "up")
	l.Run("seance", "new")
	lacks(t, verdict(), own)
}

func TestNewAndResumeAllWorkOnAnotherMachine(t *testing.T) {
	far := withPromptingStandIn(t)
	near := lab.NewStandIn(t)
	near.Connect(far)
	far.Write("project/file", "")
	far.Write(".hermes/config.yaml", "")
	id := near.Run("seance", "new", "--host", "far", "--name", "api", "-C", far.Path("project"), "--", "-m", "large")
	row := far.PS()[0]
	equal(t, "the far session", row.ID+"\n"+row.Name+row.Cwd, id+"api"+far.Path("project"))
	exits(t, near.Try("seance", "new", "--host", "far", "--name", "api"), 1, "already named")
	killTmux(far)
	contains(t, near.Run("seance", "resume", "--host", "far", "--all", "--dry-run"), row.ID)
	contains(t, near.Run("seance", "resume", "--host", "far", "--all"), "[1/1]", "api")
	killTmux(far)
	watched := near.Start("seance", "resume", "--host", "far", "--all")
	watched.Await("[1/1]")
	watched.Wait()
	equal(t, "the far sessions", len(far.PS()), 1)
}

func killTmux(l *lab.Lab) {
	l.T.Helper()
	l.Run("tmux", "kill-server")
	l.Until("the sessions to end", func() bool { return len(l.PS()) == 0 })
}
