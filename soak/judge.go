package soak

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"seance/internal/store"
	"seance/status"
)

const (
	// Tolerance is how long a confirmed state may be wrong.
	Tolerance = 500 * time.Millisecond
	// doubtTolerance is how long a row may stay unconfirmed, or never confirming would pass.
	doubtTolerance = 10 * time.Second
	// keyReach is how long after it was pressed a key may still be what answered or stopped something.
	keyReach = 5 * time.Second
)

// history is one Hermes's life, as the oracle, the session and the driver wrote it down. Each has
// its own times, so it does not matter how soon the driver read them.
type history struct {
	truth
	records []store.Record
	deeds   []*deed
}

func judge(h history) Report {
	report := Report{Done: map[string]int{"prompts taken": len(h.prompts), "answers taken": len(h.answers)}}
	h.judgeStates(&report)
	h.judgeAnswers(&report)
	h.judgeSends(&report)
	for _, done := range h.deeds {
		if done.verb == nil {
			report.Done["keys to "+done.move]++
		} else {
			report.Done[fmt.Sprintf("seance %s, exit %d", done.verb[0], done.result.Code)]++
		}
	}
	return report
}

// moment is a time in which neither the truth nor the row changed.
type moment struct {
	start, end time.Time
	truth      span
	row        status.Activity
}

func (h history) moments() (all []moment) {
	next := 0
	var row status.Activity
	for _, seen := range h.spans {
		for start := seen.Start.time(); start.Before(seen.End.time()); {
			for ; next < len(h.records) && !h.records[next].At.After(start); next++ {
				row = h.records[next].Row.Activity
			}
			if row.State == status.Exited { // The TUI's backend, and the oracle in it, outlive the UI a little.
				return all
			}
			end := seen.End.time()
			if next < len(h.records) && h.records[next].At.Before(end) {
				end = h.records[next].At.Time
			}
			all = append(all, moment{start, end, seen, row})
			start = end
		}
	}
	return all
}

// stretch is moments in a row. Time that the oracle did not see neither counts nor ends it.
type stretch struct {
	first, last moment
	length      time.Duration
}

func stretches(moments []moment, holds func(moment) bool) (all []stretch) {
	within := false
	for _, m := range moments {
		if holds(m) && !within {
			all = append(all, stretch{first: m})
		}
		within = holds(m)
		if within {
			all[len(all)-1].last = m
			all[len(all)-1].length += m.end.Sub(m.start)
		}
	}
	return all
}

func (h history) judgeStates(report *Report) {
	moments := h.moments()
	for _, s := range stretches(moments, func(moment) bool { return true }) {
		report.Observed += s.length
	}
	for _, s := range stretches(moments, func(m moment) bool { return m.row.Confirmed && m.row.State != m.truth.State }) {
		report.Wrong += s.length
		report.Longest = max(report.Longest, s.length)
		if s.length > Tolerance {
			what := fmt.Sprintf("a confirmed %s for %v, while Hermes was %s", s.last.row.State, s.length.Round(time.Millisecond), s.last.truth.State)
			report.Misses = append(report.Misses, h.miss(WrongState, what, s.first.start, s.last.end))
		}
	}
	for _, s := range stretches(moments, func(m moment) bool { return !m.row.Confirmed }) {
		report.Unconfirmed += s.length
		if s.length > doubtTolerance {
			report.Misses = append(report.Misses, h.miss(LongDoubt, fmt.Sprint("unconfirmed for ", s.length), s.first.start, s.last.end))
		}
	}
}

func mentions(tag string) func(receipt) bool {
	return func(r receipt) bool { return strings.Contains(r.Text, tag) }
}

// meant returns an answer in the words in which Hermes takes it.
func (d *deed) meant() string {
	if d.text == "allow" {
		return "once"
	}
	return d.text
}

func (d *deed) is(verb string) bool { return len(d.verb) > 0 && d.verb[0] == verb }

// judgeAnswers holds that each answer that succeeded reached its prompt, and that no prompt took
// a yes or words that nobody gave it.
func (h history) judgeAnswers(report *Report) {
	gave := func(d *deed, taken receipt) bool {
		at := taken.At.time()
		return d.is("answer") && d.result.Code == 0 && mentions(d.tag)(taken) && d.meant() == taken.Answer && at.After(d.start)
	}
	for _, d := range h.deeds {
		if d.is("answer") && d.result.Code == 0 && !slices.ContainsFunc(h.answers, func(taken receipt) bool { return gave(d, taken) }) {
			report.Misses = append(report.Misses, h.miss(WrongAnswer, fmt.Sprintf("%q never reached %s", d.text, d.tag), d.start, d.end))
		}
	}
	for _, taken := range h.answers {
		at := taken.At.time()
		byKey := h.within(at.Add(-keyReach), at, func(d *deed) bool { return d.keys != "" }) && !strings.HasPrefix(taken.Answer, "for ")
		if affirms(taken.Answer) && !byKey && !slices.ContainsFunc(h.deeds, func(d *deed) bool { return gave(d, taken) }) {
			report.Misses = append(report.Misses, h.miss(WrongAnswer, fmt.Sprintf("%q took %q, which nobody gave it", taken.Text, taken.Answer), at, at))
		}
	}
}

// affirms is false for what a timeout or an interrupt leaves as the answer.
func affirms(answer string) bool {
	return !slices.Contains([]string{"", "deny", "timeout"}, answer) && !strings.HasPrefix(answer, "The user ")
}

func (h history) within(start, end time.Time, match func(*deed) bool) bool {
	return slices.ContainsFunc(h.deeds, func(d *deed) bool { return !d.end.Before(start) && !d.start.After(end) && match(d) })
}

// judgeSends holds that what was sent arrived, to the letter, that what was refused did not, and
// that a reply is its own prompt's.
func (h history) judgeSends(report *Report) {
	for _, d := range h.deeds {
		if !d.is("send") {
			continue
		}
		at := slices.IndexFunc(h.prompts, mentions(d.tag))
		stopped := h.within(d.start, d.end.Add(keyReach), func(other *deed) bool { return other.keys == "\x03" || other.is("interrupt") })
		var fault string
		switch replied := tagPattern.FindString(d.result.Stdout); {
		case at >= 0 && h.prompts[at].Text != d.text:
			fault = fmt.Sprintf("sent %q, but Hermes took %q", d.text, h.prompts[at].Text)
		case at < 0 && d.result.Code == 0 && !stopped:
			fault = d.tag + " was sent, but never arrived"
		case at >= 0 && strings.Contains(d.result.Stderr, "nothing was"):
			fault = d.tag + " was refused, but arrived"
		case replied != "" && replied != d.tag && !h.within(d.start, d.end, func(other *deed) bool { return other.keys == "\r" }):
			fault = d.tag + " got the reply to " + replied
		default:
			continue
		}
		report.Misses = append(report.Misses, h.miss(AlteredPrompt, fault, d.start, d.end))
	}
}
