package hermes

import "testing"

func TestOrdinaryProseIsNoCommand(t *testing.T) {
	for _, prompt := range []string{"wait, do not delete that!", "ask @alice: she knows", "me@file:x", "see a/b and {x}", "~5 lines", "...so"} {
		if meaning := CommandIn(prompt); meaning != "" {
			t.Errorf("%q: %s", prompt, meaning)
		}
	}
}
