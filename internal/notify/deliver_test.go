package notify

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seance/internal/config"
	"seance/status"
)

// The stand-in is an osascript without permission: it shows nothing, and exits 0.
func TestOnAMacTheTerminalComesBeforeOsascript(t *testing.T) {
	const viaScript = "5g-core needs input\nPending approval: \"; do shell script \"x\n"
	const needsPermission = "System Settings > Notifications > Script Editor"
	for _, test := range []struct{ variables, printed, scripted, destination string }{
		{"TERM_PROGRAM=Apple_Terminal", bell, viaScript, needsPermission},
		{"TERM_PROGRAM=vscode LC_TERMINAL=iTerm2", bell, viaScript, needsPermission},
		{"TERM_PROGRAM=iTerm.app STY=1.ttys001", bell, viaScript, needsPermission},
		{"TERM_PROGRAM=WezTerm NVIM=/tmp/nvim.0", bell, viaScript, needsPermission},
		{"TERM=xterm-kitty ZELLIJ=0", bell, viaScript, needsPermission},
		{"TERM=tmux-256color LC_TERMINAL=iTerm2", bell, viaScript, needsPermission},
		{"TERM_PROGRAM=ghostty LC_TERMINAL=iTerm2", "\x1b]777;notify;5g-core needs input;Pending approval: \", do shell script \"x\x1b\\", "", "to the terminal"},
		{"TERM_PROGRAM=iTerm.app", "\x1b]9;5g-core needs input: Pending approval: \", do shell script \"x\x1b\\", "", "to the terminal"},
		{"SSH_CONNECTION=::1", bell, "", "because there is no desktop"},
	} {
		bin := t.TempDir()
		if err := os.WriteFile(filepath.Join(bin, "osascript"), []byte("#!/bin/sh\nshift 7; printf '%s\\n' \"$@\" > \"$0.told\"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		for _, name := range strings.Fields("TERM TERM_PROGRAM LC_TERMINAL TMUX STY ZELLIJ NVIM VIM_TERMINAL INSIDE_EMACS SSH_CONNECTION DISPLAY WAYLAND_DISPLAY") {
			t.Setenv(name, "")
		}
		t.Setenv("PATH", bin)
		for variable := range strings.FieldsSeq(test.variables) {
			name, value, _ := strings.Cut(variable, "=")
			t.Setenv(name, value)
		}
		var printed string
		Routes{
			Settings: config.Settings{DesktopNotifications: true},
			Handle:   func(status.Row) string { return "5g-core" },
			Print: func(sequence string) bool {
				printed += sequence
				return true
			},
		}.deliver(t.Context(), osascript(), Notice{Prompt: &status.Prompt{Kind: status.Approval, Text: `"; do shell script "x`}})
		scripted, _ := os.ReadFile(filepath.Join(bin, "osascript.told"))
		if destination := osascript().destination(); printed != test.printed || string(scripted) != test.scripted || !strings.Contains(destination, test.destination) {
			t.Errorf("with %s, printed %q, osascript got %q, and the doctor says %q", test.variables, printed, scripted, destination)
		}
	}
}
