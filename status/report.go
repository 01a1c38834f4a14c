package status

import (
	"cmp"
	"time"
)

// reportedFailure stands for the report's message, which may quote what no history should keep.
const reportedFailure = "the program reported an error"

func (m *Machine) applyReport(report Report, now time.Time) {
	// Verbs type into a row whose agent is Hermes, so no report may make it that.
	if m.foreign && report.App != AgentHermes {
		m.facts.Agent = cmp.Or(report.App, m.facts.Agent)
	}
	seen := sight{witness: byReport, state: Idle}
	switch report.State {
	case ReportWorking:
		seen.state = Running
	case ReportBlocked:
		seen.state, seen.ask, seen.subject = NeedsInput, cmp.Or(report.Ask, Question), report.Message
	case ReportDone:
		seen.outcome = Completed
	case ReportError:
		seen.outcome = Failed
	case ReportIdle:
		// Hermes says so of an interrupted turn. Other programs may say it of any.
		if !m.foreign && !m.heard {
			seen.outcome = Interrupted
		}
	case ReportCleared:
		m.clearReport(now)
		return
	default:
		return
	}
	m.report = report
	m.show(seen, now)
}

func (m *Machine) clearReport(now time.Time) {
	if m.report.State == "" {
		return
	}
	m.report = Report{}
	m.showScreen(now)
}
