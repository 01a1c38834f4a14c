package store

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"seance/status"
)

// purgedMode is given to a journal before it is deleted on purpose. Its writer, which still has it
// open, sees that, and does not put it back.
const purgedMode = 0o400

// journalLimit is where a journal gives way to a new one. The one before is kept, so that a
// reader may fall this far behind and lose nothing.
const journalLimit = 4 << 20

// Journal is the writing end of one session's folder. Its lock is the session's proof of life.
type Journal struct {
	ID      string
	store   Store
	dir     *os.File
	file    *os.File
	size    int
	seq     int64
	deleted bool

	number number

	inTurn     bool
	lastInTurn time.Time

	pending []byte
	lastAt  int // Where the last pending record starts.
}

// NewJournal chooses the id of a new session.
func (s Store) NewJournal() *Journal {
	return &Journal{ID: fmt.Sprintf("%08x", rand.Uint32()), store: s}
}

// Publish creates and locks the folder, at first or after someone deleted it or its journal. The
// session is listed from its first record on.
func (j *Journal) Publish() error {
	if err := j.store.prepare(); err != nil {
		return err
	}
	dir := j.dir
	var err error
	if j.hasFolder() {
		for _, name := range channelFiles() { // The caller makes them anew.
			_ = os.Remove(filepath.Join(j.Path(), name))
		}
	} else {
		dir, err = j.makeFolder()
	}
	if err != nil {
		return fmt.Errorf("cannot create the session's folder in %s: %w", j.store.root, cause(err))
	}
	file, err := j.startJournal()
	if err != nil {
		if dir != j.dir {
			_ = os.RemoveAll(j.Path())
			dir.Close()
		}
		return fmt.Errorf("cannot write in %s: %w", j.store.root, cause(err))
	}
	j.number.release() // Its file may have been deleted too. The next record claims it again.
	j.file.Close()
	if dir != j.dir {
		j.dir.Close()
	}
	j.dir, j.file, j.size, j.deleted = dir, file, 0, false
	return nil
}

// cause leaves out the path of a file that the user never named.
func cause(err error) error {
	if errno, is := errors.AsType[unix.Errno](err); is {
		return errno
	}
	return err
}

// hasFolder reports whether the folder that we hold is still in its place.
func (j *Journal) hasFolder() bool {
	held, err := j.dir.Stat()
	named, missing := os.Lstat(j.Path())
	return err == nil && missing == nil && os.SameFile(held, named)
}

// makeFolder locks the folder before it has a journal: one with a journal and no lock has ended.
func (j *Journal) makeFolder() (*os.File, error) {
	if err := os.Mkdir(j.Path(), 0o700); err != nil {
		return nil, err
	}
	dir, err := os.Open(j.Path())
	if err == nil {
		err = flock(int(dir.Fd()), unix.LOCK_EX)
	}
	if err != nil {
		dir.Close()
		_ = os.Remove(j.Path())
		return nil, err
	}
	return dir, nil
}

// startJournal first tries for room, since a full disk still takes empty files.
func (j *Journal) startJournal() (*os.File, error) {
	const roomNeeded = 8 << 10 // A block each for the origin and the journal.
	trial := filepath.Join(j.Path(), nextFile)
	err := os.WriteFile(trial, make([]byte, roomNeeded), 0o600)
	_ = os.Remove(trial)
	if err != nil {
		return nil, err
	}
	return j.create(journalFile)
}

// Path returns the session's folder while it lives.
func (j *Journal) Path() string { return filepath.Join(j.store.live, j.ID) }

// Dir returns the open folder.
func (j *Journal) Dir() *os.File { return j.dir }

// Deleted reports whether the last Flush found that someone had removed the journal, other than by a purge.
func (j *Journal) Deleted() bool { return j.deleted }

func (j *Journal) create(name string) (*os.File, error) {
	return os.OpenFile(filepath.Join(j.Path(), name), os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_TRUNC|unix.O_NOFOLLOW, 0o600)
}

// Add queues a record for the next Flush. It fills in the row's number and, at the exit, its ending.
func (j *Journal) Add(record Record) {
	j.seq++
	j.number.claim(j.store.numbers, record.Row.Name)
	record.Version, record.Seq, record.Row.Number = formatVersion, j.seq, j.number.value
	if j.inTurn {
		j.lastInTurn = record.At.Time
	}
	switch record.Row.State {
	case status.Exited:
		record.Row = j.folder().exited(record.Row, j.lastInTurn)
	case status.Suspended: // A turn stands still, and is no more over than it was.
	default:
		j.inTurn = inTurn(&record.Row)
	}
	j.lastAt = len(j.pending)
	j.pending = appendRecord(j.pending, &record)
}

func (j *Journal) folder() folder { return folder(j.dir.Fd()) }

// Flush writes the queued records. Where it cannot, as on a full disk, it gives up the past
// to make room for the present, and failing that leaves no row rather than a stale one.
func (j *Journal) Flush() {
	records := j.pending
	if len(records) == 0 {
		return
	}
	j.pending = records[:0]
	var stat unix.Stat_t
	err := unix.Fstat(int(j.file.Fd()), &stat)
	j.deleted = err == nil && stat.Nlink == 0 && stat.Mode&0o777 != purgedMode
	if int(stat.Size) != j.size { // It may end in half a line, which must not swallow the next.
		_, _ = j.file.WriteString("\n")
		j.size = int(stat.Size) + 1
	}
	if j.size+len(records) > journalLimit {
		err = j.rotate(records)
	} else {
		_, err = j.file.Write(records)
		j.size += len(records)
	}
	if err != nil {
		_ = os.Remove(filepath.Join(j.Path(), previousFile))
		_ = j.file.Truncate(0)
		j.size, _ = j.file.Write(records[j.lastAt:])
	}
}

// rotate starts a new journal, which has records in it from the moment that it has its name.
func (j *Journal) rotate(records []byte) error {
	next, err := j.create(nextFile)
	if err != nil {
		return err
	}
	current := filepath.Join(j.Path(), journalFile)
	_, err = next.Write(records)
	if err == nil {
		err = errors.Join(os.Rename(current, filepath.Join(j.Path(), previousFile)), os.Rename(next.Name(), current))
	}
	if err != nil {
		next.Close()
		_ = os.Remove(next.Name())
		return err
	}
	j.file.Close()
	j.file, j.size = next, len(records)
	return nil
}

// Close moves the session to the history, or removes it if it never had a row.
func (j *Journal) Close() {
	j.Flush()
	if j.hasFolder() {
		j.store.retire(j.ID, j.folder(), true)
		j.store.prune(time.Now())
	}
	j.file.Close()
	j.dir.Close()
	j.number.release()
}
