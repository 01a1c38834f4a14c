package mask

import (
	"slices"
	"strings"
)

// inCall finds the secrets in one simple command. Its first word, the program, is never one.
func inCall(words []word, depth int) []span {
	if len(words) > 0 && words[0].text == "alias" {
		return inAliases(words[1:], depth)
	}
	var secrets []span
	if destroys(words) { // Only in --name=value, before any --, is a value sure to be no file.
		for _, w := range words {
			if w.text == "--" {
				break
			} else if strings.HasPrefix(w.text, "--") {
				secrets = append(secrets, inOption("", w)...)
			}
		}
		return secrets
	}
	options := slices.Clone(words)
	strongest := unknown
	for i, w := range words {
		switch {
		case i == 0:
		case isScript(w.text, words[i-1].text, strongest):
			secrets = append(secrets, w.locate(inScript(w.text, depth+1)...)...)
			// The shell that reads it again ends a value at the first separator.
			options[i].text = w.text[:strings.IndexAny(w.text, blanks+operators)]
		default:
			secrets = append(secrets, w.locate(inText(w.text, code)...)...)
			secrets = append(secrets, afterBareName(words[:i+1], strongest)...)
		}
		strongest = max(strongest, roleOf(w.text))
	}
	return append(secrets, inOptions(options)...)
}

// inPrinted is inCall for an echo whose output a shell may read, and end a value at a separator.
func inPrinted(words []word, depth int) []span {
	var secrets []span
	starts := slices.Clone(words)
	for i, w := range words {
		if end := strings.IndexAny(w.text, blanks+operators+`\`); i > 0 && end >= 0 {
			secrets = append(secrets, w.locate(inText(w.text, code)...)...)
			starts[i].text = w.text[:end]
		}
	}
	return append(secrets, inCall(starts, depth)...)
}

// inAliases reads each NAME=value as a script, whatever its name.
func inAliases(definitions []word, depth int) []span {
	var secrets []span
	for _, w := range definitions {
		start := strings.IndexByte(w.text, '=') + 1
		value := word{text: w.text[start:], places: w.places[start:]}
		secrets = append(secrets, value.locate(inScript(value.text, depth+1)...)...)
	}
	return secrets
}

// isScript reports whether a shell will read an argument again, and find several words in it.
func isScript(argument, previous string, strongest role) bool {
	commandFlag := strings.HasPrefix(previous, "-") && strings.HasSuffix(previous, "c") || previous == "--command"
	return (strongest == evaluator || strongest == shell && commandFlag) && strings.ContainsAny(argument, blanks+operators)
}

// afterBareName masks the last word if the one before names it, as in `config set token VALUE`.
func afterBareName(words []word, strongest role) []span {
	value := words[len(words)-1]
	before := words[:len(words)-1]
	if last := before[len(before)-1].text; len(before) > 1 && (last == "=" || isScheme(last) && secretName(before[len(before)-2].text)) {
		before = before[:len(before)-1]
	}
	name, labelled := strings.CutSuffix(before[len(before)-1].text, ":")
	if !isName(name) || name[0] == '-' || isScheme(value.text) || value.text == "=" || strings.HasPrefix(value.text, "-") {
		return nil
	}
	// Only its end names anything, in npm's //registry/:_authToken as in Token:VALUE.
	if !secretName(name[strings.LastIndexAny(name, ":/")+1:]) {
		return nil
	}
	lead := ""
	if len(before) > 1 {
		lead = before[len(before)-2].text
	}
	password := name == "password" || name == "passwd"
	certain := labelled || strings.EqualFold(lead, "set") ||
		password && strongest != fileTool && !strings.HasPrefix(lead, "-") && !awaitsOperand(before[:len(before)-1])
	// In `rm token FILE`, `ssh secret COMMAND` and `gh auth login`, the next word is no value.
	operand := strongest != unknown || strings.HasPrefix(value.text, "/")
	subcommand := isPlainWord(name) && isPlainWord(value.text) && !password
	if !certain && (operand || subcommand) {
		return nil
	}
	return value.from(0)
}

// awaitsOperand reports whether the words end in a program such as ssh and its options, so that
// its host or its command is still to come.
func awaitsOperand(words []word) bool {
	for i, w := range slices.Backward(words) {
		if roleOf(w.text) != unknown {
			return true
		}
		if !strings.HasPrefix(w.text, "-") && !mayTakeValue(words[:i]) {
			break
		}
	}
	return false
}

// mayTakeValue reports whether the words end in an option that is not known to be a switch.
func mayTakeValue(words []word) bool {
	if len(words) == 0 || !strings.HasPrefix(words[len(words)-1].text, "-") {
		return false
	}
	sudoSwitch := strings.Trim(words[len(words)-1].text, "-EHiknsS") == ""
	return !sudoSwitch || programOf(words) != "" || words[0].text != "sudo"
}

// inOptions finds the values of secret-named flags, variables and headers, and of clients' own flags.
func inOptions(words []word) []span {
	var secrets []span
	// Any of them may be the program, and the others a host, a user or the end of a URL.
	var clients []client
	for i, w := range words {
		if i > 0 {
			handsOver := false
			for _, c := range clients {
				found := c.secret(words[i-1].text, w)
				handsOver = handsOver || c.runsAnother && (len(found) > 0 || !strings.HasPrefix(w.text, "-"))
				secrets = append(secrets, found...)
			}
			if handsOver {
				clients = nil
			}
			secrets = append(secrets, inOption(words[i-1].text, w)...)
		}
		next, known := clientAt(words[i:])
		if known && !slices.ContainsFunc(clients, func(c client) bool { return c.equals(next) || slices.Contains(c.flags, w.text) }) {
			clients = append(clients, next)
		}
	}
	return secrets
}

func inOption(previous string, w word) []span {
	switch assigned := valueStart(w.text, "="); {
	case isFlag(previous) && secretName(previous) && !isSwitch(previous) && !strings.HasPrefix(w.text, "-"):
		return w.from(0)
	case previous == "-H" || previous == "--header":
		start := valueStart(w.text, ":")
		start += len(w.text[start:]) - len(strings.TrimLeft(w.text[start:], " "))
		return w.from(start + schemeLength(w.text[start:]))
	// The names of cookies and of a Kubernetes secret's entries tell nothing.
	case previous == "-b" && strings.Contains(w.text, "="), previous == "--from-literal", strings.HasPrefix(w.text, "--from-literal="):
		entry := strings.TrimPrefix(w.text, "--from-literal=")
		_, value, _ := strings.Cut(entry, "=")
		return w.from(len(w.text) - len(value))
	// Quoted together with its name, a value may be followed by a command: 'TOKEN=x make'.
	case assigned <= w.bare, strings.HasPrefix(w.text, "--"), slices.Contains([]string{"env", "--env", "--build-arg"}, previous),
		previous == "-e" && !strings.ContainsAny(w.text, operators+`"'`):
		return w.from(assigned)
	}
	return nil
}

// valueStart returns where the value starts in NAME=value, or the end if the name is not secret.
func valueStart(s, separator string) int {
	name, _, found := strings.Cut(s, separator)
	if !found || !isName(name) || !secretName(name) {
		return len(s)
	}
	return len(name) + len(separator)
}
