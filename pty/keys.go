package pty

import (
	"bytes"
	"strconv"
	"strings"
	"sync/atomic"
)

// Key is a keystroke that matters to a session's status.
type Key int

// The keys that the scanner reports.
const (
	CtrlC Key = iota + 1
	Enter
	focusIn
	focusOut
)

// Touch is what the user has done to a line of input since the last Enter.
type Touch int

// The touches, from the lightest.
const (
	Untouched Touch = iota
	Typed           // Only text, and keys that erase it: no text is after the cursor.
	Moved           // Some other key.
)

const (
	esc      = 0x1b
	bell     = 0x07
	maxParam = 64 // No key's parameters come near this.

	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// Paste returns the keys that paste text, which must hold no escape character.
func Paste(text string) string { return pasteStart + text + pasteEnd }

// place is where a byte stream stands in the grammar of escape sequences.
type place int

const (
	inText place = iota
	inEscape
	inIntermediate
	inControl // After CSI.
	inString  // After OSC, DCS, SOS, PM or APC.
)

func opensString(b byte) bool { return b == ']' || b == 'P' || b == 'X' || b == '^' || b == '_' }

// scanner finds keys in a terminal's input, however it is split into reads.
type scanner struct {
	place   place
	params  []byte
	pasting bool
	touch   atomic.Int32 // A Touch. Anyone may read it.
}

// atRest reports whether other input may go in here. A lone ESC is the Escape key.
func (s *scanner) atRest() bool { return !s.pasting && s.place <= inEscape }

// scan reports the keys in input, and whether a person caused any of it: the rest is the
// terminal's answers to queries, and the mouse.
func (s *scanner) scan(input []byte, report func(Key)) (byUser bool) {
	for i := 0; i < len(input); i++ {
		if s.pasting && s.place == inText {
			skip := bytes.IndexByte(input[i:], esc)
			byUser = true
			if skip < 0 {
				break
			}
			i += skip
		}
		plain := s.place == inText
		key, typed := s.step(input[i], i == 0)
		if typed {
			s.noteTouch(key, input[i], plain)
		}
		if key != 0 && !s.pasting {
			report(key)
		}
		byUser = byUser || typed
	}
	return byUser || len(input) == 1 && input[0] == esc
}

// noteTouch takes a key, its last byte, and whether that was all of it.
func (s *scanner) noteTouch(key Key, last byte, plain bool) {
	const erasers = "\b\x15\x17"
	bracket := last == '~' && (string(s.params) == "200" || string(s.params) == "201")
	switch {
	case key == Enter && !s.pasting:
		s.touch.Store(int32(Untouched))
	case key == CtrlC || s.pasting || bracket || plain && (last >= ' ' || strings.IndexByte(erasers, last) >= 0):
		s.touch.CompareAndSwap(int32(Untouched), int32(Typed))
	default:
		s.touch.Store(int32(Moved))
	}
}

func (s *scanner) step(b byte, firstOfRead bool) (key Key, byUser bool) {
	was := s.place
	s.place = inText
	switch {
	case b == esc:
		s.place = inEscape
	case b == 0x03:
		return CtrlC, true
	case b == '\r' || b == '\n':
		if was == inEscape && !firstOfRead {
			return 0, true // Alt-Enter starts a new line.
		}
		return Enter, true
	case was == inEscape && b == '[':
		s.place = inControl
		s.params = s.params[:0]
	case was == inEscape && opensString(b) && !firstOfRead && !s.pasting, was == inString && b != bell:
		s.place = inString
	case was == inControl && b >= 0x20 && b < 0x40:
		s.place = inControl
		if len(s.params) < maxParam {
			s.params = append(s.params, b)
		}
	case was == inControl:
		return s.control(string(s.params), b)
	default:
		return 0, was != inString && (was != inEscape || b != '\\')
	}
	return 0, false
}

func (s *scanner) control(params string, final byte) (key Key, byUser bool) {
	fields := strings.Split(params+";;", ";")
	switch {
	case final == '~' && (params == "200" || params == "201"):
		s.pasting = params == "200"
		return 0, true
	case params == "" && final == 'I':
		return focusIn, false
	case params == "" && final == 'O':
		return focusOut, false
	case params != "" && params[0] >= '<', strings.IndexByte("Rcnty", final) >= 0:
		return 0, false
	case final == 'u': // The kitty protocol: code:shifted:base;modifiers:event
		modifiers, event, _ := strings.Cut(fields[1], ":")
		if event == "3" { // A release.
			return 0, false
		}
		codes := strings.Split(fields[0], ":")
		if len(codes) == 3 {
			return modifiedKey(codes[2], modifiers), true
		}
		return modifiedKey(codes[0], modifiers), true
	case final == '~' && fields[0] == "27": // xterm's modifyOtherKeys: 27;modifiers;code
		return modifiedKey(fields[2], fields[1]), true
	}
	return 0, true
}

func modifiedKey(code, modifiers string) Key {
	const ctrl, lockKeys = 4, 64 | 128
	encoded, _ := strconv.Atoi(modifiers)
	held := max(encoded-1, 0) &^ lockKeys
	switch {
	case (code == "99" || code == "67") && held == ctrl:
		return CtrlC
	case code == "13" && held == 0:
		return Enter
	}
	return 0
}
