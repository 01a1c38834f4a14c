package hermes

import (
	"bufio"
	"io"
	"regexp"
	"strings"
)

// IsConversationID reports whether text has the form in which Hermes names a conversation.
func IsConversationID(text string) bool {
	return regexp.MustCompile(`^\d{8}_\d{6}_[0-9a-f]+$`).MatchString(text) || isDaemons(text)
}

// isDaemons reports whether the shared daemon named the conversation.
func isDaemons(conversation string) bool {
	return regexp.MustCompile(`^local-[0-9a-f]{64}$`).MatchString(conversation)
}

// LookUpArguments make Hermes print a conversation. Asked to resume one that it lacks, it would
// open a blank one instead, and exit with 0 either way.
func LookUpArguments(profile Profile, conversation string) []string {
	return append(profile.choice(), "sessions", "export", "--session-id="+conversation, "-")
}

// SaysMissing reads what LookUpArguments printed. Versions word it differently, but all name the
// conversation in place of printing its JSON. Any other failure says nothing about it.
func SaysMissing(output io.Reader, conversation string) bool {
	named := false
	for lines := bufio.NewReader(output); ; {
		if start, _ := lines.Peek(2); string(start) == `{"` {
			return false
		}
		line, err := lines.ReadString('\n')
		otherFailure := strings.HasPrefix(line, "Error:") || strings.Contains(line, "--session-id")
		named = named || strings.Contains(line, conversation) && !otherFailure
		if err != nil {
			return named
		}
	}
}
