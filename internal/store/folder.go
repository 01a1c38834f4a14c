package store

import (
	"errors"

	"golang.org/x/sys/unix"
)

// folder is a session's folder, held open so that it is still found once it has been retired.
type folder int

func openFolder(path string) (folder, error) {
	fd, err := openAt(unix.AT_FDCWD, path, unix.O_RDONLY|unix.O_DIRECTORY)
	return folder(fd), err
}

func (f folder) close() { unix.Close(int(f)) }

// unlocked reports whether the folder's session is dead. The lock is taken before the journal is
// made, so the answer counts only once that has been seen.
func (f folder) unlocked() bool { return flock(int(f), unix.LOCK_SH|unix.LOCK_NB) == nil }

// openFirst opens the first of these files that is there.
func (f folder) openFirst(names ...string) (fd int, err error) {
	for _, name := range names {
		fd, err = openAt(int(f), name, unix.O_RDONLY)
		if err == nil {
			break
		}
	}
	return fd, err
}

// openJournal opens the current journal or, in the instant between two, the one before.
func (f folder) openJournal() (int, error) { return f.openFirst(journalFile, previousFile) }

// openAt never follows a link, nor waits as it would for a pipe in a file's place.
func openAt(dir int, name string, flags int) (int, error) {
	return unix.Openat(dir, name, flags|unix.O_CLOEXEC|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0o600)
}

func flock(fd, how int) error {
	for {
		if err := unix.Flock(fd, how); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
