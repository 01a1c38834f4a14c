// Package store keeps a folder for each session: its journal, pipe and socket.
// docs/storage.md describes the layout and the format.
package store

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"seance/internal/config"
)

// The files in a session's folder.
const (
	journalFile  = "journal"
	previousFile = "journal.previous"
	nextFile     = "journal.next"
	originFile   = "origin"
	PipeFile     = "pipe"
	OrdersFile   = "orders"
	SocketFile   = "socket"
)

// What the root holds beside each machine's folder.
const (
	CheckedFolder = "checked"
	StartingLock  = "starting.lock"
)

// usualBase is where in the home the state is kept, without XDG_STATE_HOME.
const usualBase = ".local/state"

// channelFiles are those that mean something only while their session listens.
func channelFiles() []string { return []string{PipeFile, OrdersFile, SocketFile} }

// The variables by which a process knows the session that it runs in.
const (
	SessionVariable = "SEANCE_SESSION" // Its id.
	PipeVariable    = "SEANCE_PIPE"    // The pipe in its folder.
	// ReportedVariable is the plugin's: the PID of each Hermes above that no wrapper started.
	ReportedVariable = "SEANCE_REPORTED"
)

// ErrAnothersHome marks a state folder that is, or would be made, in another user's folder.
var ErrAnothersHome = errors.New("it belongs to another user; set XDG_STATE_HOME to a folder of your own")

// Store is this user's sessions on this machine.
type Store struct {
	root    string // Shared by the machines that share a home.
	live    string
	ended   string
	numbers string
}

// Open locates the store, and changes nothing.
func Open() (Store, error) {
	root, err := config.Dir("XDG_STATE_HOME", usualBase)
	if err != nil {
		return Store{}, fmt.Errorf("cannot find the state folder: %w", err)
	}
	return openRoot(root)
}

// OpenFor locates the store of another process, by its environment.
func OpenFor(getenv func(name string) string) (Store, error) {
	base := getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) {
		base = filepath.Join(getenv("HOME"), usualBase)
	}
	if !filepath.IsAbs(base) {
		return Store{}, errors.New("cannot find the state folder: the process has no $HOME")
	}
	return openRoot(filepath.Join(base, "seance"))
}

func openRoot(root string) (Store, error) {
	hash := fnv.New32a()
	hash.Write(machineIdentity())
	store := storeAt(filepath.Join(root, fmt.Sprintf("%08x", hash.Sum32())))
	return store, store.checkOwner()
}

func storeAt(machine string) Store {
	return Store{filepath.Dir(machine), filepath.Join(machine, "live"), filepath.Join(machine, "ended"), filepath.Join(machine, "numbers")}
}

// Root returns the folder that holds everything stored.
func (s Store) Root() string { return s.root }

// checkOwner makes sure that no other user can redirect what lies below the root.
func (s Store) checkOwner() error {
	for _, stat := range []func(string) (fs.FileInfo, error){os.Lstat, os.Stat} {
		info, err := stat(s.root)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return checkPlaceFor(s.root)
		case err != nil:
			return fmt.Errorf("cannot use the state folder: %w", err)
		case owner(info) != os.Geteuid():
			return fmt.Errorf("cannot use %s: %w", s.root, ErrAnothersHome)
		}
	}
	// A root that was once open to others may hold links that they planted.
	for _, dir := range []string{filepath.Dir(s.live), s.live, s.ended, s.numbers} {
		if info, err := os.Lstat(dir); err == nil && (!info.IsDir() || owner(info) != os.Geteuid()) {
			return fmt.Errorf("cannot use %s: it is not a folder of your own; remove it", dir)
		}
	}
	return nil
}

// checkPlaceFor looks at the folder in which a path would be made. Under `sudo -E`, root's private
// folders there would lock the user out of their own.
func checkPlaceFor(path string) error {
	place := filepath.Dir(path)
	info, err := os.Stat(place)
	switch {
	case err != nil && place != path:
		return checkPlaceFor(place)
	case err == nil && !mayBuildIn(owner(info), info.Mode(), os.Geteuid()):
		return fmt.Errorf("cannot use %s: %w", place, ErrAnothersHome)
	}
	return nil
}

// mayBuildIn allows the user's own folders, the system's, and those that all share, such as /tmp.
func mayBuildIn(owner int, mode fs.FileMode, user int) bool {
	return owner == user || owner == 0 || mode&fs.ModeSticky != 0
}

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// prepare creates the store's folders, for one who is about to write or watch.
func (s Store) prepare() error {
	if err := s.checkOwner(); err != nil {
		return err
	}
	for _, dir := range []string{s.live, s.ended, s.numbers} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return fmt.Errorf("cannot create the state folder: %w", err)
		}
	}
	if err := s.makePrivate(); err != nil {
		return fmt.Errorf("cannot make the state folder private: %w", err)
	}
	return s.checkOwner() // Only now can nobody else add to it.
}

func (s Store) makePrivate() error {
	info, err := os.Stat(s.root)
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	return os.Chmod(s.root, info.Mode().Perm()&0o700)
}

// isID reports whether text has the form of a session's id. No other text becomes part of a path.
func isID(text string) bool {
	return len(text) == 8 && strings.Trim(text, "0123456789abcdef") == ""
}

// names lists a folder, which is empty if it does not exist.
func names(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot list sessions: %w", err)
	}
	defer folder.Close()
	return folder.Readdirnames(-1)
}
