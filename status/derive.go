package status

import (
	"fmt"
	"slices"
	"time"
)

// derive computes the row from all that is open.
func (m *Machine) derive(now time.Time) Row {
	row := m.facts
	row.Subagents = len(m.subagents)
	row.Conversations = m.conversations(now)

	prompts := m.prompts()
	if len(prompts) > 0 && !m.suspended {
		row.Prompt = prompts[0].public()
	}
	turns, idle := m.turns, m.last.idle()
	if m.display.lost() {
		// A turn that only the screen told of stays open, in case the screen shows it again.
		turns = slices.DeleteFunc(slices.Clone(turns), func(t *turn) bool { return !t.hooked() })
		idle.Confirmed = m.heard && len(turns) == len(m.turns)
	}
	next := activity(turns, prompts, row.Subagents, idle)
	if next.State == Idle && (m.next.why != "" || m.silent()) {
		next = Activity{State: Running}
	}
	if m.suspended {
		next = Activity{State: Suspended, Confirmed: true, Outcome: next.Outcome}
	}
	row.Activity = m.row.Activity
	row.become(next, now)
	return row
}

// activity is the most urgent thing among these turns, prompts and subagents, or else idle.
func activity(turns []*turn, prompts []Prompt, subagents int, idle Activity) Activity {
	if len(prompts) > 0 {
		return Activity{State: NeedsInput, Confirmed: true, Detail: prompts[0].Detail()}
	}
	for _, t := range slices.Backward(turns) {
		if t.stop.state == believed {
			idle = Activity{State: Idle, Outcome: Interrupted}
		} else if !t.ofSubagent {
			detail := t.retry
			if len(t.tools) > 0 {
				detail = t.tools[len(t.tools)-1].name
			}
			return Activity{State: Running, Confirmed: true, Detail: detail}
		}
	}
	switch subagents {
	case 0:
		return idle
	case 1:
		return Activity{State: Running, Confirmed: true, Detail: "1 subagent"}
	}
	return Activity{State: Running, Confirmed: true, Detail: fmt.Sprintf("%d subagents", subagents)}
}

func (r Result) idle() Activity {
	idle := Activity{State: Idle, Confirmed: true, Outcome: r.Outcome}
	if r.Outcome == Failed {
		idle.Detail = "Failed: " + r.Cause
	}
	return idle
}
