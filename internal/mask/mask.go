// Package mask shortens commands and prose to one line, with the secrets that it knows masked.
package mask

import "seance/internal/text"

// Command returns the start of a shell command as one line of at most limit characters. Whole
// says that the line is the command itself: not masked, clipped or altered.
func Command(command string, limit int) (line string, whole bool) {
	line = text.Summary(text.VisibleLine(command), limit)
	return line, line == command
}

// Prose returns the start of a question, reply or title as one line of at most limit characters.
func Prose(prose string, limit int) string { return text.Summary(prose, limit) }
