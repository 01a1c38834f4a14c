package store

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Contents returns the paths that hold all that is stored, and nothing else. That is the root
// itself, unless it holds the user's files too, or is one end of a link that the user made.
func (s Store) Contents() []string {
	all, _ := names(s.root)
	slices.Sort(all)
	var ours []string
	for _, name := range all {
		if path := filepath.Join(s.root, name); name == CheckedFolder || name == StartingLock || isMachineFolder(path) {
			ours = append(ours, path)
		}
	}
	if len(ours) == len(all) && !s.isLinked() {
		return []string{s.root}
	}
	return ours
}

func isMachineFolder(path string) bool {
	if !isID(filepath.Base(path)) {
		return false
	}
	inside, _ := names(path)
	return slices.Contains(inside, "live") || slices.Contains(inside, "ended")
}

// isLinked reports whether the root is a link, or one in the usual place leads to it.
func (s Store) isLinked() bool {
	home, _ := os.UserHomeDir()
	root, _ := os.Stat(s.root)
	return slices.ContainsFunc([]string{s.root, filepath.Join(home, usualBase, "seance")}, func(path string) bool {
		_, notLink := os.Readlink(path)
		target, _ := os.Stat(path)
		return notLink == nil && os.SameFile(target, root)
	})
}

// Purge removes all that is stored. Sessions that are still live go on, unlisted.
func (s Store) Purge() error {
	machines, _ := names(s.root)
	for _, machine := range slices.DeleteFunc(machines, func(name string) bool { return !isID(name) }) {
		live := storeAt(filepath.Join(s.root, machine)).live
		ids, _ := names(live)
		for _, id := range ids {
			if journal, err := openAt(unix.AT_FDCWD, filepath.Join(live, id, journalFile), unix.O_RDONLY); err == nil {
				_ = unix.Fchmod(journal, purgedMode)
				unix.Close(journal)
			}
		}
	}
	var faults []error
	for _, path := range s.Contents() {
		faults = append(faults, os.RemoveAll(path))
	}
	return errors.Join(faults...)
}
