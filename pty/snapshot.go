package pty

import (
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

// Snapshot is the screen at one moment.
type Snapshot struct {
	Lines   []string // Without trailing spaces.
	Columns int

	// The cursor is the terminal's or, while that is hidden, one that the program has drawn.
	CursorRow, CursorColumn int
	CursorShown             bool
	CursorDrawn             bool
	// The cursor's line, in two parts. Faint text is blanked, and after the cursor italic text is
	// too: it is a placeholder or a suggestion.
	BeforeCursor, AfterCursor string
	HintAtCursor              bool

	TakesPaste bool // The program has asked for bracketed paste.
	Alternate  bool
	Title      string
	Lost       bool // Output was skipped, and the screen has not been redrawn since.
}

const hintStyles = uv.AttrFaint | uv.AttrItalic

// Snapshot returns the screen as it stands after all the output so far.
func (s *Screen) Snapshot() (shot Snapshot) {
	s.withPicture(func() {
		modes := s.sequences.changed
		shot = Snapshot{
			Lines: make([]string, s.emulator.Height()), Columns: s.emulator.Width(),
			CursorShown: !modes[modeCursor], TakesPaste: modes[modePaste], Alternate: modes[modeAlternate],
			Title: s.sequences.title, Lost: s.lost,
		}
		for row := range shot.Lines {
			shot.Lines[row] = strings.TrimRight(s.text(row, 0, shot.Columns, 0), " ")
		}
		s.describeCursor(&shot)
	})
	return shot
}

func (s *Screen) describeCursor(shot *Snapshot) {
	cursor := s.emulator.CursorPosition()
	column, row := cursor.X, cursor.Y
	after := column
	if drawnColumn, drawnRow, found := s.drawnCursor(); found {
		column, row, after = drawnColumn, drawnRow, drawnColumn
		shot.CursorDrawn = true
		if s.has(column+1, row, hintStyles) {
			after++ // It is drawn on the placeholder's first letter.
		}
	}
	shot.CursorColumn, shot.CursorRow = column, row
	shot.HintAtCursor = s.has(after, row, hintStyles)
	shot.BeforeCursor = s.text(row, 0, column, uv.AttrFaint)
	shot.AfterCursor = s.text(row, after, shot.Columns, hintStyles)
}

// drawnCursor finds the cursor or selection that a program draws after hiding the terminal's
// cursor, as one does that has lost the focus: the start of the lowest reverse video.
func (s *Screen) drawnCursor() (column, row int, found bool) {
	for row := s.emulator.Height() - 1; row >= 0 && s.sequences.changed[modeCursor]; row-- {
		for column := range s.emulator.Width() {
			if s.has(column, row, uv.AttrReverse) {
				return column, row, true
			}
		}
	}
	return 0, 0, false
}

func (s *Screen) has(column, row int, attributes uint8) bool {
	cell := s.emulator.CellAt(column, row)
	return cell != nil && cell.Style.Attrs&attributes != 0
}

// text returns part of a row, with spaces for the cells that have one of the blanked attributes.
func (s *Screen) text(row, from, to int, blanked uint8) string {
	var line strings.Builder
	line.Grow(max(0, to-from))
	for column := from; column < to; column++ {
		switch cell := s.emulator.CellAt(column, row); {
		case cell == nil:
		case cell.Style.Attrs&blanked != 0:
			line.WriteByte(' ')
		default:
			line.WriteString(cell.Content) // Empty in the second half of a wide character.
		}
	}
	return line.String()
}
