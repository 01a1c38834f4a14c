package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// invisible reports whether r draws nothing, or something that cannot be told from a space.
func invisible(r rune) bool {
	const blankBraille = 0x2800
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return r == blankBraille || zeroWidth(r) || unicode.In(r, unicode.Cc, unicode.Z)
}

// Visible returns all of s, with its newlines, for someone who must know exactly what it holds.
// A tab becomes ⇥, any other character that cannot be seen ⟨U+202E⟩, and a stray byte ⟨0xFF⟩.
func Visible(s string) string {
	var shown strings.Builder
	shown.Grow(len(s))
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&shown, "⟨0x%02X⟩", s[0])
		case r == '\t':
			shown.WriteRune('⇥')
		// Our own signs are spelled out too, so that a text cannot feign a line break.
		case r != '\n' && invisible(r), r == '⏎', r == '⇥', r == '⟨':
			fmt.Fprintf(&shown, "⟨%U⟩", r)
		default:
			shown.WriteString(s[:size])
		}
		s = s[size:]
	}
	return shown.String()
}

// VisibleLine is Visible on one line, with each newline shown as ⏎.
func VisibleLine(s string) string { return strings.ReplaceAll(Visible(s), "\n", "⏎") }
