//go:build system

package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

// startDisplay gives the lab an X server of its own.
func startDisplay(l *lab.Lab) {
	l.Start("sh", "-c", "exec Xvfb -displayfd 3 -screen 0 800x600x24 -nolisten tcp -noreset 3> display")
	l.Until("a display", func() bool { return strings.HasSuffix(l.Read("display"), "\n") })
	l.Env["DISPLAY"] = ":" + awaitFile(l, "display")
}

// listener is a session that writes what is typed at it to NAME.typed, and its WINDOWID to NAME.window.
func listener(l *lab.Lab, name string) []string {
	l.Script("listener", `echo "$WINDOWID" > "$SEANCE_SESSION.window"; stty raw; echo "$SEANCE_PIPE" > "$1.pipe"; exec cat > "$1.typed"`)
	return []string{"env", "SEANCE_NAME=" + name, "hermes", l.Path("listener"), name}
}

// hasTheKeyboard types on the display until the named listener hears it.
func hasTheKeyboard(l *lab.Lab, name string) {
	l.T.Helper()
	before := l.Read(name + ".typed")
	l.Until(name+" to have the keyboard", func() bool {
		l.Run("xdotool", "key", "x")
		return l.Read(name+".typed") != before
	})
}

func jumps(l *lab.Lab, name string) {
	l.T.Helper()
	awaitFile(l, name+".pipe")
	if result := l.Try("seance", "jump", name); result != (lab.Result{}) {
		l.T.Fatalf("the jump to %s gave %+v", name, result)
	}
	hasTheKeyboard(l, name)
}

func awaitWindows(l *lab.Lab, class string, count int) {
	l.T.Helper()
	l.Until("the windows", func() bool {
		return len(strings.Fields(l.Try("xdotool", "search", "--onlyvisible", "--class", class).Stdout)) == count
	})
}

func TestJumpToX11Windows(t *testing.T) {
	l := standIn(t)
	startDisplay(l)
	l.Start(append([]string{"xterm", "-e"}, listener(l, "one")...)...)
	// A terminal that sets no WINDOWID has that of the one from which it was opened.
	awaitFile(l, "one.pipe")
	inherited := "WINDOWID=" + awaitFile(l, rowOf(l, "one").ID+".window")
	l.Start(append([]string{"xterm", "-e", "env", inherited}, listener(l, "two")...)...)
	awaitWindows(l, "xterm", 2)

	step(t, l, "with no window manager", func(*testing.T) {
		jumps(l, "one")
		jumps(l, "two")
	})
	step(t, l, "to another desktop", func(*testing.T) {
		l.Start("openbox", "--startup", "touch managed")
		l.Until("the window manager", func() bool { return l.Exists("managed") })
		l.Run("xdotool", "set_desktop", "1")
		awaitWindows(l, "xterm", 0)
		jumps(l, "one")
		jumps(l, "two")
	})
	step(t, l, "to the window of a tmux client, which shows another tmux session", func(*testing.T) {
		l.Run(append([]string{"tmux", "new", "-d", "-s", "work"}, listener(l, "pane")...)...)
		l.Start("xterm", "-e", "tmux", "new", "-s", "other")
		awaitWindows(l, "xterm", 3)
		l.Until("the client", func() bool { return l.Run("tmux", "list-clients") != "" })
		jumps(l, "one")
		jumps(l, "pane")
	})
	step(t, l, "the user's command then chooses the tab", func(t *testing.T) {
		l.Write(".config/seance/config.toml", `jump.command = ["sh", "-c", 'echo "$SEANCE_TTY" > jumped; test ! -e broken']`)
		jumps(l, "two")
		equal(t, "the command's terminal", l.Read("jumped"), rowOf(l, "two").TTY+"\n")
		l.Write("broken", "")
		for _, name := range []string{"one", "pane"} {
			exits(t, l.Try("seance", "jump", name), 0, "the [jump] command failed")
			hasTheKeyboard(l, name)
		}
	})
}

func TestJumpToKittysTabs(t *testing.T) {
	l := standIn(t)
	startDisplay(l)
	l.Start("openbox", "--startup", "touch managed")
	l.Until("the window manager", func() bool { return l.Exists("managed") })
	launch := func(name string) string { return "launch " + strings.Join(listener(l, name), " ") + "\n" }
	l.Write("tabs", launch("one")+"new_tab\n"+launch("two"))
	kitty := l.Start("kitty", "--config", "NONE", "-o", "allow_remote_control=socket-only", "--listen-on", "unix:"+l.Path("run/kitty"), "--session", l.Path("tabs"))
	l.Until("kitty", func() bool { return l.Exists("one.pipe") && l.Exists("two.pipe") }, kitty.Text)
	awaitWindows(l, "kitty", 1)
	l.Start(append([]string{"xterm", "-e", "env", "KITTY_WINDOW_ID=1", "KITTY_LISTEN_ON=unix:" + l.Path("run/kitty")}, listener(l, "heir")...)...)
	awaitWindows(l, "xterm", 1)
	for _, name := range []string{"two", "heir", "one", "two"} {
		jumps(l, name)
	}
}

func TestJumpTakesTheMostUrgentByTheUsersCommand(t *testing.T) {
	l := standIn(t)
	l.Write(".config/seance/config.toml", `jump.command = ["sh", "-c", 'echo "$SEANCE_TTY pane $WEZTERM_PANE" > jumped; cat >> jumped; test ! -e broken']`)
	done := newPuppet(l, "done")
	l.Env["WEZTERM_PANE"] = "7"
	asking := newPuppet(l, "$(touch injected)")
	done.hook("prompt-submit", "")
	done.hook("llm-complete", "")
	done.AwaitRow("it to be done", status.Row.Done)
	asking.hook("approval-request", "")

	equal(t, "what jump said", l.Run("seance", "jump"), "")
	contains(t, l.Read("jumped"), asking.Row().TTY+" pane 7\n", `"name":"$(touch injected)"`)
	asking.hook("interrupt", "")
	l.Write("broken", "")
	exits(t, l.Try("seance", "jump"), 1, "the [jump] command failed: exit status 1; done is on "+done.Row().TTY)
	l.Run("rm", "broken")
	l.Run("seance", "jump")
	contains(t, l.Read("jumped"), done.Row().TTY+" pane \n")
	exits(t, l.Try("seance", "jump"), 1, "no session is waiting")
	equal(t, "whether a name was run", l.Exists("injected"), false)
}

func TestTheTmuxBindingLeavesThePaneAlone(t *testing.T) {
	l := standIn(t)
	binding := regexp.MustCompile(`bind J .*`).FindString(l.Read(filepath.Join(lab.Root(), "docs", "watching.md")))
	l.Write(".tmux.conf", binding+"\nset -g display-time 0\n")
	screen := l.Start("tmux", "new", "echo my work; sleep 600")
	screen.Await("my work")
	screen.Press("\x02J")
	screen.Await("no session is waiting")
	const name = "#(touch injected)#{pid}%Y#[bold]"
	newPuppet(l, name).hook("approval-request", "")
	screen.Press("\x02J")
	screen.Await(name + " is on")
	equal(t, "whether the pane was taken over", l.Run("tmux", "display", "-p", "#{pane_in_mode}"), "0\n")
	equal(t, "whether a name was run", l.Exists("injected"), false)
}

func TestJumpAttachesToASessionOfNew(t *testing.T) {
	far, near := withHermes(t), lab.NewStandIn(t)
	near.Connect(far)
	id := strings.TrimSpace(far.Run("seance", "new", "--name", "api", "--", lab.Classic))
	far.Run("seance", "send", "--wait", "api", "do say Over here")
	exits(t, far.Try("seance", "jump", "api"), 0, "run in a terminal: seance jump "+id)

	for from, flag := range map[*lab.Lab]string{far: "--host=", near: "--host=far"} {
		far.Run("seance", "unread", "api")
		screen := from.Start("seance", "jump", flag)
		screen.Await("Over here")
		equal(t, "whether it is unread", rowOf(far, "api").Unread, false)
		screen.Press("\x02d")
		equal(t, "the exit code", screen.Wait().ExitStatus(), 0)
	}
}
