package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"seance/internal/proc"
	"seance/status"
)

// maxHeld bounds the replaced journals that a reader who has fallen behind keeps open.
const maxHeld = 256

// tail is the reading end of one journal.
type tail struct {
	id      string
	dir     folder
	file    int   // Negative until the journal exists.
	later   []int // The journals after that one, held open so that their removal loses nothing.
	offset  int64
	last    Record
	refused bool

	// alert makes the guard look at the lock. It is nil until there is a guard.
	alert context.CancelFunc
	// resumed ends the wait for a suspended Hermes's death. It is nil while there is none.
	resumed context.CancelFunc
}

func (t *tail) close() {
	for _, fd := range append(t.later, t.file, int(t.dir)) {
		unix.Close(fd)
	}
	for _, cancel := range []context.CancelFunc{t.alert, t.resumed} {
		if cancel != nil {
			cancel()
		}
	}
}

// open opens the journal once it exists: after the last record, if that is known, or else from the
// oldest that there is.
func (t *tail) open() bool {
	if t.file >= 0 {
		return true
	}
	if file, err := t.dir.openFirst(journalFile); err == nil {
		if record, end, err := lastRecord(file); err == nil && record.Seq == t.last.Seq {
			t.file, t.offset, t.last = file, end, record
			return true
		}
		unix.Close(file)
	}
	file, err := t.dir.openFirst(previousFile, journalFile)
	if err == nil {
		t.file = file
	}
	return err == nil
}

// drain reports the records that are new, across any change of journal.
func (f *following) drain(t *tail) {
	for t.open() {
		// Asked first, so that the old journal is read after its last write.
		t.holdLater()
		replaced := len(t.later) > 0
		if before := t.last.Seq; !f.read(t) || t.last.Seq == before {
			f.readLast(t)
		}
		if len(t.later) == 0 {
			return
		} else if replaced {
			unix.Close(t.file)
			t.file, t.later, t.offset = t.later[0], t.later[1:], 0
		}
	}
}

// holdLater opens the journals that have followed those already held.
func (t *tail) holdLater() {
	newest := t.file
	if len(t.later) > 0 {
		newest = t.later[len(t.later)-1]
	}
	var held, named unix.Stat_t
	isOther := func(name string) bool {
		return unix.Fstatat(int(t.dir), name, &named, 0) == nil && named.Ino != held.Ino
	}
	if len(t.later) >= maxHeld || unix.Fstat(newest, &held) != nil || !isOther(journalFile) {
		return
	}
	for _, name := range []string{previousFile, journalFile} {
		if !isOther(name) {
			continue
		}
		if fd, err := t.dir.openFirst(name); err == nil {
			t.later = append(t.later, fd)
		}
	}
}

// read reports the whole lines past the offset, and whether all of them made sense.
func (f *following) read(t *tail) bool {
	sound := true
	for {
		n, _ := unix.Pread(t.file, f.buffer, t.offset)
		whole := f.buffer[:bytes.LastIndexByte(f.buffer[:max(n, 0)], '\n')+1]
		if len(whole) == 0 && n == len(f.buffer) {
			f.buffer = make([]byte, 2*n)
			continue
		}
		t.offset += int64(len(whole))
		for line := range bytes.Lines(whole) {
			if record, err := parseRecord(line); f.accept(t, err) {
				f.report(t, record)
			} else {
				sound = false
			}
		}
		if n < len(f.buffer) {
			return sound
		}
		t.holdLater()
	}
}

// readLast catches up with a journal that was emptied and begun again for want of room.
func (f *following) readLast(t *tail) {
	if size, err := unix.Seek(t.file, 0, unix.SEEK_END); err == nil {
		t.offset = min(t.offset, size)
	}
	if record, _, err := lastRecord(t.file); f.accept(t, err) {
		f.report(t, record)
	}
}

func (f *following) accept(t *tail, err error) bool {
	if errors.Is(err, ErrNewerFormat) && !t.refused && f.Warn != nil {
		t.refused = true
		f.Warn(fmt.Errorf("cannot follow session %s: %w", t.id, err))
	}
	return err == nil
}

func (f *following) report(t *tail, record Record) {
	if record.Seq <= t.last.Seq {
		return
	}
	missed := record.Seq - t.last.Seq - 1
	if missed > 0 && t.last.Seq > 0 && f.Warn != nil {
		f.Warn(fmt.Errorf("session %s: %d signals left its journal before they were read", t.id, missed))
	}
	f.note(t, record)
	if record.Changed || missed > 0 {
		f.Row(record.Row)
	}
}

// note takes a record as the last, and sees to it that an end which writes none is noticed.
func (f *following) note(t *tail, record Record) {
	t.last = record
	suspended := record.Row.State == status.Suspended
	if !suspended && t.resumed != nil {
		t.resumed()
		t.resumed = nil
	}
	if f.poll != nil {
		return
	}
	if t.alert == nil {
		f.guard(t, t.dir.origin().Supervisor)
	}
	if suspended && t.resumed == nil {
		f.awaitStranding(t)
	}
}

// guard reports the tail dead once its lock comes free. To wait for a lock takes a thread, so it
// first waits for the process that holds it, which takes none.
func (f *following) guard(t *tail, holder proc.ID) {
	var quiet context.Context
	quiet, t.alert = context.WithCancel(f.ctx)
	go func() {
		holder.Await(quiet)
		if f.ctx.Err() == nil {
			_ = flock(int(t.dir), unix.LOCK_SH) // If it fails, there is no lock to show life either.
		}
		select {
		case f.dead <- t:
		case <-f.returned:
			t.close()
		}
	}()
}

// suspect has the guard look at the lock now, since the folder may have ended before its process.
func (f *following) suspect(t *tail) {
	if t.alert == nil {
		f.guard(t, proc.ID{})
	}
	t.alert()
}

// awaitStranding watches the Hermes of a wrapper that is stopped with it, and has no monitor to do so.
func (f *following) awaitStranding(t *tail) {
	var suspension context.Context
	suspension, t.resumed = context.WithCancel(f.ctx)
	if origin := t.dir.origin(); origin.Terminal == "" {
		go func() {
			if origin.Hermes.Await(suspension) {
				origin.wakeIfStranded()
			}
		}()
	}
}
