package store

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// inOrder is how many numbers are handed out lowest first. Past that they are tried at random, in a
// range that widens, so that a launch never tries a thousand.
const inOrder = 32

// number tells a session apart from the live ones of its name. It is held as a lock on a file, which
// the session's death frees.
type number struct {
	value int
	name  string
	path  string // Of the file that is locked, or "".
	lock  int
}

// Number returns the session's number, from its first record on.
func (j *Journal) Number() int { return j.number.value }

// claim holds a number under this name: the one that it has, unless a rename finds that taken.
func (n *number) claim(folder, name string) {
	if n.path != "" && n.name == name {
		return
	}
	n.release()
	n.name = name
	wanted := max(n.value, 1)
	for try, span := 1, inOrder; errors.Is(n.take(folder, wanted), unix.EWOULDBLOCK); try++ {
		wanted = try
		if try > inOrder {
			span += span / 4
			wanted = inOrder + 1 + rand.IntN(span)
		}
	}
	n.value = wanted // Even if no file could be made: ids still differ.
}

func (n *number) take(folder string, value int) error {
	hash := fnv.New64a()
	hash.Write([]byte(n.name))
	path := filepath.Join(folder, fmt.Sprintf("%x-%d", hash.Sum64(), value))
	fd, err := openAt(unix.AT_FDCWD, path, unix.O_WRONLY|unix.O_CREAT)
	if err != nil {
		return err
	}
	var stat unix.Stat_t
	err = flock(fd, unix.LOCK_EX|unix.LOCK_NB)
	if err == nil && unix.Fstat(fd, &stat) == nil && stat.Nlink == 0 {
		err = unix.EWOULDBLOCK // Its last holder removed it between our open and our lock.
	}
	if err != nil {
		unix.Close(fd)
		return err
	}
	n.path, n.lock = path, fd
	return nil
}

func (n *number) release() {
	if n.path == "" {
		return
	}
	var stat unix.Stat_t
	if unix.Fstat(n.lock, &stat) == nil && stat.Nlink > 0 { // Or the name is by now another's file.
		_ = unix.Unlink(n.path)
	}
	unix.Close(n.lock)
	n.path = ""
}
