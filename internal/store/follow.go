package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"seance/status"
)

const (
	// pollEvery applies only where the system has no file watches left to give.
	pollEvery = 50 * time.Millisecond
	// recheckEvery applies beside watches that can miss a change.
	recheckEvery = 500 * time.Millisecond
)

// Follower reports sessions as they change.
type Follower struct {
	// Only limits it to these ids, which are reported even if they have ended. Empty means all.
	Only []string
	// Row receives the current rows, most urgent first, and then every change, in order.
	Row func(status.Row)
	// Warn, if set, receives faults that do not end the following.
	Warn func(error)
}

type following struct {
	Follower
	ctx      context.Context
	store    Store
	watcher  *fsnotify.Watcher // Nil once there are no watches to be had.
	poll     <-chan time.Time  // Nil while watches tell all.
	tails    map[string]*tail
	finished map[string]bool
	dead     chan *tail
	returned chan struct{}
	buffer   []byte
}

// Follow runs the follower until the context ends. It retires the sessions that it finds dead.
func (s Store) Follow(ctx context.Context, follower Follower) error {
	if err := s.prepare(); err != nil {
		return err
	}
	f := s.newFollowing(ctx, follower)
	defer f.release()
	current := f.reportCurrent()
	// Most waits are over by now, and setting up a thousand watches costs several listings.
	if ctx.Err() == nil {
		f.startWatching(watchesCanMiss)
		f.run(current)
	}
	return nil
}

func (s Store) newFollowing(ctx context.Context, follower Follower) *following {
	return &following{
		Follower: follower, ctx: ctx, store: s, tails: map[string]*tail{}, finished: map[string]bool{},
		dead: make(chan *tail), returned: make(chan struct{}),
	}
}

// reportCurrent reports the current rows, and returns those sessions that are still live.
func (f *following) reportCurrent() []Session {
	ids := slices.DeleteFunc(slices.Clone(f.Only), func(id string) bool { return !isID(id) })
	if len(f.Only) == 0 {
		ended, _ := names(f.store.ended)
		for _, name := range ended {
			id, _ := parseEndedName(name)
			f.finished[id] = true
		}
		ids, _ = names(f.store.live)
	}
	listing := f.store.listOnly(ids)
	listing.RetireDead()
	sessions := listing.Sessions
	if len(sessions) < len(f.Only) {
		sessions = append(sessions, f.missingFrom(sessions)...)
	}
	sortByUrgency(sessions)
	for i := range sessions {
		if sessions[i].ended() {
			f.finished[sessions[i].ID] = true
		}
		if !sessions[i].ended() || len(f.Only) > 0 {
			f.Row(sessions[i].Row)
		}
	}
	return slices.DeleteFunc(sessions, func(s Session) bool { return s.ended() })
}

// missingFrom returns those of Only that have no live folder: from the history, or as bare ended rows.
func (f *following) missingFrom(listed []Session) (missing []Session) {
	seen := map[string]bool{}
	for i := range listed {
		seen[listed[i].ID] = true
	}
	for _, id := range f.Only {
		if _, err := os.Lstat(filepath.Join(f.store.live, id)); seen[id] || isID(id) && err == nil {
			continue
		}
		session, _ := f.store.ByID(id)
		session.ID = id
		session.Row = session.Ended(time.Now())
		missing = append(missing, session)
	}
	return missing
}

func (f *following) startWatching(canMiss bool) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		f.stopWatching()
		return
	}
	f.watcher = watcher
	if canMiss {
		f.poll = time.Tick(recheckEvery)
	}
	if len(f.Only) == 0 {
		f.watch(f.store.live)
		f.watch(f.store.ended)
	}
}

// run takes up each session after the row that was reported, and follows until the context ends.
func (f *following) run(current []Session) {
	f.buffer = make([]byte, 256<<10)
	for i := 0; i < len(current) && f.ctx.Err() == nil; i++ {
		f.takeUp(current[i].ID, Record{Seq: current[i].seq, At: current[i].Since, Row: current[i].Row})
	}
	for i := 0; i < len(f.Only) && f.ctx.Err() == nil; i++ {
		f.takeUp(f.Only[i], Record{}) // One that had no row to report.
	}
	f.adoptNew()
	for f.ctx.Err() == nil {
		f.step()
	}
}

// takeUp follows a session from after the given record, wherever its folder is by now.
func (f *following) takeUp(id string, last Record) {
	if f.adopt(id, filepath.Join(f.store.live, id), last) {
		return
	}
	if name := f.store.endedName(id); name == "" || !f.adopt(id, filepath.Join(f.store.ended, name), last) {
		f.finished[id] = true
		last.Row.ID = id
		f.Row(last.Row.Ended(time.Now()))
	}
}

// step waits for one thing to happen, and reports what follows from it.
func (f *following) step() {
	var events <-chan fsnotify.Event
	var faults <-chan error
	if f.watcher != nil {
		events, faults = f.watcher.Events, f.watcher.Errors
	}
	select {
	case <-f.ctx.Done():
	case t := <-f.dead:
		if f.ctx.Err() == nil {
			f.finish(t)
		} else {
			t.close()
		}
	case <-f.poll:
		f.rescan()
	case <-faults: //nolint:errcheck // Whatever went wrong, as when the kernel's queue overflows, looking again mends it.
		f.rescan()
	case event := <-events:
		f.handle(event)
	}
}

func (f *following) handle(event fsnotify.Event) {
	parent, name := filepath.Dir(event.Name), filepath.Base(event.Name)
	switch {
	case event.Name == f.store.live:
		f.stopWatching() // Someone deleted the store, and its watches with it.
	case parent == f.store.ended && event.Has(fsnotify.Create):
		id, _ := parseEndedName(name)
		f.adopt(id, event.Name, Record{}) // It may have come and gone before we looked.
	case parent == f.store.live && event.Has(fsnotify.Create):
		f.adopt(name, event.Name, Record{})
	case parent == f.store.live && f.tails[name] != nil && event.Has(fsnotify.Rename|fsnotify.Remove):
		f.suspect(f.tails[name])
	case name == journalFile && f.tails[filepath.Base(parent)] != nil:
		t := f.tails[filepath.Base(parent)]
		f.drain(t)
		if event.Has(fsnotify.Remove) {
			f.suspect(t)
		}
	}
}

func (f *following) watch(path string) {
	if f.watcher == nil {
		return
	}
	if err := f.watcher.Add(path); err != nil && !errors.Is(err, os.ErrNotExist) {
		f.stopWatching()
	}
}

func (f *following) stopWatching() {
	if f.watcher != nil {
		// Closing inotify waits on the kernel for milliseconds, which no caller should.
		go f.watcher.Close()
	}
	f.watcher, f.poll = nil, time.Tick(pollEvery)
}

func (f *following) release() {
	f.stopWatching()
	close(f.returned)
	for _, t := range f.tails {
		if t.alert == nil { // Any other is its guard's to close.
			t.close()
		}
	}
}

// rescan does by looking what watches and waits otherwise do.
func (f *following) rescan() {
	f.adoptNew()
	for _, t := range f.tails {
		f.drain(t)
		if t.file >= 0 && t.dir.unlocked() {
			f.suspect(t)
		} else if t.last.Row.State == status.Suspended {
			t.dir.origin().wakeIfStranded()
		}
	}
}

func (f *following) adoptNew() {
	if len(f.Only) > 0 {
		return
	}
	live, _ := names(f.store.live)
	for _, id := range live {
		f.adopt(id, filepath.Join(f.store.live, id), Record{})
	}
	ended, _ := names(f.store.ended)
	for _, name := range ended {
		id, _ := parseEndedName(name)
		f.adopt(id, filepath.Join(f.store.ended, name), Record{})
	}
}

// adopt starts to follow a folder, from after the given record.
func (f *following) adopt(id, path string, last Record) bool {
	if f.tails[id] != nil || f.finished[id] {
		return true
	}
	dir, err := openFolder(path)
	if err != nil {
		return false
	}
	t := &tail{id: id, dir: dir, file: -1}
	f.tails[id] = t
	if filepath.Dir(path) == f.store.live {
		f.watch(path)
	}
	if last.Seq > 0 {
		f.note(t, last)
	}
	f.drain(t)
	if t.file >= 0 && dir.unlocked() {
		f.suspect(t)
	}
	return true
}

// finish handles a lock that came free: the session ended, or moved to a new folder.
func (f *following) finish(t *tail) {
	f.drain(t)
	defer t.close()
	delete(f.tails, t.id)
	path := filepath.Join(f.store.live, t.id)
	if again, err := openFolder(path); err == nil {
		republished := !again.unlocked()
		again.close()
		if republished && f.adopt(t.id, path, t.last) {
			return
		}
	}
	f.finished[t.id] = true
	f.store.retireIfDead(t.id, true)
	f.drain(t)
	// Another reader may still be retiring it, or the folder be gone.
	if t.last.Seq > 0 && t.last.Row.State != status.Exited {
		f.Row(t.dir.epitaph(t.last, true).Row)
	}
}
