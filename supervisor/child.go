package supervisor

import (
	"errors"
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"seance/internal/proc"
)

// waitStatus is what wait4 reports. Go's own type takes a SIGSTOP for a continue on macOS.
type waitStatus uint32

func (w waitStatus) continued() bool {
	return w == 0xffff || runtime.GOOS == "darwin" && w == waitStatus(syscall.SIGCONT)<<8|0x7f
}

func (w waitStatus) stopped() bool { return w&0xff == 0x7f && !w.continued() }

func (w waitStatus) ended() bool { return !w.stopped() && !w.continued() }

// signal returns the signal that stopped or killed the child, or 0.
func (w waitStatus) signal() syscall.Signal {
	if w.stopped() {
		return syscall.Signal(w >> 8 & 0xff)
	}
	return syscall.Signal(w & 0x7f)
}

func (w waitStatus) String() string {
	switch {
	case w.continued():
		return "continued"
	case w.stopped():
		return "stopped by " + unix.SignalName(w.signal())
	}
	return "ended with " + strconv.Itoa(w.code())
}

// code returns the exit code as a shell shows it.
func (w waitStatus) code() int {
	if w.signal() != 0 {
		return 128 + int(w.signal())
	}
	return int(w >> 8 & 0xff)
}

// child is the program, as its parent knows it. Every signal for the program goes through here.
type child struct {
	pid    int
	reaped atomic.Bool // From then on, the PID may be anyone's.
}

func (c *child) signal(sent syscall.Signal) { c.kill(c.pid, sent) }

// signalJob is for a child that leads a process group.
func (c *child) signalJob(sent syscall.Signal) { c.kill(-c.pid, sent) }

func (c *child) kill(target int, sent syscall.Signal) {
	if !c.reaped.Load() {
		_ = proc.Kill(target, sent) // It can only have ended.
	}
}

// awaitChange returns the child's next stop, continue or end, and reaps the orphans that we
// adopted meanwhile.
func (c *child) awaitChange() waitStatus {
	waitFor := -1
	if runtime.GOOS != "linux" {
		waitFor = c.pid // There are no orphans, and a notifier's status is for whoever started it.
	}
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(waitFor, &status, unix.WUNTRACED|unix.WCONTINUED, nil)
		if errors.Is(err, unix.ECHILD) {
			pid, status = c.pid, unix.WaitStatus(syscall.SIGKILL)
		}
		if pid == c.pid {
			c.reaped.Store(waitStatus(status).ended())
			return waitStatus(status)
		}
	}
}

// hasOrphans reports whether anything that the program started has outlived it.
func hasOrphans() bool {
	for {
		if pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); pid <= 0 {
			return err == nil
		}
	}
}

// endLike ends this process as the child ended: a shell treats death by a signal differently
// from any exit code.
func endLike(child waitStatus) {
	if child.signal() != 0 {
		_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}) // The core that matters is the child's.
		dieBy(child.signal())
	}
	os.Exit(child.code())
}
