package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"seance/internal/session"
	"seance/internal/text"
	"seance/internal/trace"
)

// A shell's exit codes for a program that it cannot run, and one that it cannot find.
const exitUnrunnable, exitMissing = 126, 127

// launch is one run of the real program.
type launch struct {
	path string
	argv []string
}

// replaceSelf becomes the program.
func (l launch) replaceSelf() {
	trace.Printf(asWrapper, "becoming %s", l.path)
	env := append(os.Environ(), trailEnd())
	l.failed(l.execute(func(path string, argv []string) error { return syscall.Exec(path, argv, env) }))
}

// spawn starts the program as our child, with every descriptor that we inherited.
func (l launch) spawn(env []string, attributes *syscall.SysProcAttr) (*child, error) {
	env = append(append(env, session.ParentVariables()...), trailEnd())
	started := &child{}
	return started, l.execute(func(path string, argv []string) (err error) {
		started.pid, err = syscall.ForkExec(path, argv, &syscall.ProcAttr{Env: env, Files: []uintptr{0, 1, 2}, Sys: attributes})
		return err
	})
}

// execute gives a script with no #! line to sh, as shells do.
func (l launch) execute(exec func(path string, argv []string) error) error {
	err := exec(l.path, l.argv)
	if errors.Is(err, syscall.ENOEXEC) && isScript(l.path) {
		return exec("/bin/sh", append([]string{"sh", "--", l.path}, l.argv[1:]...))
	}
	return err
}

// isScript is false for a binary of another system, whose bytes sh would take for commands.
func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 128)
	n, _ := file.Read(start)
	firstLine, _, _ := bytes.Cut(start[:n], []byte("\n"))
	return bytes.IndexByte(firstLine, 0) < 0
}

// failed exits as a shell does when it cannot run a program.
func (l launch) failed(err error) {
	say("cannot run %s: %v", l.path, err)
	if errors.Is(err, fs.ErrNotExist) {
		os.Exit(exitMissing)
	}
	os.Exit(exitUnrunnable)
}

func say(format string, args ...any) {
	line := text.Line(fmt.Sprintf(format, args...))
	trace.Printf(asWrapper, "%s", line)
	fmt.Fprintln(os.Stderr, "seance:", line)
}
