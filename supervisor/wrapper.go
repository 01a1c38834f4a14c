// Package supervisor runs a process's life: it starts it, and passes on signals and job control.
package supervisor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"seance/internal/config"
	"seance/internal/hermes"
	"seance/internal/session"
	"seance/internal/store"
	"seance/internal/text"
	"seance/pty"
)

// launch is one run of the real Hermes.
type launch struct {
	path string
	args []string
}

// Wrap runs the next Hermes on PATH with these arguments, and ends as it does.
func Wrap(args []string) {
	// The kernel ties a child's parent-death signal to the thread that started it.
	runtime.LockOSThread()
	path, err := nextHermes()
	if err != nil {
		say("%v", err)
		os.Exit(127)
	}
	program := launch{path, args}
	if session.Relaunched() {
		session.ReleasePipe()
		program.replaceSelf()
	}
	settings, err := config.Load()
	if err == nil && settings.HermesHooks {
		err = program.track(settings)
	}
	if err != nil {
		say("%v; running Hermes untracked", err)
	}
	session.Leave()
	program.replaceSelf()
}

// track returns only if it could not start Hermes under a session.
func (l launch) track(settings config.Settings) error {
	sessions, err := store.Open()
	if err != nil {
		return err
	}
	s := session.New(sessions, settings, hermes.ChosenProfile(l.args))
	prepare := func() error {
		if err := s.Open(); err != nil {
			return err
		}
		for _, news := range s.RefreshPlugins() {
			say("%s", news)
		}
		return nil
	}
	if onTerminal() {
		return l.runOnTerminal(s, prepare)
	}
	if err := prepare(); err != nil {
		return err
	}
	l.runDirect(s)
	return nil
}

// onTerminal reports whether we may take over the terminal. With standard error in a pipe,
// a pager or a tee may be using it too.
func onTerminal() bool {
	var stat unix.Stat_t
	piped := unix.Fstat(2, &stat) == nil && (stat.Mode&unix.S_IFMT == unix.S_IFIFO || stat.Mode&unix.S_IFMT == unix.S_IFSOCK)
	return pty.Controls(0) && pty.Controls(1) && pty.Foreground(0) && !piped
}

func (l launch) argv() []string { return append([]string{"hermes"}, l.args...) }

// replaceSelf becomes Hermes.
func (l launch) replaceSelf() {
	l.failed(syscall.Exec(l.path, l.argv(), os.Environ()))
}

// spawn starts Hermes as our child, with every descriptor that we inherited.
func (l launch) spawn(env []string, attributes *syscall.SysProcAttr) (pid int, err error) {
	env = append(env, session.ParentVariables()...)
	return syscall.ForkExec(l.path, l.argv(), &syscall.ProcAttr{Env: env, Files: []uintptr{0, 1, 2}, Sys: attributes})
}

// failed exits as a shell does when it cannot run a program.
func (l launch) failed(err error) {
	say("cannot run %s: %v", l.path, err)
	if errors.Is(err, fs.ErrNotExist) {
		os.Exit(127)
	}
	os.Exit(126)
}

func say(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "seance:", text.Line(fmt.Sprintf(format, args...)))
}
