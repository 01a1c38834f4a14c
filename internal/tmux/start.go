package tmux

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"seance/internal/text"
)

// DefaultLabel names the server that a plain `tmux` uses.
const DefaultLabel = "default"

// Window is a new window that runs one program.
type Window struct {
	Pane
	PID int
}

const windowFormat = "#{pane_pid} #{pane_id} #{socket_path}"

func windowIn(answer string, err error) (Window, error) {
	if err != nil {
		return Window{}, err
	}
	// A server that has just started may complain of the user's config first.
	fields := strings.SplitN(answer[strings.LastIndexByte(answer, '\n')+1:], " ", 3)
	pid, err := strconv.Atoi(fields[0])
	if err != nil || len(fields) < 3 {
		return Window{}, fmt.Errorf("tmux opened no window: %s", answer)
	}
	return Window{Pane{Server{fields[2]}, fields[1]}, pid}, nil
}

// word keeps an argument from ending tmux's command.
func word(argument string) string {
	if rest, found := strings.CutSuffix(argument, ";"); found {
		return rest + `\;`
	}
	return argument
}

// running returns the end of a command that opens a window. Given several words, tmux uses no shell.
func running(name string, argv []string) []string {
	args := []string{"-d", "-P", "-F", windowFormat, "-n", word(strings.ReplaceAll(text.Line(name), "#", "##")), "--"}
	for _, argument := range argv {
		args = append(args, word(argument))
	}
	return args
}

// Session returns the id of the tmux session that the pane is in, or "" if there is none any more.
func (p Pane) Session(ctx context.Context) string {
	if p.Socket == "" {
		return ""
	}
	id, _ := p.Describe(ctx, "#{session_id}")
	return id
}

// NewWindow opens a window in one of the server's sessions, and leaves the focus where it is.
func (s Server) NewWindow(ctx context.Context, session, name string, argv []string) (Window, error) {
	return windowIn(s.run(ctx, append([]string{"-u", "new-window", "-t", session + ":"}, running(name, argv)...)...))
}

// ServerPID returns the process of the server with this label, or 0.
func ServerPID(ctx context.Context, label string) int {
	answer, _ := Server{}.run(ctx, "-L", label, "display-message", "-p", "#{pid}")
	pid, _ := strconv.Atoi(answer)
	return pid
}

// NewSession opens a detached session of ours on the server with this label, which it may start.
func NewSession(ctx context.Context, label, name string, argv []string) (Window, error) {
	command := exec.CommandContext(ctx, "tmux", slices.Concat(
		[]string{"-u", "-L", label, "new-session", "-s", sessionName(name), "-x", "120", "-y", "40"}, running(name, argv),
		[]string{";", "set-option", "@seance", "1", ";", "set-option", "destroy-unattached", "off"},
	)...)
	command.Env = loginEnvironment(os.Environ())
	return windowIn(answerOf(command))
}

// sessionName is one that no other session has, and that needs no quotes as a target.
func sessionName(name string) string {
	plain := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return strings.Join(slices.Concat([]string{"seance"}, plain[:min(len(plain), 3)], []string{strings.ToLower(rand.Text()[:4])}), "-")
}

// loginEnvironment keeps what describes the user and the desktop. A server hands its environment to
// every later window, so it must not get one script's keys and settings.
func loginEnvironment(env []string) []string {
	kept := []string{
		"HOME=", "USER=", "LOGNAME=", "SHELL=", "PATH=", "LANG=", "LANGUAGE=", "LC_", "LOCALE_ARCHIVE=", "LOCPATH=", "TZ=", "TERM=",
		"TERMINFO", "TMPDIR=", "TMUX_TMPDIR=", "XDG_", "DISPLAY=", "WAYLAND_DISPLAY=", "XAUTHORITY=", "DBUS_SESSION_BUS_ADDRESS=",
		"SSH_AUTH_SOCK=", "EDITOR=", "VISUAL=", "ZDOTDIR=", "LD_LIBRARY_PATH=",
	}
	return slices.DeleteFunc(env, func(variable string) bool {
		return !slices.ContainsFunc(kept, func(start string) bool { return strings.HasPrefix(variable, start) })
	})
}

// Hold keeps the window's screen when its program ends, until Release.
func (w Window) Hold(ctx context.Context) error {
	_, err := w.run(ctx, "set-option", "-w", "-t", w.ID, "remain-on-exit", "on")
	return err
}

// Release leaves it to the user's settings again.
func (w Window) Release(ctx context.Context) error {
	_, err := w.run(ctx, "set-option", "-w", "-u", "-t", w.ID, "remain-on-exit")
	return err
}

// Close closes the window's pane, if it is still there.
func (w Window) Close(ctx context.Context) { _, _ = w.run(ctx, "kill-pane", "-t", w.ID) }

// Screen is what a pane shows, with the lines that have just scrolled off it.
type Screen struct {
	Text    string
	MidLine bool // The cursor is not at the start of a line.
}

// Screen reads the window. One that has gone is blank.
func (w Window) Screen(ctx context.Context) Screen {
	answer, _ := w.run(ctx, "-u", "display-message", "-p", "-t", w.ID, "#{cursor_x}", ";", "capture-pane", "-p", "-J", "-S", "-20", "-t", w.ID)
	column, shown, _ := strings.Cut(answer, "\n")
	var lines []string
	for line := range strings.Lines(shown) {
		if !strings.HasPrefix(line, "Pane is dead") { // tmux's own remark on a window that we hold.
			lines = append(lines, strings.TrimRight(line, " \n"))
		}
	}
	return Screen{strings.Trim(strings.Join(lines, "\n"), "\n"), column != "" && column != "0"}
}
