package hermes

import (
	"slices"
	"strings"
	"unicode/utf8"

	"seance/pty"
	"seance/status"
)

// Reading is what one of Hermes's screens means.
type Reading struct {
	status.Look
	// Typable is true when text would go to Hermes's line of input, and the screen shows that line.
	Typable bool
	Shot    pty.Snapshot
}

// classicGlyphs lead the classic prompt line whenever it is not idle.
var classicGlyphs = map[string]status.Look{
	"⚕": {State: status.Running},
	"☤": {State: status.Running},
	"⚠": {State: status.NeedsInput, Ask: status.Approval},
	"?": {State: status.NeedsInput, Ask: status.Question},
	"✎": {State: status.NeedsInput, Ask: status.Question},
	"⚙": {State: status.NeedsInput, Ask: status.Question},
	"🔐": {State: status.NeedsInput, Ask: status.Password},
	"🔑": {State: status.NeedsInput, Ask: status.Password},
}

// ReadScreen says what Hermes is doing, if the screen is one of its own. It reads only what
// the model cannot write: the line that the cursor rests on, and the title.
func ReadScreen(shot pty.Snapshot) Reading {
	reading := Reading{Shot: shot}
	// Both UIs ask for bracketed paste while they take keys; the classic one stops while it prints.
	switch {
	case !shot.TakesPaste:
	case !shot.Alternate && !shot.Lost && shot.CursorShown && reading.readClassic():
	case shot.Alternate || !reading.hasClassicRule():
		reading.readTUI()
	}
	return reading
}

// isRule reports whether a line is the rule that the classic UI draws above its input.
// A reply is always indented or framed, so none of its lines can be one.
func isRule(line string, columns int) bool {
	return strings.Trim(line, "─") == "" && utf8.RuneCountInString(line) == columns
}

func (r *Reading) hasClassicRule() bool {
	return slices.ContainsFunc(r.Shot.Lines, func(line string) bool { return isRule(line, r.Shot.Columns) })
}

func (r *Reading) readClassic() bool {
	shot := r.Shot
	first := shot.CursorRow
	for first > 0 && !isRule(shot.Lines[first-1], shot.Columns) {
		first--
	}
	below := slices.IndexFunc(shot.Lines[shot.CursorRow:], func(line string) bool { return isRule(line, shot.Columns) })
	const compactBelow = 64 // A narrower terminal has no rule under the input, and no ❯ after a glyph.
	line := shot.Lines[first]
	if first == 0 || line == "" || below == 0 || below < 0 && shot.Columns >= compactBelow {
		return false
	}
	glyph, _, _ := strings.Cut(line, " ")
	look, busy := classicGlyphs[strings.TrimSuffix(glyph, "\uFE0F")]
	symbols := 1
	switch lead, _ := utf8.DecodeRuneInString(line); {
	case lead == '*': // The glyph is masked along with the password.
		look = status.Look{State: status.NeedsInput, Ask: status.Password}
	case lead == ' ' || lead == '●' || lead >= 0x2800 && lead <= 0x28FF: // An attachment, the microphone, a spinner.
		return false
	case !busy:
		look.State = status.Idle
	case shot.Columns >= compactBelow:
		symbols = 2
	}
	if look.Ask == status.Approval && strings.Contains(line, "type 1/2/3") {
		look.Ask = status.Question // A slash command wants confirmation.
	}
	r.Look = look
	r.Surface = status.SurfaceClassic
	r.Draft = first != shot.CursorRow || below > 1 || !r.atEmptyPrompt(symbols)
	r.Typable = look.Ask == "" && !r.pickerOpen(first) || glyph == "✎"
	return true
}

// pickerOpen reports whether the model picker, which takes Enter for itself, is above the input.
func (r *Reading) pickerOpen(input int) bool {
	return slices.ContainsFunc(r.Shot.Lines[:input], func(line string) bool { return strings.HasPrefix(line, "╭─ ⚙") })
}

// atEmptyPrompt reports whether the cursor's line holds only a prompt, of this many symbols
// and perhaps a profile's name, and perhaps a placeholder.
func (r *Reading) atEmptyPrompt(symbols int) bool {
	before := r.Shot.BeforeCursor
	words := strings.Fields(before)
	if len(words) == symbols+1 && validProfileName(words[0]) {
		words = words[1:]
	}
	// Only what is near the cursor counts: the TUI leaves stray characters further along.
	after := strings.TrimPrefix(r.Shot.Lines[r.Shot.CursorRow]+"         ", before)
	oneSpace := len(before)-len(strings.TrimRight(before, " ")) == 1
	continued := strings.HasPrefix(before, "  ") // A later line of a draft, in the TUI.
	return len(words) == symbols && oneSpace && !continued && (strings.HasPrefix(after, "        ") || r.Shot.HintAtCursor)
}

func (r *Reading) readTUI() {
	shot := r.Shot
	switch glyph, _, _ := strings.Cut(shot.Title, " "); strings.TrimSuffix(glyph, "\uFE0F") {
	case "⏳":
		r.State = status.Running
	case "✓":
		r.State = status.Idle
	case "⚠":
		r.State, r.Ask = status.NeedsInput, r.tuiPromptKind()
	default:
		return
	}
	r.Surface = status.SurfaceTUI
	if r.Typable = !shot.Lost && r.cursorInTUIInput(); !r.Typable {
		return
	}
	below := shot.Lines[shot.CursorRow+1:]
	r.Draft = !r.atEmptyPrompt(1) || r.Ask == "" && len(below) > 0 && strings.HasPrefix(below[0], "   ")
	r.Shell = strings.HasPrefix(strings.TrimSpace(shot.BeforeCursor), "$ ")
}

// cursorInTUIInput is false in the middle of a redraw, and with a dialog open, which parks the
// cursor in the first column.
func (r *Reading) cursorInTUIInput() bool {
	const statusBar = " ─ "
	lines := r.Shot.Lines[r.Shot.CursorRow:]
	if len(r.Shot.BeforeCursor) < len(" > ") || strings.HasPrefix(lines[0], statusBar) {
		return false
	}
	// The next line that does not continue the input: an answer's hint, or nothing at all.
	next := slices.IndexFunc(lines[1:], func(line string) bool {
		return line != "" && !strings.HasPrefix(line, "  ") && !strings.HasPrefix(line, statusBar)
	})
	if r.Ask == "" {
		return next < 0
	}
	return r.Ask == status.Question && next >= 0 && strings.HasPrefix(strings.TrimSpace(lines[1+next]), "Enter send")
}

// tuiPromptKind tells prompts apart by their lowest line: the transcript lies above.
func (r *Reading) tuiPromptKind() status.PromptKind {
	for _, line := range slices.Backward(r.Shot.Lines) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "🔐") || strings.HasPrefix(line, "🔑"):
			return status.Password
		case strings.HasPrefix(line, "╚"):
			return status.Approval
		case strings.HasPrefix(line, "↑/↓ select") || strings.HasPrefix(line, "Enter send"):
			return status.Question
		}
	}
	return status.Question
}
