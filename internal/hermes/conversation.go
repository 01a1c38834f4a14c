package hermes

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ActiveSessionVariable names, in the environment of the TUI's Node process, the file in which
// it keeps the id of the conversation on display.
const ActiveSessionVariable = "HERMES_TUI_ACTIVE_SESSION_FILE"

// BreadcrumbPath returns the file in which the classic UI notes the conversation on a terminal.
func BreadcrumbPath(hermesHome, terminal string) string {
	return filepath.Join(hermesHome, "terminal-sessions", "tty"+strings.ReplaceAll(terminal, "/", "-"))
}

// ConversationIn returns the id in either kind of file, unless it was written before the given
// time: terminals' numbers are reused.
func ConversationIn(path string, notBefore time.Time) string {
	var note struct {
		SessionID string  `json:"session_id"`
		Written   float64 `json:"ts"`
	}
	content, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(content, &note) != nil {
		return ""
	}
	if note.Written != 0 && note.Written < float64(notBefore.UnixMicro())/1e6 {
		return ""
	}
	return note.SessionID
}

// Asks reports whether a command line holds this prompt, of which only the start may be known.
func Asks(args []string, prompt string) bool {
	const compared = 1000
	prompt = strings.TrimSpace(prompt)
	return prompt != "" && slices.ContainsFunc(args, func(arg string) bool {
		if name, value, joined := strings.Cut(arg, "="); joined && strings.HasPrefix(name, "--") {
			arg = value
		}
		arg = strings.TrimSpace(arg)
		return arg[:min(len(arg), compared)] == prompt[:min(len(prompt), compared)]
	})
}
