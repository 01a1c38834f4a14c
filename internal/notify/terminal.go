package notify

import (
	"context"
	"encoding/base64"
	"os"
	"strconv"
	"strings"
	"sync/atomic"

	"seance/internal/tmux"
)

// terminalSequence returns what makes this terminal show the message.
func terminalSequence(said message) string {
	pane := tmux.Enclosing()
	if pane.Socket == "" {
		return sequenceFor(os.Getenv("TERM")+" "+os.Getenv("TERM_PROGRAM")+" "+os.Getenv("LC_TERMINAL"), said)
	}
	ctx, cancel := context.WithTimeout(context.Background(), notifierTime)
	defer cancel()
	const ask = "#{allow-passthrough} #{window_active} #{client_termname} #{client_termtype}"
	answer, _ := pane.Describe(ctx, ask)
	// Unless told "all", tmux passes a sequence on only from a pane on display. It always rings.
	allowed, rest, _ := strings.Cut(answer, " ")
	passes := allowed == "all" || (allowed == "on" || allowed == "1") && strings.HasPrefix(rest, "1 ")
	sequence := sequenceFor(answer, said)
	if !passes || sequence == bell {
		return bell
	}
	return "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + "\x1b\\"
}

// sequenceFor picks the dialect by the terminal's names. Messages hold no control characters;
// semicolons, which separate fields, are the only thing left to keep out.
func sequenceFor(names string, said message) string {
	named := func(terminals ...string) bool {
		for _, terminal := range terminals {
			if strings.Contains(strings.ToLower(names), terminal) {
				return true
			}
		}
		return false
	}
	title, body := strings.ReplaceAll(said.title, ";", ","), strings.ReplaceAll(said.oneLine(), ";", ",")
	switch {
	case named("kitty"):
		encode := base64.StdEncoding.EncodeToString
		start := "\x1b]99;i=" + kittyID()
		return start + ":d=0:e=1;" + encode([]byte(said.title)) + "\x1b\\" +
			start + ":p=body:e=1;" + encode([]byte(said.oneLine())) + "\x1b\\"
	case named("iterm", "wezterm"):
		return "\x1b]9;" + title + ": " + body + "\x1b\\"
	case named("ghostty", "foot", "rxvt", "warp"): // Ghostty takes an OSC 9 that starts with 5 or 12 for another command.
		return "\x1b]777;notify;" + title + ";" + body + "\x1b\\"
	}
	return bell
}

var sentToKitty atomic.Int64

// kittyID differs each time, because kitty replaces a notification that has the same one.
func kittyID() string {
	if earlier := sentToKitty.Add(1) - 1; earlier > 0 {
		return "seance-" + strconv.FormatInt(earlier, 10)
	}
	return "seance"
}
