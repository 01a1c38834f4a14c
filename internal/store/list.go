package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"seance/status"
)

// Session is a row, and the folder that it was read from.
type Session struct {
	status.Row
	Dir string `json:"-"`

	seq int64
	// foundDead is when an end that nobody saw was noticed. The row then has its last sign of life.
	foundDead time.Time
}

func sessionOf(record *Record, dir string) Session {
	session := Session{Row: record.Row, Dir: dir, seq: record.Seq}
	if record.Signal == signalFoundDead {
		session.foundDead = record.At.Time
	}
	return session
}

// place returns where the session's folder is now: it may have been retired since it was read.
func (s Session) place() string {
	store := storeAt(filepath.Dir(filepath.Dir(s.Dir)))
	if _, err := os.Lstat(s.Dir); err != nil && filepath.Dir(s.Dir) == store.live {
		if name := store.endedName(filepath.Base(s.Dir)); name != "" {
			return filepath.Join(store.ended, name)
		}
	}
	return s.Dir
}

func (s *Session) ended() bool { return s.State == status.Exited }

// Listing is the sessions that could be read, most urgent first, and why others could not.
type Listing struct {
	Sessions   []Session
	Unreadable []error

	store Store
	dead  []string // The ids of what is among the live folders, and may not be live.
}

// List reads the live sessions and, if asked, the history. It never waits on a session, and
// changes nothing: see RetireDead.
func (s Store) List(history bool) (Listing, error) {
	listing, err := s.listLive()
	if history && err == nil {
		err = listing.addHistory()
	} else {
		listing.Sessions = slices.DeleteFunc(listing.Sessions, func(s Session) bool { return s.ended() })
	}
	sortByUrgency(listing.Sessions)
	return listing, err
}

// listLive reads the live folders, which may hold sessions that have ended.
func (s Store) listLive() (Listing, error) {
	ids, err := names(s.live)
	return s.listOnly(ids), err
}

func (s Store) listOnly(ids []string) Listing {
	listing := Listing{store: s}
	listing.Sessions, listing.dead = listing.gather(ids, s.readLive)
	return listing
}

func (l *Listing) addHistory() error {
	all, err := names(l.store.ended)
	history, _ := l.gather(all, l.store.readEnded)
	// One that ended during the listing was seen twice, and the later sight is right.
	retired := make(map[string]bool, len(history))
	for i := range history {
		retired[history[i].ID] = true
	}
	l.Sessions = append(history, slices.DeleteFunc(l.Sessions, func(s Session) bool { return retired[s.ID] })...)
	return err
}

// gather reads these folders, and also names those that hold no live session.
func (l *Listing) gather(all []string, read func(name string) (Session, error)) (sessions []Session, lifeless []string) {
	sessions, faults := make([]Session, len(all)), make([]error, len(all))
	inParallel(len(all), func(i int) { sessions[i], faults[i] = read(all[i]) })
	kept := 0
	for i, fault := range faults {
		if errors.Is(fault, ErrNewerFormat) {
			l.Unreadable = append(l.Unreadable, fmt.Errorf("cannot read session %s: %w", all[i], fault))
			continue
		}
		if fault != nil || sessions[i].ended() {
			lifeless = append(lifeless, all[i])
		}
		if fault == nil {
			sessions[kept] = sessions[i]
			kept++
		}
	}
	return sessions[:kept], lifeless
}

// inParallel does each of count jobs, on several cores once there are many.
func inParallel(count int, job func(i int)) {
	const perWorker = 32
	workers := min(runtime.GOMAXPROCS(0), 1+count/perWorker)
	work := func(first int) {
		for i := first; i < count; i += workers {
			job(i)
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
}

func sortByUrgency(sessions []Session) {
	slices.SortFunc(sessions, func(a, b Session) int { return status.ByUrgency(a.Row, b.Row) })
}

// readLive gives a session that died without a word the row that retiring it will record.
func (s Store) readLive(id string) (Session, error) {
	path := s.live + "/" + id
	dir, err := openFolder(path)
	if err != nil {
		return Session{}, err
	}
	defer dir.close()
	journal, err := dir.openJournal()
	if err != nil {
		return Session{}, err
	}
	defer unix.Close(journal)
	dead := dir.unlocked()
	record, _, err := lastRecord(journal)
	if err != nil {
		return Session{}, err
	}
	if dead || record.Row.State == status.Suspended && dir.origin().stranded() {
		record = dir.epitaph(record, false)
	}
	return sessionOf(&record, path), nil
}

func (s Store) readEnded(name string) (Session, error) {
	path := s.ended + "/" + name
	journal, err := openAt(unix.AT_FDCWD, path+"/"+journalFile, unix.O_RDONLY)
	if err != nil {
		return Session{}, err
	}
	defer unix.Close(journal)
	record, _, err := lastRecord(journal)
	if err == nil && record.Row.Ending == "" {
		_, at := parseEndedName(name)
		record.Row = endedByFirstRelease(path, record.Row, at)
	}
	return sessionOf(&record, path), err
}
