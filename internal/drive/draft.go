package drive

import (
	"context"
	"errors"
	"fmt"
	"time"

	"seance/internal/hermes"
	"seance/pty"
	"seance/status"
)

// withdrawTime is how long we watch for our text to show, in order to erase it.
const withdrawTime = 30 * time.Second

var errMixed = errors.New("someone has typed there too")

// draft is text of ours in an input that was empty. It owns the driver's keyboard, and at first
// holds the user's keys back, so that the two do not mix.
type draft struct {
	driver     *Driver
	keyboard   *pty.Keyboard
	release    func()
	quietSince time.Time
	shown      string // The input, when it last held our text and nothing else.
}

// beginDraft takes the keyboard at the moment that await returns, when the input must be empty.
func (d *Driver) beginDraft(ctx context.Context, await func(context.Context) (moment, error)) (*draft, moment, error) {
	release, err := d.takeKeyboard(ctx)
	if err != nil {
		return nil, moment{}, err
	}
	ready, err := await(ctx)
	var keyboard *pty.Keyboard
	if err == nil {
		keyboard, err = d.Relay.Hold(ready.quietSince)
	}
	if err != nil {
		release()
		return nil, ready, err
	}
	return &draft{driver: d, keyboard: keyboard, release: release, quietSince: ready.quietSince}, ready, nil
}

// end may be called twice.
func (t *draft) end() {
	t.keyboard.Release()
	t.release()
}

// note remembers how our text looks.
func (t *draft) note(m moment) {
	if m.screen.Typable && m.screen.Draft && t.driver.Relay.TypedAt().Equal(t.quietSince) {
		t.shown = m.screen.Input
	}
}

// giveUp takes the text back, unless cause is nil, and returns cause with what became of the text.
// If Hermes is stalled or a prompt covers the input, that goes on after it has returned.
func (t *draft) giveUp(cause error) error {
	if cause == nil || errors.Is(cause, errEnded) {
		return cause
	}
	leftover := *t
	t.keyboard, t.release = new(pty.Keyboard), func() {}
	withdrawn := make(chan error, 1)
	go func() { withdrawn <- leftover.withdraw() }()
	patience := drawTime
	if view, _ := t.driver.Watch(); isCovered(view) {
		patience = 0
	}
	select {
	case err := <-withdrawn:
		if err != nil {
			// Not wrapped, so that nobody tries again on top of it.
			return fmt.Errorf("%s; the text is still at Hermes's prompt, because %w", cause.Error(), err)
		}
		return cause
	case <-time.After(patience):
		return fmt.Errorf("%w; what was pasted will be erased once Hermes shows it", cause)
	}
}

func isCovered(view status.View) bool {
	return view.State == status.NeedsInput || view.State == status.Suspended
}

// withdraw erases our text, and nothing else. It may take many keys: one for each line, and while
// the classic UI prints, the terminal itself eats them.
func (t *draft) withdraw() error {
	defer func() { t.end() }()
	ctx := context.Background()
	const tries = 10
	for ignored := 0; ignored < tries; {
		now, err := t.awaitInput(ctx)
		switch {
		case err != nil:
			return because(err, "Hermes does not show its input")
		case !now.screen.Draft:
			t.driver.pastedAfter.Store(nil)
			return nil
		case !now.quietSince.Equal(t.quietSince):
			if now.screen.Input != t.shown {
				return errMixed
			}
			keyboard, err := t.driver.Relay.Hold(now.quietSince) // Their keys went to a prompt.
			if err != nil {
				return errMixed
			}
			t.keyboard, t.quietSince = keyboard, now.quietSince
		}
		if err := t.keyboard.Type(hermes.EraseLine); err != nil {
			return err
		}
		_, err = t.driver.awaitScreen(ctx, drawTime/tries, func(m moment) bool { return m.screen.Typable && m.screen.Input != now.screen.Input })
		if err != nil {
			ignored++
		}
	}
	return errors.New("erasing it has no effect")
}

// awaitInput returns once the input is on display, with our text if that has not been seen yet.
// While a prompt covers it, others have the keyboard.
func (t *draft) awaitInput(ctx context.Context) (moment, error) {
	for {
		drafted := draftSettles()
		now, err := t.driver.awaitScreen(ctx, withdrawTime, func(m moment) bool {
			t.note(m)
			emptied := t.shown != "" && m.screen.Typable && !m.screen.Draft
			return isCovered(m.View) || (drafted(m.screen) || emptied) && m.settled()
		})
		if err != nil || !isCovered(now.View) {
			return now, err
		}
		t.end()
		if _, err := t.driver.awaitRow(ctx, 0, func(v status.View) bool { return !isCovered(v) }); err != nil {
			return now, err
		}
		release, err := t.driver.takeKeyboard(ctx)
		if err != nil {
			return now, err
		}
		t.release = release
	}
}
