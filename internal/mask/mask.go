// Package mask shortens commands and prose to one line, with the secrets that it knows masked.
// In a command a mask replaces part of one shell word, and never anything that runs.
package mask

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"seance/internal/text"
)

// margin is how many bytes past the limit are read. It bounds the work on a long text, and leaves
// room for secrets, which shrink.
const margin = 8 << 10

// span is a range of bytes.
type span struct{ from, to int }

// Command returns the start of a shell command as one line of at most limit characters. Whole
// says that the line is the command itself: not masked, clipped or altered.
func Command(command string, limit int) (line string, whole bool) {
	start, more := window(strings.Trim(command, " \n"), limit)
	line = text.Clip(text.VisibleLine(apply(start, inScript(start, 0)))+more, limit)
	return line, line == command
}

// Args is Command for a process's arguments, which are words already.
func Args(args []string, limit int) string {
	start, more := window(strings.Join(args, " "), limit)
	var words []word
	for at := 0; at < len(start); {
		end := min(at+len(args[len(words)]), len(start))
		words = append(words, verbatim(start, span{at, end}))
		at = end + 1
	}
	return text.Clip(text.VisibleLine(apply(start, inCall(words, 0)))+more, limit)
}

// Prose returns the start of a question, reply or title as one line of at most limit characters.
func Prose(prose string, limit int) string {
	start, more := window(strings.TrimSpace(prose), limit)
	start = strings.TrimSpace(text.Line(start))
	return text.Clip(apply(start, inText(start, english))+more, limit)
}

// window returns as much of s as is worth reading, and an ellipsis if that is not all.
func window(s string, limit int) (start, more string) {
	end := limit*utf8.UTFMax + margin
	if len(s) <= end {
		return s, ""
	}
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(s[end]); back++ {
		end--
	}
	return s[:end], "…"
}

// apply replaces the secrets, with one mask for those that touch.
func apply(s string, secrets []span) string {
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var masked strings.Builder
	done := 0
	for _, secret := range secrets {
		if secret.from >= secret.to {
			continue
		}
		if secret.from > done || masked.Len() == 0 {
			masked.WriteString(s[done:secret.from])
			masked.WriteString("***")
		}
		done = max(done, secret.to)
	}
	return masked.String() + s[done:]
}
