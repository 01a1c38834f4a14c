package hermes

import (
	"slices"
	"strings"
	"unicode/utf8"

	"seance/pty"
	"seance/status"
)

func (r *Reader) readTUI(shot pty.Snapshot, touch pty.Touch) Reading {
	reading := Reading{Look: status.Look{Surface: SurfaceTUI}}
	switch mark, _, _ := strings.Cut(shot.Title, " "); strings.TrimSuffix(mark, "\uFE0F") {
	case "⏳":
		reading.State = status.Running
	case "✓":
		reading.State = status.Idle
	case "⚠":
		reading.State, reading.Ask = status.NeedsInput, tuiPromptKind(shot)
		return reading
	default:
		return Reading{}
	}
	switch top := composerAtCursor(shot); {
	case shot.Lost:
	case top >= 0:
		reading.Typable, reading.Input = true, describeInput(shot, top, shot.CursorRow+1)
		reading.Shell = strings.HasPrefix(shot.Lines[top], " $ !")
		reading.Draft = reading.Shell || top != shot.CursorRow || !r.isComposerEmpty(shot, touch)
	case r.showsPlaceholder(shot):
		reading.Typable = true
	case reading.State == status.Idle && r.showsDialog(shot):
		// One that is open during a turn, as the list of agents often is, holds nothing up.
		reading.State, reading.Ask = status.NeedsInput, status.Question
	}
	return reading
}

func isStatusBar(line string) bool { return strings.HasPrefix(line, " ─ ") }

// continuesInput is true of a draft's later rows, which are indented past the prompt.
func continuesInput(line string) bool { return line == "" || strings.HasPrefix(line, "  ") }

// opensInput is true of a line that starts at the margin, with anything but a frame.
func opensInput(line string) bool {
	lead, _ := utf8.DecodeRuneInString(strings.TrimPrefix(line, " "))
	return !continuesInput(line) && line[0] == ' ' && (lead < '\u2500' || lead > '\u257F')
}

// lowestBlock returns the first row of the lowest thing on the screen, the status bar apart, or -1.
func lowestBlock(lines []string) int {
	for row, line := range slices.Backward(lines) {
		if !continuesInput(line) && !isStatusBar(line) {
			return row
		}
	}
	return -1
}

// isComposer reports whether the block that starts on this row is where the input belongs: lowest
// on the screen, or right under the status bar. The transcript is above both.
func isComposer(lines []string, top int) bool {
	return opensInput(lines[top]) && (top == lowestBlock(lines) || top > 0 && isStatusBar(lines[top-1]))
}

// composerAtCursor returns the first row of the input if the cursor is in it, or else -1.
func composerAtCursor(shot pty.Snapshot) int {
	if shot.CursorColumn == 0 {
		return -1
	}
	top := shot.CursorRow
	for top > 0 && continuesInput(shot.Lines[top]) {
		top--
	}
	tallerThanScreen := top == 0 && continuesInput(shot.Lines[0]) && lowestBlock(shot.Lines) < 0
	if !tallerThanScreen && !isComposer(shot.Lines, top) {
		return -1
	}
	return top
}

// isParked reports whether the cursor is where the TUI leaves it after a redraw in which no input claimed it.
func isParked(shot pty.Snapshot) bool {
	return !shot.CursorDrawn && shot.CursorColumn == 0 && isBlank(strings.Join(shot.Lines[shot.CursorRow+1:], ""))
}

// composerOnDisplay returns the first row of the input, wherever the cursor is, or -1.
func (r *Reader) composerOnDisplay(lines []string) int {
	for row := len(lines) - 1; row > 0; row-- {
		if isStatusBar(lines[row-1]) && opensInput(lines[row]) {
			return row
		}
	}
	// The status bar can be moved or switched off.
	top := lowestBlock(lines)
	if top >= 0 && opensInput(lines[top]) && (r.prompt == "" || r.leads(lines[top][1:])) {
		return top
	}
	return -1
}

// showsPlaceholder is for newer Hermes, which hides the cursor then. Whenever else it hides the
// cursor, it draws one in reverse video.
func (r *Reader) showsPlaceholder(shot pty.Snapshot) bool {
	top := r.composerOnDisplay(shot.Lines)
	return top >= 0 && !shot.CursorShown && (isParked(shot) || shot.CursorDrawn && shot.CursorRow < top)
}

// showsDialog relies on every dialog, picker, pager and overlay taking the input off the screen.
// The frame must be whole: the cursor is parked, or is in a field of the dialog's.
func (r *Reader) showsDialog(shot pty.Snapshot) bool {
	bottom := lowestBlock(shot.Lines)
	if bottom < 0 || r.composerOnDisplay(shot.Lines) >= 0 {
		return false
	}
	framed, last := strings.HasPrefix(shot.Lines[bottom], " ╚"), len(shot.Lines)-1
	switch {
	case framed && strings.HasPrefix(shot.BeforeCursor, " ║ "):
		return true
	case !shot.CursorShown || !isParked(shot):
		return false
	case !shot.Alternate: // Drawn inline, it ends on any row.
		return framed
	}
	// A repaint passes the first column of each row, last of all just before it draws the input.
	return shot.CursorRow == last && last > 0 && !isStatusBar(shot.Lines[last-1])
}

// isComposerEmpty allows for the stray characters that the TUI leaves behind when it and the
// terminal disagree on a symbol's width. The cursor's own place is right even then.
func (r *Reader) isComposerEmpty(shot pty.Snapshot, touch pty.Touch) bool {
	if hasTextAfterCursor(shot, touch) {
		return false
	}
	trusted := shot.CursorShown || touch == pty.Untouched // One that is drawn shifts with its line.
	atHome := trusted && shot.CursorColumn == r.home && r.leads(strings.TrimSpace(shot.BeforeCursor))
	return atHome || r.learn(shot, touch)
}

// hasTextAfterCursor takes any character nearby for a draft if the user may have moved the cursor.
// If not, it takes one that stands alone for a stray.
func hasTextAfterCursor(shot pty.Snapshot, touch pty.Touch) bool {
	characters := func(within int) int {
		cells := []rune(shot.AfterCursor)
		cells = cells[:min(within, len(cells))]
		return len(cells) - strings.Count(string(cells), " ")
	}
	if touch != pty.Moved {
		return characters(3) > 1
	}
	below := shot.Lines[shot.CursorRow+1:]
	next := slices.IndexFunc(below, func(line string) bool { return line != "" })
	return characters(8) > 0 || next >= 0 && continuesInput(below[next])
}

// tuiPromptKind tells prompts apart by their lowest line: the transcript lies above.
func tuiPromptKind(shot pty.Snapshot) status.PromptKind {
	for _, line := range slices.Backward(shot.Lines) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "🔐") || strings.HasPrefix(line, "🔑"):
			return status.Password
		case strings.HasPrefix(line, "╚"):
			return status.Approval
		case strings.HasPrefix(line, "↑/↓") || strings.HasPrefix(line, "Enter "):
			return status.Question
		}
	}
	return status.Question
}
