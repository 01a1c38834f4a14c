package hermes

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"seance/pty"
	"seance/status"
)

const (
	// compactBelow columns there is no rule under the input, and no prompt after a mark.
	compactBelow = 64
	// inputRows is the most that the input shows. Its prompt can scroll away then.
	inputRows = 8
)

// markedLook says what the mark means that leads the input whenever Hermes is not plainly idle.
// No skin changes these.
func markedLook(mark string) (look status.Look, known bool) {
	switch strings.TrimSuffix(mark, "\uFE0F") {
	case "⚕", "☤":
		return status.Look{State: status.Running}, true
	case "🎤":
		return status.Look{State: status.Idle}, true
	case "⚠":
		return status.Look{State: status.NeedsInput, Ask: status.Approval}, true
	case "?", "✎", "⚙":
		return status.Look{State: status.NeedsInput, Ask: status.Question}, true
	case "🔐", "🔑":
		return status.Look{State: status.NeedsInput, Ask: status.Password}, true
	}
	return status.Look{}, false
}

// isRule reports whether a line is one of those around the input. Newer Hermes writes in the upper one.
func isRule(line string, columns int) bool {
	const slack = 4 // It is cut to fit, and terminals differ on the width of an emoji.
	return strings.HasPrefix(line, "─") && ansi.StringWidth(line) >= columns-slack
}

// transcriptEnd returns the row under the last one above this that may be the model's. The UI prints
// the transcript with bracketed paste off, and draws all else with it on.
func transcriptEnd(shot pty.Snapshot, row int) int {
	for row > 0 && !shot.Printed[row-1] {
		row--
	}
	return row
}

// classicTop returns the first row of the classic UI's input, or -1.
func classicTop(shot pty.Snapshot) int {
	if shot.Alternate || shot.Lost || !shot.CursorShown { // It is hidden during a redraw.
		return -1
	}
	highest := transcriptEnd(shot, shot.CursorRow)
	if shot.CursorColumn > 0 { // It is in the input, which newer Hermes sometimes redraws with paste off.
		highest = min(highest, max(0, shot.CursorRow-inputRows))
	}
	for top := shot.CursorRow; top > highest; top-- {
		if isRule(shot.Lines[top-1], shot.Columns) {
			return top
		}
	}
	// When a draft exactly fills its last row, the cursor is left in the corner of all that is drawn.
	for top := shot.CursorRow + 1; top < len(shot.Lines) && shot.CursorColumn == 0 && !shot.Printed[top-1]; top++ {
		if isRule(shot.Lines[top-1], shot.Columns) {
			return top
		}
	}
	return -1
}

// classicEnd returns the row under the input, or -1 if that is not drawn yet.
func classicEnd(shot pty.Snapshot) int {
	end := shot.CursorRow + 1
	for row, line := range shot.Lines[end:] {
		switch {
		case isRule(line, shot.Columns):
			return shot.CursorRow + 1 + row
		case line != "" && line[0] != ' ': // The status line and the completions are indented.
			end = shot.CursorRow + 2 + row
		}
	}
	if shot.Columns >= compactBelow {
		return -1
	}
	return end
}

func (r *Reader) readClassic(shot pty.Snapshot, top int, touch pty.Touch) Reading {
	if shot.CursorRow < top {
		shot.CursorRow, shot.BeforeCursor, shot.AfterCursor = top, shot.Lines[top], ""
	}
	end := classicEnd(shot)
	if end < 0 {
		return Reading{}
	}
	look, legible := r.readClassicInput(shot, top, end-top, touch)
	if !legible {
		return Reading{}
	}
	panel := hasPanel(shot, top)
	if panel && look.State != status.Running && look.Ask == "" {
		look.State, look.Ask = status.NeedsInput, status.Question
	}
	look.Surface = SurfaceClassic
	return Reading{Look: look, Typable: !panel && look.Ask == "", Input: describeInput(shot, top, end)}
}

// hasPanel reports whether a picker or palette, which takes Enter for itself, is above the input.
func hasPanel(shot pty.Snapshot, top int) bool {
	return slices.ContainsFunc(shot.Lines[transcriptEnd(shot, top-1):top], func(line string) bool {
		return strings.HasPrefix(line, "╭") || strings.HasPrefix(line, "│")
	})
}

func (r *Reader) readClassicInput(shot pty.Snapshot, top, rows int, touch pty.Touch) (look status.Look, legible bool) {
	line := shot.Lines[top]
	compact := shot.Columns < compactBelow
	onlyLead := rows == 1 && isBlank(shot.AfterCursor)
	mark, rest, _ := strings.Cut(line, " ")
	look, marked := markedLook(mark)
	switch {
	case rows >= inputRows:
		return status.Look{Draft: true}, true
	case rows == 1 && isMasked(shot.BeforeCursor+shot.AfterCursor): // The mark is masked with the password.
		return status.Look{State: status.NeedsInput, Ask: status.Password}, true
	case marked && (compact || r.followsMark(rest) || rows == 1 && !r.leads(line) && rest != ""):
		if look.Ask == status.Approval && shot.HintAtCursor {
			look.Ask = status.Question // Only a slash command's confirmation has a placeholder.
		}
		look.Draft = !onlyLead || !r.isMarkAlone(shot.BeforeCursor, compact)
		return look, true
	case rows == 1 && r.hasStrangeMark(shot, line, compact):
		return status.Look{}, false
	case onlyLead && r.learn(shot, touch):
		return status.Look{State: status.Idle}, true
	case r.leads(line):
		return status.Look{State: status.Idle, Draft: true}, true
	}
	return status.Look{Draft: true}, true // It has scrolled, or an attachment is above it.
}

func isMasked(text string) bool {
	text = strings.TrimRight(text, " ")
	return text != "" && strings.Trim(text, "*") == ""
}

// symbol is the prompt's last word. After a mark, Hermes may leave out the rest.
func (r *Reader) symbol() string { return r.prompt[strings.LastIndexByte(r.prompt, ' ')+1:] }

func (r *Reader) followsMark(text string) bool {
	return r.leads(text) || startsWithWords(text, r.symbol())
}

func (r *Reader) isMarkAlone(beforeCursor string, compact bool) bool {
	_, rest, _ := strings.Cut(beforeCursor, " ")
	rest = strings.TrimSpace(rest)
	switch {
	case compact:
		return rest == ""
	case r.followsMark(rest):
		return rest == r.prompt || rest == r.symbol()
	}
	return plainPrompt().MatchString(rest)
}

// hasStrangeMark reports whether the line shows a state that we do not know, such as a slash
// command at work or the microphone, and not a new skin.
func (r *Reader) hasStrangeMark(shot pty.Snapshot, line string, compact bool) bool {
	lead, _ := utf8.DecodeRuneInString(line)
	switch {
	case r.leads(line):
		return false
	case lead >= '\u2800' && lead <= '\u28FF': // A spinner.
		return true
	case compact: // Only the placeholder tells a mark from a symbol.
		return r.prompt != "" && shot.HintAtCursor
	}
	words := strings.Fields(line)
	return len(words) > 1 && slices.Contains(words[1:], r.symbol())
}
