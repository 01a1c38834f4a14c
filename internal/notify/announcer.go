// Package notify tells the user, once, when a session needs them or has finished.
package notify

import (
	"context"
	"slices"
	"sync"
	"time"

	"seance/status"
)

const (
	// settleTime is how long a state must last to be worth a notification.
	settleTime = 500 * time.Millisecond
	// typingTime is how long after a key the user is taken to be still there.
	typingTime = 3 * time.Second
	// reminderTime is the longest that a prompt is held back from a user who seems to be there.
	reminderTime = 10 * time.Second
)

// Present reports whether someone is at a terminal, given whether it has the focus and when its
// last key was typed.
func Present(focused bool, typedAt time.Time) bool {
	return focused || time.Since(typedAt) < typingTime
}

// Announcer decides when a session deserves a notification.
type Announcer struct {
	Watch   func() (status.View, <-chan struct{})
	Present func() bool
	// Deliver shows a notice. The context ends when the notice no longer applies.
	Deliver func(context.Context, Notice)
}

// occasion is an open prompt, or the end of a turn.
type occasion struct {
	prompt   *status.Prompt // Nil for a turn.
	began    time.Time
	stage    stage
	withdraw context.CancelFunc // Set while its notice stands.
}

type stage int

const (
	settling stage = iota
	heldBack
	handled
)

// due leaves a prompt that is held back at least half of its time, with a moment to deliver it in.
func (o *occasion) due() time.Time {
	wait := settleTime
	if o.stage == heldBack {
		wait = reminderTime
	}
	if o.stage == heldBack && !o.prompt.Expires.IsZero() {
		wait = min(wait, o.prompt.Expires.Sub(o.began)/2-settleTime)
	}
	return o.began.Add(wait)
}

func (o *occasion) retract() {
	if o.withdraw != nil {
		o.withdraw()
		o.withdraw = nil
	}
}

// agenda is the occasions of one session.
type agenda struct {
	prompts  []*occasion // Oldest first.
	turn     *occasion
	lastTurn int // The latest that was dealt with, so that its end is news only once.
}

func (a *agenda) all() []*occasion {
	if a.turn != nil {
		return append(slices.Clone(a.prompts), a.turn)
	}
	return a.prompts
}

func (a *agenda) update(view status.View) {
	a.updatePrompts(view)
	a.updateTurn(view)
}

func (a *agenda) updatePrompts(view status.View) {
	open := view.Prompts
	if view.Unattended || view.Muted || view.State == status.Exited { // A gateway's chats are read elsewhere.
		open = nil
	}
	var kept []*occasion
	for _, prompt := range open {
		next := &occasion{began: time.Now()}
		if at := slices.IndexFunc(a.prompts, func(o *occasion) bool { return o.prompt.ID == prompt.ID }); at >= 0 {
			next = a.prompts[at]
		}
		next.prompt = &prompt
		// What was announced before a Ctrl-Z is not announced again after fg.
		if view.State != status.NeedsInput {
			next.retract()
		}
		if view.State == status.NeedsInput || next.stage == handled {
			kept = append(kept, next)
		}
	}
	for _, old := range a.prompts {
		if !slices.Contains(kept, old) {
			old.retract()
		}
	}
	a.prompts = kept
}

func (a *agenda) updateTurn(view status.View) {
	ended := endedTurn(view)
	if view.Muted || !view.Unread {
		a.lastTurn = max(a.lastTurn, ended)
	}
	if a.turn != nil && !a.turnApplies(view) {
		a.turn.retract()
		a.turn = nil
	}
	if a.turn == nil && ended > a.lastTurn {
		a.turn = &occasion{began: time.Now()}
	}
}

// turnApplies lets a turn's notice outlast work that Hermes starts by itself, such as a reload.
func (a *agenda) turnApplies(view status.View) bool {
	shown := endedTurn(view) != 0
	read := shown && !view.Unread
	switch {
	case read || view.Muted || view.State == status.Exited:
		return false
	case a.turn.stage == settling:
		return shown
	}
	return view.Turns == a.lastTurn
}

// endedTurn returns the turn whose end the row shows, or 0 if there is none worth telling.
func endedTurn(view status.View) int {
	if view.Unattended || view.State != status.Idle || !view.Confirmed || len(view.Results) == 0 {
		return 0
	}
	last := view.Results[len(view.Results)-1]
	// With hooks at work, a turn that only the screen saw was something else that looked busy.
	if last.Outcome == status.Interrupted || last.Outcome != view.Outcome || last.Outcome == "" && view.Hooked > 0 {
		return 0
	}
	return last.Turn
}

// next returns the occasion that falls due first, or nil.
func (a *agenda) next() (first *occasion) {
	for _, o := range a.all() {
		if o.stage != handled && (first == nil || o.due().Before(first.due())) {
			first = o
		}
	}
	return first
}

// Run announces the session until it ends, and then waits for what is being withdrawn.
func (a Announcer) Run() {
	var (
		occasions  agenda
		deliveries sync.WaitGroup
	)
	defer deliveries.Wait()
	for {
		view, changed := a.Watch()
		occasions.update(view)
		if view.State == status.Exited {
			return
		}
		var due <-chan time.Time
		next := occasions.next()
		if next != nil {
			due = time.After(time.Until(next.due()))
		}
		select {
		case <-changed:
			continue
		case <-due:
		}
		present := next.stage == settling && a.Present()
		if present && next.prompt != nil {
			next.stage = heldBack
			continue
		}
		next.stage = handled
		if next.prompt == nil {
			occasions.lastTurn = endedTurn(view)
		}
		if !present {
			next.withdraw = a.deliver(&deliveries, Notice{Row: view.Row, Prompt: next.prompt})
		}
	}
}

func (a Announcer) deliver(deliveries *sync.WaitGroup, notice Notice) context.CancelFunc {
	ctx, withdraw := context.WithCancel(context.Background())
	deliveries.Go(func() {
		defer contain()
		a.Deliver(ctx, notice)
	})
	return withdraw
}

// contain, deferred, keeps a notifier's panic from ending the process that Hermes depends on.
func contain() { _ = recover() }
