package drive

import (
	"context"
	"errors"
	"strings"
	"time"

	"seance/internal/hermes"
	"seance/pty"
	"seance/status"
)

// errStopped means that the turn ended by itself while we waited to press Ctrl-C.
var errStopped = errors.New("the turn has ended")

// Interrupt stops the session's own turn with Ctrl-C, and returns once it has ended. It is for
// turns that the plugin cannot stop.
func (d *Driver) Interrupt(ctx context.Context) error {
	if err := d.canType(); err != nil {
		return err
	}
	view, _ := d.Watch()
	turn := view.OwnTurn
	switch {
	case view.State == status.Suspended:
		return refusal(view)
	case turn == 0 && view.Subagents > 0:
		return errors.New("only subagents are at work, and Ctrl-C would exit Hermes, so nothing was sent")
	case turn == 0:
		return errors.New("no turn is running, so nothing was sent")
	}
	// More than one is needed where the first only denies a prompt, or clears a draft.
	const attempts = 4
	for pressed := range attempts {
		err := d.pressCtrlC(ctx, turn, pressed)
		if errors.Is(err, errStopped) {
			return nil
		} else if !errors.Is(err, errTooSlow) {
			return err
		}
	}
	return errors.New("the turn did not stop; `seance kill` ends the session")
}

// pressCtrlC returns errTooSlow if the turn outlives the key.
func (d *Driver) pressCtrlC(ctx context.Context, turn, pressed int) error {
	guard, now, err := d.beginDraft(ctx, func(ctx context.Context) (moment, error) { return d.awaitCtrlCTime(ctx, turn, pressed > 0) })
	if err != nil {
		return err
	}
	defer guard.end()
	// Newer Hermes only clears the guard, so a turn that outlives it gets Ctrl-C without one.
	if pressed%2 == 0 && now.screen.State == status.Running && now.screen.Typable && !now.screen.Draft {
		err = guard.giveUp(guard.pressGuarded(context.WithoutCancel(ctx), turn))
	} else {
		err = guard.keyboard.Type(hermes.CtrlC)
	}
	guard.keyboard.Release()
	if err != nil && !errors.Is(err, errGuardLeft) {
		return err
	}
	_, err = d.awaitRow(ctx, hermes.CtrlCGap, func(v status.View) bool { return v.OwnTurn != turn })
	return err
}

// awaitCtrlCTime returns when Ctrl-C would reach the turn and not exit Hermes, or else errStopped.
func (d *Driver) awaitCtrlCTime(ctx context.Context, turn int, again bool) (moment, error) {
	patience, meaning := drawTime, "the screen does not show Hermes at work, so nothing was sent; see `seance peek`"
	if again { // The TUI is idle at once, while a tool may take its time to stop.
		patience, meaning = confirmTime, "Ctrl-C was pressed, but the turn has not ended yet; see `seance wait`"
	}
	now, err := d.awaitScreen(ctx, patience, func(m moment) bool {
		working := m.screen.State == status.Running || m.screen.State == status.NeedsInput
		return m.OwnTurn != turn || working && m.settled() && time.Since(m.LastCtrlC) > hermes.CtrlCGap
	})
	if err == nil && now.OwnTurn != turn {
		return now, errStopped
	}
	return now, because(err, meaning)
}

// errGuardLeft means that all went well, but the guard has yet to be erased.
var errGuardLeft = errors.New("a . was typed as a guard")

// pressGuarded presses Ctrl-C if the turn is still open. The turn can end while the key is on its
// way, and Ctrl-C at an empty prompt exits Hermes; so a guard character is typed first, which
// such a Ctrl-C merely clears.
func (t *draft) pressGuarded(ctx context.Context, turn int) error {
	now, err := t.addGuard(ctx, ".")
	if err != nil {
		return err
	}
	if now.OwnTurn == turn {
		if err := t.keyboard.Type(hermes.CtrlC); err != nil {
			return err
		}
		// The TUI takes control keys that it reads together for one unknown key, so this one must show first.
		seen := now
		now, _ = t.driver.awaitScreen(ctx, drawTime, func(m moment) bool { return m.screen.Typable && m.screen.Look != seen.screen.Look })
	}
	if !now.screen.CtrlCForgetsDraft() {
		return errGuardLeft
	}
	// Keys are handled in order, so once this shows, that Ctrl-C can no longer empty the input.
	now, err = t.addGuard(ctx, ",")
	if err != nil {
		return err
	}
	if !now.screen.CtrlCForgetsDraft() {
		return errGuardLeft
	}
	if err := t.keyboard.Type(hermes.CtrlC); err != nil {
		return err
	}
	if _, err := t.driver.awaitScreen(ctx, drawTime, func(m moment) bool { return m.screen.Typable && !m.screen.Draft }); err != nil {
		return errGuardLeft
	}
	return nil
}

// addGuard pastes a character, and returns once it is on display.
func (t *draft) addGuard(ctx context.Context, character string) (moment, error) {
	if err := t.keyboard.Type(pty.Paste(character)); err != nil {
		return moment{}, err
	}
	shown := draftSettles()
	now, err := t.driver.awaitScreen(ctx, drawTime, func(m moment) bool {
		t.note(m)
		return strings.HasSuffix(m.screen.Shot.BeforeCursor, character) && shown(m.screen) || m.screen.Ask != ""
	})
	return now, because(err, "Hermes does not respond to keys")
}
