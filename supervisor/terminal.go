package supervisor

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"seance/internal/session"
	"seance/pty"
	"seance/status"
)

// foregroundPoll applies only in the background: a shell's fg sends a running job no signal.
const foregroundPoll = 100 * time.Millisecond

// job is Hermes on a pseudo-terminal, as the wrapper sees it.
type job struct {
	session    *session.Session
	relay      *pty.Relay
	monitor    channel
	monitorPID int
	signals    chan os.Signal
	background bool
}

// runOnTerminal returns only if Hermes could not be started this way.
func (l launch) runOnTerminal(s *session.Session, prepare func() error) error {
	outer, err := pty.OpenTerminal("/dev/tty")
	if err != nil {
		return err
	}
	j := &job{session: s}
	if j.relay, err = pty.NewRelay(outer); err != nil {
		return err
	}
	if j.monitorPID, j.monitor, err = l.startMonitor(outer, j.relay, s.Environment()); err != nil {
		return err
	}
	// The rest is made ready while the monitor starts up.
	s.Attach(j.relay)
	if err = prepare(); err == nil {
		j.signals = subscribe(append(passedOn, syscall.SIGWINCH, syscall.SIGCONT)...)
		_, err = j.relay.Start()
	}
	if err != nil {
		j.giveUp()
		return err
	}
	j.monitor.send(orderStart, 0)
	switch report, alive := j.monitor.receive(); {
	case !alive:
		j.giveUp()
		return errors.New("the monitor ended before it started Hermes")
	case report.kind == reportFailed:
		j.giveUp()
		l.failed(syscall.Errno(report.value))
	default:
		s.Begin(int(report.value), j.monitorPID)
	}
	j.finish(j.supervise())
	return nil
}

func (j *job) giveUp() {
	j.relay.Pause()
	j.session.Abandon()
	j.dismissMonitor()
}

func (j *job) dismissMonitor() {
	j.monitor.Close()
	_, _ = unix.Wait4(j.monitorPID, nil, 0, nil)
}

// supervise returns how Hermes ended, and whether it left processes behind.
func (j *job) supervise() (end waitStatus, orphans bool) {
	reports := make(chan message)
	go func() {
		defer close(reports)
		for report, alive := j.monitor.receive(); alive; report, alive = j.monitor.receive() {
			reports <- report
		}
	}()
	lost := j.relay.Lost()
	for {
		var poll <-chan time.Time
		if j.background {
			poll = time.After(foregroundPoll)
		}
		select {
		case arrived := <-j.signals:
			j.handle(arrived.(syscall.Signal))
		case <-poll:
			j.resume(false)
		case <-lost:
			lost = nil
			j.relay.HangUp()
		case report, alive := <-reports:
			switch change := waitStatus(report.value); {
			case !alive: // The monitor was killed, and the kernel has hung up on Hermes.
				return waitStatus(syscall.SIGKILL), false
			case report.kind == reportOrphans:
				orphans = true
			case change.ended():
				return change, orphans
			case change.stopped():
				j.suspend(change.signal())
			}
		}
	}
}

func (j *job) handle(arrived syscall.Signal) {
	switch {
	case arrived == syscall.SIGWINCH:
		j.relay.Resize()
	case arrived == syscall.SIGCONT:
		j.resume(false)
	case arrived == syscall.SIGHUP || fromKeyboard(arrived):
		j.monitor.send(orderSignalGroup, uint32(arrived))
	default:
		j.monitor.send(orderSignal, uint32(arrived))
	}
}

// suspend stops us as Hermes stopped, so that the shell takes over, and returns after fg or bg.
func (j *job) suspend(stop syscall.Signal) {
	wantsTerminal := stop == syscall.SIGTTIN || stop == syscall.SIGTTOU
	if !wantsTerminal || !pty.Foreground(0) {
		j.session.Note(status.Stop)
		j.relay.Pause()
		// A script that runs us must stop too, or its shell would never notice.
		stopBy(stop, stop != syscall.SIGSTOP)
		j.session.Note(status.Continue)
	}
	j.resume(true)
}

// resume brings the relay and Hermes in line with whether we now have the terminal.
func (j *job) resume(stopped bool) {
	foreground, _ := j.relay.Start() // It has started once, and needs no more than it did then.
	if !stopped && j.background != foreground {
		return
	}
	if j.background = !foreground; foreground {
		j.monitor.send(orderForeground, 0)
	} else {
		j.monitor.send(orderBackground, 0)
	}
}

// finish updates the row before the last output, which a stalled terminal can hold up for ever.
func (j *job) finish(end waitStatus, orphans bool) {
	j.session.End(new(end.code()), orphans)
	signal.Reset(syscall.SIGTERM)
	j.relay.Finish(end == 0)
	j.monitor.send(orderLeave, 0)
	_, _ = unix.Wait4(j.monitorPID, nil, 0, nil)
	endLike(end)
}
