package pty

import "bytes"

const (
	tabWidth = 8
	maxCount = 1 << 16 // Beyond any screen.
)

// parameters are those of a control sequence, such as "38;5;1".
type parameters []byte

// next takes the first. It skips subparameters, and is 0 for one that was left out.
func (p *parameters) next() (value int, hasSubparameters bool) {
	field, rest, _ := bytes.Cut(*p, []byte{';'})
	*p = rest
	for _, b := range field {
		if b < '0' || b > '9' {
			return value, true
		}
		value = min(10*value+int(b-'0'), maxCount)
	}
	return value, false
}

// execute acts on a control character.
func (g *grid) execute(control byte) {
	switch control {
	case '\r':
		g.X = 0
	case '\n', '\v', '\f':
		g.lineFeed()
	case '\b':
		g.moveTo(g.cursorAt().X-1, g.Y)
	case '\t':
		g.tab(1)
	}
	g.endGrapheme()
}

func (g *grid) tab(count int) {
	if g.X < g.columns {
		g.moveTo((g.X/tabWidth+count)*tabWidth, g.Y)
	}
}

// escape acts on ESC and what follows it.
func (g *grid) escape(intermediates []byte, final byte) {
	g.endGrapheme()
	if len(intermediates) > 0 {
		if intermediates[0] == '(' {
			g.drawsLines = final == '0'
		}
		return
	}
	switch final {
	case '7':
		g.saved = g.cursor
	case '8':
		g.restore()
	case 'D':
		g.lineFeed()
	case 'E':
		g.X = 0
		g.lineFeed()
	case 'M':
		g.reverseFeed()
	case 'c':
		eraseRows(g.rows)
		*g = grid{columns: g.columns, rows: g.rows, bottom: len(g.rows)}
	}
}

// control acts on a control sequence that has only numbers before its final byte.
func (g *grid) control(params parameters, final byte) {
	if final == 'm' {
		g.setAttributes(params)
		return
	}
	first, _ := params.next()
	second, _ := params.next()
	count := max(first, 1)
	switch final {
	case 'b':
		g.repeat(count)
	case 'J':
		g.eraseScreen(first)
	case 'K':
		g.eraseLine(first)
	case 'X':
		g.rows[g.Y].erase(g.X, g.X+count)
	case '@':
		g.insertCells(count)
	case 'P':
		g.deleteCells(count)
	case 'L':
		g.scroll(g.Y, -count)
	case 'M':
		g.scroll(g.Y, count)
	case 'S':
		g.scroll(g.top, count)
	case 'T':
		g.scroll(g.top, -count)
	case 'r':
		g.setRegion(count-1, second)
	case 'h', 'l':
		if first == 4 {
			g.inserting = final == 'h'
		}
	default:
		g.move(final, count, max(second, 1))
	}
	g.endGrapheme()
}

func (g *grid) move(final byte, count, column int) {
	at := g.cursorAt()
	switch final {
	case 'A':
		g.moveDown(-count)
	case 'B', 'e':
		g.moveDown(count)
	case 'C', 'a':
		g.moveTo(at.X+count, at.Y)
	case 'D':
		g.moveTo(at.X-count, at.Y)
	case 'E':
		g.X = 0
		g.moveDown(count)
	case 'F':
		g.X = 0
		g.moveDown(-count)
	case 'G', '`':
		g.moveTo(count-1, at.Y)
	case 'H', 'f':
		g.address(column-1, count-1)
	case 'd':
		g.address(at.X, count-1)
	case 'I':
		g.tab(count)
	case 'Z':
		g.moveTo(((at.X+tabWidth-1)/tabWidth-count)*tabWidth, at.Y)
	case 's':
		g.saved = g.cursor
	case 'u':
		g.restore()
	}
}

func (g *grid) setRegion(top, bottom int) {
	if bottom == 0 || bottom > len(g.rows) {
		bottom = len(g.rows)
	}
	if top < bottom-1 {
		g.top, g.bottom = top, bottom
		g.address(0, 0)
	}
}

// The parts of a line or a screen that can be erased.
const (
	fromCursor = iota
	toCursor
	whole
)

func (g *grid) eraseLine(part int) {
	switch part {
	case fromCursor:
		g.rows[g.Y].erase(g.X, g.columns)
	case toCursor:
		g.rows[g.Y].erase(0, g.X+1)
	case whole:
		g.rows[g.Y].erase(0, g.columns)
	}
}

func (g *grid) eraseScreen(part int) {
	g.eraseLine(part)
	if part == fromCursor || part == whole {
		eraseRows(g.rows[g.Y+1:])
	}
	if part == toCursor || part == whole {
		eraseRows(g.rows[:g.Y])
	}
}

func (g *grid) setAttributes(params parameters) {
	if len(params) == 0 {
		g.attributes = 0
	}
	for len(params) > 0 {
		code, hasSubparameters := params.next()
		switch code {
		case 0:
			g.attributes = 0
		case 2:
			g.attributes |= faint
		case 3:
			g.attributes |= italic
		case 7:
			g.attributes |= reverse
		case 22:
			g.attributes &^= faint
		case 23:
			g.attributes &^= italic
		case 27:
			g.attributes &^= reverse
		case 38, 48, 58:
			if !hasSubparameters {
				params.skipColour()
			}
		}
	}
}

// skipColour passes over 5;INDEX or 2;RED;GREEN;BLUE.
func (p *parameters) skipColour() {
	if model, _ := p.next(); model == 2 {
		p.next()
		p.next()
	}
	p.next()
}
