package pty

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	maxGrapheme = 40 // In bytes. The longest emoji has 35.
	maxMarks    = 4096

	// lineDrawing is what DEC's character set has from the backquote on.
	lineDrawing = "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·"
)

// graphemes lets a character join the one before it, however the output is split.
type graphemes struct {
	last      []byte // The grapheme just written; empty once the cursor has moved.
	lastAt    position
	lastWidth int

	marks     []string // A cell's index counts from 1.
	markIndex map[string]uint16
}

func (g *graphemes) endGrapheme() { g.last = g.last[:0] }

// marksOf returns 0 once there is no room, which costs a cell only its marks.
func (g *graphemes) marksOf(marks []byte) uint16 {
	index, known := g.markIndex[string(marks)]
	if known || len(marks) == 0 || len(g.marks) == maxMarks {
		return index
	}
	if g.markIndex == nil {
		g.markIndex = map[string]uint16{}
	}
	g.marks = append(g.marks, string(marks))
	g.markIndex[string(marks)] = uint16(len(g.marks))
	return uint16(len(g.marks))
}

// appendText writes nothing for the right half of a wide character.
func (g *graphemes) appendText(to *strings.Builder, c cell) {
	if !c.covered {
		to.WriteRune(cmp.Or(c.char, ' '))
	}
	if c.marks > 0 {
		to.WriteString(g.marks[c.marks-1])
	}
}

// print writes a character that is no control.
func (g *grid) print(char rune) {
	if g.drawsLines && char >= '`' && char <= '~' {
		char = []rune(lineDrawing)[char-'`']
	}
	// Nearly all that programs draw is ASCII and boxes, which need no tables.
	if char < utf8.RuneSelf || char >= '─' && char <= '▟' {
		g.last = utf8.AppendRune(g.last[:0], char)
		g.put(cell{char: char}, 1)
		return
	}
	before := len(g.last)
	both := utf8.AppendRune(g.last, char)
	first, width := ansi.FirstGraphemeCluster(both, ansi.GraphemeWidth)
	if before > 0 && len(first) == len(both) {
		g.extend(both, width)
		return
	}
	if _, width := ansi.FirstGraphemeCluster(both[before:], ansi.GraphemeWidth); width > 0 {
		g.last = append(both[:0], both[before:]...)
		g.put(cell{char: char}, width)
	}
}

// extend writes the last grapheme again, since what joins it may change its width.
func (g *grid) extend(grapheme []byte, width int) {
	if len(grapheme) > maxGrapheme {
		return
	}
	char, size := utf8.DecodeRune(grapheme)
	g.last, g.position = grapheme, g.lastAt
	if g.inserting {
		g.deleteCells(g.lastWidth)
	}
	g.put(cell{char: char, marks: g.marksOf(grapheme[size:])}, width)
}

func (g *grid) put(c cell, width int) {
	width = max(1, min(width, 2, g.columns))
	if g.X+width > g.columns && !g.noWrap {
		g.X = 0
		g.lineFeed()
	}
	g.X = min(g.X, g.columns-width)
	if g.inserting {
		g.insertCells(width)
	}
	r := &g.rows[g.Y]
	r.printed = !g.takesPaste
	cells := r.span(g.X, g.X+width)
	c.attributes = g.attributes
	cells[0] = c
	if width == 2 {
		cells[1] = cell{covered: true}
	}
	g.lastAt, g.lastWidth = g.position, width
	g.X += width
	if g.noWrap {
		g.X = min(g.X, g.columns-1)
	}
}

// repeat writes the last character again, to the end of the row at most, as tmux does.
func (g *grid) repeat(count int) {
	if len(g.last) == 0 {
		return
	}
	again, width := g.at(g.lastAt.X, g.lastAt.Y), g.lastWidth
	count = min(count, (g.columns-g.X)/width)
	inserting := g.inserting
	if inserting && count > 0 {
		g.insertCells(count * width)
	}
	g.inserting = false
	for range count {
		g.put(again, width)
	}
	g.inserting = inserting
}
