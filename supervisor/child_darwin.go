package supervisor

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const lastSignal = 31

// dieBy leaves the dying to a shell, since os/signal cannot restore a signal's default action.
func dieBy(fatal syscall.Signal) {
	_ = syscall.Exec("/bin/sh", []string{"sh", "-c", fmt.Sprintf("kill -%d $$; exit %d", fatal, 128+fatal)}, nil)
}

// stopBy stops this process, and the rest of its job if asked, and returns once it is continued.
// Only SIGSTOP still stops a Go program that has subscribed to the others, and it would do so
// even with no shell there to continue it.
func stopBy(stop syscall.Signal, wholeJob bool) {
	ours, _ := unix.Getsid(0)
	if parents, _ := unix.Getsid(os.Getppid()); parents != ours && stop != syscall.SIGSTOP {
		return
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	target := os.Getpid()
	if wholeJob {
		target = 0
	}
	_ = unix.Kill(target, syscall.SIGSTOP)
	select { // The stop may reach this thread only after kill returns.
	case <-continued:
	case <-time.After(time.Second):
	}
}

// dieWithUs asks for nothing: macOS has no parent-death signal.
func dieWithUs() *syscall.SysProcAttr { return nil }
