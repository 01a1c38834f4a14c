//go:build e2e || system

// Package e2e tests the built binary with real Hermes, terminals, shells and servers.
package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"seance/internal/lab"
	"seance/status"
)

const ctrlC, ctrlZ = "\x03", "\x1a"

// bothUIs runs a test once for each of Hermes's UIs, each in its own lab.
func bothUIs(t *testing.T, test func(t *testing.T, l *lab.Lab, ui string)) {
	t.Parallel()
	for _, ui := range []string{lab.Classic, lab.TUI} {
		t.Run(ui[2:], func(t *testing.T) {
			t.Parallel()
			test(t, lab.New(t), ui)
		})
	}
}

func withHermes(t *testing.T) *lab.Lab {
	t.Parallel()
	return lab.New(t)
}

func standIn(t *testing.T) *lab.Lab {
	t.Parallel()
	return lab.NewStandIn(t)
}

// step runs one part of a test that shares a Hermes, and ends the test if it fails.
func step(t *testing.T, l *lab.Lab, name string, run func(t *testing.T)) {
	passed := t.Run(name, func(inner *testing.T) {
		l.T = sharedLab{inner, t}
		defer func() { l.T = t }()
		run(inner)
	})
	if !passed {
		t.FailNow()
	}
}

// sharedLab fails the step, but keeps what the step started for the steps after it.
type sharedLab struct {
	*testing.T
	whole *testing.T
}

func (s sharedLab) Cleanup(cleanup func()) { s.whole.Cleanup(cleanup) }

func equal[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %#v, want %#v", what, got, want)
	}
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("%q is missing from:\n%s", want, text[max(0, len(text)-8000):])
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, bad := range unwanted {
		if strings.Contains(text, bad) {
			t.Fatalf("%q should not be in:\n%.3000q", bad, text)
		}
	}
}

// exits checks a command's exit code, and that it said why.
func exits(t *testing.T, result lab.Result, code int, said string) {
	t.Helper()
	if result.Code != code || !strings.Contains(result.Stdout+result.Stderr, said) {
		t.Fatalf("got exit %d, want %d and %q:\n%.2000s%.2000s", result.Code, code, said, result.Stdout, result.Stderr)
	}
}

// went checks every state that the session passed through, which catches any flicker.
func went(t *testing.T, s *lab.Session, trail string) {
	t.Helper()
	if got := s.Trail(); got != trail {
		t.Fatalf("the states were %q, want %q", got, trail)
	}
}

// reaches waits for a confirmed state, and checks that the row trailed Hermes's own screen by at
// most half a second.
func reaches(t *testing.T, s *lab.Session, state status.State, detail string) status.Row {
	t.Helper()
	var drawn time.Time
	row := s.AwaitRow(fmt.Sprintf("%s %q", state, detail), func(row status.Row) bool {
		if s.Reading().State != state || row.Subagents > 0 {
			drawn = time.Time{}
		} else if drawn.IsZero() {
			drawn = time.Now()
		}
		return lab.Confirmed(state, detail)(row)
	})
	if late := row.Since.Sub(drawn); !drawn.IsZero() && late > 500*time.Millisecond {
		t.Fatalf("the row became %s %v after the screen did", state, late)
	}
	return row
}

// ends waits for the turn's end, and checks the way there.
func ends(t *testing.T, s *lab.Session, outcome status.Outcome, trail string) status.Row {
	t.Helper()
	row := reaches(t, s, status.Idle, "")
	went(t, s, trail)
	equal(t, "the outcome", row.Outcome, outcome)
	return row
}

// pressCtrlC keeps clear of the two seconds within which a second one exits the classic UI.
func pressCtrlC(s *lab.Session, last *time.Time) {
	s.Lab.Until("a Ctrl-C to be safe", func() bool { return time.Since(*last) > 2500*time.Millisecond })
	s.Press(ctrlC)
	*last = time.Now()
}

func awaitCall(s *lab.Session, step string) {
	s.Lab.T.Helper()
	s.Lab.Until("the model to be asked: "+step, func() bool { return s.Lab.Model.Count(step) > 0 }, s.Text)
}

func awaitMenu(s *lab.Session) {
	s.Lab.T.Helper()
	s.Lab.Until("a menu", func() bool { return s.Reading().Menu }, s.Text)
}

func awaitFile(l *lab.Lab, name string) string {
	l.T.Helper()
	l.Until(name, func() bool { return l.Read(name) != "" })
	return strings.TrimSpace(l.Read(name))
}

func lastToolResult(l *lab.Lab) string {
	requests := l.Model.Requests()
	for i := len(requests) - 1; i >= 0; i-- {
		if result := requests[i].Last("tool"); result != "" {
			return result
		}
	}
	return ""
}

// untilFile is a command that runs until the test writes that file.
func untilFile(name string) string { return "until [ -e " + name + " ]; do sleep 0.05; done" }
