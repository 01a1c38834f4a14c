// Package text makes words from users and from Hermes safe to show and to store.
package text

import (
	"regexp"
	"strings"
	"sync"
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

// Summary returns the start of s as one safe line, with obvious secrets masked.
func Summary(s string, limit int) string {
	// The margin keeps a secret that straddles the limit long enough to be recognised.
	return Clip(mask(strings.TrimSpace(Line(Clip(s, limit+512)))), limit)
}

const (
	secretName = `(?:passw(?:or)?d|passphrase|secret|token|credentials?|(?:api|access|private|secret)[_-]?key|_key|_pass|_pwd)`
	// A secret ends at anything that a shell would run, so that no mask hides a command from
	// someone about to approve it.
	secretWord  = `[^\s&;|<>()"'\x60]+`
	secretValue = `(?:"[^"(\x60]*"|'[^']*'|` + secretWord + `)`
)

// secrets matches a secret after the group that announces it, or one known by its shape.
var secrets = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`(?i:(authorization["']?\s*[:=]\s*["']?(?:(?:bearer|basic|token)\s+)?|\bbearer\s+))` + secretWord,
		`(?i:(` + secretName + `["']?\s*[:=]\s*|--[\w-]*` + secretName + `\s+))` + secretValue,
		`(://[^\s/:@]*:)[^\s/;|(\x60]+(@)`,
		`((?:\s-u|--user)[ =]?["']?[^\s:]+:|\bsshpass\s+-p\s*|\bmysql\w*\s(?:.*\s)?-p)` + secretWord,
		`\b(?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|AKIA|ASIA|AIza)[\w-]{16,}`,
		`\beyJ[\w-]{8,}\.[\w.-]{8,}`,
		`(PRIVATE KEY-----)[A-Za-z0-9+/= ]{32,}`,
	}, "|"))
})

func mask(s string) string {
	return secrets().ReplaceAllString(s, "$1$2$3$5$6***$4")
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
