// Package text makes words from users and from Hermes safe to show and to store.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// unsafe reports whether a terminal would act on r, or reorder the text around it.
func unsafe(r rune) bool {
	return unicode.IsControl(r) || r >= 0x2028 && (r <= 0x2029 || unicode.Is(unicode.Bidi_Control, r))
}

// zeroWidth reports whether r draws nothing.
func zeroWidth(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Line returns s as one line, with no control characters and none that take no room.
func Line(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return unsafe(r) || zeroWidth(r) }) && utf8.ValidString(s) {
		return s
	}
	const emojiStyle = 0xFE0F // After a symbol it is seen, as colour.
	var previous rune
	seen := strings.Map(func(r rune) rune {
		hidden := zeroWidth(r) && !unsafe(r) && (r != emojiStyle || !unicode.IsSymbol(previous))
		previous = r
		if hidden {
			return -1
		}
		return r
	}, strings.ToValidUTF8(s, "\uFFFD"))
	return strings.Join(strings.FieldsFunc(seen, unsafe), " ")
}

// Block returns s with no control characters but newlines and tabs.
func Block(s string) string {
	return strings.Map(func(r rune) rune {
		if unsafe(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}

// Clip shortens s to at most limit characters, the last of which is then an ellipsis.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	count, cut := 0, 0
	for at := range s {
		count++
		if count == limit {
			cut = at
		} else if count > limit {
			return s[:cut] + "…"
		}
	}
	return s
}

// ShellWord quotes s, if it needs it, as one word for a POSIX shell.
func ShellWord(s string) string {
	plain := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/._-+:@,", r))
	}
	if s != "" && strings.TrimFunc(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
