//go:build e2e

package e2e

import (
	"context"
	"io"
	"testing"
	"time"

	"seance/internal/lab"
	"seance/soak"
	"seance/status"
)

// It is not parallel, and so runs before the tests that are: it measures time.
func TestAMinuteOfRandomUse(t *testing.T) {
	options := soak.Options{Seed: 1, For: time.Minute, UIs: []string{lab.Classic, lab.TUI}, Progress: io.Discard}
	report := soak.Run(context.Background(), options)
	t.Logf("seed %d\n%s", options.Seed, report)
	if len(report.Misses) > 0 {
		t.Fatal(report.Evidence())
	}
	if report.Observed < report.Driven/2 || report.Done["prompts taken"] < 10 {
		t.Fatal("too little was seen or done for that to mean anything")
	}
}

func TestTheSoakNoticesFaults(t *testing.T) {
	t.Parallel()
	report := soak.Run(context.Background(), soak.Options{
		For: time.Minute, UIs: []string{lab.Classic}, Progress: io.Discard,
		Meddle: func(d *soak.Driver) {
			l := d.Lab
			// Hermes takes more than was sent, then a yes that the driver never gave, and then the row lies.
			l.Script("bin/seance", `[ "$1" = send ] && exec `+l.Bin+`/seance send "$3" "more $4"; exec `+l.Bin+`/seance "$@"`)
			l.SetPath(l.Path("bin"), l.Bin)
			d.Send("do run rm -rf ./TAG then say done")
			d.AwaitState(status.NeedsInput, "")
			l.Run("seance", "answer", d.Name, "allow")
			d.AwaitState(status.Idle, "")

			l.Begin("{}", "SEANCE_PIPE="+d.Folder()+"/pipe", "seance", "ctl", "hermes-hook", "approval-request")()
			d.AwaitState(status.NeedsInput, "")
			d.LookOn(2 * soak.Tolerance)
		},
	})
	for _, kind := range []soak.Kind{soak.AlteredPrompt, soak.WrongAnswer, soak.WrongState} {
		if report.Count(kind) == 0 {
			t.Errorf("it found no %s", kind)
		}
	}
	contains(t, report.Evidence(), "a confirmed needs_input for", "approval-request", `took "once", which nobody gave it`, `but Hermes took "more tag1x`)
	equal(t, "the sessions that were stuck", report.Count(soak.Stuck), 0)
}
