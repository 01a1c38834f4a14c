package lab

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	creack "github.com/creack/pty"
	"golang.org/x/sys/unix"

	"seance/pty"
)

// Terminal is a command on a pseudo-terminal of its own, and the screen that it draws.
type Terminal struct {
	Lab     *Lab
	Command *exec.Cmd
	Screen  *pty.Screen
	// Stall, while held, makes the terminal stop reading.
	Stall sync.Mutex

	leader *os.File
	lock   sync.Mutex
	output []byte
	ended  chan struct{}
	silent chan struct{}
}

// OpenPTY starts a command on a new pseudo-terminal, and returns its leader, which blocks.
func OpenPTY(command *exec.Cmd, columns, rows int) (*os.File, error) {
	command.SysProcAttr.Setctty = true
	return creack.StartWithAttrs(command, &creack.Winsize{Cols: uint16(columns), Rows: uint16(rows)}, command.SysProcAttr)
}

// Start runs a command on a terminal.
func (l *Lab) Start(argv ...string) *Terminal {
	l.T.Helper()
	return l.StartCommand(l.Command(argv...))
}

// StartCommand is Start for a command that the caller has adjusted.
func (l *Lab) StartCommand(command *exec.Cmd) *Terminal {
	l.T.Helper()
	return l.StartSized(command, 100, 40)
}

// StartSized is StartCommand on a terminal of another size.
func (l *Lab) StartSized(command *exec.Cmd, columns, rows int) *Terminal {
	l.T.Helper()
	t := &Terminal{Lab: l, Command: command, Screen: pty.NewScreen(), ended: make(chan struct{}), silent: make(chan struct{})}
	blocking, err := OpenPTY(command, columns, rows)
	l.Check(err)
	defer blocking.Close()
	// Non-blocking, so that closing it interrupts the reader, as closing a window would.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	l.Check(err)
	l.Check(unix.SetNonblock(fd, true))
	t.leader = os.NewFile(uintptr(fd), "terminal")
	t.Screen.Resize(columns, rows)
	l.T.Cleanup(t.HangUp)
	go t.read()
	go func() {
		defer close(t.ended)
		_ = command.Wait()
	}()
	return t
}

func (t *Terminal) read() {
	defer close(t.silent)
	buffer := make([]byte, 64<<10)
	for {
		t.Stall.Lock()
		t.Stall.Unlock() //nolint:staticcheck // It is a gate.
		n, err := t.leader.Read(buffer)
		if err != nil {
			return
		}
		t.Screen.Feed(buffer[:n])
		t.lock.Lock()
		// A query may straddle two reads.
		fresh := max(0, len(t.output)-3)
		t.output = append(t.output, buffer[:n]...)
		positions := bytes.Count(t.output[fresh:], []byte("\x1b[6n"))
		t.lock.Unlock()
		for range positions {
			fmt.Fprintf(t.leader, "\x1b[%d;1R", t.Screen.Snapshot().CursorRow+1)
		}
		for range bytes.Count(buffer[:n], []byte("\x1b[c")) {
			fmt.Fprint(t.leader, "\x1b[?62c")
		}
	}
}

// Output returns every byte so far.
func (t *Terminal) Output() string {
	t.lock.Lock()
	defer t.lock.Unlock()
	return string(t.output)
}

// Text returns the screen.
func (t *Terminal) Text() string {
	return strings.TrimRight(strings.Join(t.Screen.Snapshot().Lines, "\n"), "\n")
}

// Press types keys.
func (t *Terminal) Press(keys string) {
	t.Lab.T.Helper()
	_, err := t.leader.WriteString(keys)
	t.Lab.Check(err)
}

// Await waits for text to be on the screen.
func (t *Terminal) Await(text string) {
	t.Lab.T.Helper()
	t.Lab.Until(fmt.Sprintf("%q on the screen", text), func() bool { return strings.Contains(t.Text(), text) }, t.Text)
}

// Resize changes the size, in characters and in pixels.
func (t *Terminal) Resize(columns, rows, width, height uint16) {
	t.Screen.Resize(int(columns), int(rows))
	t.control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: columns, Row: rows, Xpixel: width, Ypixel: height})
	})
}

func (t *Terminal) control(use func(fd int) error) {
	raw, err := t.leader.SyscallConn()
	t.Lab.Check(err)
	t.Lab.Check(raw.Control(func(fd uintptr) { t.Lab.Check(use(int(fd))) }))
}

// HangUp closes the terminal.
func (t *Terminal) HangUp() { t.leader.Close() }

func isClosed(channel chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// Ended reports whether the command has ended.
func (t *Terminal) Ended() bool { return isClosed(t.ended) }

// Wait returns how the command ended.
func (t *Terminal) Wait() syscall.WaitStatus {
	t.Lab.T.Helper()
	t.Lab.Until("the command to end", t.Ended, t.Text)
	return t.Command.ProcessState.Sys().(syscall.WaitStatus)
}

// Finish waits for the command and for the last of its output, and returns all of that.
func (t *Terminal) Finish() string {
	t.Lab.T.Helper()
	t.Wait()
	t.Lab.Until("the output to end", func() bool { return isClosed(t.silent) }, t.Text)
	return t.Output()
}
