package mask

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// language says what a text that has no shell words may be.
type language int

const (
	// In code of any kind, a value ends at anything that could start a command.
	code language = iota
	// English is never run, and comes with Markdown.
	english
)

// shapes matches the secrets that are known without a name. Each is its match's last group.
var shapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`://[^\s/:@]*:([^\s/;|&<>()"'\x60]+|[^\s\d;|&<>()"'\x60][^\s;|&<>()"'\x60]*)@`,
		`https?://([\w-]{20,})@`,
		`(?i:<\w*(?:password|secret|token)>)([^\s;|&<>()"'\x60]+)</`,
		`\b((?:[sr]k[-_]|gh[opsur]_|github_pat_|glpat-|xox[abprs]-|hf_|npm_|pypi-|hvs\.|AKIA|ASIA|AIza)[\w-]{16,})`,
		`\b(eyJ[\w-]{8,}\.[\w.-]{8,})`,
		`hooks\.slack\.com/services/([\w/]+)`,
		`discord(?:app)?\.com/api/webhooks/\d+/([\w-]+)`,
		`\d{8,}:([\w-]{35})\b`, // A Telegram bot's.
		`PRIVATE KEY-----((?:(?:\s|\\n)*[A-Za-z0-9+/=]{32,})+(?:(?:\s|\\n)+[A-Za-z0-9+/]*=+)?)`,
		`(?i:identified (?:with \w+ )?by )'([^'\s;]+)'`,
	}, "|"))
})

// inText finds the secrets in text whose words no parser gave us.
func inText(s string, in language) []span {
	secrets := inFields(s)
	for _, match := range shapes().FindAllStringSubmatchIndex(s, -1) {
		for group := 2; group < len(match); group += 2 {
			if match[group] >= 0 {
				secrets = append(secrets, span{match[group], match[group+1]})
			}
		}
	}
	for at := 0; at < len(s); at++ {
		start := at
		for at < len(s) && isNameByte(s[at]) {
			at++
		}
		// A name after a dollar is a variable being read, as in "$TOKEN:x".
		if name := s[start:at]; name == "" || strings.HasSuffix(s[:start], "$") || !secretName(name) {
			continue
		}
		if value := valueAfter(s, span{start, at}, in); value.from < value.to {
			secrets = append(secrets, value)
			at = value.to - 1
		}
	}
	return secrets
}

// inFields reads the text as commands, split at blanks and operators, for their flags.
func inFields(s string) []span {
	var secrets []span
	var words []word
	for start, at := 0, 0; at <= len(s); at++ {
		if at < len(s) && strings.IndexByte(blanks+operators, s[at]) < 0 {
			continue
		}
		if at > start && !strings.Contains(s[start:at], "${") && !strings.HasPrefix(s[at-1:], "$(") {
			words = append(words, unquoted(s, span{start, at}))
		}
		if at == len(s) || s[at] != ' ' && s[at] != '\t' {
			secrets = append(secrets, inOptions(words)...)
			words = nil
		}
		start = at + 1
	}
	return secrets
}

// link matches what joins a name to its value: the end of the name's own quotes or emphasis, and
// then a sign, a verb or only a space.
var link = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\\?["']\]?|[*\x60]{1,2})?(?: for [\w@.-]+| \([\w@.-]+\))?` +
		`(?:(:=|=>|=|:|：|[ \t]+(?::=|=>|=|:)[ \t]*)|[ \t]+(?:(?:is|was|has|been|now|set|reset|changed|to|[-—→|]):?[ \t]+)*)`)
})

// markup matches the Markdown that may lead a value, down to the language of a code block.
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\x60{3}(?:text|txt|plaintext|sh|bash|shell|console|env) |[ *>\x60])*`)
})

// valueAfter returns the value that a secret's name announces, which may be empty.
func valueAfter(s string, name span, in language) span {
	const longestLink = 64
	match := link().FindStringSubmatch(s[name.to:min(name.to+longestLink, len(s))])
	if match == nil || in == code && strings.ContainsAny(match[0], "|`(") {
		return span{}
	}
	sign, at := match[2], name.to+len(match[0])
	switch {
	case in == english:
		at += len(markup().FindString(s[at:]))
	case sign != "=": // After `TOKEN= ` comes a command.
		at = len(s) - len(strings.TrimLeft(s[at:], " \t"))
	}
	jsonKey := match[1] != "" && sign != ""
	value, quoted := quotedValue(s, at, jsonKey || in == english)
	if !quoted {
		value = bareValue(s, at, in)
	}
	named := s[name.from:name.to]
	announced := sign != "" || strings.EqualFold(named, "bearer") || quoted && match[1] == "" || in == english && s[at-1] == '`' && match[1] == ""
	random := looksRandom(s[value.from:value.to])
	if !announced && !random || sign == "" && isSwitch(named) || isEverydayWord(s[:name.from], named) && (sign == "" || in == english && !random) {
		return span{}
	}
	return span{value.from, value.from + secretLength(s[value.from:value.to])}
}

// quotedValue returns what is between the quotes that open here. Unless it is known to be data,
// it must hold no operator: the first quote may really close a string, as in "token="; rm "x".
func quotedValue(s string, at int, data bool) (span, bool) {
	for _, quote := range []string{`"`, `'`, `\"`} {
		if !strings.HasPrefix(s[at:], quote) {
			continue
		}
		start, end := at+len(quote), at+len(quote)
		for ; end < len(s) && s[end] != '\n' && !strings.HasPrefix(s[end:], quote); end++ {
			if s[end] == '\\' {
				end++
			}
		}
		if end >= len(s) || s[end] == '\n' {
			break
		}
		value := s[start:end]
		substitutes := strings.Contains(value, "$(") || strings.ContainsAny(value, "`\n")
		closes := strings.ContainsAny(value, operators) || strings.Count(s[:at], quote)%2 == 1
		return span{start + schemeLength(value), end}, !substitutes && (data || !closes)
	}
	return span{}, false
}

// bareValue returns the run of characters here that no language would take for more than a value.
func bareValue(s string, at int, in language) span {
	ends := blanks + operators + `"'\`
	if in == english {
		ends = blanks + "`"
	}
	at = len(s) - len(strings.TrimLeft(s[at:], `"'\`))
	at += schemeLength(s[at:min(at+len("negotiate  "), len(s))])
	value := s[at:]
	if end := strings.IndexAny(value, ends); end >= 0 {
		value = value[:end]
	}
	if in == english {
		return span{at, at + len(strings.TrimRight(value, `.,?*)"'`))}
	}
	if strings.HasPrefix(s[at+len(value):], "(") || strings.IndexAny(value, "${[") == 0 { // A call, an expansion or a structure.
		return span{}
	}
	return span{at, at + len(strings.TrimRight(value, ",}]"))}
}

// looksRandom reports whether a word is unlike one of a sentence, and unlike a file's name.
func looksRandom(s string) bool {
	const shortest = 6
	if len(s) < shortest || strings.ContainsAny(s[:1], "-/") || !strings.ContainsFunc(s, unicode.IsLetter) {
		return false
	}
	return strings.ContainsFunc(s[1:], func(r rune) bool {
		return unicode.IsDigit(r) || unicode.IsUpper(r) || strings.ContainsRune("!@#$%^&+", r)
	})
}
