package doctor

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"seance/internal/hermes"
)

func (r *report) said() string {
	var lines []string
	for _, finding := range r.findings {
		lines = append(lines, string(finding.Status)+": "+finding.Message)
	}
	return strings.Join(lines, "\n")
}

func TestAHermesThatLacksInternalsIsToldWhatThatCosts(t *testing.T) {
	var r report
	r.checkAbilities(hermes.Probe{"loaded seance", "can approvals", "can interrupt", "can goals", "can titles"})
	want := "ok: the status comes from the process, hooks, Hermes's own reports if it sends them, the screen and keys\n" +
		"ok: these work: ps, top, wait, peek, send, kill, answer allow|deny, interrupt, goals, titles\n" +
		"warning: with this Hermes, `answer` refuses questions; background jobs are not counted"
	if r.said() != want {
		t.Errorf("got\n%s", r.said())
	}
}

func TestAStateFolderThatCronWouldMissIsNamedAndItsFixWorks(t *testing.T) {
	for _, usedBefore := range []bool{false, true} {
		home, elsewhere := t.TempDir(), t.TempDir()
		t.Setenv("HOME", home)
		if usedBefore {
			_ = os.MkdirAll(filepath.Join(home, ".local/state/seance"), 0o700)
		}
		var before, after report
		before.checkStateIsFound(elsewhere)
		if !strings.Contains(before.said(), "warning: XDG_STATE_HOME") {
			t.Fatalf("got %q", before.said())
		}
		err := exec.Command("sh", "-c", before.findings[0].Fix).Run()
		after.checkStateIsFound(elsewhere)
		if err != nil || after.said() != "" {
			t.Errorf("after the fix: %v, %q", err, after.said())
		}
	}
}
