package soak

import (
	"slices"
	"testing"
	"time"

	"seance/internal/lab"
	"seance/internal/store"
	"seance/status"
)

func saw(state status.State, start, end seconds) span {
	return span{Start: start, End: end, State: state}
}

func row(at seconds, state status.State, confirmed bool) store.Record {
	return store.Record{At: status.Time{Time: at.time()}, Row: status.Row{Activity: status.Activity{State: state, Confirmed: confirmed}}}
}

func kinds(report Report) (found []Kind) {
	for _, miss := range report.Misses {
		found = append(found, miss.Kind)
	}
	return found
}

func TestJudgingStates(t *testing.T) {
	const idle, running = status.Idle, status.Running
	turn := []span{saw(idle, 0, 1), saw(running, 1, 20), saw(idle, 20, 30)}
	for name, c := range map[string]struct {
		spans          []span
		rows           []store.Record
		wrong, longest seconds
		misses         []Kind
	}{
		"late at both ends":             {turn, []store.Record{row(1.25, running, true), row(20.5, idle, true)}, 0.75, 0.5, nil},
		"too late":                      {turn, []store.Record{row(1, running, true), row(20.75, idle, true)}, 0.75, 0.75, []Kind{WrongState}},
		"wrong in two ways in a row":    {turn, []store.Record{row(1.375, status.NeedsInput, true), row(1.75, running, true), row(20, idle, true)}, 0.75, 0.75, []Kind{WrongState}},
		"nothing counts after the exit": {turn, []store.Record{row(1, status.Exited, true)}, 0, 0, nil},
		"a guess is not wrong":          {turn, []store.Record{row(1, idle, false), row(6, running, true), row(20, idle, true)}, 0, 0, nil},
		"but may not last":              {turn, []store.Record{row(1, running, false), row(20, idle, true)}, 0, 0, []Kind{LongDoubt}},
		"unseen time does not count":    {[]span{saw(running, 0, 0.25), saw(running, 5, 5.25)}, nil, 0.5, 0.5, nil},
		"and does not end the stretch":  {[]span{saw(running, 0, 0.25), saw(running, 5, 5.5)}, nil, 0.75, 0.75, []Kind{WrongState}},
	} {
		report := judge(history{truth: truth{spans: c.spans}, records: append([]store.Record{row(0, idle, true)}, c.rows...)})
		if seconds(report.Wrong.Seconds()) != c.wrong || seconds(report.Longest.Seconds()) != c.longest || !slices.Equal(kinds(report), c.misses) {
			t.Errorf("%s: wrong for %v, at most %v, with misses %q", name, report.Wrong, report.Longest, kinds(report))
		}
	}
}

func TestJudgingVerbs(t *testing.T) {
	did := func(verb, text string, result lab.Result) *deed {
		return &deed{verb: []string{verb}, tag: "tag1x", text: text, result: result, start: time.Unix(10, 0), end: time.Unix(11, 0)}
	}
	pressed := func(keys string, at int64) *deed {
		return &deed{keys: keys, start: time.Unix(at, 0), end: time.Unix(at, 0)}
	}
	took := func(text, answer string) []receipt { return []receipt{{10.5, text, answer}} }
	allow, send := did("answer", "allow", lab.Result{}), did("send", "tag1x hi", lab.Result{})
	for name, c := range map[string]struct {
		truth  truth
		deeds  []*deed
		misses []Kind
	}{
		"a yes that arrives":       {truth{answers: took("rm tag1x", "once")}, []*deed{allow}, nil},
		"as a no":                  {truth{answers: took("rm tag1x", "deny")}, []*deed{allow}, []Kind{WrongAnswer}},
		"at another prompt":        {truth{answers: took("rm tag2x", "once")}, []*deed{allow}, []Kind{WrongAnswer, WrongAnswer}},
		"though it was refused":    {truth{answers: took("rm tag1x", "once")}, []*deed{did("answer", "allow", lab.Result{Code: 1})}, []Kind{WrongAnswer}},
		"a yes by key":             {truth{answers: took("rm tag1x", "once")}, []*deed{pressed("1", 10)}, nil},
		"but not one of long ago":  {truth{answers: took("rm tag1x", "once")}, []*deed{pressed("1", 1)}, []Kind{WrongAnswer}},
		"no key gives these words": {truth{answers: took("tag2x?", "for tag1x")}, []*deed{pressed("1", 10)}, []Kind{WrongAnswer}},
		"a prompt that arrives":    {truth{prompts: took("tag1x hi", "")}, []*deed{send}, nil},
		"altered":                  {truth{prompts: took(".tag1x hi", "")}, []*deed{send}, []Kind{AlteredPrompt}},
		"lost":                     {truth{}, []*deed{send}, []Kind{AlteredPrompt}},
		"or stopped first":         {truth{}, []*deed{send, pressed("\x03", 12)}, nil},
		"refused, but sent":        {truth{prompts: took("tag1x hi", "")}, []*deed{did("send", "tag1x hi", lab.Result{Code: 1, Stderr: "nothing was typed"})}, []Kind{AlteredPrompt}},
		"with another's reply":     {truth{prompts: took("tag1x hi", "")}, []*deed{did("send", "tag1x hi", lab.Result{Stdout: "tag2x"})}, []Kind{AlteredPrompt}},
	} {
		if found := kinds(judge(history{truth: c.truth, deeds: c.deeds})); !slices.Equal(found, c.misses) {
			t.Errorf("%s: the misses are %q", name, found)
		}
	}
}
