package supervisor

import (
	"os"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"seance/internal/proc"
	"seance/internal/session"
	"seance/internal/trace"
	"seance/pty"
	"seance/status"
)

// runDirect runs the program on our own descriptors and in our own job, for pipes and background
// jobs. It returns only if it has not started it.
func (l launch) runDirect(s *session.Session) error {
	if err := l.prepare(s); err != nil {
		s.Abandon()
		return err
	}
	proc.AdoptOrphans()
	// The kernel ties a child's parent-death signal to the thread that started it.
	runtime.LockOSThread()
	program, err := l.spawn(s.Environment(), dieWithUs())
	if err != nil {
		s.Abandon()
		l.failed(err)
	}
	// Only now, or the program would not inherit a signal that was ignored.
	signals := subscribe(passedOn()...)
	// The terminal stops the whole job. We stop after the program, once the row says so.
	subscribe(syscall.SIGTTIN, syscall.SIGTTOU)
	trace.Printf(asWrapper, "started %d on our own descriptors", program.pid)
	s.Begin(program.pid, os.Getpid())
	releaseStreams()
	end := superviseDirect(s, program, signals)
	s.End(new(end.code()), hasOrphans())
	endLike(end)
	return nil
}

// superviseDirect returns how the program ended.
func superviseDirect(s *session.Session, program *child, signals <-chan os.Signal) waitStatus {
	changes := make(chan waitStatus)
	go func() {
		for !program.reaped.Load() {
			changes <- program.awaitChange()
		}
	}()
	var resumed time.Time
	for {
		select {
		case arrived := <-signals:
			sent := arrived.(syscall.Signal)
			noteSignal(s, sent)
			// Our own copy of the Ctrl-Z that stopped the program may come through only after bg.
			stale := sent == syscall.SIGTSTP && time.Since(resumed) < time.Second
			if !stale && (!fromTerminal(sent) || !inForeground()) {
				program.signal(sent)
			}
		case change := <-changes:
			trace.Printf(asWrapper, "the program %v", change)
			switch {
			case change.ended():
				return change
			case change.continued():
				s.Note(status.Continue)
			default:
				s.Note(status.Stop)
				// Whoever sent the program alone a SIGSTOP will continue it alone.
				if change.signal() != syscall.SIGSTOP {
					stopBy(change.signal(), false)
					resumed = time.Now()
					program.signal(syscall.SIGCONT)
				}
			}
		}
	}
}

// releaseStreams lets the other end of a pipe notice when the program closes it.
func releaseStreams() {
	if null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
		_ = unix.Dup2(null, 0)
		_ = unix.Dup2(null, 1)
		unix.Close(null)
	}
}

// inForeground reports whether a terminal's signal that came to us has come to the program too.
func inForeground() bool {
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(terminal)
	return pty.Foreground(terminal)
}
