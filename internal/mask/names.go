package mask

import (
	"slices"
	"strings"
	"unicode"
)

const (
	blanks    = " \t\r\n"
	operators = ";&|<>()`"
)

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '.'
}

// isName reports whether s could name a variable, a flag, a header or a setting such as
// npm's //registry/:_authToken.
func isName(s string) bool {
	return s != "" && !strings.ContainsAny(s, blanks+operators+`="'?`)
}

// isFlag reports whether s is a flag with no value joined to it.
func isFlag(s string) bool {
	return strings.HasPrefix(s, "-") && isName(s) && !strings.ContainsAny(s, ":/")
}

// isPlainWord reports whether s could be a word of English or a subcommand.
func isPlainWord(s string) bool {
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsLower(r) || r == '-' }) == ""
}

// nameParts splits a name at its punctuation, its digits and its humps, into lower case.
func nameParts(name string) []string {
	var spaced strings.Builder
	afterLower := false
	for _, r := range name {
		if afterLower && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		afterLower = unicode.IsLower(r)
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// secretName reports whether what has this name is a secret, and not where or how to find one.
func secretName(name string) bool {
	parts := nameParts(name)
	if len(parts) == 0 || strings.HasPrefix(name, "alias.") || isQualifiedAway(parts) {
		return false
	}
	switch parts[len(parts)-1] {
	case "file", "path", "dir", "stdin", "fd", "sock", "env", "command", "cmd", "helper", "url", "uri", "endpoint", "host", "port",
		"name", "user", "username", "type", "method", "mode", "length", "limit", "count", "usage", "budget", "jar":
		return false
	case "key", "auth", "pat", "pin", "sig", "signature", "dsn", "salt":
		return true
	}
	joined := strings.Join(parts, "")
	holds := func(stem string) bool { return strings.Contains(joined, stem) }
	return slices.ContainsFunc(parts, secretPart) || slices.Contains(parts[1:], "key") ||
		slices.ContainsFunc([]string{"passw", "passphrase", "passcode", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "masterkey", "sessionid"}, holds)
}

// isQualifiedAway knows the likes of PRIMARY_KEY and USE_AUTH. A password is one whatever leads it.
func isQualifiedAway(parts []string) bool {
	switch parts[0] {
	case "primary", "foreign", "sort":
		return len(parts) > 1 && parts[1] == "key"
	case "no", "ask", "with", "use", "max":
		return len(parts) == 2 && !strings.HasPrefix(parts[1], "passw")
	}
	return false
}

// isSwitch reports whether a flag takes no value, as --no-password and --ask-vault-pass do not.
func isSwitch(flag string) bool {
	first, _, more := strings.Cut(strings.TrimLeft(flag, "-"), "-")
	return more && isFlag(flag) && slices.Contains([]string{"no", "ask", "with", "use"}, first)
}

func secretPart(part string) bool {
	switch part {
	case "pw", "psk", "jwt", "otp", "cookie", "bearer", "authorization", "credential", "credentials", "creds", "secrets", "passin", "passout":
		return true
	case "bypass", "compass", "askpass", "oldpwd":
		return false
	}
	return slices.ContainsFunc([]string{"token", "secret", "pass", "pwd"}, func(end string) bool { return strings.HasSuffix(part, end) })
}

// isEverydayWord reports whether a secret's name, after this text, is far more often something else.
func isEverydayWord(before, name string) bool {
	for _, qualifier := range []string{"api ", "access ", "secret ", "private ", "license ", "encryption "} {
		if strings.EqualFold(before[max(0, len(before)-len(qualifier)):], qualifier) {
			return false
		}
	}
	return slices.Contains([]string{"key", "pass", "auth", "pat", "salt", "sig", "signature", "cookie", "secrets"}, strings.ToLower(name))
}

// isScheme reports whether the word says what kind of credential follows it in a header.
func isScheme(s string) bool {
	return slices.Contains([]string{"bearer", "basic", "token", "apikey", "api-key", "key", "digest", "negotiate", "ntlm", "oauth", "bot", "ssws"}, strings.ToLower(s))
}

// schemeLength returns the length of the scheme that leads a value, with the spaces after it.
func schemeLength(value string) int {
	scheme, rest, found := strings.Cut(value, " ")
	if !found || !isScheme(scheme) {
		return 0
	}
	return len(value) - len(strings.TrimLeft(rest, " "))
}

// secretLength returns how much of a secret-named value to mask. That is all of it, unless it
// is a switch or a path, or goes on to a command that something might run.
func secretLength(value string) int {
	if slices.Contains([]string{"true", "false", "yes", "no", "null", "none"}, strings.ToLower(value)) {
		return 0
	}
	for start := 0; start < len(value); {
		length := strings.IndexAny(value[start:], operators+"\n")
		if length < 0 {
			length = len(value) - start
		}
		program, _, _ := strings.Cut(strings.TrimLeft(value[start:start+length], blanks), " ")
		if roleOf(program) != unknown || strings.HasPrefix(program, "./") || strings.HasPrefix(program, "../") || strings.HasPrefix(program, "~/") {
			return len(strings.TrimRight(value[:start], blanks+operators+"$"))
		}
		start += length + 1
	}
	return len(value)
}
