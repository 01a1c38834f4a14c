package hermes

import "testing"

func TestOrdinaryProseIsNoCommand(t *testing.T) {
	for _, prompt := range []string{"wait, do not delete that!", "ask @alice: she knows", "me@file:x", "see a/b and {x}", "~5 lines", "...so", "why does bash print [200~ls[201~?"} {
		if meaning := CommandIn(prompt); meaning != "" {
			t.Errorf("%q: %s", prompt, meaning)
		}
	}
}

func TestACommandCannotHideBehindWhatHermesDrops(t *testing.T) {
	for _, prompt := range []string{
		"[200~/yolo", "00~/yolo", "^[[201~ /yolo", "^[[1;1R/yolo", "<0;1;1M!ls", "^[[<0;1;1m/yolo", "<0;<0;1;1M1;1M/yolo", "a {[200~!ls}",
		"see @di^[[200~ff", "00000~0~0~0~0~/yolo", "<٠;١;١M/yolo", "\u00a0~/notes",
	} {
		if CommandIn(prompt) == "" {
			t.Errorf("%q passes for plain text", prompt)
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
