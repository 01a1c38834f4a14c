package status

import (
	"fmt"
	"strings"
)

// Result is how one of the session's own turns ended.
type Result struct {
	Turn      int
	Outcome   Outcome
	Cause     string
	Reply     string
	Missed    int  // Approvals and questions that timed out.
	Withdrawn bool // It was undone, or the row has since moved to another conversation.
}

// lastTurn is what the latest own turn leaves in the row, until the next begins.
type lastTurn struct {
	Result
	replyLine  string
	lastMissed Prompt
	goal       Goal
	unread     bool
}

// withdrawLast is for when the last turn is no longer the end of the row's conversation.
func (m *Machine) withdrawLast() {
	m.last = lastTurn{}
	for i := range m.results {
		m.results[i].Withdrawn = true
	}
}

func (r Result) idle() Activity {
	idle := Activity{State: Idle, Confirmed: true, Outcome: r.Outcome}
	if r.Outcome == Failed {
		idle.Detail = "Failed: " + r.Cause
	}
	return idle
}

// idle also says what is left over. Only the last part quotes, so that the history can cut it off.
func (l lastTurn) idle(background int) Activity {
	idle := l.Result.idle()
	if l.Outcome == Failed {
		return idle
	}
	var parts []string
	if l.goal != "" && l.goal != GoalActive {
		parts = append(parts, "Goal "+string(l.goal))
	}
	if background > 0 {
		parts = append(parts, counted(background, "background job"))
	}
	if l.Missed == 1 {
		parts = append(parts, labelled("Missed "+string(l.lastMissed.Kind), l.lastMissed.Text))
	} else if l.Missed > 1 {
		parts = append(parts, labelled(fmt.Sprintf("Missed %d prompts, the last", l.Missed), l.lastMissed.Text))
	}
	idle.Detail = strings.Join(parts, ", ")
	return idle
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func labelled(label, text string) string {
	if text == "" {
		return label
	}
	return label + ": " + text
}
