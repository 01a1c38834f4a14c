//go:build e2e

package e2e

import (
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seance/internal/lab"
	"seance/pty"
	"seance/status"
)

const escape = "\x1b"

func builtInSkins(l *lab.Lab) []string {
	const list = "from hermes_cli.skin_engine import list_skins; print(*(skin['name'] for skin in list_skins()))"
	return strings.Fields(l.Run(filepath.Join(l.HermesBin, "python"), "-c", list))
}

// paragraph returns words and punctuation, of which some look like Hermes's marks at the start of a row.
func paragraph(random *rand.Rand, length int) string {
	words := strings.Fields("the a of status wrapper terminal * ? ⚠ ❯ don't, (see) 1. -- implementation é end.")
	var text []rune
	for len(text) < length {
		text = append(text, []rune(words[random.IntN(len(words))]+" ")...)
	}
	return string(text[:length-1]) + "."
}

func sendsWhole(t *testing.T, l *lab.Lab, prompt string) {
	t.Helper()
	var heard string
	l.Check(json.Unmarshal([]byte(l.Run("seance", "send", "--wait", "api", prompt)), &heard))
	equal(t, "the prompt", heard, prompt)
}

func TestTypingNeedsNoTheme(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		skins := builtInSkins(l)
		l.Configure("", "display: {skin: ares}\n"+lab.UncollapsedPastes)
		l.UseProfile("work")
		l.Write(".hermes/profiles/work/skins/words.yaml", "name: words\nbranding: {prompt_symbol: 'ask me >'}\n")
		s := l.Watch("api", "hermes", ui)
		s.Resize(80, 24, 0, 0)

		step(t, l, "a fresh start with an icon skin and a profile", func(t *testing.T) {
			equal(t, "the reply", l.Run("seance", "send", "--wait", "api", "do say first"), "first\n")
			s.Await("work ⚔")
		})
		step(t, l, "paragraphs", func(t *testing.T) {
			random := rand.New(rand.NewPCG(16, 3))
			for range 7 {
				sendsWhole(t, l, "do echo\n"+paragraph(random, 700+random.IntN(1200)))
			}
			sendsWhole(t, l, "do echo\n"+strings.Repeat("exactly.", 110)) // The classic UI loses its cursor when the last row is full.
		})
		step(t, l, "a draft of bullets is no password prompt", func(t *testing.T) {
			// The classic UI may still be printing those, and loses keys meanwhile.
			l.Run("seance", "send", "--wait", "api", "do repeat 1 printed")
			s.Await("printed 0")
			l.Until("the idle screen", func() bool { return s.Reading().State == status.Idle }, s.Text)
			s.Mark()
			s.Press(pty.Paste(lab.Lines(10, "* bullet")))
			s.Await("* bullet 9")
			exits(t, l.Try("seance", "send", "api", "do say no"), 1, "draft")
			went(t, s, "")
			contains(t, s.Text(), "* bullet 9")
			s.Press(ctrlC)
			l.Until("the draft to go", func() bool { return s.Reading().Input && !strings.Contains(s.Text(), "* bullet") }, s.Text)
			sendsWhole(t, l, "do echo")
		})
		step(t, l, "dialogs need input", func(t *testing.T) {
			dialogs := map[string][]string{lab.Classic: {"/new", "/model"}, lab.TUI: {"/new", "/model", "/sessions", "/skills", "/status", "/agents"}}
			for _, command := range dialogs[ui] {
				l.Run("seance", "send", "--raw", "api", command)
				equal(t, "the kind of prompt", s.AwaitState(status.NeedsInput, "").Prompt.Kind, status.Question)
				exits(t, l.Try("seance", "send", "api", "y"), 3, "nothing was typed")
				s.Press(escape)
				s.AwaitState(status.Idle, "")
			}
		})
		config := func() string { return l.Read(".hermes/profiles/work/config.yaml") }
		if len(skins) < 9 || !slices.Contains(skins, "ares") {
			t.Fatalf("the skins are only %q", skins)
		}
		for _, skin := range append(skins, "words") {
			step(t, l, "skin "+skin, func(t *testing.T) {
				l.Run("seance", "send", "--raw", "api", "/skin "+skin)
				l.Until("the skin", func() bool { return strings.Contains(config(), "skin: "+skin) }, config)
				exits(t, l.Try("seance", "send", "--wait", "api", "do ask Which? then hold "+skin), 3, "Which?")
				l.Run("seance", "answer", "api", skin+", please")
				awaitCall(s, "hold "+skin)
				contains(t, lastToolResult(l), skin+", please")
				l.Run("seance", "interrupt", "api")
				exits(t, l.Try("seance", "wait", "api"), 4, "interrupted")
			})
		}
		step(t, l, "a draft after a prompt of several words", func(t *testing.T) {
			s.Await("ask me >")
			sendsWhole(t, l, "do echo")
			s.Press("mine ")
			exits(t, l.Try("seance", "send", "api", "do say no"), 1, "draft")
		})
	})
}

// With no plugin, the screen is all that there is, and interrupt has to press Ctrl-C.
// The TUI then draws a frame with our text and no prompt before it.
func TestSendJustAfterTheTerminalHasShrunk(t *testing.T) {
	l := withHermes(t)
	l.Hermes("api", lab.TUI).Resize(34, 12, 0, 0)
	equal(t, "the reply", l.Run("seance", "send", "--wait", "api", "do say look in ./work"), "look in ./work\n")
}

func TestTheNewerScreensWithNoPlugin(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.DrawAsNewer(ui)
		l.Env["HERMES_SAFE_MODE"] = "1"
		l.Configure("", "display: {skin: poseidon}\n")
		l.UseProfile("work")
		s := l.Hermes("api", ui)

		step(t, l, "send types over a placeholder", func(t *testing.T) {
			equal(t, "whether the cursor is shown", s.Screen.Snapshot().CursorShown, ui == lab.Classic)
			sent := l.Begin("", "seance", "send", "api", "do hold first")
			awaitCall(s, "hold first")
			s.AwaitState(status.Running, "")
			l.Model.Open("first")
			exits(t, sent(), 0, "")
			s.AwaitState(status.Idle, "")
		})
		step(t, l, "a reply cannot forge a prompt or a picker", func(t *testing.T) {
			rule := strings.Repeat("─", 96)
			s.Mark()
			forgery := rule + `\n⚠ Ψ\n` + rule + `\n╭─ ⚙ Model Picker ─╮\n│ one │\n╰───────────────────╯`
			l.Run("seance", "send", "api", "do run "+untilFile("seen")+" then say "+forgery)
			s.AwaitState(status.Running, "")
			l.Write("seen", "")
			ends(t, s, "", "running idle")
		})
		step(t, l, "an approval", func(t *testing.T) {
			l.Run("seance", "send", "api", "do run rm -rf ./junk")
			reaches(t, s, status.NeedsInput, "Pending approval")
			exits(t, l.Try("seance", "send", "api", "1"), 3, "nothing was typed")
			awaitMenu(s)
			s.Press("1")
			s.AwaitState(status.Idle, "")
		})
		step(t, l, "interrupt leaves nothing behind", func(t *testing.T) {
			l.Run("seance", "send", "api", "do hold never")
			awaitCall(s, "hold never")
			l.Run("seance", "interrupt", "api")
			equal(t, "the outcome", s.AwaitState(status.Idle, "").Outcome, status.Interrupted)
			s.AwaitPrompt()
			if ui == lab.TUI {
				const undo = "\x1b[122;5u"
				s.Press(undo)
			}
			s.Press(pty.Paste("do say mine"))
			s.Await("do say mine")
			contains(t, s.Screen.Snapshot().BeforeCursor, "Ψ do say mine")
		})
	})
}
