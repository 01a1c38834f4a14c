package supervisor

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"seance/internal/session"
	"seance/internal/store"
	"seance/internal/trace"
	"seance/pty"
	"seance/status"
)

const (
	// foregroundPoll applies only in the background: a shell's fg sends a running job no signal.
	foregroundPoll = 100 * time.Millisecond
	// lastWordsTime is how long the row's end waits for the program's last output, and the reports in it.
	lastWordsTime = 500 * time.Millisecond
)

// job is the program on a pseudo-terminal, as the wrapper sees it.
type job struct {
	session    *session.Session
	relay      *pty.Relay
	monitor    channel
	monitorPID int
	signals    chan os.Signal
	background bool
}

// runOnTerminal returns only if the program could not be started this way.
func (l launch) runOnTerminal(s *session.Session) error {
	outer, err := pty.OpenTerminal("/dev/tty")
	if err != nil {
		return err
	}
	if l.command().OneShot {
		outer.Share()
	}
	j := &job{session: s}
	j.relay, err = pty.NewRelay(outer)
	if err != nil {
		return err
	}
	j.monitorPID, j.monitor, err = l.startMonitor(outer, j.relay, s.Environment())
	if err != nil {
		return err
	}
	// The rest is made ready while the monitor starts up.
	s.Attach(j.relay)
	err = l.prepare(s)
	if err == nil {
		j.signals = subscribe(append(passedOn(), syscall.SIGCONT)...)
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
		return errors.New("the monitor ended before it started the program")
	case report.kind == reportFailed:
		j.giveUp()
		l.failed(syscall.Errno(report.value))
	default:
		trace.Printf(asWrapper, "started %d on %s", report.value, j.relay.Follower().Name())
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

// dismissMonitor closes the pseudo-terminal first: on macOS a session leader's exit waits, with
// no limit, for its terminal's output to be read.
func (j *job) dismissMonitor() {
	j.monitor.send(orderLeave, 0)
	j.relay.HangUp()
	_, _ = unix.Wait4(j.monitorPID, nil, 0, nil)
}

// supervise returns how the program ended, and whether it left processes behind.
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
			trace.Printf(asWrapper, "lost the terminal")
			lost = nil
			store.MarkHungUp(j.session.Folder())
			j.relay.HangUp()
		case report, alive := <-reports:
			switch change := waitStatus(report.value); {
			case !alive: // The monitor was killed, and the kernel has hung up on the program.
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
	noteSignal(j.session, arrived)
	switch {
	case arrived == syscall.SIGWINCH && j.relay.Resize(): // The kernel has passed it on.
	case arrived == syscall.SIGCONT:
		j.resume(false)
	case arrived == syscall.SIGHUP || fromTerminal(arrived):
		j.monitor.send(orderSignalGroup, uint32(arrived))
	default:
		j.monitor.send(orderSignal, uint32(arrived))
	}
}

// suspend stops us as the program stopped, so that the shell takes over, and returns after fg or bg.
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

// resume brings the relay and the program in line with whether we now have the terminal.
func (j *job) resume(stopped bool) {
	foreground, _ := j.relay.Start() // It has started once, and needs no more than it did then.
	if !stopped && j.background != foreground {
		return
	}
	j.background = !foreground
	if foreground {
		j.monitor.send(orderForeground, 0)
	} else {
		j.monitor.send(orderBackground, 0)
	}
}

// finish ends the row even if a stalled terminal holds up the last output for ever.
func (j *job) finish(end waitStatus, orphans bool) {
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		j.relay.Drain()
	}()
	select {
	case <-drained:
	case <-time.After(lastWordsTime):
	}
	j.session.End(new(end.code()), orphans)
	signal.Reset(syscall.SIGTERM)
	<-drained
	j.relay.Finish(end == 0)
	j.dismissMonitor()
	trace.Printf(asWrapper, "the program %v", end)
	endLike(end)
}
