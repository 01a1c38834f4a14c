package notify

import (
	"cmp"
	"context"
	"encoding/base64"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"seance/internal/tmux"
)

// terminalSequence returns what makes this terminal show the message. In doubt it is the bell: a
// sequence that is dropped would be no notification at all.
func terminalSequence(said message) string {
	term, program, pane := os.Getenv("TERM"), os.Getenv("TERM_PROGRAM"), tmux.Enclosing()
	switch {
	case isEmbedded():
		return bell
	case pane.Socket != "" && (program == "" || program == "tmux"):
		return throughTmux(pane, said)
	case pane.Socket != "": // Perhaps a terminal that was opened from tmux.
		return bell
	case strings.HasPrefix(term, "screen") || strings.HasPrefix(term, "tmux"): // As beyond an SSH login.
		return bell
	}
	// A terminal replaces the TERM_PROGRAM that it inherits, but not LC_TERMINAL, which alone crosses SSH.
	return sequenceFor(term+" "+cmp.Or(program, os.Getenv("LC_TERMINAL")), said)
}

// EmbeddingVariables mark a terminal inside another, which keeps the outer one's names and passes
// no notification on to it.
func EmbeddingVariables() []string {
	return []string{"STY", "ZELLIJ", "NVIM", "VIM_TERMINAL", "INSIDE_EMACS"}
}

func isEmbedded() bool {
	return slices.ContainsFunc(EmbeddingVariables(), func(name string) bool { return os.Getenv(name) != "" })
}

func throughTmux(pane tmux.Pane, said message) string {
	ctx, cancel := context.WithTimeout(context.Background(), notifierTime)
	defer cancel()
	sequence := sequenceFor(pane.PassesTo(ctx), said)
	if sequence == bell {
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
