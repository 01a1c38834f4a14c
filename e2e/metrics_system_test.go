//go:build system

package e2e

import "testing"

func TestMetricsPassPromtool(t *testing.T) {
	l := standIn(t)
	newPuppet(l, `we"ird\name`).hook("approval-request", `{"command": "rm secret-plan"}`)
	metrics := l.Run("seance", "metrics")
	exits(t, l.Begin(metrics, "promtool", "check", "metrics")(), 0, "")
	contains(t, metrics, `seance_sessions{state="needs_input"} 1`, `seance_sessions{state="idle"} 0`, `name="we\"ird\\name"`)
	lacks(t, metrics, "secret-plan")
}
