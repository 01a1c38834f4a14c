package pty

import "slices"

// The attributes that tell a placeholder, or a drawn cursor, from text.
const (
	faint uint8 = 1 << iota
	italic
	reverse
)

// cell takes eight bytes, and the zero value is blank.
type cell struct {
	char       rune
	marks      uint16 // What follows char in its grapheme, as an index into grid.marks.
	attributes uint8
	covered    bool // It is the right half of a wide character.
}

type row struct {
	cells   []cell // Only as far as the row has been written.
	printed bool   // It was last written while the program took no paste.
}

type position struct{ X, Y int }

// cursor is what a program can save and restore.
type cursor struct {
	position   // X is the grid's width once the last column is written, until the next character wraps.
	attributes uint8
	drawsLines bool // Letters stand for DEC's line-drawing characters.
}

// grid is a terminal's characters, with no colours and no scrollback. No operation on it costs
// more than one pass along a row and one down the rows, whatever count a program gives.
type grid struct {
	columns     int
	rows        []row
	top, bottom int // The scrolling region; bottom is the first row below it.
	cursor
	saved cursor

	noWrap, inserting, fromMargin, takesPaste bool

	// hidden is the main screen, while the alternate one shows.
	hidden       []row
	hiddenCursor cursor

	graphemes
}

func newGrid(columns, rows int) *grid {
	return &grid{columns: columns, rows: make([]row, rows), bottom: rows}
}

// resize keeps the cursor's row in view, as terminals do, but does not wrap lines anew.
func (g *grid) resize(columns, rows int) {
	if columns == g.columns && rows == len(g.rows) {
		return
	}
	g.columns, g.top, g.bottom = columns, 0, rows
	g.rows = g.fitted(g.rows, &g.position, rows)
	if g.hidden != nil {
		g.hidden = g.fitted(g.hidden, &g.hiddenCursor.position, rows)
	}
	g.endGrapheme()
}

func (g *grid) fitted(old []row, at *position, height int) []row {
	rows := make([]row, height)
	gone := max(0, at.Y+1-height)
	copy(rows, old[gone:])
	at.X, at.Y = min(at.X, g.columns), at.Y-gone
	for i := range rows {
		rows[i].erase(g.columns, maxColumns)
	}
	return rows
}

// showAlternate switches screens. The alternate one always starts empty.
func (g *grid) showAlternate(alternate bool) {
	switch {
	case alternate && g.hidden == nil:
		g.hidden, g.hiddenCursor = g.rows, g.cursor
		g.rows = make([]row, len(g.rows))
	case !alternate && g.hidden != nil:
		g.rows, g.cursor = g.hidden, g.hiddenCursor
		g.hidden = nil
	}
}

// at returns a blank for what lies outside.
func (g *grid) at(column, row int) cell {
	if row < 0 || row >= len(g.rows) || column < 0 || column >= len(g.rows[row].cells) {
		return cell{}
	}
	return g.rows[row].cells[column]
}

// cursorAt returns where a terminal shows the cursor.
func (g *grid) cursorAt() position { return position{min(g.X, g.columns-1), g.Y} }

func (g *grid) moveTo(column, row int) {
	g.position = position{max(0, min(column, g.columns-1)), max(0, min(row, len(g.rows)-1))}
}

// moveDown stops at the edge of the scrolling region, unless it starts beyond that.
func (g *grid) moveDown(by int) {
	row := g.Y + by
	if g.Y >= g.top {
		row = max(row, g.top)
	}
	if g.Y < g.bottom {
		row = min(row, g.bottom-1)
	}
	g.moveTo(g.X, row)
}

// address moves to a place that may count from the top margin.
func (g *grid) address(column, row int) {
	if g.fromMargin {
		row = min(g.top+row, g.bottom-1)
	}
	g.moveTo(column, row)
}

func (g *grid) restore() {
	g.cursor = g.saved
	g.moveTo(g.X, g.Y)
}

func (g *grid) lineFeed() {
	if g.Y == g.bottom-1 {
		g.scroll(g.top, 1)
	} else {
		g.Y = min(g.Y+1, len(g.rows)-1)
	}
}

func (g *grid) reverseFeed() {
	if g.Y == g.top {
		g.scroll(g.top, -1)
	} else {
		g.Y = max(g.Y-1, 0)
	}
}

// scroll moves the region's rows from this one on up, or down if by is negative.
func (g *grid) scroll(from, by int) {
	if from < g.top || from >= g.bottom {
		return
	}
	rows := g.rows[from:g.bottom]
	count := min(max(by, -by), len(rows))
	vacated, leaving := rows[len(rows)-count:], rows[0]
	if by > 0 {
		copy(rows, rows[count:])
	} else {
		vacated, leaving = rows[:count], rows[len(rows)-1]
		copy(rows[count:], rows)
	}
	clear(vacated)
	vacated[0].cells = leaving.cells[:0] // So that a line feed makes no garbage.
}

// eraseRows keeps their memory, for the text that follows.
func eraseRows(rows []row) {
	for i := range rows {
		rows[i].cells, rows[i].printed = rows[i].cells[:0], false
	}
}

// erase blanks the cells from one column up to another.
func (r *row) erase(from, to int) {
	r.split(from)
	r.split(to)
	if to < len(r.cells) {
		clear(r.cells[from:to])
		return
	}
	r.cells = r.cells[:min(from, len(r.cells))]
	r.printed = r.printed && from > 0
}

// split blanks a wide character that lies across the column's left edge.
func (r *row) split(column int) {
	if column < len(r.cells) && r.cells[column].covered {
		clear(r.cells[column-1 : column+1])
	}
}

// span returns cells to write to.
func (r *row) span(from, to int) []cell {
	r.split(from)
	r.split(to)
	if missing := to - len(r.cells); missing > 0 {
		r.cells = slices.Grow(r.cells, missing)[:to]
		clear(r.cells[to-missing:])
	}
	return r.cells[from:to]
}

func (g *grid) insertCells(count int) {
	r, at := &g.rows[g.Y], g.cursorAt().X
	count = min(count, g.columns-at)
	r.split(at)
	if at < len(r.cells) {
		r.erase(max(at, g.columns-count), g.columns)
		length := len(r.cells)
		r.span(length, length+count)
		copy(r.cells[at+count:], r.cells[at:length])
		clear(r.cells[at : at+count])
	}
}

func (g *grid) deleteCells(count int) {
	r, at := &g.rows[g.Y], g.cursorAt().X
	r.split(at)
	r.split(at + count)
	if at < len(r.cells) {
		r.cells = slices.Delete(r.cells, at, min(at+count, len(r.cells)))
	}
}
