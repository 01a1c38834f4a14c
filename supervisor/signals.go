package supervisor

import (
	"os"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"seance/internal/session"
	"seance/internal/store"
	"seance/internal/trace"
)

// passedOn returns the signals that are meant for the program when they come to us. That is all of
// them but those that cannot be caught, those of job control, and those that we cannot tell from
// our own: CHLD, PIPE, the runtime's URG and PROF, and XFSZ while our own files have a limit.
func passedOn() (signals []syscall.Signal) {
	kept := []syscall.Signal{
		syscall.SIGKILL, syscall.SIGSTOP, syscall.SIGCONT, syscall.SIGTTIN, syscall.SIGTTOU,
		syscall.SIGCHLD, syscall.SIGPIPE, syscall.SIGURG, syscall.SIGPROF,
	}
	var size unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &size) != nil || size.Cur != unix.RLIM_INFINITY {
		kept = append(kept, syscall.SIGXFSZ)
	}
	for number := syscall.Signal(1); number <= lastSignal; number++ {
		const firstOfLibc, lastOfLibc = 32, 34 // Threads use these among themselves.
		if !slices.Contains(kept, number) && (number < firstOfLibc || number > lastOfLibc) {
			signals = append(signals, number)
		}
	}
	return signals
}

// subscribe leaves out the signals that we inherited as ignored, since subscribing undoes nohup.
func subscribe(signals ...syscall.Signal) chan os.Signal {
	arrivals := make(chan os.Signal, lastSignal)
	for _, wanted := range signals {
		if !signal.Ignored(wanted) {
			signal.Notify(arrivals, wanted)
		}
	}
	return arrivals
}

// noteSignal comes before the passing on, since the program may end at once.
func noteSignal(s *session.Session, arrived syscall.Signal) {
	trace.Printf(asWrapper, "got signal %d", arrived)
	if arrived == syscall.SIGHUP {
		store.MarkHungUp(s.Folder())
	}
}

// fromTerminal reports whether a terminal sends this signal to the whole job that has it.
func fromTerminal(sent syscall.Signal) bool {
	return sent == syscall.SIGINT || sent == syscall.SIGQUIT || sent == syscall.SIGTSTP || sent == syscall.SIGWINCH
}
