// Package view lays sessions out for a terminal. Every cell is cleaned of control characters here.
package view

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"seance/internal/text"
)

// Style is the parameters of an SGR sequence. The colours can be read on dark and on light.
type Style string

// The styles in use.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Orange Style = "1;38;5;166"
	Blue   Style = "38;5;32"
	Green  Style = "38;5;29"
	Red    Style = "38;5;161"
)

// Paint returns s in this style.
func (style Style) Paint(s string, colour bool) string {
	if !colour || style == Plain || s == "" {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[m"
}

// Cell is one piece of text in a table.
type Cell struct {
	Text  string
	Style Style
}

// Column describes one column of a table.
type Column struct {
	Title    string
	Least    int  // How narrow it may get when space is short; 0 means that it keeps its width.
	Right    bool // Aligned to the right.
	KeepTail bool // Shortened at its start, as suits a path.
	Suffix   byte // What follows the last of these is kept, as the number in api:2.
	// Spare ranks the columns that may be left out: when they are empty and, from the highest
	// rank down, until the least widths fit. 0 always stays.
	Spare int
}

// Table is columns and lines. A line of one cell spans the table.
type Table struct {
	Columns []Column
	Lines   [][]Cell
}

const (
	gap = 2
	// A spare column of a rank above essential stays only if the others have nearly twice their least.
	essential = 2
)

// Render returns the header and the lines, fitted to the width unless that is 0.
func (t Table) Render(width int, colour bool) []string {
	header := make([]Cell, len(t.Columns))
	for i, column := range t.Columns {
		header[i] = Cell{column.Title, Faint}
	}
	widths := t.measure()
	if width > 0 {
		t.fit(widths, width)
	}
	rendered := make([]string, 0, 1+len(t.Lines))
	for _, cells := range append([][]Cell{header}, t.Lines...) {
		line := t.render(cells, widths, colour)
		if width > 0 && len(line) > width {
			line = ansi.Truncate(line, width, "…")
		}
		rendered = append(rendered, line)
	}
	return rendered
}

// measure cleans the cells, and returns the width that each column would like.
func (t Table) measure() []int {
	widths := make([]int, len(t.Columns))
	for _, line := range t.Lines {
		for i := range line {
			line[i].Text = text.Line(line[i].Text)
			if len(line) > 1 {
				widths[i] = max(widths[i], widthOf(line[i].Text))
			}
		}
	}
	for i, column := range t.Columns {
		if widths[i] > 0 || column.Spare == 0 {
			widths[i] = max(widths[i], len(column.Title))
		}
	}
	return widths
}

func widthOf(s string) int {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return ansi.StringWidth(s)
		}
	}
	return len(s)
}

// fit drops the spare columns that do not fit, and then takes from whichever is widest for what it needs.
func (t Table) fit(widths []int, width int) {
	total := func(of func(i int) int) (sum int) {
		for i := range widths {
			if widths[i] > 0 {
				sum += of(i) + gap
			}
		}
		return sum - gap
	}
	least := func(i int) int {
		if t.Columns[i].Least == 0 {
			return widths[i]
		}
		return min(widths[i], t.Columns[i].Least)
	}
	rank := 0
	for i, column := range t.Columns {
		widths[i] = min(widths[i], width)
		rank = max(rank, column.Spare)
	}
	ample := func(i int) int { return min(widths[i], least(i)*7/4) }
	for ; rank > essential && total(ample) > width || rank > 0 && total(least) > width; rank-- {
		for i, column := range t.Columns {
			if column.Spare == rank {
				widths[i] = 0
			}
		}
	}
	for excess := total(func(i int) int { return widths[i] }) - width; excess > 0; excess-- {
		widest := -1
		for i, column := range t.Columns {
			if widths[i] > least(i) && (widest < 0 || widths[i]*t.Columns[widest].Least > widths[widest]*column.Least) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

func (t Table) render(line []Cell, widths []int, colour bool) string {
	if len(line) == 1 {
		return line[0].Style.Paint(line[0].Text, colour)
	}
	var out strings.Builder
	out.Grow(128)
	owed := 0 // Spaces, written only if something follows them.
	for i, cell := range line {
		if widths[i] == 0 {
			continue
		}
		shown := t.Columns[i].shorten(cell.Text, widths[i])
		padding := widths[i] - widthOf(shown)
		if t.Columns[i].Right {
			owed += padding
			padding = 0
		}
		if shown != "" {
			out.WriteString(strings.Repeat(" ", owed))
			out.WriteString(cell.Style.Paint(shown, colour))
			owed = 0
		}
		owed += padding + gap
	}
	return out.String()
}

func (c Column) shorten(s string, width int) string {
	excess := widthOf(s) - width
	if excess <= 0 {
		return s
	}
	if at := strings.LastIndexByte(s, c.Suffix); at > 0 && len(s)-at < width/2 {
		return ansi.Truncate(s[:at], width-widthOf(s[at:]), "…") + s[at:]
	}
	if !c.KeepTail {
		return ansi.Truncate(s, width, "…")
	}
	// Cutting through a wide character keeps it, so one more column may have to go.
	if tail := ansi.TruncateLeft(s, excess+1, "…"); widthOf(tail) <= width {
		return tail
	}
	return ansi.TruncateLeft(s, excess+2, "…")
}
