package hermes

import (
	"fmt"
	"strings"
	"testing"

	"seance/pty"
)

func TestReadScreen(t *testing.T) {
	// | marks the cursor.
	classic := func(columns int, above, input string) string {
		rule := strings.Repeat("─", columns)
		screen := above + "\n" + rule + "\n" + input
		if columns >= 64 {
			screen += "\n" + rule
		}
		return screen
	}
	tui := func(glyph, lines string) string { return "\x1b[?1049h\x1b]0;" + glyph + " model\a" + lines }
	const bar = " ─ ready\n"
	for _, test := range []struct {
		columns int
		screen  string
		want    string
	}{
		{70, classic(70, "", "❯ |"), "idle  typable"},
		{70, classic(70, "", "coder ⚔ |"), "idle  typable"},
		{70, classic(70, "", "✺ ❯ |"), " "},
		{70, classic(70, "", "❯ |\x1b[3mAsk anything\x1b[m"), "idle  typable"},
		{70, classic(70, "", "❯ |mine"), "idle  typable draft"},
		{70, classic(70, "", "❯ mine |"), "idle  typable draft"},
		{70, classic(70, "", "❯ a\n⚠ ❯ |"), "idle  typable draft"},
		{70, classic(70, "", "❯ |\nsecond"), "idle  typable draft"},
		{70, classic(70, "╭─ ⚙ Model Picker", "❯ |"), "needs_input question"},
		{70, classic(70, "    ⚠ ❯", "☤ ❯ |"), "running  typable"},
		{40, classic(40, "", "⚕ |"), "running  typable"},
		{40, classic(40, "", "⚠ |"), "needs_input approval"},
		{70, classic(70, "", "****|\x1b[3mtype password\x1b[m"), "needs_input password"},
		{70, classic(70, "", "⠋ ❯ |"), " "},
		{70, classic(70, "", "⚠ ❯ |") + "\x1b[?2004l", " "},
		{70, classic(70, "\x1b]0;⚠ said the model\a", "") + "\n|", " "},
		{70, "⚠ ❯ |", " "},
		{70, tui("✓", bar+" ❯ |                 stray"), "idle  typable"},
		{70, tui("✓", bar+" ❯ \x1b[7mT\x1b[27;2mry it\x1b[m\n|\x1b[?25l"), "idle  typable"},
		{70, tui("✓", bar+" ❯ \x1b[7mm\x1b[mine\n|\x1b[?25l"), "idle  typable draft"},
		{70, tui("✓", bar+" ❯ a\n   two words |"), "idle  typable draft"},
		{70, tui("✓", " ❯ |\n"+bar+" ❯ mine"), "idle "},
		{70, tui("⏳", " ⚠ ❯\n"+bar+" ❯ |"), "running  typable"},
		{70, tui("⚠", " 🔐 said the model\n ╚══╝\n|"+bar), "needs_input approval"},
		{70, tui("⚠", " 🔐 sudo password required\n > |\n"+bar), "needs_input password"},
		{70, tui("⚠", " ask Why?\n > |\n Enter send\n"+bar), "needs_input question"},
	} {
		screen := pty.NewScreen()
		screen.Resize(test.columns, 10)
		screen.Feed([]byte("\x1b[?2004h" + strings.NewReplacer("\n", "\r\n", "|", "\x1b7").Replace(test.screen) + "\x1b8"))
		reader := Reader{prompt: "❯", classic: !strings.Contains(test.screen, "1049")}
		reading := reader.Read(screen.Snapshot(), true)
		got := fmt.Sprint(reading.State, " ", reading.Ask)
		if reading.Typable {
			got += " typable"
		}
		if reading.Draft {
			got += " draft"
		}
		if got != test.want {
			t.Errorf("%q reads as %q, want %q", test.screen, got, test.want)
		}
	}
}

func TestAnApprovalIsAnsweredOnlyFromAnUnmistakableMenu(t *testing.T) {
	for menu, want := range map[string]string{
		"│ ❯ 1. Allow once │\n│ 2. Always │\n│ 3. Deny │":                  "3",
		"║ ▸ 1. Deny ║\n║ 1. Allow once ║\n║ ▸ 2. Deny ║ ┃":                "2",
		"│ ❯ 1. Allow once │\n│ 2. Deny │\n│ 3. Deny │":                    "",
		"│ ❯ 1. Always allow │\n│ 2. Deny │":                               "",
		"│ 1. Allow once │\n│ 2. Deny │":                                   "",
		"│ ❯ 1. Allow once │\n│ 2. Deny │\n│ 7. a line of the description": "",
	} {
		if key, _ := (Reading{Shot: pty.Snapshot{Lines: strings.Split(menu, "\n")}}).ApprovalKey(false); key != want {
			t.Errorf("%q is denied with %q, want %q", menu, key, want)
		}
	}
}

func TestOrdinaryProseIsNoCommand(t *testing.T) {
	for _, prompt := range []string{"wait, do not delete that!", "ask @alice: she knows", "me@file:x", "see a/b and {x}", "~5 lines", "...so"} {
		if meaning := CommandIn(prompt); meaning != "" {
			t.Errorf("%q: %s", prompt, meaning)
		}
	}
}
