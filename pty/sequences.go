package pty

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxString = 1024 // The part of a title that is kept.
	maxParams = 256

	// Either of these breaks off a sequence.
	cancelByte, substituteByte = 0x18, 0x1a

	modeCursor    = "25"
	modePaste     = "2004"
	modeAlternate = "1049"

	// blindReset is harmless in a terminal that needs none of it.
	blindReset = "\x1b[?1047l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?1006l\x1b[<u\x1b[>4m\x1b[?7h\x1b[?25h"
)

// Private modes that a shell expects on, and those that it expects off.
var (
	modesOn  = []string{"7", modeCursor}
	modesOff = []string{"2026", "1", "9", "1000", "1002", "1003", "1004", "1006", "1015", "1016", modePaste, "47", "1047", modeAlternate}
)

// sequences follows a program's output, notes its title and modes, and draws the rest. It is not
// x/ansi's parser, which takes bytes inside a character for controls: the 0x9C in ✓ ends a title.
type sequences struct {
	grid      *grid
	place     place
	pending   []byte // The parameters or string so far.
	partial   []byte // The start of a UTF-8 character.
	title     string
	changed   map[string]bool // Modes that are not as a shell expects them.
	keyboards int             // Keyboard protocols pushed.
	otherKeys bool
	erased    bool // The screen, or all below the cursor, was cleared.
}

func (s *sequences) write(output []byte) {
	for _, b := range output {
		if s.place == inText && b >= utf8.RuneSelf {
			s.decode(b)
		} else {
			s.partial = s.partial[:0]
			s.step(b)
		}
	}
}

// decode drops what is not UTF-8.
func (s *sequences) decode(b byte) {
	if utf8.RuneStart(b) {
		s.partial = s.partial[:0]
	}
	s.partial = append(s.partial, b)
	if !utf8.FullRune(s.partial) {
		return
	}
	if char, size := utf8.DecodeRune(s.partial); size > 1 && !unicode.IsControl(char) {
		s.grid.print(char)
	}
	s.partial = s.partial[:0]
}

func (s *sequences) step(b byte) {
	const del = 0x7f
	was := s.place
	if was == inString && (b == esc || b == bell && s.pending[0] == ']') {
		s.noteString()
		s.place = inText
	}
	switch {
	case b == esc:
		s.place = inEscape
	case b == cancelByte || b == substituteByte:
		s.place = inText
	case was == inString:
		if len(s.pending) < maxString {
			s.pending = append(s.pending, b)
		}
	case b < ' ' || b == del:
		s.grid.execute(b) // A control character acts even inside a sequence.
	case was == inText:
		s.grid.print(rune(b))
	case was == inEscape && opensString(b):
		s.place, s.pending = inString, append(s.pending[:0], b)
	case was == inEscape && b == '[':
		s.place, s.pending = inControl, s.pending[:0]
	case was == inEscape && b < 0x30:
		s.place, s.pending = inIntermediate, append(s.pending[:0], b)
	case was == inEscape:
		s.place = inText
		s.escape(b)
	case b < 0x30 || was == inControl && b < 0x40:
		if len(s.pending) < maxParams {
			s.pending = append(s.pending, b)
		}
	case was == inIntermediate:
		s.place = inText
		s.grid.escape(s.pending, b)
	default:
		s.place = inText
		s.control(b)
	}
}

func (s *sequences) escape(final byte) {
	s.grid.escape(nil, final)
	if final == 'c' { // A full reset.
		clear(s.changed)
		s.keyboards, s.otherKeys, s.erased = 0, false, true
	}
}

func (s *sequences) noteString() {
	if bytes.HasPrefix(s.pending, []byte("]0;")) || bytes.HasPrefix(s.pending, []byte("]2;")) {
		s.title = string(s.pending[3:])
	}
}

func (s *sequences) control(final byte) {
	var marker, last byte = '0', '0'
	if len(s.pending) > 0 {
		marker, last = s.pending[0], s.pending[len(s.pending)-1]
	}
	switch {
	case marker >= '0' && marker <= ';' && last >= '0':
		s.erased = s.erased || final == 'J' && marker != '1' && marker != '3'
		s.grid.control(s.pending, final)
	case final == 'u' && marker == '>':
		s.keyboards = min(s.keyboards+1, 16)
	case final == 'u' && marker == '<':
		s.keyboards = max(s.keyboards-1, 0)
	case final == 'm' && marker == '>':
		s.otherKeys = bytes.HasPrefix(s.pending, []byte(">4;")) && !bytes.HasSuffix(s.pending, []byte(";0"))
	case (final == 'h' || final == 'l') && marker == '?':
		for mode := range strings.SplitSeq(string(s.pending[1:]), ";") {
			s.setMode(mode, final == 'h')
		}
	}
}

func (s *sequences) setMode(mode string, on bool) {
	s.grid.endGrapheme()
	switch mode {
	case modeAlternate, "1047", "47":
		s.erased = s.erased || s.changed[mode] != on
		s.grid.showAlternate(on)
	case "6":
		s.grid.fromMargin = on
		s.grid.address(0, 0)
	case "7":
		s.grid.noWrap = !on
	case modePaste:
		s.grid.takesPaste = on
	}
	if slices.Contains(modesOn, mode) {
		s.changed[mode] = !on
	} else if slices.Contains(modesOff, mode) {
		s.changed[mode] = on
	}
}

// undo returns what puts the modes back as a shell expects them.
func (s *sequences) undo() []byte {
	var out []byte
	if s.place != inText {
		out = append(out, cancelByte)
	}
	out = append(out, strings.Repeat("\x1b[<u", s.keyboards)...)
	if s.otherKeys {
		out = append(out, "\x1b[>4m"...)
	}
	for _, mode := range slices.Concat(modesOff, modesOn) {
		if s.changed[mode] && slices.Contains(modesOn, mode) {
			out = append(out, "\x1b[?"+mode+"h"...)
		} else if s.changed[mode] {
			out = append(out, "\x1b[?"+mode+"l"...)
		}
	}
	return out
}
