package view

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"seance/status"
)

func now() time.Time { return time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC) }

func rowIn(state status.State, change func(*status.Row)) status.Row {
	row := status.Row{ID: "0a1b2c3d", Name: "api", Number: 1, Agent: status.AgentHermes, Cwd: "/srv/api"}
	row.Activity = status.Activity{State: state, Confirmed: true, Since: status.Time{Time: now().Add(-90 * time.Second)}}
	change(&row)
	return row
}

func TestARowInWords(t *testing.T) {
	type row = status.Row
	const idle, running, exited = status.Idle, status.Running, status.Exited
	for want, given := range map[string]row{
		"Running|1m|Thinking":                        rowIn(running, func(*row) {}),
		"Running|1m|Working":                         rowIn(running, func(r *row) { r.Agent = "make" }),
		"Running?|1m|Starting":                       rowIn(running, func(r *row) { r.Confirmed = false }),
		"Running|1m|terminal (subagents: 2)":         rowIn(running, func(r *row) { r.Detail, r.Subagents = "terminal", 2 }),
		"Idle|1m|completed":                          rowIn(idle, func(r *row) { r.Outcome = status.Completed }),
		"Idle?|1m|interrupted":                       rowIn(idle, func(r *row) { r.Outcome, r.Confirmed, r.Reply = status.Interrupted, false, "Old." }),
		"Done|1m|Shall I?":                           rowIn(idle, func(r *row) { r.Reply, r.Unread = "Shall I?", true }),
		"Idle|1m|1 background job · Begun.":          rowIn(idle, func(r *row) { r.Detail, r.Reply = "1 background job", "Begun." }),
		"Idle|1m|[muted] Yes.":                       rowIn(idle, func(r *row) { r.Reply, r.Muted = "Yes.", true }),
		"Idle|1m|Failed: no key":                     rowIn(idle, func(r *row) { r.Outcome, r.Detail, r.Reply = status.Failed, "Failed: no key", "Old." }),
		"Exited|1m|quit, s1":                         rowIn(exited, func(r *row) { r.Ending, r.ExitCode, r.SessionID = status.Quit, new(0), "s1" }),
		"Exited|1m|crashed, exit 3":                  rowIn(exited, func(r *row) { r.Ending, r.ExitCode = status.Crashed, new(3) }),
		"Exited|1m|killed":                           rowIn(exited, func(r *row) { r.Ending, r.ExitCode = status.Killed, new(143) }),
		"Exited|1m|terminal closed mid-turn":         rowIn(exited, func(r *row) { r.Ending, r.ExitCode, r.MidTurn = status.CutOff, new(129), true }),
		"Exited|1m|cut off":                          rowIn(exited, func(r *row) { r.Ending = status.CutOff }),
		"Exited|1m|exit 2":                           rowIn(exited, func(r *row) { r.ExitCode = new(2) }),
		"Needs input|47s left|Pending approval: x":   approval(47*time.Second, "x"),
		"Needs input|4m05s left|Pending approval: z": approval(245*time.Second, "z"),
		"Needs input|0s left|Pending approval: y":    approval(-time.Second, "y"),
	} {
		if got := State(&given).Text + "|" + Age(&given, now()).Text + "|" + Detail(&given).Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func approval(left time.Duration, command string) status.Row {
	return rowIn(status.NeedsInput, func(r *status.Row) {
		r.Detail = "Pending approval: " + command
		r.Prompt = &status.OpenPrompt{ID: "p1", Kind: status.Approval, Expires: &status.Time{Time: now().Add(left)}}
	})
}

func inbox() []Entry {
	entries := []Entry{
		{Row: approval(47*time.Second, "rm -rf ./migrations/old")},
		{Row: rowIn(status.Idle, func(r *status.Row) { r.Number, r.Unread, r.Reply = 2, true, "Should I apply it to production?" })},
		{Row: rowIn(status.Running, func(r *status.Row) { r.Name, r.CostUSD, r.ContextPercent = "web", new(0.25), new(37.5) })},
	}
	for i, title := range []string{"Drop the old migrations", "Add an index on orders", "Dark mode"} {
		entries[i].Title = title
		entries[i].Branch = "feature/branch"
	}
	return entries
}

func TestTheLeastUsefulColumnGoesFirst(t *testing.T) {
	for width, want := range map[int]string{
		140: "ID NAME STATE FOR FOLDER BRANCH TITLE DETAIL",
		120: "NAME STATE FOR FOLDER BRANCH TITLE DETAIL",
		110: "NAME STATE FOR BRANCH TITLE DETAIL",
		80:  "NAME STATE FOR TITLE DETAIL",
		55:  "NAME STATE FOR DETAIL",
	} {
		if got := strings.Join(strings.Fields(Sessions(inbox(), false, now()).Render(width, false)[0]), " "); got != want {
			t.Errorf("%d columns hold %q, want %q", width, got, want)
		}
	}
}

func TestEveryLineNamesItsSession(t *testing.T) {
	entries := inbox()
	for i := range 2 {
		entries[i].Name = "a-name-that-is-much-too-long-to-fit"
	}
	lines := Sessions(entries, false, now()).Render(80, false)
	if !strings.Contains(lines[1], "…:1 ") || !strings.Contains(lines[2], "…:2 ") || !strings.HasPrefix(lines[3], "web ") {
		t.Errorf("the handles are lost in\n%s", strings.Join(lines, "\n"))
	}
	for _, nameless := range []func(*Entry){func(e *Entry) { e.Number = 0 }, func(e *Entry) { e.State = status.Exited }} {
		entries := inbox()
		nameless(&entries[1])
		if line := Sessions(entries, false, now()).Render(80, false)[2]; !strings.HasPrefix(line, "0a1b2c3d  api ") {
			t.Errorf("a session that only its id finds is shown as %q", line)
		}
	}
	entries = inbox()
	entries[1].Host = "far"
	if got := HandlesOf(entries).Of(&entries[1].Row); got != "api" {
		t.Errorf("a name that is alone on its host is shown as %q", got)
	}
}

func TestAnyTextFitsAndStaysText(t *testing.T) {
	words := rapid.StringOf(rapid.RuneFrom([]rune("a :/長🎉\x1b\a\n\u009b\u202e")))
	rapid.Check(t, func(t *rapid.T) {
		entries := inbox()
		row := &entries[1].Row
		for _, field := range []*string{&row.Name, &row.Title, &row.Branch, &row.Reply, &row.Cwd, &row.Host} {
			*field = words.Draw(t, "text")
		}
		width := rapid.IntRange(1, 160).Draw(t, "width")
		for _, line := range Sessions(entries, true, now()).Render(width, false) {
			if ansi.StringWidth(line) > width || strings.ContainsAny(line, "\x1b\a\n\u009b\u202e") {
				t.Fatalf("at %d columns: %q", width, line)
			}
		}
	})
}

func TestCountsAndMetrics(t *testing.T) {
	if got := Count(inbox()).String(); got != "1 needs input, 1 done, 1 running" {
		t.Errorf("the counts are %q", got)
	}
	metrics := Metrics(inbox())
	for _, want := range []string{`{state="idle"} 1`, "unread 1", `cost_usd{id="0a1b2c3d",name="web"} 0.25`, `context_ratio{id="0a1b2c3d",name="web"} 0.375`} {
		if !strings.Contains(metrics, want+"\n") {
			t.Errorf("%s is missing from\n%s", want, metrics)
		}
	}
	if strings.Count(metrics, "cost_usd{") != 1 || Cost(nil) != "" || Cost(new(0.001)) != "<$0.01" {
		t.Error("an unknown or tiny price reads as nothing to pay")
	}
}
