package view

import (
	"fmt"
	"strconv"
	"strings"

	"seance/internal/text"
	"seance/status"
)

// Metrics returns live sessions in Prometheus's text format. An unknown figure has no sample.
func Metrics(entries []Entry) string {
	var out strings.Builder
	describe := func(name, kind, help string) {
		fmt.Fprintf(&out, "# HELP seance_%s %s\n# TYPE seance_%s %s\n", name, help, name, kind)
	}
	counts := Count(entries)
	describe("sessions", "gauge", "Live sessions in each state.")
	for _, state := range status.States {
		if state != status.Exited {
			fmt.Fprintf(&out, "seance_sessions{state=%q} %d\n", state, counts.States[state])
		}
	}
	describe("sessions_unread", "gauge", "Idle sessions whose last turn nobody has seen.")
	fmt.Fprintf(&out, "seance_sessions_unread %d\n", counts.Done)

	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	labels := make([]string, len(entries))
	for i := range entries {
		labels[i] = `id="` + entries[i].ID + `",name="` + escape.Replace(text.Line(entries[i].Name)) + `"`
	}
	describe("session_state_start_time_seconds", "gauge", "When the session entered its current state, in Unix time.")
	for i := range entries {
		fmt.Fprintf(&out, "seance_session_state_start_time_seconds{%s,state=%q} %d\n", labels[i], entries[i].State, entries[i].Since.Unix())
	}
	perSession := func(name, kind, help string, sample func(*status.Row) *float64) {
		describe(name, kind, help)
		for i := range entries {
			if value := sample(&entries[i].Row); value != nil {
				out.WriteString("seance_" + name + "{" + labels[i] + "} " + strconv.FormatFloat(*value, 'f', -1, 64) + "\n")
			}
		}
	}
	perSession("session_tokens_total", "counter", "Tokens that the session has used.",
		func(row *status.Row) *float64 { return new(float64(row.Tokens)) })
	perSession("session_cost_usd", "gauge", "What the session has cost by Hermes's own figures, in US dollars.",
		func(row *status.Row) *float64 { return row.CostUSD })
	perSession("session_context_ratio", "gauge", "How full the model's context is, from 0 to 1.", contextRatio)
	perSession("session_subagents", "gauge", "Subagents at work in the session.",
		func(row *status.Row) *float64 { return new(float64(row.Subagents)) })
	perSession("session_background_jobs", "gauge", "Background jobs of the session that are still running.",
		func(row *status.Row) *float64 { return new(float64(row.Background)) })
	return out.String()
}

func contextRatio(row *status.Row) *float64 {
	if row.ContextPercent == nil {
		return nil
	}
	return new(*row.ContextPercent / 100)
}
