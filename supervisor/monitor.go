package supervisor

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"seance/internal/install"
	"seance/internal/proc"
	"seance/internal/session"
	"seance/internal/store"
	"seance/internal/trace"
	"seance/pty"
)

// MonitorName is the name under which the wrapper runs its own binary as the monitor.
const MonitorName = "seance-monitor"

// startMonitor runs the monitor as the leader of a new session on the relay's terminal.
// Were the program that leader, its job would be an orphan, which the kernel never stops for Ctrl-Z.
func (l launch) startMonitor(outer *pty.Terminal, relay *pty.Relay, env []string) (int, channel, error) {
	self, err := install.Self()
	if err != nil {
		return 0, channel{}, fmt.Errorf("cannot find the seance binary: %w", err)
	}
	// These pass under their own numbers: moving them to 3 and up would replace the user's.
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return 0, channel{}, fmt.Errorf("cannot connect to the monitor: %w", err)
	}
	unix.CloseOnExec(ends[0])
	defer unix.Close(ends[1])
	// Not our /dev/tty, which on macOS means the terminal of whoever uses it: to the monitor, the new one.
	terminal, _ := unix.Dup(unix.Stdout)
	defer unix.Close(terminal)

	follower := relay.Follower().Fd()
	streams := []uintptr{follower, follower, 2}
	if pty.Controls(2) {
		streams[2] = follower
	}
	argv := append([]string{MonitorName, strconv.Itoa(ends[1]), strconv.Itoa(terminal), outer.Modes(), l.path}, l.argv...)
	pid, err := syscall.ForkExec(self, argv, &syscall.ProcAttr{
		Env: env, Files: streams, Sys: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	})
	if err != nil {
		unix.Close(ends[0])
		return 0, channel{}, fmt.Errorf("cannot start the monitor: %w", err)
	}
	return pid, channel{os.NewFile(uintptr(ends[0]), "monitor")}, nil
}

type monitor struct {
	wrapper    channel
	wrapperPID int
	program    *child
	// stopped is true from a stop of the program, which the wrapper follows, until it says that it is back.
	stopped atomic.Bool
}

// Monitor starts the program, reports how it stops and ends, and obeys the wrapper.
func Monitor(args []string) {
	const ownArgs = 4
	if len(args) <= ownArgs {
		return
	}
	socket, _ := strconv.Atoi(args[0])
	outer, _ := strconv.Atoi(args[1])
	unix.CloseOnExec(socket)
	unix.CloseOnExec(outer)
	m := &monitor{wrapper: channel{os.NewFile(uintptr(socket), "wrapper")}, wrapperPID: os.Getppid()}
	proc.AdoptOrphans()
	if order, alive := m.wrapper.receive(); !alive || order.kind != orderStart {
		return
	}
	var err error
	m.program, err = launch{args[3], args[ownArgs:]}.spawn(os.Environ(), &syscall.SysProcAttr{Foreground: true})
	if err != nil {
		trace.Printf(asMonitor, "cannot start the program: %v", err)
		errno, _ := errors.AsType[syscall.Errno](err)
		m.wrapper.send(reportFailed, uint32(errno))
		return
	}
	m.wrapper.send(reportStarted, uint32(m.program.pid))
	trace.Printf(asMonitor, "started %d", m.program.pid)
	// Only now, or the program would inherit it: handing the terminal over is done from the background.
	signal.Ignore(syscall.SIGTTOU, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTSTP)
	go m.hear(subscribe(syscall.SIGHUP, syscall.SIGTERM))
	go m.watch()
	if !m.obey() {
		trace.Printf(asMonitor, "the wrapper died")
		m.hangUp()
		pty.Rescue(outer, args[2])
		store.RetireAbandoned(session.EnclosingFolder())
	}
}

func (m *monitor) hear(signals <-chan os.Signal) {
	for arrived := range signals {
		if arrived == syscall.SIGHUP { // The kernel tells only the session's leader.
			m.hangUp()
		} else {
			// Only a shutdown terminates us too. The program needs its terminal while it saves.
			store.MarkHungUp(session.EnclosingFolder())
		}
	}
}

func (m *monitor) watch() {
	for !m.program.reaped.Load() {
		change := m.program.awaitChange()
		trace.Printf(asMonitor, "the program %v", change)
		if change.ended() {
			// A leader's exit hangs up the foreground job, whose helpers would survive a bare run.
			_ = pty.SetForeground(0, unix.Getpgrp())
			if hasOrphans() {
				m.wrapper.send(reportOrphans, 0)
			}
		}
		if change.stopped() {
			m.stopped.Store(true)
		} else if m.stopped.Load() {
			go m.wakeWrapper()
		}
		m.wrapper.send(reportChange, uint32(change))
	}
}

// wakeWrapper insists, because a SIGCONT that comes just before the wrapper stops is lost.
func (m *monitor) wakeWrapper() {
	for ; m.stopped.Load() && os.Getppid() == m.wrapperPID; time.Sleep(20 * time.Millisecond) {
		_ = proc.Kill(m.wrapperPID, syscall.SIGCONT)
	}
}

// obey returns false if the wrapper died without a word.
func (m *monitor) obey() bool {
	for {
		order, alive := m.wrapper.receive()
		switch {
		case !alive || order.kind == orderLeave:
			return alive
		case order.kind == orderSignal:
			m.program.signal(syscall.Signal(order.value))
		case order.kind == orderSignalGroup:
			m.program.signalJob(syscall.Signal(order.value))
		default:
			m.resume(order.kind == orderForeground)
		}
	}
}

// resume continues the program. In the background it stops again when it wants the terminal, as any job does.
func (m *monitor) resume(foreground bool) {
	trace.Printf(asMonitor, "resuming; foreground: %v", foreground)
	m.stopped.Store(false)
	group := unix.Getpgrp()
	if foreground && !m.program.reaped.Load() {
		group = m.program.pid
	}
	_ = pty.SetForeground(0, group)
	m.program.signalJob(syscall.SIGCONT)
}

func (m *monitor) hangUp() {
	trace.Printf(asMonitor, "hanging up")
	m.program.signalJob(syscall.SIGHUP)
	m.program.signalJob(syscall.SIGCONT)
}
