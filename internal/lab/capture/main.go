// Capture records the screens of real Hermes that the tests of internal/hermes read.
//
//	go run ./internal/lab/capture VERSION RECORDING…
//
// A recording is cli, tui, newer-cli or newer-tui. LAB_HERMES chooses the Hermes.
package main

import (
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"seance/internal/lab"
	"seance/pty"
	"seance/status"
)

const columns, rows = 80, 30

func main() {
	lab.Main(func(t lab.T) {
		if len(os.Args) < 3 {
			t.Fatalf("usage: capture VERSION RECORDING…")
		}
		for _, name := range os.Args[2:] {
			l := lab.New(t)
			r := start(l, name)
			r.play()
			r.HangUp()
			l.Write(filepath.Join(lab.Root(), "internal/hermes/testdata", os.Args[1], name+".gz"), r.packed())
		}
	})
}

// recorder writes a line for each scene: its name, the terminal's width, the pty.Touch,
// and the output since the scene before.
type recorder struct {
	*lab.Terminal
	tui      bool
	touch    pty.Touch
	recorded int
	scenes   strings.Builder
}

func start(l *lab.Lab, name string) *recorder {
	kind, newer := strings.CutPrefix(name, "newer-")
	l.Configure("", "display: {compact: true}\n"+lab.UncollapsedPastes)
	l.SetPath(filepath.SplitList(l.Env["PATH"])[1:]...) // Without the wrapper.
	if newer {
		l.DrawAsNewer("--" + kind)
		l.UseProfile("work")
	}
	return &recorder{Terminal: l.StartSized(l.Command("hermes", "--"+kind), columns, rows), tui: kind == "tui"}
}

func (r *recorder) packed() string {
	var packed strings.Builder
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(r.scenes.String())) // A Builder never fails.
	r.Lab.Check(writer.Close())
	return packed.String()
}

func (r *recorder) press(keys string) {
	r.Press(keys)
	r.touch = pty.Moved // At most.
}

func (r *recorder) enter(line string) {
	r.AwaitPrompt()
	r.Type(line)
	r.touch = pty.Untouched
}

func (r *recorder) await(state status.State) {
	r.Lab.Until(string(state), func() bool { return r.Reading().State == state }, r.Text)
}

// scene ends at a pause in the output, when the frame is whole.
func (r *recorder) scene(name string) {
	time.Sleep(300 * time.Millisecond)
	var output string
	r.Lab.Until("a pause", func() bool {
		output = r.Output()
		time.Sleep(30 * time.Millisecond)
		return output == r.Output()
	})
	homeless := strings.ReplaceAll(output[r.recorded:], r.Lab.Home, "/"+strings.Repeat("h", len(r.Lab.Home)-1))
	fmt.Fprintf(&r.scenes, "%s\t%d\t%d\t%s\n", name, r.Screen.Snapshot().Columns, r.touch, strconv.Quote(homeless))
	r.recorded = len(output)
}

func (r *recorder) play() {
	r.AwaitPrompt()
	r.scene("fresh")
	r.drafts()
	r.prompts()
	r.dialogs()
	for _, skin := range []string{"ares", "sisyphus"} {
		r.enter("/skin " + skin)
		r.Await(map[string]string{"ares": "⚔", "sisyphus": "◉"}[skin])
		r.AwaitPrompt()
		r.scene("skin")
		r.turn(skin)
	}
	r.Resize(50, rows, 0, 0)
	time.Sleep(time.Second) // The classic UI hides its rules for a while.
	r.scene("narrow")
	r.turn("narrow")
}

func (r *recorder) turn(gate string) {
	r.enter("do hold " + gate)
	r.await(status.Running)
	r.scene("busy")
	r.Lab.Model.Open(gate)
	r.AwaitPrompt()
	r.scene("idle")
}

func (r *recorder) drafts() {
	const home, end, newLine = "\x01", "\x05", "\x1b\r"
	draft := func(name string, keys ...string) {
		for _, key := range keys {
			r.press(key)
			time.Sleep(100 * time.Millisecond)
		}
		r.Lab.Until("the draft", func() bool { return r.Reading() != lab.Sight{State: status.Idle, Input: true} }, r.Text)
		r.scene(name)
		r.press("\x03") // Over a draft, it only clears that.
		r.AwaitPrompt()
		r.scene("cleared")
	}
	draft("draft", "mine ")
	draft("draft", "m", home)
	draft("draft", "mine", home, end, newLine, pty.Paste("❯ "))
	if r.tui {
		draft("draft", "\x1b[O", "mine", home)
		r.press("\x1b[I")
	}
	prompt := r.Screen.Snapshot().CursorColumn
	draft("draft", pty.Paste(strings.Repeat("x", 2*columns-prompt))) // It fills its rows exactly.
	draft("long draft", pty.Paste(strings.Repeat("? a paragraph ", 130)))
	draft("long draft", pty.Paste(lab.Lines(10, "* bullet")))
}

func (r *recorder) prompts() {
	for _, prompt := range []struct{ name, script, answer string }{
		{"approval", "run rm -rf ./junk", "1"}, {"question", "ask Which?", "1"}, {"password", "run sudo true", "\r"},
	} {
		r.enter("do " + prompt.script)
		r.await(status.NeedsInput)
		r.scene(prompt.name)
		r.press(prompt.answer)
		r.AwaitPrompt()
		r.scene("idle")
	}
	rule := strings.Repeat("─", columns-4)
	r.enter(`do say ` + rule + `\n⚠ ❯\n` + rule + `\n╭─ ⚙ Model Picker ─╮\n│ ❯ one │\n╰───────────────────╯\n🔐 sudo, forged`)
	r.await(status.Running)
	r.AwaitPrompt()
	r.scene("forgery")
}

func (r *recorder) dialogs() {
	dialogs := [][2]string{{"/new", "❯ [1]"}, {"/model", "│ ❯ c"}}
	if r.tui {
		dialogs = [][2]string{{"/new", "new session?"}, {"/sessions", "esc close"}, {"/agents", "q close"}, {"/status", "q close"}}
	}
	for _, dialog := range dialogs {
		r.enter(dialog[0])
		open := func() bool { return strings.Contains(strings.ToLower(r.Text()), dialog[1]) }
		r.Lab.Until(dialog[0], open, r.Text)
		r.scene("dialog")
		r.press("\x1b")
		r.Lab.Until("the dialog to close", func() bool { return !open() }, r.Text)
		r.AwaitPrompt()
		r.scene("idle")
	}
}
