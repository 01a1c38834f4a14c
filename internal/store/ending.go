package store

import (
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"seance/status"
)

// A mark is an empty file in a session's folder, which even a full disk has room for. It says why
// the session is about to end, and when that began.
const (
	markKilled    = "killed"
	markHungUp    = "hung-up"
	markAbandoned = "abandoned" // Its monitor saw the wrapper die.

	// markLife is how long a mark explains an end. A session may outlive a hang-up, as under nohup.
	markLife = time.Minute
)

// The signals of the last record of a session that could not write its own.
const (
	signalDied      = "died"       // At a known time.
	signalFoundDead = "found-dead" // At some time since the record before.
)

// MarkKilled says that `seance kill` is about to end the session, and returns the way to take that back.
func (s Session) MarkKilled() (unmark func()) {
	mark(s.Dir, markKilled)
	return func() { _ = unix.Unlink(filepath.Join(s.Dir, markKilled)) }
}

// MarkHungUp says that the session in this folder has lost its terminal.
func MarkHungUp(dir string) { mark(dir, markHungUp) }

// HungUp reports whether the session has just lost its terminal.
func (s Session) HungUp() bool {
	dir, err := openFolder(s.Dir)
	if err != nil {
		return false
	}
	defer dir.close()
	_, recent := dir.marked(markHungUp, time.Now())
	return recent
}

func mark(path, name string) {
	dir, err := openFolder(path)
	if err != nil {
		return
	}
	defer dir.close()
	if _, recent := dir.marked(name, time.Now()); recent {
		return // The first says when it began.
	}
	// Without the mark, the ending is told from the exit code alone.
	if fd, err := openAt(int(dir), name, unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC); err == nil {
		unix.Close(fd)
	}
}

// marked returns when a mark was made, and whether it can explain an end at the given time.
func (f folder) marked(name string, end time.Time) (time.Time, bool) {
	var stat unix.Stat_t
	if unix.Fstatat(int(f), name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return time.Time{}, false
	}
	at := time.Unix(stat.Mtim.Unix())
	return at, end.Sub(at) < markLife
}

// evidence is all that is known of how a session ended.
type evidence struct {
	killed, hungUp bool
	recorded       bool // The session wrote its own end.
	code           *int // Nil for a Hermes that no wrapper started.
	midTurn        bool
	// swept is true if more than the wrapper went at once: the machine, or the wrapper and its monitor.
	swept bool
}

func (e evidence) ending() status.Ending {
	diedOf := func(signal syscall.Signal) bool { return e.code != nil && *e.code == 128+int(signal) }
	switch {
	case e.killed:
		return status.Killed
	case e.hungUp || e.swept || diedOf(syscall.SIGHUP):
		return status.CutOff
	case !e.recorded || e.code == nil && e.midTurn:
		return status.Crashed
	case e.code == nil || *e.code == 0 || diedOf(syscall.SIGINT) || diedOf(syscall.SIGTERM):
		return status.Quit
	}
	return status.Crashed
}

// marks reads the marks that can explain an end at the given time, and returns the time of the one that does.
func (f folder) marks(end time.Time) (evidence, time.Time) {
	if at, killed := f.marked(markKilled, end); killed {
		return evidence{killed: true}, at
	}
	if at, hungUp := f.marked(markHungUp, end); hungUp {
		return evidence{hungUp: true}, at
	}
	return evidence{}, time.Time{}
}

func inTurn(row *status.Row) bool {
	return row.State == status.NeedsInput || row.State == status.Running && row.Confirmed
}

// exited completes the row of a session that recorded its own end. It was last in a turn at the
// given time: a signal makes Hermes stop its turn first, and exit afterwards.
func (f folder) exited(row status.Row, lastInTurn time.Time) status.Row {
	known, began := f.marks(row.Since.Time)
	known.recorded, known.code = true, row.ExitCode
	stoppedForIt := !began.IsZero() && lastInTurn.After(began) && row.Outcome != status.Completed
	known.midTurn = !lastInTurn.Before(row.Since.Time) || stoppedForIt
	row.Ending, row.MidTurn = known.ending(), known.midTurn
	return row.Unquoted()
}

// epitaph returns the last record of a session that has died: the given one if that tells its end,
// or else one to follow it. justNow says that the caller saw it die.
func (f folder) epitaph(last Record, justNow bool) Record {
	if last.Row.State == status.Exited {
		if last.Row.Ending == "" {
			last.Row = f.exited(last.Row, time.Time{})
		}
		return last
	}
	origin, now := f.origin(), time.Now()
	monitored := origin.Parent.Alive() // Asked first: a monitor leaves its mark before it goes.
	abandonedAt, abandoned := f.marked(markAbandoned, last.At.Time)
	end, timed := last.At.Time, true
	switch {
	case abandoned:
		end = abandonedAt
	case justNow || monitored:
		end = now
	default:
		timed = false
	}
	known, began := f.marks(end)
	if !timed && !began.IsZero() {
		end, timed = slices.MaxFunc([]time.Time{end, began}, time.Time.Compare), true
	}
	known.midTurn = inTurn(&last.Row)
	known.swept = !abandoned && !monitored && (origin.Terminal != "" || origin.fromEarlierBoot())
	record := Record{
		Version: formatVersion, Seq: last.Seq + 1, At: status.Time{Time: now}, Source: status.Process,
		Signal: signalFoundDead, Changed: true, Row: last.Row.Ended(end),
	}
	if timed {
		record.Signal = signalDied
	}
	record.Row.Ending, record.Row.MidTurn = known.ending(), known.midTurn
	return record
}

// endedByFirstRelease completes a row that was retired with no ending. How a session died that
// could not say so is unknown.
func endedByFirstRelease(path string, row status.Row, at time.Time) status.Row {
	dir, err := openFolder(path)
	if err != nil {
		return row.Ended(at)
	}
	defer dir.close()
	if row.State == status.Exited {
		return dir.exited(row, time.Time{})
	}
	row.MidTurn = inTurn(&row)
	return row.Ended(at)
}
