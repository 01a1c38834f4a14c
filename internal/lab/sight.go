package lab

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"seance/pty"
	"seance/status"
)

// Sight is what a person who knows the lab's Hermes sees on its screen. It is the tests' oracle, so it
// shares nothing with the wrapper's reader: it knows the built-in skins and the English words by heart.
type Sight struct {
	State status.State // "" in the middle of a redraw.
	Input bool         // The line of input is on display.
	Draft bool         // There is text in it.
	Menu  bool         // Numbered choices are on offer.
}

var (
	classicInput = regexp.MustCompile(`^(?:([⚕☤⚠?✎]) )?(?:[a-z0-9_-]+ )?[❯⚔Ψ◉✦](?: |$)`)
	narrowInput  = regexp.MustCompile(`^(?:([⚕☤⚠?✎])|(?:[a-z0-9_-]+ )?[❯⚔Ψ◉✦])(?: |$)`)
	tuiInput     = regexp.MustCompile(`^ (?:[a-z0-9_-]+ )?[❯⚔Ψ◉✦$](?: |$)`)
	classicRule  = regexp.MustCompile(`^(─+|── .* ─+|─+ .* ─)$`)
	tuiStatusBar = regexp.MustCompile(`^ ─ `)
	chosenLine   = regexp.MustCompile(`^[ │║]+[❯▸] \d\. `)

	statesByMark = map[string]status.State{
		"": status.Idle, "✓": status.Idle,
		"⚕": status.Running, "☤": status.Running, "⏳": status.Running,
		"⚠": status.NeedsInput, "?": status.NeedsInput, "✎": status.NeedsInput,
	}
)

// Reading returns what the screen shows.
func (t *Terminal) Reading() Sight {
	shot := t.Screen.Snapshot()
	if !shot.TakesPaste {
		return Sight{}
	}
	sight := seeClassic(shot)
	if mark, _, titled := strings.Cut(shot.Title, " "); titled && shot.Alternate {
		sight = seeInput(shot, tuiInput, tuiStatusBar)
		sight.State = statesByMark[mark]
	}
	sight.Menu = sight.State == status.NeedsInput && slices.ContainsFunc(shot.Lines, chosenLine.MatchString)
	return sight
}

func seeClassic(shot pty.Snapshot) Sight {
	if strings.HasPrefix(shot.BeforeCursor, "**") && shot.HintAtCursor {
		return Sight{State: status.NeedsInput}
	}
	input := classicInput
	if shot.Columns < 64 {
		input = narrowInput
	}
	sight := seeInput(shot, input, classicRule)
	if sight.Input {
		sight.State = statesByMark[input.FindStringSubmatch(shot.Lines[rowUnder(shot, classicRule)])[1]]
	}
	return sight
}

// rowUnder returns the row below the nearest line, from the cursor up, that matches.
func rowUnder(shot pty.Snapshot, above *regexp.Regexp) int {
	row := shot.CursorRow - 1
	for row >= 0 && !above.MatchString(shot.Lines[row]) {
		row--
	}
	return row + 1
}

func seeInput(shot pty.Snapshot, input, above *regexp.Regexp) Sight {
	placeholder := !shot.CursorShown && !shot.CursorDrawn && shot.Alternate // As DrawAsNewer has it.
	row := rowUnder(shot, above)
	if row == 0 || !input.MatchString(shot.Lines[row]) {
		return Sight{}
	}
	prompt := input.FindString(shot.Lines[row])
	atStart := row == shot.CursorRow && strings.TrimSpace(shot.BeforeCursor) == strings.TrimSpace(prompt)
	blank := strings.HasPrefix(shot.AfterCursor, "   ")
	return Sight{Input: true, Draft: !placeholder && (!atStart || !blank)}
}

// AwaitPrompt waits for Hermes's idle, empty prompt.
func (t *Terminal) AwaitPrompt() {
	t.Lab.T.Helper()
	t.Lab.Until("Hermes's prompt", func() bool { return t.Reading() == Sight{State: status.Idle, Input: true} }, t.Text)
}

// Type enters a line as a person would, whatever Hermes is doing.
func (t *Terminal) Type(line string) {
	t.Lab.T.Helper()
	if words := strings.Split(line, " "); strings.Contains(words[len(words)-1], "/") {
		line += " " // Or Enter would take a completion.
	}
	t.Press(pty.Paste(line))
	t.Lab.Until("the draft", func() bool { return t.Reading().Draft }, t.Text)
	time.Sleep(100 * time.Millisecond) // An Enter that comes sooner is taken for part of the paste.
	t.Press("\r")
}
