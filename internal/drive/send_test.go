package drive

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"seance/internal/control"
	"seance/internal/hermes"
	"seance/status"
)

func driverOf(view status.View) *Driver {
	return &Driver{Watch: func() (status.View, <-chan struct{}) { return view, nil }}
}

func checkFailure(t *testing.T, err error, code int, words string) {
	t.Helper()
	got := &control.Failure{}
	if err != nil {
		got = control.AsFailure(err)
	}
	if got.Code != code || !strings.Contains(got.Message, words) {
		t.Errorf("got exit %d and %q, want %d and %q", got.Code, got.Message, code, words)
	}
}

func TestOnlyTheLastTurnsReplyIsGiven(t *testing.T) {
	earlier := status.Result{Turn: 1, Outcome: status.Completed, Reply: "earlier"}
	for _, test := range []struct {
		last  status.Result
		code  int
		words string
	}{
		{status.Result{Outcome: status.Completed, Reply: "later"}, 0, ""},
		{status.Result{Outcome: status.Completed}, 0, ""},
		{status.Result{Outcome: status.Failed, Cause: "HTTP 401"}, control.ExitTurnFailed, "HTTP 401"},
		{status.Result{Outcome: status.Interrupted}, control.ExitTurnFailed, "interrupted"},
		{status.Result{}, control.ExitError, "plugin"},
	} {
		reply, err := driverOf(status.View{Results: []status.Result{earlier, test.last}}).Reply()
		checkFailure(t, err, test.code, test.words)
		if reply != test.last.Reply {
			t.Errorf("after %+v the reply is %q", test.last, reply)
		}
	}
	earlier.Withdrawn = true
	_, err := driverOf(status.View{Results: []status.Result{earlier}}).Reply()
	checkFailure(t, err, control.ExitError, "undone")
	_, err = driverOf(status.View{}).Reply()
	checkFailure(t, err, control.ExitError, "not finished a turn")
}

func TestATurnThatMissedAPromptFailsWithItsReply(t *testing.T) {
	driver := driverOf(status.View{Results: []status.Result{
		{Turn: 1, Outcome: status.Completed, Reply: "without it", Missed: 1},
		{Turn: 2, Outcome: status.Completed, Reply: "next"},
	}})
	reply, err := driver.follow(t.Context(), 1)
	checkFailure(t, err, control.ExitTurnFailed, "timed out")
	if reply != "without it" {
		t.Errorf("the reply is %q", reply)
	}
	_, err = driver.follow(t.Context(), 2)
	checkFailure(t, err, 0, "")
}

func TestATurnThatWasOnlyACompressionGivesWayToTheNext(t *testing.T) {
	driver := driverOf(status.View{Results: []status.Result{
		{Turn: 1, Outcome: status.Completed, Reply: "earlier"},
		{Turn: 3, Outcome: status.Completed, Reply: "ours"},
		{Turn: 4, Outcome: status.Completed, Reply: "later"},
	}})
	if reply, err := driver.follow(t.Context(), 2); reply != "ours" || err != nil {
		t.Errorf("got %q and %v", reply, err)
	}
}

func TestSendWaitsOnlyThroughWhatMaySoonBeOver(t *testing.T) {
	view := func(state status.State, confirmed bool, age time.Duration, turn int) status.View {
		since := status.Time{Time: time.Now().Add(-age)}
		return status.View{Row: status.Row{Activity: status.Activity{State: state, Confirmed: confirmed, Since: since}}, OwnTurn: turn}
	}
	checkFailure(t, refusal(view(status.Idle, false, time.Hour, 0)), 0, "")
	checkFailure(t, refusal(view(status.Running, false, time.Hour, 0)), 0, "")
	checkFailure(t, refusal(view(status.Running, true, 0, 0)), 0, "")
	checkFailure(t, refusal(view(status.Running, true, time.Minute, 0)), control.ExitError, "--queue")
	checkFailure(t, refusal(view(status.Running, true, 0, 1)), control.ExitError, "--queue")
	checkFailure(t, refusal(view(status.NeedsInput, true, 0, 0)), control.ExitNeedsInput, "seance jump")
	checkFailure(t, refusal(view(status.Suspended, true, 0, 0)), control.ExitError, "fg")
}

func TestTypingWaitsOutOnlyTheClassicFlushAfterAnInterrupt(t *testing.T) {
	after := func(surface string, outcome status.Outcome) (m moment) {
		m.Surface, m.Outcome = surface, outcome
		return m
	}
	synctest.Test(t, func(t *testing.T) {
		flushed, flushing := flushPasses(), after(hermes.SurfaceClassic, status.Interrupted)
		if !flushed(after(hermes.SurfaceTUI, status.Interrupted)) || !flushed(after(hermes.SurfaceClassic, status.Completed)) {
			t.Error("typing waits where Hermes flushes nothing")
		}
		time.Sleep(hermes.FlushTime)
		if flushed(flushing) {
			t.Error("the wait did not begin when the prompt was first seen")
		}
		time.Sleep(hermes.FlushTime)
		if !flushed(flushing) {
			t.Error("the wait does not end")
		}
	})
}
