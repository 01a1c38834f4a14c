package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"seance/status"
)

// Kind is a way to miss the goal.
type Kind string

// The kinds of miss.
const (
	WrongState    Kind = "states wrong for over 0.5 s"
	LongDoubt     Kind = "states unconfirmed for over 10 s"
	WrongAnswer   Kind = "answers on the wrong prompt"
	AlteredPrompt Kind = "prompts altered"
	Stuck         Kind = "sessions that could not go on"
)

// Miss is one failure.
type Miss struct {
	Kind   Kind
	What   string
	Around string // The driver's deeds, the session's signals and the oracle's states, in order.
}

// Report is the figures of a run. Its times are summed over the UIs.
type Report struct {
	Driven      time.Duration
	Observed    time.Duration // The oracle says nothing while Hermes is stalled, or between two states.
	Wrong       time.Duration // With a confirmed state that was not the oracle's.
	Longest     time.Duration // Of those stretches.
	Unconfirmed time.Duration
	Done        map[string]int
	Misses      []Miss
}

func (r *Report) add(other Report) {
	r.Driven += other.Driven
	r.Observed += other.Observed
	r.Wrong += other.Wrong
	r.Unconfirmed += other.Unconfirmed
	r.Longest = max(r.Longest, other.Longest)
	r.Misses = append(r.Misses, other.Misses...)
	if r.Done == nil {
		r.Done = map[string]int{}
	}
	for what, count := range other.Done {
		r.Done[what] += count
	}
}

// Count returns how many misses are of this kind.
func (r Report) Count(kind Kind) int {
	return len(slices.DeleteFunc(slices.Clone(r.Misses), func(m Miss) bool { return m.Kind != kind }))
}

func (r Report) String() string {
	var text strings.Builder
	line := func(name string, value any) { fmt.Fprintf(&text, "%-40s %v\n", name, value) }
	line("driven", r.Driven.Round(time.Second))
	line("seen by the oracle", r.Observed.Round(time.Second))
	line("unconfirmed", r.Unconfirmed.Round(time.Millisecond))
	line("confirmed and wrong", r.Wrong.Round(time.Millisecond))
	line("longest such stretch", r.Longest.Round(time.Millisecond))
	for _, kind := range []Kind{WrongState, LongDoubt, WrongAnswer, AlteredPrompt, Stuck} {
		line(string(kind), r.Count(kind))
	}
	for _, what := range slices.Sorted(maps.Keys(r.Done)) {
		line(what, r.Done[what])
	}
	return text.String()
}

// Evidence returns each miss, with what happened around it.
func (r Report) Evidence() string {
	var text strings.Builder
	for _, miss := range r.Misses {
		fmt.Fprintf(&text, "MISS: %s\n%s\n", miss.What, miss.Around)
	}
	return text.String()
}

func (h history) miss(kind Kind, what string, start, end time.Time) Miss {
	const before, after, linesEachWay = 4 * time.Second, time.Second, 40
	type line struct {
		at   time.Time
		text string
	}
	var lines []line
	note := func(at time.Time, who, format string, args ...any) {
		if at.After(start.Add(-before)) && at.Before(end.Add(after)) {
			lines = append(lines, line{at, fmt.Sprintf("  %+7.3f  %-7s %s\n", at.Sub(start).Seconds(), who, fmt.Sprintf(format, args...))})
		}
	}
	for _, d := range h.deeds {
		if d.verb == nil {
			note(d.start, "DRIVER", "%.120q", d.keys)
		} else {
			note(d.start, "DRIVER", "%s %s %q", d.move, d.tag, d.text[strings.LastIndex(d.text, "\n")+1:])
			note(d.end, "DRIVER", "%s %s: exit %d %.120q", d.move, d.tag, d.result.Code, d.result.Stderr)
		}
	}
	for _, r := range h.records {
		if r.Source == status.Clock && !r.Changed {
			continue
		}
		doubt := map[bool]string{false: "?"}[r.Row.Confirmed]
		note(r.At.Time, string(r.Source), "%-18s %s%s %s %.60s %s", r.Signal, r.Row.State, doubt, r.Row.Outcome, r.Row.Detail, r.Note)
	}
	for i, seen := range h.spans {
		if i == 0 || seen.State != h.spans[i-1].State || seen.Why != h.spans[i-1].Why {
			note(seen.Start.time(), "ORACLE", "%s %s", seen.State, seen.Why)
		}
	}
	for _, taken := range slices.Concat(h.prompts, h.answers) {
		note(taken.At.time(), "ORACLE", "took %.60q %.40s", taken.Text, taken.Answer)
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.at.Compare(b.at) })
	var around strings.Builder
	at, _ := slices.BinarySearchFunc(lines, start, func(l line, start time.Time) int { return l.at.Compare(start) })
	for _, l := range lines[max(0, at-linesEachWay):min(len(lines), at+linesEachWay)] {
		around.WriteString(l.text)
	}
	return Miss{kind, what, around.String()}
}
