// Package pty stands between the user's terminal and a pseudo-terminal: it relays bytes,
// keeps modes and size in step, scans keys, and reads the screen and status reports. It knows
// nothing of Hermes.
package pty

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"

	"github.com/creack/pty"
	"github.com/mattn/go-isatty"
	"golang.org/x/sys/unix"
)

// Controls reports whether fd is this process's controlling terminal, and not just any.
func Controls(fd int) bool {
	_, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	return err == nil && isatty.IsTerminal(uintptr(fd))
}

// Foreground reports whether this process's group has the terminal at fd.
func Foreground(fd int) bool {
	group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

// SetForeground gives the terminal at fd to a process group.
func SetForeground(fd, group int) error {
	return unix.IoctlSetPointerInt(fd, unix.TIOCSPGRP, group)
}

// Terminal is the user's terminal.
type Terminal struct {
	fd     int
	cooked *unix.Termios // Its modes as the shell left them.
	isRaw  bool
	shared bool
}

// OpenTerminal opens a terminal anew: making an inherited descriptor non-blocking would change
// the shell's too.
func OpenTerminal(path string) (*Terminal, error) {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot open the terminal: %w", err)
	}
	modes, err := readModes(fd)
	if err != nil {
		unix.Close(fd)
		return nil, fmt.Errorf("cannot read the terminal's modes: %w", err)
	}
	return &Terminal{fd: fd, cooked: modes}, nil
}

// Fd returns the terminal's descriptor.
func (t *Terminal) Fd() int { return t.fd }

// Modes returns the terminal's modes as a word that Rescue takes.
func (t *Terminal) Modes() string {
	modes, _ := binary.Append(nil, binary.NativeEndian, t.cooked)
	return hex.EncodeToString(modes)
}

// Share keeps the terminal returning the carriage at each new line, which other jobs' output
// needs. It is for a program that only prints lines, since a bare line feed can no longer be sent.
func (t *Terminal) Share() { t.shared = true }

// unprocess takes out the carriage returns that a shared terminal will put back.
func (t *Terminal) unprocess(output []byte) []byte {
	const returnsCarriage = unix.OPOST | unix.ONLCR
	if t.shared && t.cooked.Oflag&returnsCarriage == returnsCarriage {
		return bytes.ReplaceAll(output, []byte("\r\n"), []byte("\n"))
	}
	return output
}

// readModes leaves out the flags that are the kernel's passing state. macOS sets PENDIN when a
// shell leaves raw mode, and clears it at the next read.
func readModes(fd int) (*unix.Termios, error) {
	modes, err := unix.IoctlGetTermios(fd, getModes)
	if err == nil {
		modes.Lflag &^= unix.PENDIN | unix.FLUSHO
	}
	return modes, err
}

// stillRaw reports whether the modes are those that makeRaw set, shared or not.
func (t *Terminal) stillRaw() bool {
	modes, err := readModes(t.fd)
	if err != nil {
		return false
	}
	wanted := t.raw()
	wanted.Oflag = modes.Oflag
	return *modes == *wanted
}

func (t *Terminal) raw() *unix.Termios {
	modes := *t.cooked
	modes.Iflag &^= unix.IGNBRK | unix.BRKINT | unix.PARMRK | unix.ISTRIP | unix.INLCR | unix.IGNCR | unix.ICRNL | unix.IXON
	if !t.shared {
		modes.Oflag &^= unix.OPOST
	}
	modes.Lflag &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.ISIG | unix.IEXTEN
	modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 1, 0
	return &modes
}

// makeRaw returns what was typed ahead. Whole lines are read first, because the switch would
// turn an end-of-file among them into a NUL.
func (t *Terminal) makeRaw() []byte {
	const lineLimit = 64
	if modes, err := readModes(t.fd); err == nil {
		t.cooked = modes
	}
	var typed []byte
	line := make([]byte, 4096)
	for range lineLimit {
		n, err := unix.Read(t.fd, line)
		if err != nil || n == 0 && t.cooked.Lflag&unix.ICANON == 0 {
			break
		}
		typed = append(typed, line[:n]...)
		if t.cooked.Lflag&unix.ICANON != 0 && (n == 0 || line[n-1] != '\n') {
			typed = append(typed, t.cooked.Cc[unix.VEOF])
		}
	}
	t.isRaw = unix.IoctlSetTermios(t.fd, setModes, t.raw()) == nil
	if n, err := unix.Read(t.fd, line); err == nil {
		typed = append(typed, line[:n]...)
	}
	return typed
}

// restore leaves raw mode, unless the terminal has gone to another job meanwhile.
func (t *Terminal) restore(modes *unix.Termios) {
	if t.isRaw && Foreground(t.fd) {
		_ = unix.IoctlSetTermios(t.fd, setModes, modes) // A terminal that is gone needs none.
	}
	t.isRaw = false
}

// Rescue makes the terminal usable after the process that made it raw was killed. It cannot
// know what the program had switched on, so it switches off only what is safe to.
func Rescue(fd int, modes string) {
	left := Terminal{fd: fd, cooked: &unix.Termios{}}
	encoded, _ := hex.DecodeString(modes)
	if _, err := binary.Decode(encoded, binary.NativeEndian, left.cooked); err == nil && left.stillRaw() {
		_ = unix.IoctlSetTermios(fd, setModes, left.cooked)
	}
	_, _ = unix.Write(fd, []byte(blindReset))
}

// openPair opens a pseudo-terminal with these modes. Its leader never blocks.
func openPair(modes *unix.Termios) (leader int, follower *os.File, err error) {
	file, follower, err := pty.Open()
	if err != nil {
		return 0, nil, fmt.Errorf("cannot open a pseudo-terminal: %w", err)
	}
	defer file.Close()
	// A descriptor of our own, since each use of the file would make it blocking again.
	leader, err = unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(leader, true)
	}
	if err == nil {
		err = unix.IoctlSetTermios(int(follower.Fd()), setModes, modes)
	}
	if err != nil {
		follower.Close()
		return 0, nil, fmt.Errorf("cannot set up a pseudo-terminal: %w", err)
	}
	return leader, follower, nil
}
