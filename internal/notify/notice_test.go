package notify

import (
	"strings"
	"testing"
	"time"

	"seance/status"
)

func TestAPromptsNoticeHasTheTitleAndTheDeadline(t *testing.T) {
	now := time.Date(2026, 1, 2, 15, 4, 5, 0, time.UTC)
	prompt := status.Prompt{Kind: status.Approval, Text: "make\x1b[2J", Request: status.Request{Expires: now.Add(59500 * time.Millisecond)}}
	said := Notice{Row: status.Row{Title: "Fix\nthe login"}, Prompt: &prompt}.message("api:2", now)
	if said.title != "api:2 needs input · Fix the login" || said.body != "Pending approval: make [2J\n(59s left, until 15:05:04)" || !said.lasting {
		t.Fatalf("got %#v", said)
	}
}

func TestAllowIsOfferedOnlyForWhatIsShownWhole(t *testing.T) {
	const full, plain = "actions body body-markup", "actions body"
	exact := status.Request{Address: "pipe", Exact: true}
	choices := func(all ...string) status.Request { return status.Request{Address: "pipe", Choices: all} }
	for _, test := range []struct {
		kind         status.PromptKind
		text         string
		request      status.Request
		server, want string
	}{
		{status.Approval, "a && b <c>", exact, full, "Allow Deny"},
		{status.Approval, "a && b", exact, plain, "Allow Deny"},
		{status.Approval, "a <b; rm c>", exact, plain, "Deny"},
		{status.Approval, "a &lt; b", exact, plain, "Deny"},
		{status.Approval, "a", exact, "actions", "Deny"},
		{status.Approval, "a", exact, "body", ""},
		{status.Approval, strings.Repeat("x", 100), exact, full, "Allow Deny"},
		{status.Approval, strings.Repeat("x", 101), exact, full, "Deny"},
		{status.Approval, strings.Repeat("界", 51), exact, full, "Deny"},
		{status.Approval, "a\u202eb", exact, full, "Deny"},
		{status.Approval, "", exact, full, "Deny"},
		{status.Approval, "a --token=***", status.Request{Address: "pipe"}, full, "Deny"},
		{status.Approval, "a", status.Request{Exact: true}, full, ""},
		{status.Password, "", exact, full, ""},
		{status.Question, "Which?", choices("red", "blue"), full, "red blue"},
		{status.Question, "Which?", choices("key=***", "key=***"), full, ""},
		{status.Question, "Which?", choices(), full, ""},
	} {
		notice := Notice{Prompt: &status.Prompt{Kind: test.kind, Text: test.text, Request: test.request}}
		var labels []string
		for _, b := range notice.message("api", time.Now()).fittedTo(strings.Fields(test.server)).buttons {
			labels = append(labels, b.label)
		}
		if got := strings.Join(labels, " "); got != test.want {
			t.Errorf("%+v got %q", test, got)
		}
	}
}
