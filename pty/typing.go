package pty

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// typingPatience is how long a program may leave typed text unread.
	typingPatience = 5 * time.Second
	// holdLimit is the longest that the user's keys wait between two things that we type.
	holdLimit = 2 * time.Second
	// pieceSize is the most that Linux hands to a terminal's reader in one go.
	pieceSize = 2048
)

var (
	// ErrUserTyping means that keys were not sent, because they would mix with the user's.
	ErrUserTyping = errors.New("someone is typing in that terminal")
	// ErrStalled means that a paste was broken off. Some of it, or a stray character, was pasted.
	ErrStalled = errors.New("the program stalled during the paste")
)

// Touch says what the user has done since the last Enter, theirs or ours.
func (r *Relay) Touch() Touch { return Touch(r.keys.touch.Load()) }

// Keyboard types several things in a row. The user's keys wait until it is released, or has
// typed nothing for holdLimit; after that, a key of theirs stops it.
type Keyboard struct {
	relay      *Relay
	quietSince time.Time

	lock    sync.Mutex
	holding bool
	expiry  *time.Timer
}

// Hold takes the keyboard, unless the user has typed since the given time.
func (r *Relay) Hold(quietSince time.Time) (*Keyboard, error) {
	if err := r.enter(quietSince); err != nil {
		return nil, err
	}
	keyboard := &Keyboard{relay: r, quietSince: quietSince, holding: true}
	keyboard.expiry = time.AfterFunc(holdLimit, keyboard.Release)
	return keyboard, nil
}

// Release lets the user's keys through.
func (k *Keyboard) Release() {
	k.lock.Lock()
	defer k.lock.Unlock()
	if k.holding {
		k.holding = false
		k.relay.leave()
	}
}

func (k *Keyboard) use(typeKeys func() error) error {
	k.lock.Lock()
	defer k.lock.Unlock()
	if k.holding {
		defer k.expiry.Reset(holdLimit)
		return typeKeys()
	}
	if err := k.relay.enter(k.quietSince); err != nil {
		return err
	}
	defer k.relay.leave()
	return typeKeys()
}

// Type sends keys to the program.
func (k *Keyboard) Type(keys string) error {
	return k.use(func() error {
		new(scanner).scan([]byte(keys), func(key Key) {
			if key == Enter {
				k.relay.keys.touch.Store(int32(Untouched))
			}
			k.relay.OnKey(key)
		})
		return k.relay.send(keys)
	})
}

// PasteSteadily pastes text for a program that gives up on a paste when it has not read any of
// it for a while. It returns ErrStalled if two reads may have been further apart than the limit.
func (k *Keyboard) PasteSteadily(text string, limit time.Duration) error {
	keys := Paste(text)
	// Equal pieces, so that neither bracket is cut.
	pieces := (len(keys) + pieceSize - 1) / pieceSize
	if pieces == 1 {
		return k.Type(keys)
	}
	return k.use(func() error {
		var previous time.Time
		for i := range pieces {
			unread, err := k.relay.feed(keys[i*len(keys)/pieces : (i+1)*len(keys)/pieces])
			if err != nil || i > 0 && time.Since(previous) > limit {
				// A whole paste closes ours whether or not that is still open, and is never empty.
				_, _ = k.relay.feed(Paste("."))
				return ErrStalled
			}
			previous = unread
		}
		return nil
	})
}

// feed returns once the program has read the keys, with the last time at which it had not.
func (r *Relay) feed(keys string) (unread time.Time, err error) {
	began := time.Now()
	if err := r.send(keys); err != nil {
		return began, err
	}
	unread = began
	for pause := 20 * time.Microsecond; ; pause = min(2*pause, 5*time.Millisecond) {
		asked := time.Now()
		if !r.hasUnread() {
			return unread, nil
		}
		unread = asked
		if asked.Sub(began) > typingPatience {
			return unread, os.ErrDeadlineExceeded
		}
		wait := unix.NsecToTimeval(pause.Nanoseconds()) // time.Sleep takes a millisecond at least.
		_, _ = unix.Select(0, nil, nil, nil, &wait)
	}
}

func (r *Relay) hasUnread() bool {
	var readable unix.FdSet
	follower := int(r.follower.Fd())
	readable.Set(follower)
	ready, err := unix.Select(follower+1, &readable, nil, nil, &unix.Timeval{})
	return ready > 0 || again(err)
}

func (r *Relay) send(keys string) error {
	if err := writeAll(r.leader, []byte(keys), noCancel, typingPatience); err != nil {
		return fmt.Errorf("the program does not take its keys: %w", err)
	}
	return nil
}

// enter holds the user's keys back until leave, unless they have typed since the given time.
func (r *Relay) enter(quietSince time.Time) error {
	select {
	case r.typing <- struct{}{}:
	case <-time.After(typingPatience):
		return ErrUserTyping
	}
	switch {
	case r.closed:
		r.leave()
		return errors.New("the terminal is gone")
	case !r.keys.atRest() || r.TypedAt().After(quietSince):
		r.leave()
		return ErrUserTyping
	}
	return nil
}

func (r *Relay) leave() { <-r.typing }
