package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"seance/internal/atomicfile"
)

// RetireDead is the one step by which a reader changes anything. It moves to the history the
// sessions that the listing found dead, wakes a stopped wrapper whose Hermes was killed so that it
// can do so itself, and makes the store private again.
func (l Listing) RetireDead() {
	_ = l.store.makePrivate() // The next launch reports a failure.
	for _, id := range l.dead {
		l.store.retireIfDead(id, false)
	}
}

// RetireAbandoned retires the session in this folder, whose wrapper has just died without a word.
func RetireAbandoned(dir string) {
	store, id := storeAt(filepath.Dir(filepath.Dir(dir))), filepath.Base(dir)
	if !filepath.IsAbs(dir) || filepath.Join(store.live, id) != dir || !isID(id) {
		return
	}
	mark(dir, markAbandoned)
	// A dying process closes its files one by one, and the lock may be among the last.
	if held, err := openFolder(dir); err == nil {
		for deadline := time.Now().Add(time.Second); !held.unlocked() && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		held.close()
	}
	store.retireIfDead(id, true)
}

// retireIfDead trusts no earlier look. justNow says that the caller saw the session die.
func (s Store) retireIfDead(id string, justNow bool) {
	path := filepath.Join(s.live, id)
	if !isID(id) {
		return
	}
	dir, err := openFolder(path)
	if err != nil {
		return
	}
	defer dir.close()
	journal, err := dir.openJournal()
	if err != nil {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > time.Minute && dir.unlocked() {
			_ = os.RemoveAll(path) // Killed in the instant between its folder and its journal.
		}
		return
	}
	defer unix.Close(journal)
	if !dir.unlocked() {
		dir.origin().wakeIfStranded()
		return
	}
	// Of several who try, one holds the journal and does the work.
	if errors.Is(flock(journal, unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return
	}
	if _, _, err := lastRecord(journal); !errors.Is(err, ErrNewerFormat) {
		s.retire(id, dir, justNow)
	}
}

// retire moves a session to the history, once nothing in its folder quotes it. Whoever is killed
// on the way leaves it among the live folders, for the next reader to retire.
func (s Store) retire(id string, dir folder, justNow bool) {
	path := filepath.Join(s.live, id)
	files, _ := names(path)
	for _, name := range files {
		unfinished, _ := filepath.Match(atomicfile.TemporaryPattern, name)
		if unfinished || name == nextFile || slices.Contains(channelFiles(), name) {
			_ = unix.Unlinkat(int(dir), name, 0)
		}
	}
	var last Record
	previous, current := unquote(path, previousFile, &last), unquote(path, journalFile, &last)
	if last.Row.ID == "" {
		if errors.Is(current.fault, os.ErrNotExist) || current.fault == nil {
			_ = os.RemoveAll(path) // It never had a row.
		}
		return
	}
	final := dir.epitaph(last, justNow)
	if final.Seq > last.Seq || len(current.after) == 0 {
		current.after = appendRecord(current.after, &final)
	}
	if previous.save() != nil || current.save() != nil {
		// A full disk has no room for a copy, and the past is what can be spared.
		_ = os.Remove(previous.path)
		if os.WriteFile(current.path, appendRecord(nil, &final), 0o600) != nil {
			return
		}
	}
	// The time leads the name, so that sorting and pruning need no file opened.
	_ = os.Rename(path, filepath.Join(s.ended, fmt.Sprintf("%016d-%s", max(final.Row.Since.UnixMicro(), 0), id)))
}

// rewrite is a journal, and what the history keeps of it.
type rewrite struct {
	path          string
	before, after []byte
	fault         error
}

// unquote keeps every record, so that a follower who is behind misses none. It notes the last.
func unquote(dir, name string, last *Record) rewrite {
	r := rewrite{path: filepath.Join(dir, name)}
	r.before, r.fault = os.ReadFile(r.path)
	r.after = make([]byte, 0, len(r.before))
	for *last = range recordsIn(r.before) {
		last.Row = last.Row.Unquoted()
		r.after = appendRecord(r.after, last)
	}
	return r
}

// save replaces the file instead of writing to it, so that a follower who holds it reads it whole.
func (r rewrite) save() error {
	if r.fault != nil && !errors.Is(r.fault, os.ErrNotExist) {
		return r.fault
	}
	if bytes.Equal(r.before, r.after) {
		return nil
	}
	return atomicfile.Write(r.path, r.after, nil)
}
