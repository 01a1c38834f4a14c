package drive

import (
	"context"
	"errors"
	"slices"
	"time"

	"seance/internal/control"
	"seance/internal/hermes"
	"seance/pty"
	"seance/status"
)

// startTime is how long Hermes may take to show its first prompt.
const startTime = 30 * time.Second

// Send submits a prompt. With queue it first waits for the session to be idle; with wait it
// returns the reply of the turn that it started.
func (d *Driver) Send(ctx context.Context, prompt string, queue, wait bool) (string, error) {
	if view, _ := d.Watch(); !queue && d.Relay != nil {
		if err := refusal(view); err != nil { // At once, even behind a queued request.
			return "", err
		}
	}
	for {
		turn, err := d.submit(ctx, prompt)
		switch {
		case queue && errors.Is(err, errRunning):
			// The keyboard is free meanwhile, for an answer or an interrupt.
			if _, err := d.awaitRow(ctx, 0, func(v status.View) bool { return v.State != status.Running }); err != nil {
				return "", err
			}
		case err != nil || !wait || turn == 0:
			return "", err
		default:
			return d.follow(ctx, turn)
		}
	}
}

var errRunning = errors.New("the session is running, so nothing was typed; add --queue to wait until it is idle")

// refusal says why nothing may be typed, unless the row is idle or may soon be.
func refusal(view status.View) error {
	switch {
	case view.State == status.NeedsInput:
		return control.Fail(control.ExitNeedsInput, "the session needs input, so nothing was typed (%s); see `seance answer`", view.Detail)
	case view.State == status.Running && view.Confirmed:
		return errRunning
	case view.State == status.Suspended:
		return errors.New("the session is suspended; resume it with fg in its terminal")
	}
	return nil
}

func (m moment) idle() bool {
	return m.State == status.Idle && m.Confirmed && m.screen.State == status.Idle && m.screen.Typable
}

// submit returns the turn that the prompt started, or 0 for a command that starts none.
func (d *Driver) submit(ctx context.Context, prompt string) (int, error) {
	release, err := d.takeKeyboard(ctx)
	if err != nil {
		return 0, err
	}
	defer release()
	ready, err := d.paste(ctx, hermes.GuardEnter(prompt))
	if err != nil {
		return 0, err
	}
	// From here on the text is in Hermes, and giving up would leave it there.
	ctx = context.WithoutCancel(ctx)
	shown := draftSettles()
	drafted, err := d.awaitScreen(ctx, confirmTime, func(m moment) bool { return shown(m.screen) || refusal(m.View) != nil })
	if err == nil && !drafted.idle() {
		err = errTooSlow
	}
	if err == nil {
		err = d.Relay.Type("\r", ready.quietSince)
	}
	if err != nil {
		return 0, because(err, "the text was pasted, but Hermes did not show it at an idle prompt, so Enter was not pressed")
	}
	if hermes.IsCommand(prompt) {
		_, err := d.awaitScreen(ctx, confirmTime, func(m moment) bool { return !m.screen.Draft || m.screen.Ask != "" })
		return 0, because(err, "the command was typed, but Hermes did not take it")
	}
	turn := ready.Turns + 1
	view, err := d.awaitRow(ctx, confirmTime, func(v status.View) bool { return v.Turns >= turn })
	release()
	if err == nil && view.Hooked < turn {
		// The screen saw it start. Where the plugin is absent, that is all there will be.
		_, _ = d.awaitRow(ctx, confirmTime, func(v status.View) bool {
			return v.Hooked >= turn || v.OwnTurn != turn || v.State == status.NeedsInput
		})
	}
	return turn, because(err, "the prompt was typed, but Hermes started no turn; see `seance peek`")
}

// paste puts text at the empty prompt, and returns the moment before it did.
func (d *Driver) paste(ctx context.Context, text string) (moment, error) {
	const tries, eraseLine = 5, "\x15"
	for range tries {
		ready, err := d.awaitEmptyPrompt(ctx)
		if err != nil {
			return ready, err
		} else if ready.screen.Surface != status.SurfaceTUI {
			return ready, d.Relay.Type(pty.Paste(text), ready.quietSince)
		}
		if err := d.Relay.PasteSteadily(text, hermes.TUIPasteStall, ready.quietSince); !errors.Is(err, pty.ErrStalled) {
			return ready, err
		}
		ctx, shown := context.WithoutCancel(ctx), draftSettles()
		if _, err = d.awaitScreen(ctx, confirmTime, func(m moment) bool { return shown(m.screen) }); err == nil {
			err = d.erase(ctx, eraseLine, ready.quietSince)
		}
		if err != nil {
			return ready, because(err, "Hermes stalled during the paste, so Enter was not pressed; clear what is at its prompt")
		}
	}
	return moment{}, errors.New("nothing was sent, because Hermes is too busy to take so long a text in one piece; try again")
}

func (d *Driver) awaitEmptyPrompt(ctx context.Context) (moment, error) {
	patience := drawTime
	if view, _ := d.Watch(); view.Turns == 0 {
		patience = max(patience, startTime-time.Since(view.Started.Time))
	} else if !view.Confirmed {
		patience += drawTime // A guess is settled within that.
	}
	now, err := d.awaitScreen(ctx, patience, func(m moment) bool { return refusal(m.View) != nil || m.idle() && m.settled() })
	switch {
	case errors.Is(err, errTooSlow) && !now.settled():
		return now, pty.ErrUserTyping
	case err != nil:
		return now, because(err, "the screen does not show Hermes's idle prompt, so nothing was typed; see `seance peek`")
	case refusal(now.View) != nil:
		return now, refusal(now.View)
	case now.screen.Draft:
		return now, errors.New("there is a draft at the prompt, so nothing was typed; send or clear it first")
	}
	return now, nil
}

func (d *Driver) follow(ctx context.Context, turn int) (string, error) {
	at := -1
	view, err := d.awaitRow(ctx, 0, func(v status.View) bool {
		at = slices.IndexFunc(v.Results, func(r status.Result) bool { return r.Turn == turn })
		return at >= 0 || v.State == status.NeedsInput
	})
	if err != nil {
		return "", err
	} else if at < 0 {
		return "", control.Fail(control.ExitNeedsInput, "the turn needs input (%s); see `seance answer`", view.Detail)
	}
	switch result := view.Results[at]; result.Outcome {
	case status.Completed:
		return result.Reply, nil
	case status.Failed:
		return "", control.Fail(control.ExitTurnFailed, "the turn failed: %s", result.Cause)
	case status.Interrupted:
		return "", control.Fail(control.ExitTurnFailed, "the turn was interrupted")
	}
	return "", errors.New("the turn is over, but the plugin did not report its reply; see `seance peek` and `seance doctor`")
}
