package view

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"seance/status"
)

const doneLabel = "Done"

// Joined joins the parts that are not empty.
func Joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// State returns the state, with a question mark while it is a guess. An unread turn shows as Done.
func State(row *status.Row) Cell {
	cell := Cell{row.State.Label(), Faint}
	switch {
	case row.State == status.NeedsInput:
		cell.Style = Orange
	case row.State == status.Running:
		cell.Style = Blue
	case row.Done():
		cell = Cell{doneLabel, Green}
	case row.State == status.Idle:
		cell.Style = Plain
	}
	if !row.Confirmed {
		cell.Text += "?"
	}
	return cell
}

// Detail returns what the session is doing, what it last said, or how it ended.
func Detail(row *status.Row) Cell {
	cell := activity(row)
	if row.State == status.Idle && row.Reply != "" && row.Outcome != status.Failed && row.Outcome != status.Interrupted {
		cell.Text = Joined(" · ", row.Detail, row.Reply)
		if row.Unread && cell.Style == Faint {
			cell.Style = Plain
		}
	}
	if row.Muted && row.State != status.Exited {
		cell.Text = Joined(" ", "[muted]", cell.Text)
	}
	return cell
}

// Arrival returns the line that `seance wait` prints. It quotes no reply.
func Arrival(row *status.Row) string {
	return Joined(", ", row.Name+": "+row.State.Label(), activity(row).Text)
}

func activity(row *status.Row) Cell {
	switch {
	case row.State == status.Exited:
		return Cell{Joined(", ", ending(row), row.SessionID), Faint}
	case row.State == status.Idle && (row.Outcome == status.Failed || row.Missed > 0):
		return Cell{cmp.Or(row.Detail, string(row.Outcome)), Red}
	case row.State == status.Running:
		return Cell{Text: work(row)}
	case row.Detail == "":
		return Cell{string(row.Outcome), Faint}
	}
	return Cell{Text: row.Detail}
}

// work is never empty.
func work(row *status.Row) string {
	doing := row.Detail
	switch {
	case doing != "":
	case !row.Confirmed:
		doing = "Starting"
	case row.Agent == status.AgentHermes:
		doing = "Thinking"
	default:
		doing = "Working"
	}
	if row.Subagents > 0 && !strings.Contains(doing, "subagent") {
		return fmt.Sprintf("%s (subagents: %d)", doing, row.Subagents)
	}
	return doing
}

func ending(row *status.Row) string {
	var words, code string
	if row.ExitCode != nil {
		code = "exit " + strconv.Itoa(*row.ExitCode)
	}
	switch row.Ending {
	case status.Quit, status.Killed:
		words, code = string(row.Ending), ""
	case status.CutOff:
		words, code = "terminal closed", ""
		if row.ExitCode == nil { // Nothing of ours was left to see the end, as in a power cut.
			words = "cut off"
		}
	case status.Crashed:
		words = "crashed"
	default:
		return cmp.Or(code, "killed, or exit unknown")
	}
	if row.MidTurn {
		words += " mid-turn"
	}
	return Joined(", ", words, code)
}

// Age returns the time in the state or, for a prompt that will time out, the time left.
func Age(row *status.Row, now time.Time) Cell {
	if left := TimeLeft(row, now); left != "" {
		return Cell{left, Orange}
	}
	return Cell{Text: span(now.Sub(row.Since.Time))}
}

// TimeLeft returns how long the open prompt will wait, such as "47s left", or "" if it has no limit.
func TimeLeft(row *status.Row, now time.Time) string {
	if row.State != status.NeedsInput || row.Prompt == nil || row.Prompt.Expires == nil {
		return ""
	}
	left := row.Prompt.Expires.Sub(now)
	if left >= time.Minute && left < 10*time.Minute {
		return fmt.Sprintf("%dm%02ds left", left/time.Minute, left%time.Minute/time.Second)
	}
	return span(left) + " left"
}

func span(length time.Duration) string {
	seconds := max(0, int(length.Seconds()))
	switch {
	case seconds < 60:
		return strconv.Itoa(seconds) + "s"
	case seconds < 3600:
		return strconv.Itoa(seconds/60) + "m"
	case seconds < 86400:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
	}
	return strconv.Itoa(seconds/86400) + "d"
}

// Folder abbreviates the home folder.
func Folder(path string) string {
	home := os.Getenv("HOME")
	if rest, below := strings.CutPrefix(path, home); below && len(home) > 1 && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return cmp.Or(path, "-")
}

// Bytes returns an amount of memory.
func Bytes(count uint64) string {
	if count >= 1<<30 {
		return fmt.Sprintf("%.1fG", float64(count)/(1<<30))
	}
	return fmt.Sprintf("%.0fM", float64(count)/(1<<20))
}

// Tokens returns a count of tokens, or "" for none.
func Tokens(count int64) string {
	switch {
	case count >= 1e6:
		return fmt.Sprintf("%.1fM", float64(count)/1e6)
	case count >= 1e3:
		return fmt.Sprintf("%.1fk", float64(count)/1e3)
	case count > 0:
		return strconv.FormatInt(count, 10)
	}
	return ""
}

// Cost returns a price in dollars, or "" if it is unknown. Only what is free reads $0.00.
func Cost(dollars *float64) string {
	switch {
	case dollars == nil:
		return ""
	case *dollars > 0 && *dollars < 0.005:
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", *dollars)
}

// Percent returns a percentage, or "" if it is unknown.
func Percent(percent *float64) string {
	if percent == nil {
		return ""
	}
	return fmt.Sprintf("%.0f%%", math.Round(*percent))
}
