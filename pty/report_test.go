package pty

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func osc(bodies ...string) (output string) {
	for _, body := range bodies {
		output += "\x1b]7501;" + body + "\x1b\\"
	}
	return output
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// changesIn returns what is read of output that comes in pieces of this size.
func changesIn(output string, size int) (changes []Report, questions int) {
	reader := reportReader{
		changed: func(report Report) { changes = append(changes, report) },
		asked:   func(string) { questions++ },
	}
	for piece := range slices.Chunk([]byte(output), size) {
		reader.read(piece)
	}
	return changes, questions
}

func TestWhatReportsSay(t *testing.T) {
	idle, working, blocked, none := Report{State: Idle}, Report{State: Working}, Report{State: Blocked}, Report{}
	for name, test := range map[string]struct {
		output string
		want   []Report
	}{
		"every key": {
			osc("state=blocked:app=hermes:kind=permission:progress=5:title=" + encoded("t") + ":msg=" + encoded("rm ✓")),
			[]Report{{Blocked, "permission", "hermes", "rm ✓"}},
		},
		"a bell ends it":         {"a\x1b]7501;state=idle\ab\x1b[m\x1b\x1b]7501;state=done\a", []Report{idle, {State: Done}}},
		"no padding":             {osc("state=error:msg=aGk"), []Report{{State: Failed, Message: "hi"}}},
		"odd keys":               {osc("x=1:state=done:bare::state=idle:kind=auth:app=a b"), []Report{idle}},
		"an unknown kind":        {osc("state=blocked:kind=other"), []Report{blocked}},
		"a repeat is no change":  {osc("state=working:progress=1", "state=working:progress=2"), []Report{working}},
		"a record is replaced":   {osc("state=idle:app=a", "state=idle"), []Report{{State: Idle, App: "a"}, idle}},
		"the most urgent counts": {osc("state=working", "state=blocked:id=a", "state=idle", "state=idle:id=a"), []Report{working, blocked, idle}},
		"work outranks an end":   {osc("state=working", "state=done:id=a", "state=error:id=b"), []Report{working}},
		"the root among equals":  {osc("state=idle", "state=idle:id=a:app=part"), []Report{idle}},
		"an app is inherited":    {osc("state=idle:app=ci", "state=done:id=a/b"), []Report{{State: Idle, App: "ci"}, {State: Done, App: "ci"}}},
		"clearing a branch": {
			osc("state=working:id=ab", "state=blocked:id=a/b", "state=clear:id=a", "state=clear"), []Report{working, blocked, working, none},
		},
		"a full reset":   {osc("state=working:id=a") + "c\x1b[c\x1b(c" + osc("state=idle") + "\x1bc", []Report{working, none}},
		"broken off":     {"\x1b]7501;state=idle\x18\a", nil},
		"other commands": {"]7501;state=idle\a\x1b]75011;state=idle\a\x1b]0;7501;state=idle\a", nil},
		"faults": {osc(
			"", "app=a", "state=asleep", "state=idle:id=a//b", "state=idle:id=a b", "state=idle:id="+strings.Repeat("a", 129),
			"state=idle:msg=!", "state=idle:msg="+encoded("a\nb"), "state=idle:msg="+encoded("\xff"), "state=idle:title="+encoded("\u009b"),
			"state=idle:msg="+encoded(strings.Repeat("a", 2049)), "state=idle:title="+encoded(strings.Repeat("a", 193)),
			"state=idle:app="+strings.Repeat("a", 33), "state=idle:x="+strings.Repeat("a", 4075),
		), nil},
		"the longest": {osc("state=idle:x=" + strings.Repeat("a", 4074)), []Report{idle}},
	} {
		for _, size := range []int{1, 2, 3, 7, len(test.output)} {
			if got, _ := changesIn(test.output, size); !slices.Equal(got, test.want) {
				t.Errorf("%s, in pieces of %d: got %v, want %v", name, size, got, test.want)
			}
		}
	}
}

func TestTheOldestRecordGivesWay(t *testing.T) {
	output := osc("state=blocked:id=first")
	for i := range maxRecords - 1 {
		output += osc(fmt.Sprint("state=idle:id=", i))
	}
	full, _ := changesIn(output, chunkSize)
	over, _ := changesIn(output+osc("state=idle:id=last"), chunkSize)
	if len(full) != 1 || len(over) != 2 || over[1].State != Idle {
		t.Fatalf("got %v, then %v", full, over)
	}
}

func TestAListenerThatHasStoppedGetsTheNewestOnceItGoesOn(t *testing.T) {
	var last Report
	release, done := make(chan struct{}), make(chan struct{})
	queue := reportQueue{patience: 1, deliver: func(report Report) {
		<-release
		last = report
		if report.State == Done {
			close(done)
		}
	}}
	for range 10 * queuedReports {
		queue.add(Report{State: Working})
	}
	queue.add(Report{State: Done})
	queue.flush()
	close(release)
	<-done
	if last.State != Done {
		t.Fatalf("the last was %v", last)
	}
}

func FuzzReports(f *testing.F) {
	f.Add(osc("state=blocked:kind=auth:id=a/b:msg=aGk=", "?", "state=clear:id=a")+"\x1bc", uint8(3))
	f.Add("\x1b]7501;state=idle:app=x\a\x1b]7501;", uint8(0))
	f.Fuzz(func(t *testing.T, output string, size uint8) {
		output += "\x18" + osc("state=clear", "state=done")
		whole, asked := changesIn(output, len(output))
		split, askedSplit := changesIn(output, int(size)+1)
		if !slices.Equal(whole, split) || asked != askedSplit || whole[len(whole)-1] != (Report{State: Done}) {
			t.Fatalf("got %v and %d questions, but split, %v and %d", whole, asked, split, askedSplit)
		}
		for _, report := range whole {
			text := report.Kind + report.App + report.Message
			if len(text) > maxReport || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
				t.Fatalf("got %q", report)
			}
		}
	})
}
