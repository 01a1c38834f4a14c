package install

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// The mark on our line. Its endings record what else came with the line, so that uninstalling
// gives back the original bytes.
const (
	mark        = " # added by seance install"
	withFile    = ", with this file"
	withNewline = ", with the newline above"
)

// markedLine is a line with our mark, in which the user may have put code around our statement.
type markedLine struct{ before, statement, after, ending string }

var errRewritten = errors.New("its marked line has been rewritten")

// parseMarked accepts our statement only as PathLine writes it, and as a whole command.
func parseMarked(line string) (markedLine, error) {
	const folder = `(?:"\$HOME")?(?:[\w/.+@,-]*/seance/bin|(?:'[^':]*'\\')*'[^':]*/seance/bin')`
	form := regexp.MustCompile(`^(.*?)(export PATH=` + folder + `:"\$PATH"|set -gx PATH ` + folder + ` \$PATH)(\s*(?:[;&|)}].*|\s#.*)?)$`)
	code, ending, _ := strings.Cut(line, mark)
	parts := form.FindStringSubmatch(code)
	switch {
	case parts == nil:
		return markedLine{}, errRewritten
	case strings.HasPrefix(strings.TrimSpace(code), "#"):
		return markedLine{statement: code, ending: ending}, nil
	}
	return markedLine{parts[1], parts[2], parts[3], ending}, nil
}

// withPathLine returns a start-up file with this as our only line, after any other that sets
// PATH, or else where the user has put it. An empty line removes ours, and nil stands for no file.
func withPathLine(content []byte, line string) ([]byte, error) {
	lines := slices.Collect(strings.Lines(string(content)))
	placed, hasFile := false, content != nil
	for at := len(lines) - 1; at >= 0; at-- {
		if !strings.Contains(lines[at], mark) {
			continue
		}
		marked, err := parseMarked(lines[at])
		if err != nil {
			return nil, err
		}
		needed := strings.TrimSpace(marked.before+marked.after) != "" || isWholeBody(lines[:at], lines[at+1:])
		last := marked.statement == line && !strings.Contains(strings.ToUpper(strings.Join(lines[at+1:], "")), "PATH")
		note := strings.TrimRight(marked.ending, "\r\n")
		switch {
		case line != "" && !placed && (needed || last || marked.before != ""):
			lines[at] = marked.before + line + marked.after + mark + marked.ending
			placed = true
		case needed: // The colon does nothing, and keeps the code around it valid.
			lines[at] = marked.before + ":" + marked.after + marked.ending[len(note):]
		default:
			lines = slices.Delete(lines, at, at+1)
			if note == withNewline && at > 0 && at == len(lines) {
				lines[at-1] = strings.TrimSuffix(lines[at-1], "\n")
			}
			hasFile = len(lines) > 0 || note != withFile
		}
	}
	rest := strings.Join(lines, "")
	switch {
	case line == "" && !hasFile:
		return nil, nil
	case line == "" || placed:
		return append([]byte{}, rest...), nil
	case !hasFile:
		return []byte(line + mark + withFile + "\n"), nil
	case rest != "" && !strings.HasSuffix(rest, "\n"):
		return []byte(rest + "\n" + line + mark + withNewline + "\n"), nil
	}
	return []byte(rest + line + mark + "\n"), nil
}

// isWholeBody reports whether the code around a line needs a command there: it is all of a
// block, or ends a command that began above. No one parser reads bash, zsh and fish.
func isWholeBody(above, below []string) bool {
	above = slices.Clone(above)
	slices.Reverse(above)
	previous, next := firstCode(above), firstCode(below)
	continued := regexp.MustCompile(`(&&|\||\\)$`).MatchString(previous)
	opens := regexp.MustCompile(`(\b(if|elif|while|until|then|else|do)|[{(])$`).MatchString(previous)
	closes := regexp.MustCompile(`^((fi|then|else|elif|do|done)\b|[})])`).MatchString(next)
	return continued || opens && closes
}

// firstCode returns the first of the lines that holds more than a comment, less its comment.
func firstCode(lines []string) string {
	for _, line := range lines {
		code, _, _ := strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
		if code := strings.TrimSpace(code); code != "" {
			return code
		}
	}
	return ""
}
