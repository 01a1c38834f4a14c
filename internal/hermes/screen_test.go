package hermes

import (
	"strings"
	"testing"

	"seance/pty"
)

// These screens are drawn by hand, since real Hermes is hard to bring to them. | marks the cursor.
// A leading + says that the user has typed since Enter, and ! that they have pressed other keys too.
func TestWhatTheReaderMakesOfRareScreens(t *testing.T) {
	const columns = 70
	rule := strings.Repeat("─", columns)
	classic := func(input string) string { return "\n" + rule + "\n" + input + "\n" + rule }
	tui := func(mark, lines string) string { return "\x1b[?1049h\x1b]0;" + mark + " model\a" + lines }
	const bar = " ─ ready\n"
	idle, idleTUI := classic("❯ |"), tui("✓", bar+" ❯ |")
	for name, test := range map[string]struct {
		screens []string
		want    string
	}{
		"an unknown mark":              {[]string{idle, classic("✺ ❯ |")}, ""},
		"an unknown mark over a draft": {[]string{idle, "!" + classic("✺ ❯ mine|")}, ""},
		"a spinner":                    {[]string{classic("⠋ ❯ |")}, ""},
		"the microphone":               {[]string{idle, classic("● ▂ ❯ |")}, ""},
		"voice mode":                   {[]string{idle, classic("🎤 ❯ |")}, "idle typable"},
		"an attachment":                {[]string{idle, classic(" [image]\n❯ |")}, "typable draft"},
		"a prompt of two symbols":      {[]string{classic("🦊 ❯ |")}, "idle typable"},
		"the same, busy":               {[]string{classic("🦊 ❯ |"), classic("⚕ ❯ |")}, "running typable"},
		"a prompt that is a mark":      {[]string{classic("? |"), "!" + classic("? why |")}, "idle typable draft"},
		"the same, at a question":      {[]string{classic("? |"), classic("? ? |")}, "needs_input question"},
		"an answer under a profile":    {[]string{classic("work Ψ |"), classic("✎ work Ψ |")}, "needs_input question"},
		"words typed ahead":            {[]string{"!" + classic("❯ my words |")}, "typable draft"},
		"text that a command put back": {[]string{idle, classic("❯ my words |")}, "idle typable draft"},
		"a draft below the cursor":     {[]string{idle, "!" + classic("❯ |\nsecond")}, "idle typable draft"},
		"a title that the model set":   {[]string{idle, "\x1b]0;⚠ said the model\a\n|"}, ""},
		"while it prints":              {[]string{classic("⚠ ❯ |") + "\x1b[?2004l"}, ""},
		"drawn with paste off":         {[]string{"\x1b[?2004l" + idle + "\x1b[?2004h"}, "idle typable"},
		"then a picker":                {[]string{"\x1b[?2004l" + idle + "\x1b[?2004h\x1b[H╭─╮\x1b[K\n│ │\x1b[K\n╰─╯\x1b[K" + idle}, "needs_input question"},
		"no rule":                      {[]string{"⚠ ❯ |"}, ""},

		"an unknown title":           {[]string{tui("✺", bar+" ❯ |")}, ""},
		"strays far along":           {[]string{"!" + tui("✓", bar+" ❯ |                 stray")}, "idle typable"},
		"strays around the cursor":   {[]string{tui("✓", bar+" ⚔  |"), "+" + tui("✓", bar+" ⚔ l| m   r")}, "idle typable"},
		"a letter that was typed":    {[]string{tui("✓", bar+" ⚔  |"), "+" + tui("✓", bar+" ⚔  l|")}, "idle typable draft"},
		"a letter after the cursor":  {[]string{idleTUI, "!" + tui("✓", bar+" ❯ |m")}, "idle typable draft"},
		"a draft that Enter left":    {[]string{idleTUI, tui("✓", bar+" ❯ |mine")}, "idle typable draft"},
		"a selected draft":           {[]string{idleTUI, tui("✓", bar+" ❯ \x1b[7mmine\x1b[m\n|\x1b[?25l")}, "idle typable draft"},
		"a shell command":            {[]string{idleTUI, tui("✓", bar+" $ !ls |")}, "idle typable draft"},
		"the status bar below":       {[]string{tui("✓", " ❯ |\n"+bar)}, "idle typable"},
		"a widget below the input":   {[]string{tui("✓", bar+" ❯ |\n ╭─╮\n ╰─╯")}, "idle typable"},
		"a draft taller than all":    {[]string{idleTUI, "!" + tui("✓", "   one\n   two|")}, "idle typable draft"},
		"a cursor in the transcript": {[]string{tui("✓", " ❯ |\n"+bar+" ❯ mine")}, "idle"},
		"a field in a dialog":        {[]string{idleTUI, tui("✓", " ║ prompt > |  ║\n ╚══╝")}, "needs_input question"},
		"a dialog drawn inline":      {[]string{"\x1b]0;✓ model\a ╚══╝\n" + bar + "|"}, "needs_input question"},
		"a dialog during a turn":     {[]string{idleTUI, tui("⏳", " ║ prompt > |  ║\n ╚══╝")}, "running"},
		"a forged password prompt":   {[]string{tui("⚠", " 🔐 said the model\n ╚══╝\n|"+bar)}, "needs_input approval"},
	} {
		var reader Reader
		var got string
		for _, drawing := range test.screens {
			touch := map[byte]pty.Touch{'+': pty.Typed, '!': pty.Moved}[drawing[0]]
			drawing = strings.TrimLeft(drawing, "+!")
			screen := pty.NewScreen()
			screen.Resize(columns, 10)
			screen.Feed([]byte("\x1b[?2004h" + strings.NewReplacer("\n", "\r\n", "|", "\x1b7").Replace(drawing) + "\x1b8"))
			got = meaning(reader.Read(screen.Snapshot(), touch))
		}
		if got != test.want {
			t.Errorf("%s reads as %q, want %q", name, got, test.want)
		}
	}
}
