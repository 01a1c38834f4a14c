package pty

import "strings"

// Snapshot is the screen at one moment.
type Snapshot struct {
	Lines   []string // Without trailing spaces.
	Columns int
	Printed []bool // Whether each line was last written while the program took no paste.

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

const hintStyles = faint | italic

// Snapshot returns the screen as it stands after all the output so far.
func (s *Screen) Snapshot() (shot Snapshot) {
	s.withPicture(func() {
		modes := s.sequences.changed
		shot = Snapshot{
			Lines: make([]string, len(s.grid.rows)), Columns: s.grid.columns,
			CursorShown: !modes[modeCursor], TakesPaste: modes[modePaste], Alternate: modes[modeAlternate],
			Title: s.sequences.title, Lost: s.lost,
		}
		shot.Printed = make([]bool, len(shot.Lines))
		for row := range shot.Lines {
			shot.Lines[row] = strings.TrimRight(s.text(row, 0, len(s.grid.rows[row].cells), 0), " ")
			shot.Printed[row] = s.grid.rows[row].printed
		}
		s.describeCursor(&shot)
	})
	return shot
}

func (s *Screen) describeCursor(shot *Snapshot) {
	cursor := s.grid.cursorAt()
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
	shot.BeforeCursor = s.text(row, 0, column, faint)
	shot.AfterCursor = s.text(row, after, shot.Columns, hintStyles)
}

// drawnCursor finds the cursor or selection that a program draws after hiding the terminal's
// cursor, as one does that has lost the focus: the start of the lowest reverse video.
func (s *Screen) drawnCursor() (column, row int, found bool) {
	for row := len(s.grid.rows) - 1; row >= 0 && s.sequences.changed[modeCursor]; row-- {
		for column := range s.grid.rows[row].cells {
			if s.has(column, row, reverse) {
				return column, row, true
			}
		}
	}
	return 0, 0, false
}

func (s *Screen) has(column, row int, attributes uint8) bool {
	return s.grid.at(column, row).attributes&attributes != 0
}

// text returns part of a row, with spaces for the cells that have one of the blanked attributes.
func (s *Screen) text(row, from, to int, blanked uint8) string {
	var line strings.Builder
	line.Grow(max(0, to-from))
	for column := from; column < to; column++ {
		if s.has(column, row, blanked) {
			line.WriteByte(' ')
		} else {
			s.grid.appendText(&line, s.grid.at(column, row))
		}
	}
	return line.String()
}
