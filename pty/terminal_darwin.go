package pty

import (
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// Setting modes at once, with no flush, keeps what was typed ahead.
const getModes, setModes = unix.TIOCGETA, unix.TIOCSETA

// readiness has nothing for Go's poller: on macOS, only select works on a terminal.
func readiness(int) (*os.File, error) { return nil, nil }

func watch(int, int) error { return nil }

func unwatch(int, int) {}

var read, write = unix.Read, unix.Write

// Name returns the path of the terminal at fd, or "".
func Name(fd int) string {
	var open, named unix.Stat_t
	if _, err := unix.IoctlGetTermios(fd, getModes); err != nil || unix.Fstat(fd, &open) != nil {
		return ""
	}
	paths, _ := filepath.Glob("/dev/ttys*")
	for _, path := range paths {
		if unix.Stat(path, &named) == nil && named.Rdev == open.Rdev {
			return path
		}
	}
	return ""
}

// await waits until fd is ready or the limit, if not negative, has passed. It returns false
// once cancel is readable.
func await(fd int, forWriting bool, cancel int, limit time.Duration) bool {
	var readable, writable unix.FdSet
	if cancel >= 0 {
		readable.Set(cancel)
	}
	if forWriting {
		writable.Set(fd)
	} else {
		readable.Set(fd)
	}
	var timeout *unix.Timeval
	if limit >= 0 {
		timeval := unix.NsecToTimeval(limit.Nanoseconds())
		timeout = &timeval
	}
	_, err := unix.Select(max(fd, cancel)+1, &readable, &writable, nil, timeout)
	return err != nil || cancel < 0 || !readable.IsSet(cancel)
}
