package status

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"time"
)

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func at(seconds int64) Time { return Time{time.Unix(seconds, 0)} }

func TestLabels(t *testing.T) {
	var labels []string
	for _, state := range append(slices.Clone(States), "newer") {
		labels = append(labels, state.Label())
	}
	equal(t, "labels", labels, []string{"Needs input", "Running", "Idle", "Suspended", "Exited", "Unknown"})
}

func TestTimesSortAsText(t *testing.T) {
	text, _ := json.Marshal(at(1))
	equal(t, "a time", string(text), `"1970-01-01T00:00:01.000000Z"`)
}

func TestTheLongestWaitComesFirstAndThenTheLatestChange(t *testing.T) {
	row := func(id string, state State, since int64) Row {
		return Row{ID: id, Activity: Activity{State: state, Since: at(since)}}
	}
	unread := func(row Row) Row {
		row.Unread = true
		return row
	}
	want := []Row{row("z", NeedsInput, 1), row("y", NeedsInput, 2), unread(row("v", Idle, 1)), unread(row("u", Idle, 2)), unread(row("x", Running, 1)), row("w", Idle, 9), row("a", Idle, 3), row("b", Idle, 3)}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortStableFunc(got, ByUrgency)
	equal(t, "the order", got, want)
}

func TestTheHistoryQuotesNothing(t *testing.T) {
	for detail, want := range map[string]string{
		"Pending approval: rm": "Pending approval", "Failed: HTTP 401": "Failed: HTTP 401", "Retrying: HTTP 429": "Retrying: HTTP 429",
	} {
		row := func(detail string) Row {
			return Row{Activity: Activity{Detail: detail}, Title: "chosen", Conversations: []Conversation{{Activity: Activity{Detail: detail}}}}
		}
		live := row(detail)
		live.Prompt, live.Prompts, live.Reply = &OpenPrompt{}, []OpenPrompt{{}}, "hello"
		equal(t, "the history's row", live.Unquoted(), row(want))
		equal(t, "the live row", live.Conversations[0].Detail, detail)
	}
	equal(t, "a prompt as title", Row{Title: "fix it", TitleIsPrompt: true}.Unquoted(), Row{})
}

func TestARowEndsOnce(t *testing.T) {
	live := Row{Activity: Activity{State: Idle, Outcome: Failed}, Subagents: 1, Background: 1, Unread: true, Reply: "hello"}
	want := Row{Activity: Activity{State: Exited, Confirmed: true, Outcome: Failed, Since: at(1)}}
	equal(t, "the row", live.Ended(at(1).Time).Ended(at(2).Time), want)
}

func TestSinceIsTheLastChangeOfState(t *testing.T) {
	since := func(want time.Duration) fact {
		return has(func(v View) time.Duration { return v.Since.Sub(v.Started.Time) }, want)
	}
	stories{"a tool is none": {second, start, second, keyed(PreToolUse, "a"), since(second)}}.check(t, AgentHermes)
}

func TestApplySaysWhetherTheRowChanged(t *testing.T) {
	r := newRun()
	equal(t, "changes", []bool{r.Apply(start), r.Apply(start), r.Apply(exit), r.Apply(next)}, []bool{true, false, true, false})
}
