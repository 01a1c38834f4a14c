package store

import (
	"errors"
	"math/rand/v2"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// A session's number is its own among all live sessions, whatever their names: only so can it stay
// fixed, and still tell apart two that a rename has given one name. It holds the number as a lock on
// a file, which its death frees.

// inOrder is how many numbers are handed out lowest first. Past that they are tried at random, in a
// range that widens, so that a launch never tries a thousand.
const inOrder = 32

// Number returns the session's number, which Publish chose.
func (j *Journal) Number() int { return j.number }

func (j *Journal) claimNumber() error {
	if j.number != 0 { // The store was deleted, perhaps with the file. If another has it by now, ids still differ.
		_ = j.lockNumber(j.number)
		return nil
	}
	for try, span := 1, inOrder; ; try++ {
		number := try
		if try > inOrder {
			span += span / 4
			number = inOrder + 1 + rand.IntN(span)
		}
		if err := j.lockNumber(number); !errors.Is(err, unix.EWOULDBLOCK) {
			return err
		}
	}
}

func (j *Journal) lockNumber(number int) error {
	fd, err := openAt(unix.AT_FDCWD, filepath.Join(j.store.numbers, strconv.Itoa(number)), unix.O_WRONLY|unix.O_CREAT)
	if err != nil {
		return err
	}
	if err := flock(fd, unix.LOCK_EX|unix.LOCK_NB); err != nil {
		unix.Close(fd)
		return err
	}
	j.releaseNumber()
	j.number, j.numberLock = number, fd
	return nil
}

func (j *Journal) releaseNumber() {
	if j.numberLock >= 0 {
		unix.Close(j.numberLock)
		j.numberLock = -1
	}
}
