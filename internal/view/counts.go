package view

import (
	"strconv"
	"strings"

	"seance/status"
)

// Counts is how many sessions are in each state. Those that are Done are among the idle.
type Counts struct {
	States map[status.State]int
	Done   int
}

// Count counts sessions.
func Count(entries []Entry) Counts {
	counts := Counts{States: map[status.State]int{}}
	for i := range entries {
		counts.States[entries[i].State]++
		if entries[i].Done() {
			counts.Done++
		}
	}
	return counts
}

// String returns one short line, such as "1 needs input, 2 done, 3 running", or "" for no sessions.
func (c Counts) String() string {
	part := func(count int, label string) string {
		if count == 0 {
			return ""
		}
		return strconv.Itoa(count) + " " + strings.ToLower(label)
	}
	waiting := status.NeedsInput.Label()
	if c.States[status.NeedsInput] > 1 {
		waiting = "need input"
	}
	return Joined(", ",
		part(c.States[status.NeedsInput], waiting),
		part(c.Done, doneLabel),
		part(c.States[status.Running], status.Running.Label()),
		part(c.States[status.Idle]-c.Done, status.Idle.Label()),
		part(c.States[status.Suspended], status.Suspended.Label()),
	)
}
