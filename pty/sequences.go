package pty

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"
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

// sequences follows a program's output, notes its title and modes, and passes on what the
// emulator can safely take. That leaves out control strings, which the emulator ends at the
// byte 0x9C even inside a character, and the alternate screen, whose scrollback it never bounds.
type sequences struct {
	place     place
	pending   []byte // The parameters or string so far.
	owed      int    // Bytes still to come of a UTF-8 character.
	title     string
	changed   map[string]bool // Modes that are not as a shell expects them.
	keyboards int             // Keyboard protocols pushed.
	otherKeys bool
	erased    bool // The screen, or all below the cursor, was cleared.
}

// filter appends to out what the emulator should see of input.
func (s *sequences) filter(out, input []byte) []byte {
	for len(input) > 0 {
		if s.place == inText {
			plain, rest, found := bytes.Cut(input, []byte{esc})
			s.countOwed(plain)
			if out, input = append(out, plain...), rest; found {
				s.place, s.owed = inEscape, 0
			}
			continue
		}
		out, input = s.step(out, input[0]), input[1:]
	}
	return out
}

func (s *sequences) countOwed(plain []byte) {
	for _, b := range plain[max(0, len(plain)-4):] {
		if ones := bits.LeadingZeros8(^b); ones == 1 {
			s.owed = max(0, s.owed-1)
		} else {
			s.owed = max(0, ones-1)
		}
	}
}

func (s *sequences) step(out []byte, b byte) []byte {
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
	case b < 0x20:
		return append(out, b) // A control character acts even inside a sequence.
	case was == inEscape && opensString(b):
		s.place, s.pending = inString, append(s.pending[:0], b)
	case was == inEscape && b == '[':
		s.place, s.pending = inControl, s.pending[:0]
	case was == inEscape && b < 0x30:
		s.place, s.pending = inIntermediate, append(s.pending[:0], b)
	case was == inEscape:
		s.place = inText
		return append(out, esc, b)
	case b < 0x30 || was == inControl && b < 0x40:
		if len(s.pending) < maxParams {
			s.pending = append(s.pending, b)
		}
	case was == inIntermediate:
		s.place = inText
		return append(append(append(out, esc), s.pending...), b)
	default:
		s.place = inText
		return s.control(out, b)
	}
	return out
}

func (s *sequences) noteString() {
	if bytes.HasPrefix(s.pending, []byte("]0;")) || bytes.HasPrefix(s.pending, []byte("]2;")) {
		s.title = string(s.pending[3:])
	}
}

func (s *sequences) control(out []byte, final byte) []byte {
	var marker byte
	if len(s.pending) > 0 {
		marker = s.pending[0]
	}
	switch {
	case final == 'J' && marker != '1' && marker != '3':
		s.erased = true
	case final == 'u' && marker == '>':
		s.keyboards = min(s.keyboards+1, 16)
	case final == 'u' && marker == '<':
		s.keyboards = max(s.keyboards-1, 0)
	case final == 'm' && marker == '>':
		s.otherKeys = bytes.HasPrefix(s.pending, []byte(">4;")) && !bytes.HasSuffix(s.pending, []byte(";0"))
		return out
	case (final == 'h' || final == 'l') && marker == '?':
		return s.setModes(out, final)
	}
	// The emulator works through a count one by one, and a billion would take it many seconds.
	const maxDigits = 4
	digits := 0
	for _, b := range s.pending {
		if digits++; b == ';' || b == ':' {
			digits = 0
		} else if digits > maxDigits {
			return out
		}
	}
	return append(append(append(out, esc, '['), s.pending...), final)
}

func (s *sequences) setModes(out []byte, final byte) []byte {
	if s.changed == nil {
		s.changed = map[string]bool{}
	}
	for mode := range strings.SplitSeq(string(s.pending[1:]), ";") {
		switches := mode == modeAlternate || mode == "1047" || mode == "47"
		if switches && s.changed[mode] != (final == 'h') {
			out, s.erased = append(out, "\x1b[H\x1b[2J"...), true
		} else if mode == "6" || mode == "7" { // Origin and wrapping decide where text lands.
			out = append(out, esc, '[', '?', mode[0], final)
		}
		if slices.Contains(modesOn, mode) {
			s.changed[mode] = final == 'l'
		} else if slices.Contains(modesOff, mode) {
			s.changed[mode] = final == 'h'
		}
	}
	return out
}

// undo returns what puts the modes back as a shell expects them.
func (s *sequences) undo() []byte {
	var out []byte
	if s.place != inText {
		out = append(out, 0x18)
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
