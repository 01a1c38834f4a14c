package hermes

import "seance/status"

// The surfaces that seance tells apart, by Hermes's names for them.
const (
	SurfaceClassic  = "cli"
	SurfaceTUI      = "tui"
	SurfaceSubagent = "subagent"
)

// HabitsOf returns how a surface behaves.
func HabitsOf(surface string) status.Habits {
	switch surface {
	case SurfaceClassic:
		return status.Habits{OneConversation: true, StopsAtPrompt: true}
	case SurfaceTUI:
		return status.Habits{KeepsQueue: true, StartsLate: true}
	case "":
		return status.Habits{}
	}
	return status.Habits{Unattended: true}
}
