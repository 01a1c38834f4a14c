package pty

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

// Snapshot is the screen at one moment.
type Snapshot struct {
	Lines        []string // Without trailing spaces.
	Columns      int
	CursorRow    int    // Of the terminal's cursor or, while that is hidden, of one that is drawn.
	BeforeCursor string // The cursor's line, up to the cursor.
	HintAtCursor bool   // The text there is faint or italic, as placeholders are.
	CursorShown  bool
	TakesPaste   bool // The program has asked for bracketed paste.
	Alternate    bool
	Title        string
	Lost         bool // Output was skipped, and the screen has not been redrawn since.
}

// Snapshot returns the screen as it stands after all the output so far.
func (s *Screen) Snapshot() (shot Snapshot) {
	s.withPicture(func() {
		cursor, modes := s.emulator.CursorPosition(), s.sequences.changed
		hintAt := cursor
		if drawn, found := s.drawnCursor(); found {
			cursor, hintAt = drawn, uv.Pos(drawn.X+1, drawn.Y)
		}
		shot = Snapshot{
			HintAtCursor: s.has(hintAt.X, hintAt.Y, uv.AttrFaint|uv.AttrItalic),
			Columns:      s.emulator.Width(), CursorRow: cursor.Y, BeforeCursor: s.text(cursor.Y, cursor.X),
			CursorShown: !modes[modeCursor], TakesPaste: modes[modePaste], Alternate: modes[modeAlternate],
			Title: s.sequences.title, Lost: s.lost, Lines: make([]string, s.emulator.Height()),
		}
		for row := range shot.Lines {
			shot.Lines[row] = strings.TrimRight(s.text(row, shot.Columns), " ")
		}
	})
	return shot
}

// drawnCursor finds the cursor that a program draws after hiding the terminal's, as one does
// that has lost the focus: the lowest lone cell in reverse video.
func (s *Screen) drawnCursor() (uv.Position, bool) {
	for row := s.emulator.Height() - 1; row >= 0 && s.sequences.changed[modeCursor]; row-- {
		for column := range s.emulator.Width() {
			if s.has(column, row, uv.AttrReverse) && !s.has(column-1, row, uv.AttrReverse) && !s.has(column+1, row, uv.AttrReverse) {
				return uv.Pos(column, row), true
			}
		}
	}
	return uv.Position{}, false
}

func (s *Screen) has(column, row int, attributes uint8) bool {
	cell := s.emulator.CellAt(column, row)
	return cell != nil && cell.Style.Attrs&attributes != 0
}

func (s *Screen) text(row, columns int) string {
	var line strings.Builder
	line.Grow(columns)
	for column := range columns {
		if cell := s.emulator.CellAt(column, row); cell != nil {
			line.WriteString(cell.Content) // Empty in the second half of a wide character.
		}
	}
	return line.String()
}
