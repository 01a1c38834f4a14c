// Package notify tells the user, once, when a session needs them or has finished.
package notify

import (
	"cmp"
	"context"
	"sync"
	"time"

	"seance/internal/mask"
	"seance/status"
)

const (
	// settleTime is how long a state must last to be worth a notification.
	settleTime = 500 * time.Millisecond
	// typingTime is how long after a key the user is taken to be still there.
	typingTime = 3 * time.Second
	// reminderTime is how long a prompt is held back from a user who seems to be there.
	reminderTime = 10 * time.Second
	bodyLimit    = 200
)

// Notice is one notification.
type Notice struct {
	Title  string
	Body   string
	Prompt bool // It asks for input, and is withdrawn when that is given.
	Row    status.Row
}

// Announcer decides when a session deserves a notification.
type Announcer struct {
	Watch   func() (status.View, <-chan struct{})
	TypedAt func() time.Time
	Focused func() bool
	// Deliver shows a notice. The context ends when the notice no longer applies.
	Deliver func(context.Context, Notice)
}

// occasion names one prompt, or the end of one turn. The zero value is none.
type occasion struct{ prompt, turn int }

func occasionOf(view status.View) occasion {
	switch {
	case view.Unattended:
		return occasion{} // A gateway's chats are read elsewhere.
	case view.State == status.NeedsInput && len(view.Prompts) > 0:
		return occasion{prompt: view.Prompts[0].Serial}
	case view.State != status.Idle || !view.Confirmed || len(view.Results) == 0:
		return occasion{}
	}
	last := view.Results[len(view.Results)-1]
	// With hooks at work, a turn that only the screen saw was something else that looked busy.
	if last.Outcome == status.Interrupted || last.Outcome != view.Outcome || last.Outcome == "" && view.Hooked > 0 {
		return occasion{}
	}
	return occasion{turn: last.Turn}
}

// Run announces the session until it ends, and then waits for what is being withdrawn.
func (a Announcer) Run() {
	var (
		current    occasion
		handled    occasion // The last prompt and the last turn that were dealt with, as before a Ctrl-Z.
		due        <-chan time.Time
		heldBack   bool
		withdraw   = func() {}
		deliveries sync.WaitGroup
	)
	defer deliveries.Wait()
	for {
		view, changed := a.Watch()
		if next := occasionOf(view); next != current {
			withdraw()
			current, due, heldBack = next, nil, false
			if next.turn > handled.turn || next.prompt > handled.prompt {
				due = time.After(settleTime)
			}
		}
		if view.State == status.Exited {
			return
		}
		select {
		case <-changed:
			continue
		case <-due:
		}
		present := !heldBack && (a.Focused() || time.Since(a.TypedAt()) < typingTime)
		if present && current.prompt != 0 {
			due, heldBack = time.After(reminderTime), true
			continue
		}
		handled = occasion{max(handled.prompt, current.prompt), max(handled.turn, current.turn)}
		if !present {
			withdraw = a.deliver(&deliveries, view)
		}
	}
}

func (a Announcer) deliver(deliveries *sync.WaitGroup, view status.View) (withdraw func()) {
	ctx, withdraw := context.WithCancel(context.Background())
	deliveries.Go(func() {
		defer func() { _ = recover() }() // No notifier may end Hermes.
		a.Deliver(ctx, noticeOf(view))
	})
	return withdraw
}

func noticeOf(view status.View) Notice {
	name := mask.Prose(view.Name, 60)
	notice := Notice{Title: name + " failed", Body: view.Detail, Row: view.Row}
	if view.State == status.NeedsInput {
		notice.Title, notice.Prompt = name+" needs input", true
	} else if view.Outcome != status.Failed {
		reply := mask.Prose(view.Results[len(view.Results)-1].Reply, bodyLimit)
		notice.Title, notice.Body = name+" finished", cmp.Or(reply, "Hermes is idle")
	}
	return notice
}
