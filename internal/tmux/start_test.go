package tmux

import (
	"regexp"
	"slices"
	"testing"
)

func TestAWindowsNameAndProgramStayText(t *testing.T) {
	args := running("#(id)\x1b;", []string{"/a;", ";", "#{b}"})
	if got, want := args[len(args)-5:], []string{`##(id) \;`, "--", `/a\;`, `\;`, "#{b}"}; !slices.Equal(got, want) {
		t.Errorf("tmux gets %q, want %q", got, want)
	}
	if name := sessionName("My.API: #é;"); !regexp.MustCompile(`^seance-my-api-\w{4}$`).MatchString(name) {
		t.Errorf("the session is named %q", name)
	}
}

func TestAWindowIsFoundAfterComplaints(t *testing.T) {
	window, err := windowIn("unknown command: x\n42 %3 /tmp/a b/default", nil)
	if want := (Window{Pane{Server{"/tmp/a b/default"}, "%3"}, 42}); window != want || err != nil {
		t.Errorf("got %v and %v, want %v", window, err, want)
	}
	if _, err := windowIn("", nil); err == nil {
		t.Error("no answer passed for a window")
	}
}

func TestAServerGetsNoneOfAScriptsVariables(t *testing.T) {
	got := loginEnvironment([]string{"HOME=/h", "API_KEY=k", "HOMEBREW_TOKEN=t", "LC_ALL=C", "SEANCE_SESSION=1", "TMUX=/s,1,0"})
	if want := []string{"HOME=/h", "LC_ALL=C"}; !slices.Equal(got, want) {
		t.Errorf("it gets %q, want %q", got, want)
	}
}
