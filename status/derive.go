package status

import (
	"slices"
	"time"
)

// doings is all that is open in a session, or in one of its conversations.
type doings struct {
	prompts   []Prompt
	work      taskList
	turns     []*turn
	subagents int
}

// derive computes the row from all that is open.
func (m *Machine) derive(now time.Time) Row {
	row := m.facts
	row.Subagents, row.Background = len(m.subagents), m.background()
	row.Reply, row.Missed = m.last.replyLine, m.last.Missed
	row.Conversations = m.conversations(now)

	open, idle := doings{m.prompts(), m.work, m.ownTurns(), row.Subagents}, m.last.idle(row.Background)
	if m.display.lost() {
		// A turn that only the screen told of stays open, in case the screen shows it again.
		open.turns = slices.DeleteFunc(open.turns, func(t *turn) bool { return !t.hooked() })
		idle.Confirmed = m.heard && m.shownTurn() < 0
	}
	if instead, unproven := m.unproven(); unproven {
		idle = instead
	}
	next := open.activity(idle)
	if next.State == Idle && m.next.why != "" {
		next = Activity{State: Running}
	}
	if m.suspended {
		next = Activity{State: Suspended, Confirmed: true, Outcome: next.Outcome}
	} else {
		row.Prompt, row.Prompts = listed(open.prompts)
	}
	row.Unread = m.last.unread && next.State == Idle && next.Confirmed
	row.Activity = m.row.Activity
	row.become(next, now)
	return row
}

// activity is the most urgent of these doings, or else idle.
func (d doings) activity(idle Activity) Activity {
	if len(d.prompts) > 0 {
		return Activity{State: NeedsInput, Confirmed: true, Detail: d.prompts[0].Detail()}
	}
	if len(d.work) > 0 {
		return running(d.work[len(d.work)-1].label)
	}
	for _, t := range slices.Backward(d.turns) {
		if t.stop.state != believed {
			return running(t.detail())
		}
		idle = Activity{State: Idle, Outcome: Interrupted}
	}
	if d.subagents > 0 {
		return running(counted(d.subagents, "subagent"))
	}
	return idle
}

func running(detail string) Activity {
	return Activity{State: Running, Confirmed: true, Detail: detail}
}

func (t *turn) detail() string {
	if len(t.tools) > 0 {
		return t.tools[len(t.tools)-1].name
	}
	return t.retry
}

// listed returns the oldest prompt as a row gives it, and all of them if there are several.
func listed(prompts []Prompt) (first *OpenPrompt, all []OpenPrompt) {
	if len(prompts) > 0 {
		first = prompts[0].public()
	}
	if len(prompts) > 1 {
		for _, prompt := range prompts {
			item := prompt.public()
			item.Detail = prompt.Detail()
			all = append(all, *item)
		}
	}
	return first, all
}
