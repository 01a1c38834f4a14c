package notify

import (
	"context"
	"encoding/base64"
	"os"
	"strings"

	"seance/internal/tmux"
)

// terminalSequence returns what makes this terminal show the notice.
func terminalSequence(notice Notice) string {
	pane := tmux.Enclosing()
	if pane.Socket == "" {
		return sequenceFor(os.Getenv("TERM")+" "+os.Getenv("TERM_PROGRAM")+" "+os.Getenv("LC_TERMINAL"), notice)
	}
	ctx, cancel := context.WithTimeout(context.Background(), notifierTime)
	defer cancel()
	const ask = "#{allow-passthrough} #{window_active} #{client_termname} #{client_termtype}"
	answer, _ := pane.Describe(ctx, ask)
	// Unless told "all", tmux passes a sequence on only from a pane on display. It always rings.
	allowed, rest, _ := strings.Cut(answer, " ")
	passes := allowed == "all" || (allowed == "on" || allowed == "1") && strings.HasPrefix(rest, "1 ")
	sequence := sequenceFor(answer, notice)
	if !passes || sequence == "\a" {
		return "\a"
	}
	return "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + "\x1b\\"
}

// sequenceFor picks the dialect by the terminal's names. Notices hold no control characters;
// semicolons, which separate fields, are the only thing left to keep out.
func sequenceFor(names string, notice Notice) string {
	named := func(terminals ...string) bool {
		for _, terminal := range terminals {
			if strings.Contains(strings.ToLower(names), terminal) {
				return true
			}
		}
		return false
	}
	title, body := strings.ReplaceAll(notice.Title, ";", ","), strings.ReplaceAll(notice.Body, ";", ",")
	switch {
	case named("kitty"):
		encode := base64.StdEncoding.EncodeToString
		return "\x1b]99;i=seance:d=0:e=1;" + encode([]byte(notice.Title)) + "\x1b\\" +
			"\x1b]99;i=seance:p=body:e=1;" + encode([]byte(notice.Body)) + "\x1b\\"
	case named("iterm", "wezterm", "ghostty"):
		return "\x1b]9;" + title + ": " + body + "\x1b\\"
	case named("foot", "rxvt", "warp"):
		return "\x1b]777;notify;" + title + ";" + body + "\x1b\\"
	}
	return "\a"
}
