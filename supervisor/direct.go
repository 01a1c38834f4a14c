package supervisor

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"seance/internal/proc"
	"seance/internal/session"
	"seance/pty"
	"seance/status"
)

// runDirect runs Hermes on our own descriptors and in our own job, for pipes and background
// jobs. It does not return.
func (l launch) runDirect(s *session.Session) {
	proc.AdoptOrphans()
	pid, err := l.spawn(s.Environment(), dieWithUs())
	if err != nil {
		s.Abandon()
		l.failed(err)
	}
	// Only now, or Hermes would not inherit a signal that was ignored.
	signals := subscribe(passedOn...)
	// The terminal stops the whole job. We stop after Hermes, once the row says so.
	subscribe(syscall.SIGTTIN, syscall.SIGTTOU)
	s.Begin(pid, os.Getpid())
	releaseStreams()

	changes := make(chan waitStatus)
	go func() {
		for {
			change := awaitChange(pid)
			if changes <- change; change.ended() {
				return
			}
		}
	}()
	var resumed time.Time
	for {
		select {
		case arrived := <-signals:
			sent := arrived.(syscall.Signal)
			// Our own copy of the Ctrl-Z that stopped Hermes may come through only after bg.
			stale := sent == syscall.SIGTSTP && time.Since(resumed) < time.Second
			if !stale && (!fromKeyboard(sent) || !inForeground()) {
				_ = proc.Kill(pid, sent)
			}
		case change := <-changes:
			switch {
			case change.ended():
				s.End(new(change.code()), hasOrphans())
				endLike(change)
			case change.continued():
				s.Note(status.Continue)
			default:
				s.Note(status.Stop)
				// Whoever sent Hermes alone a SIGSTOP will continue Hermes alone.
				if change.signal() != syscall.SIGSTOP {
					stopBy(change.signal(), false)
					resumed = time.Now()
					_ = proc.Kill(pid, syscall.SIGCONT)
				}
			}
		}
	}
}

// releaseStreams lets the other end of a pipe notice when Hermes closes it.
func releaseStreams() {
	if null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
		_ = unix.Dup2(null, 0)
		_ = unix.Dup2(null, 1)
		unix.Close(null)
	}
}

// inForeground reports whether a keyboard signal that came to us has come to Hermes too.
func inForeground() bool {
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(terminal)
	return pty.Foreground(terminal)
}
