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
	for _, test := range []struct{ variable, value, printed, scripted, destination string }{
		{"TERM_PROGRAM", "Apple_Terminal", bell, viaScript, "System Settings > Notifications > Script Editor"},
		{"TERM_PROGRAM", "ghostty", "\x1b]777;notify;5g-core needs input;Pending approval: \", do shell script \"x\x1b\\", "", "to the terminal"},
		{"TERM_PROGRAM", "iTerm.app", "\x1b]9;5g-core needs input: Pending approval: \", do shell script \"x\x1b\\", "", "to the terminal"},
		{"SSH_CONNECTION", "::1 1 ::1 22", bell, "", "because there is no desktop"},
	} {
		bin := t.TempDir()
		if err := os.WriteFile(filepath.Join(bin, "osascript"), []byte("#!/bin/sh\nshift 7; printf '%s\\n' \"$@\" > \"$0.told\"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"TERM", "TERM_PROGRAM", "LC_TERMINAL", "TMUX", "SSH_CONNECTION", "DISPLAY", "WAYLAND_DISPLAY"} {
			t.Setenv(name, "")
		}
		t.Setenv("PATH", bin)
		t.Setenv(test.variable, test.value)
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
			t.Errorf("with %s, printed %q, osascript got %q, and the doctor says %q", test.value, printed, scripted, destination)
		}
	}
}
