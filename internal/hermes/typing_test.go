package hermes

import "testing"

func TestOrdinaryProseIsNoCommand(t *testing.T) {
	for _, prompt := range []string{"wait, do not delete that!", "ask @alice: she knows", "me@file:x", "see a/b and {x}", "~5 lines", "...so"} {
		if meaning := CommandIn(prompt); meaning != "" {
			t.Errorf("%q: %s", prompt, meaning)
		}
	}
}

func TestWhiteSpaceIsAddedOnlyWhereEnterWouldNotSubmit(t *testing.T) {
	for prompt, added := range map[string]string{
		"plain words": "", "see ./notes": " ", `ends in \`: "\n ", "/skills": "\t",
		"/skin ares": "", // The TUI would store the space as part of the name.
	} {
		if got := GuardEnter(prompt); got != prompt+added {
			t.Errorf("%q is typed as %q", prompt, got)
		}
	}
}
