package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"seance/internal/hermes"
	"seance/pty"
	"seance/status"
)

// answerLimit keeps an answer below the length at which Hermes replaces a paste with a marker.
const answerLimit = 1000

const unsure = "the screen does not show that prompt beyond doubt, so it was not answered; see `seance peek`"

// Answer answers the open prompt with allow, deny or text, and returns what the prompt was.
// If expect is set, it must be that prompt's detail.
func (d *Driver) Answer(ctx context.Context, answer, expect string) (string, error) {
	// The prompt is fixed before any waiting, so that the answer cannot land on a later one.
	seen, _ := d.Watch()
	release, err := d.takeKeyboard(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	if err := answerable(seen, answer, expect); err != nil {
		return "", err
	}
	prompt := seen.Prompts[0]
	var choice string
	if prompt.Kind == status.Approval {
		choice, err = d.pick(ctx, prompt, answer == "allow")
	} else {
		err = d.write(ctx, prompt, answer)
	}
	if err != nil {
		return "", err
	}
	view, err := d.awaitRow(ctx, confirmTime, func(v status.View) bool { return !isOpen(v, prompt) })
	if err == nil && view.Answer != (status.Answer{Prompt: prompt.Serial, Choice: choice}) {
		err = errTooSlow
	}
	return prompt.Detail(), because(err, "the answer was typed, but Hermes did not confirm it; see `seance peek`")
}

func answerable(view status.View, answer, expect string) error {
	verdict := answer == "allow" || answer == "deny"
	switch {
	case view.State != status.NeedsInput:
		return fmt.Errorf("the session is not waiting for input; it is %s", view.State)
	case expect != "" && expect != view.Detail:
		return fmt.Errorf("another prompt is open now (%s), so nothing was typed", view.Detail)
	case view.Prompts[0].Kind == status.Password:
		return errors.New("the session wants a password, which must be typed in its terminal; see `seance jump`")
	case len(view.Prompts) > 1 || !view.Prompts[0].Hooked:
		return errors.New("it is not certain what an answer would apply to, so answer in the session's terminal; see `seance jump`")
	case view.Prompts[0].Kind == status.Approval && !verdict:
		return fmt.Errorf("the prompt takes allow or deny (%s)", view.Detail)
	case view.Prompts[0].Kind == status.Question && verdict:
		return fmt.Errorf("the prompt is a question, which takes text (%s)", view.Detail)
	case strings.Contains(answer, "\n") || len(answer) > answerLimit:
		return fmt.Errorf("an answer is one line of at most %d bytes", answerLimit)
	}
	return nil
}

func isOpen(view status.View, prompt status.Prompt) bool {
	return slices.ContainsFunc(view.Prompts, func(p status.Prompt) bool { return p.Serial == prompt.Serial })
}

// press types the keys that choose returns, once it returns any, if the prompt is still the only one.
func (d *Driver) press(ctx context.Context, prompt status.Prompt, choose func(hermes.Reading) (keys string, ready bool)) error {
	var keys string
	now, err := d.awaitScreen(ctx, drawTime, func(m moment) (ready bool) {
		if m.screen.Ask == prompt.Kind && m.settled() {
			keys, ready = choose(m.screen)
		}
		return ready || !isOpen(m.View, prompt)
	})
	if err != nil {
		return because(err, unsure)
	} else if !isOpen(now.View, prompt) || len(now.Prompts) > 1 || now.State != status.NeedsInput {
		return errors.New("the prompt changed meanwhile, so it was not answered")
	}
	return d.Relay.Type(keys, now.quietSince)
}

// pick returns the choice that Hermes should report.
func (d *Driver) pick(ctx context.Context, prompt status.Prompt, allow bool) (choice string, err error) {
	err = d.press(ctx, prompt, func(screen hermes.Reading) (key string, ready bool) {
		key, choice = screen.ApprovalKey(allow)
		return key, key != ""
	})
	return choice, err
}

// write always takes the line for one's own answer, so that no text is taken for a choice's number.
func (d *Driver) write(ctx context.Context, prompt status.Prompt, answer string) error {
	const down, enter = "\x1b[B", "\r"
	for step, pasted := "", false; !pasted; {
		err := d.press(ctx, prompt, func(screen hermes.Reading) (string, bool) {
			if screen.Typable {
				pasted = !screen.Draft
				return pty.Paste(answer), pasted
			}
			menu := screen.Menu()
			selected := slices.IndexFunc(menu, func(c hermes.Choice) bool { return c.Selected })
			// One key at a time, and each only when the last has been drawn.
			if selected < 0 || !menu[len(menu)-1].IsOther() || menu[selected].Key == step {
				return "", false
			}
			if step = menu[selected].Key; selected < len(menu)-1 {
				return down, true
			}
			return enter, true
		})
		if err != nil {
			return err
		}
	}
	shown := draftSettles()
	return d.press(ctx, prompt, func(screen hermes.Reading) (string, bool) { return enter, shown(screen) })
}
