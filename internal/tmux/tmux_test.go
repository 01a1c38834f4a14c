package tmux

import (
	"strings"
	"testing"
)

func TestTheEnvironmentNamesAPane(t *testing.T) {
	t.Setenv("TMUX", "/tmp/my server,12,0")
	t.Setenv("TMUX_PANE", "%3")
	if got := Enclosing().AttachCommand(); got != "tmux -S '/tmp/my server' attach -t %3" {
		t.Errorf("got %s", got)
	}
}

func TestAMissingTmuxIsNamedAndLocatesNothing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	pane := Pane{ID: "%3"}
	if err := pane.Select(t.Context()); err == nil || !strings.Contains(err.Error(), "cannot run tmux") {
		t.Errorf("got %v", err)
	}
	if _, found := pane.Locate(t.Context(), ""); found {
		t.Error("a session with no terminal was found in a pane")
	}
}
