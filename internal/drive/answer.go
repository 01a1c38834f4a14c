package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"seance/hooks"
	"seance/internal/text"
	"seance/status"
)

const (
	answerLimit = 8000
	inTerminal  = "answer in the session's terminal, which `seance jump` finds"
	// firstHookTime is how long a turn that the screen has seen may take to reach the plugin.
	firstHookTime = 3 * time.Second
)

var errLate = errors.New("the answer came too late: the prompt had been answered, or had timed out")

// Inside drives a session through its plugin. It never presses a key at a prompt.
type Inside struct {
	*Driver
	Orders hooks.Orders
}

// Choice says which prompt is meant: the one with this id, the one with this detail, or the only one.
type Choice struct{ ID, Detail string }

// Find returns the open prompt that is meant.
func (c Choice) Find(view status.View) (status.Prompt, error) {
	meant := slices.DeleteFunc(slices.Clone(view.Prompts), func(p status.Prompt) bool {
		return c.ID != "" && c.ID != p.ID || c.Detail != "" && c.Detail != p.Detail()
	})
	switch {
	case view.State != status.NeedsInput && c.ID != "":
		return status.Prompt{}, fmt.Errorf("that prompt is no longer open: the session is not waiting for input; it is %s", view.State)
	case view.State != status.NeedsInput:
		return status.Prompt{}, fmt.Errorf("the session is not waiting for input; it is %s", view.State)
	case len(meant) == 0:
		return status.Prompt{}, fmt.Errorf("that prompt is no longer open: another prompt is (%s)", view.Detail)
	case c.Detail != "" && slices.ContainsFunc(meant, func(p status.Prompt) bool { return !p.Exact }):
		return status.Prompt{}, errors.New("that detail is clipped or masked, so it could be another prompt's too; " +
			"read the prompt with `seance peek --prompt`, and name it with --prompt")
	case len(meant) > 1:
		var list strings.Builder
		for _, p := range meant {
			fmt.Fprintf(&list, "\n  %s  %s", p.ID, p.Detail())
		}
		return status.Prompt{}, fmt.Errorf("%d prompts are open; name one with --prompt:%s", len(meant), &list)
	}
	return meant[0], nil
}

// Show returns the whole of the prompt with this id, or of the one in the row, safe to print.
func Show(view status.View, id string) (string, error) {
	if id == "" && view.Prompt != nil {
		id = view.Prompt.ID
	}
	prompt, err := Choice{ID: id}.Find(view)
	switch {
	case err != nil:
		return "", err
	case prompt.Whole == "" || prompt.Partial:
		return "", errors.New("the prompt's whole text is not known; `seance peek` shows the screen")
	}
	return text.Visible(prompt.Whole), nil
}

// Answer answers a prompt with allow, deny or text, and returns once Hermes has said that it took that.
func (d *Inside) Answer(ctx context.Context, prompt status.Prompt, answer string) error {
	if view, _ := d.Watch(); !isHermes(view) {
		return d.canType()
	}
	order, err := orderFor(prompt, answer)
	if err != nil {
		return err
	}
	obeyed, err := d.order(ctx, prompt.Request, order, func(v status.View) bool {
		return !slices.ContainsFunc(v.Prompts, func(p status.Prompt) bool { return p.Handle == prompt.Handle })
	})
	switch {
	case obeyed:
		return nil
	case err == nil:
		return errLate
	case errors.Is(err, hooks.ErrNotListening):
		return fmt.Errorf("%w, so the prompt was not answered; %s", err, inTerminal)
	}
	return because(err, "Hermes has not taken the answer yet; `seance ps` shows whether it does")
}

func orderFor(prompt status.Prompt, answer string) (string, error) {
	verdict, chosen := answer == "allow" || answer == "deny", slices.Index(prompt.Choices, answer)
	switch {
	case prompt.Kind == status.Password:
		return "", errors.New("the session wants a password, which must be typed in its terminal; see `seance jump`")
	case prompt.Handle == "":
		return "", errors.New("the plugin did not report this prompt, so it is not certain what an answer would apply to; " + inTerminal)
	case prompt.Address == "":
		return "", errors.New("this Hermes gives the plugin no way to answer this prompt; " + inTerminal)
	case prompt.Kind == status.Approval && !verdict:
		return "", fmt.Errorf("the prompt takes allow or deny (%s)", prompt.Detail())
	case chosen >= 0 && slices.Contains(prompt.Choices[chosen+1:], answer) && prompt.RawChoices[chosen] != answer:
		return "", errors.New("several choices read like that once clipped or masked; give the whole of the one that you mean, or " + inTerminal)
	case chosen >= 0: // The row's choices are masked, and the model should get its own words back.
		return prompt.RawChoices[chosen], nil
	case prompt.Kind == status.Question && verdict:
		return "", fmt.Errorf("the prompt is a question, which takes text (%s)", prompt.Detail())
	case answer == "allow" && prompt.Partial:
		return "", errors.New("not all of the command is known, so it can only be denied from here; " + inTerminal)
	case answer == "allow":
		return hooks.OrderAllow, nil
	case answer == "deny":
		return hooks.OrderDeny, nil
	case len(answer) > answerLimit:
		return "", fmt.Errorf("an answer has at most %d bytes", answerLimit)
	}
	return answer, nil
}

// order gives an order and waits for its target to be over. It reports whether Hermes's hook gave
// the order as the cause.
func (d *Inside) order(ctx context.Context, to status.Request, text string, over func(status.View) bool) (bool, error) {
	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	var obeyed atomic.Bool
	forget, err := d.Orders.Give(to, text, func(receipt hooks.Event) {
		obeyed.Store(receipt.Obeyed)
		if receipt.Name == hooks.Refusal && receipt.Kind != hooks.RefusedLate {
			refuse(errUnable)
		}
	})
	if err != nil {
		if view, _ := d.Watch(); over(view) {
			return false, nil
		}
		return false, err
	}
	defer forget()
	_, err = d.awaitRow(ctx, confirmTime, over)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return obeyed.Load(), err
}

var errUnable = errors.New("the plugin could not apply it in this Hermes; " + inTerminal)

// Interrupt stops the session's own turn, and returns once it has ended. It falls back on Ctrl-C
// only for a turn that the plugin cannot stop.
func (d *Inside) Interrupt(ctx context.Context) error {
	view, _ := d.Watch()
	if !isHermes(view) {
		return d.canType()
	}
	turn := view.OwnTurn
	over := func(v status.View) bool { return v.OwnTurn != turn }
	if turn != 0 && view.State != status.Suspended && mayBeHooked(view, turn) {
		view, _ = d.awaitRow(ctx, firstHookTime, func(v status.View) bool { return over(v) || v.Hooked >= turn })
	}
	if over(view) {
		return nil
	} else if view.Stopper.Address == "" || view.State == status.Suspended {
		return d.Driver.Interrupt(ctx)
	}
	_, err := d.order(ctx, view.Stopper, hooks.OrderStop, over)
	if errors.Is(err, errUnable) || errors.Is(err, hooks.ErrNotListening) {
		return d.Driver.Interrupt(ctx)
	}
	return because(err, "the turn was told to stop, but has not ended yet; see `seance wait`")
}
