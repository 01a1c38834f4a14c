package drive

import (
	"fmt"
	"strings"
	"testing"

	"seance/status"
)

func TestWhichPromptIsMeant(t *testing.T) {
	prompt := func(id, text string, exact bool) status.Prompt {
		return status.Prompt{ID: id, Kind: status.Approval, Text: text, Request: status.Request{Exact: exact}}
	}
	view := status.View{Prompts: []status.Prompt{prompt("a", "ls", true), prompt("b", "rm …", false), prompt("c", "pwd", true), prompt("d", "pwd", true)}}
	view.State = status.NeedsInput
	for choice, want := range map[Choice]string{
		{}:                                 "4 prompts are open",
		{ID: "b"}:                          "b <nil>",
		{ID: "z"}:                          "no longer open",
		{Detail: "Pending approval: ls"}:   "a <nil>",
		{Detail: "Pending approval: rm …"}: "clipped or masked",
		{Detail: "Pending approval: pwd"}:  "2 prompts are open",
		{ID: "c", Detail: "Pending approval: ls"}: "no longer open",
	} {
		if found, err := choice.Find(view); !strings.Contains(fmt.Sprint(found.ID, " ", err), want) {
			t.Errorf("%+v found %q, %v; want %s", choice, found.ID, err, want)
		}
	}
}

func TestWhatAnAnswerOrders(t *testing.T) {
	reachable := status.Request{Handle: "h", Address: "a"}
	partial, choices := reachable, reachable
	partial.Partial = true
	choices.Choices, choices.RawChoices = []string{"allow", "token=***", "a…", "a…"}, []string{"allow", "token=x", "ab", "ac"}
	for _, test := range []struct {
		kind         status.PromptKind
		request      status.Request
		answer, want string
	}{
		{status.Approval, reachable, "allow", "once <nil>"},
		{status.Approval, reachable, "always", "allow or deny"},
		{status.Approval, partial, "allow", "can only be denied"},
		{status.Approval, partial, "deny", "deny <nil>"},
		{status.Approval, status.Request{}, "deny", "did not report"},
		{status.Approval, status.Request{Handle: "h"}, "deny", "no way"},
		{status.Password, reachable, "hunter2", "must be typed"},
		{status.Question, reachable, "allow", "takes text"},
		{status.Question, choices, "allow", "allow <nil>"},
		{status.Question, choices, "token=***", "token=x <nil>"},
		{status.Question, choices, "a…", "several choices"},
		{status.Question, reachable, strings.Repeat("x", answerLimit+1), "at most"},
	} {
		order, err := orderFor(status.Prompt{Kind: test.kind, Request: test.request}, test.answer)
		if got := fmt.Sprint(order, " ", err); !strings.Contains(got, test.want) {
			t.Errorf("%.20s at a %s gave %s, want %s", test.answer, test.kind, got, test.want)
		}
	}
}
