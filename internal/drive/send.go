package drive

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"seance/internal/control"
	"seance/internal/hermes"
	"seance/pty"
	"seance/status"
)

// Send submits a prompt. With queue it first waits for the session to be idle; with wait it
// returns the reply of the turn that it started.
func (d *Driver) Send(ctx context.Context, prompt string, queue, wait bool) (string, error) {
	if err := d.canType(); err != nil {
		return "", err
	}
	if view, _ := d.Watch(); !queue {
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

var (
	errRunning = errors.New("the session is running, so nothing was typed; add --queue to wait until it is idle")
	errDraft   = errors.New("there is a draft at the prompt, so nothing was typed; send or clear it first")
)

// refusal says why nothing may be typed, unless the row is idle or may soon be.
func refusal(view status.View) error {
	switch {
	case view.State == status.NeedsInput:
		return control.Fail(control.ExitNeedsInput, "the session needs input, so nothing was typed (%s); see `seance %s`", view.Detail, remedy(view))
	case view.State == status.Running && view.Confirmed && !briefly(view):
		return errRunning
	case view.State == status.Suspended:
		return errors.New("the session is suspended; resume it with fg in its terminal")
	}
	return nil
}

// remedy is the verb for the open prompt: only those that the plugin reported can be answered.
func remedy(view status.View) string {
	if slices.ContainsFunc(view.Prompts, func(p status.Prompt) bool { return p.Hooked }) {
		return "answer"
	}
	return "jump"
}

// briefly reports whether the work is such as a slash command's, which is mostly over at once.
func briefly(view status.View) bool {
	const briefTime = 3 * time.Second
	return view.OwnTurn == 0 && view.Subagents == 0 && time.Since(view.Since.Time) < briefTime
}

// free reports whether a prompt would start a turn now. A long draft may hide the screen's state.
func (m moment) free() bool {
	return m.State == status.Idle && m.Confirmed && m.screen.Typable && m.screen.State != status.Running
}

// submit returns the turn that the prompt started, or 0 for a command that starts none.
func (d *Driver) submit(ctx context.Context, prompt string) (int, error) {
	const tries = 5
	for range tries {
		if turn, err := d.submitOnce(ctx, prompt); !errors.Is(err, pty.ErrStalled) {
			return turn, err
		}
	}
	return 0, errors.New("nothing was sent, because Hermes is too busy to take so long a text in one piece; try again")
}

func (d *Driver) submitOnce(ctx context.Context, prompt string) (int, error) {
	draft, ready, err := d.beginDraft(ctx, d.awaitEmptyPrompt)
	if err != nil {
		return 0, err
	}
	defer draft.end()
	if err := draft.enter(ctx, ready, hermes.GuardEnter(prompt)); err != nil {
		return 0, draft.giveUp(err)
	}
	if hermes.IsCommand(prompt) {
		// So that the next request sees what it began.
		_, _ = d.awaitRow(ctx, echoTime, func(v status.View) bool { return v.State != status.Idle })
		return 0, nil
	}
	turn := ready.Turns + 1
	started := func(v status.View) bool { return v.Turns >= turn }
	view, err := d.awaitRow(context.WithoutCancel(ctx), confirmTime, started)
	for errors.Is(err, errTooSlow) && view.State == status.Running { // Hermes may compress the conversation first.
		view, err = d.awaitRow(ctx, confirmTime, started)
	}
	if err != nil {
		return 0, draft.giveUp(because(err, "the prompt was typed, but Hermes started no turn; see `seance peek`"))
	}
	draft.end()
	if mayBeHooked(view, turn) {
		_, _ = d.awaitRow(ctx, confirmTime, func(v status.View) bool {
			return v.Hooked >= turn || v.OwnTurn != turn || v.State == status.NeedsInput
		})
	}
	return turn, nil
}

// mayBeHooked reports whether a hook may yet announce a turn that the screen has seen. If none
// announced an earlier one, there is no plugin.
func mayBeHooked(view status.View, turn int) bool {
	return view.Hooked < turn && (view.Hooked > 0 || turn == 1)
}

// enter pastes text, presses Enter once the screen has shown it at a prompt that is still free, and
// returns when Hermes has taken it.
func (t *draft) enter(ctx context.Context, ready moment, text string) error {
	t.driver.pastedAfter.Store(&ready.quietSince)
	if err := ready.screen.Paste(t.keyboard, text); err != nil {
		return err
	}
	shown := draftSettles()
	now, err := t.driver.awaitScreen(ctx, confirmTime, func(m moment) bool {
		t.note(m)
		return shown(m.screen) && m.free() || refusal(m.View) != nil
	})
	if err != nil {
		return because(err, "Hermes did not show the text at an idle prompt, so Enter was not pressed")
	}
	if err := refusal(now.View); err != nil {
		return err
	}
	if err := t.keyboard.Type(hermes.Enter); err != nil {
		return err
	}
	t.driver.pastedAfter.Store(nil)
	// The user's keys wait until now, since the TUI takes an Enter that it reads with them for a new line.
	_, err = t.driver.awaitScreen(context.WithoutCancel(ctx), confirmTime, func(m moment) bool {
		// Some commands put other text in the input.
		replaced := hermes.IsCommand(text) && m.screen.Input != t.shown && !strings.Contains(m.screen.Input, strings.Fields(text)[0])
		return !m.screen.Draft || m.Turns > ready.Turns || replaced
	})
	if err == nil {
		t.keyboard.Release()
	}
	return because(err, "Hermes did not take the text when Enter was pressed")
}

func (d *Driver) awaitEmptyPrompt(ctx context.Context) (moment, error) {
	patience := drawTime
	if view, _ := d.Watch(); view.Turns == 0 {
		patience = max(patience, hermes.StartTime-time.Since(view.Started.Time))
	} else if !view.Confirmed {
		patience += drawTime // A guess is settled within that.
	}
	drafted, flushed := draftSettles(), flushPasses()
	now, err := d.awaitScreen(ctx, patience, func(m moment) bool {
		// A draft that nobody typed may be a screen that Hermes has yet to redraw, as after a resize.
		typed := drafted(m.screen) && d.touch() != pty.Untouched
		return refusal(m.View) != nil || (typed || m.free() && !m.screen.Draft && flushed(m)) && m.settled()
	})
	switch {
	case errors.Is(err, errTooSlow) && !now.settled():
		return now, pty.ErrUserTyping
	case errors.Is(err, errTooSlow) && now.screen.Ask != "":
		return now, control.Fail(control.ExitNeedsInput, "a dialog is open, so nothing was typed; see `seance peek`")
	case errors.Is(err, errTooSlow) && now.screen.Typable && now.screen.Draft:
		return now, errDraft
	case err != nil:
		return now, because(err, "the screen does not show Hermes's idle prompt, so nothing was typed; see `seance peek`")
	case refusal(now.View) != nil:
		return now, refusal(now.View)
	case now.screen.Draft:
		return now, errDraft
	}
	return now, nil
}

// flushPasses returns a condition that holds once Hermes, seen to be free, would keep what is typed.
func flushPasses() func(moment) bool {
	firstFree := sync.OnceValue(time.Now)
	return func(m moment) bool {
		flushes := m.Outcome == status.Interrupted && m.Surface == hermes.SurfaceClassic
		return !flushes || time.Since(firstFree()) >= hermes.FlushTime
	}
}

func (d *Driver) follow(ctx context.Context, turn int) (string, error) {
	at := -1
	view, err := d.awaitRow(ctx, 0, func(v status.View) bool {
		at = slices.IndexFunc(v.Results, func(r status.Result) bool { return r.Turn == turn })
		// What the screen took for the turn may have been a compression. The prompt's turn is then the next.
		if at < 0 && v.OwnTurn != turn {
			at = slices.IndexFunc(v.Results, func(r status.Result) bool { return r.Turn > turn })
		}
		return at >= 0 || v.State == status.NeedsInput
	})
	if err != nil {
		return "", err
	} else if at < 0 {
		return "", control.Fail(control.ExitNeedsInput, "the turn needs input (%s); see `seance %s`", view.Detail, remedy(view))
	}
	reply, err := replyOf(view.Results[at])
	if err == nil && view.Results[at].Missed > 0 {
		err = control.Fail(control.ExitTurnFailed, "the turn went on without an answer: an approval or question timed out")
	}
	return reply, err
}
