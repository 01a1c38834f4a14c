package main

import (
	"strings"
	"testing"

	"seance/internal/store"
	"seance/status"
)

func TestExplainGivesReasonsAndQuotesOnlyWhenAsked(t *testing.T) {
	record := func(state status.State, detail, note string) store.Record {
		return store.Record{Note: note, Row: status.Row{Reply: "private", Activity: status.Activity{State: state, Detail: detail}}}
	}
	records := []store.Record{
		record(status.NeedsInput, "Pending approval: private", ""),
		record(status.Idle, "Missed question: private", ""),
		record(status.Running, "", "held for a goal"),
		record(status.Running, "", "recovered from a panic"),
	}
	explained := func(details bool) string {
		return strings.Join(explanation(records, 50, details).Render(0, false), "\n")
	}
	for _, want := range []string{"Pending approval\n", "Missed question\n", "(held for a goal)", "still Running (recovered from a panic)"} {
		if !strings.Contains(explained(false), want) {
			t.Errorf("%q is missing from\n%s", want, explained(false))
		}
	}
	if strings.Contains(explained(false), "private") || strings.Count(explained(true), "private") != 2 {
		t.Errorf("the quotes are wrong in\n%s\nor, with details, in\n%s", explained(false), explained(true))
	}
}
