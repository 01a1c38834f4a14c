package soak

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"seance/internal/lab"
	"seance/pty"
	"seance/status"
)

// ctrlCGap keeps clear of the two seconds within which a second Ctrl-C exits the classic UI.
const ctrlCGap = 2500 * time.Millisecond

// move is something that a person or a script might do, and how likely it is in each true state.
type move struct {
	name                      string
	idle, running, needsInput int
	make                      func(*Driver)
}

func moves() []move {
	return []move{
		{"type a prompt", 24, 7, 0, func(d *Driver) { d.enter(strings.ReplaceAll(d.script(), "TAG", d.tag())) }},
		{"type a command", 12, 2, 0, (*Driver).typeCommand},
		{"branch", 1, 0, 0, (*Driver).branch},
		{"type a draft", 2, 2, 0, func(d *Driver) { d.press(pty.Paste(pick(d, "a draft", "* one\n* two\n* three"))) }},
		{"erase a draft", 5, 5, 0, (*Driver).eraseDraft},
		{"stop with Ctrl-C", 0, 6, 2, (*Driver).pressCtrlC},
		{"answer", 0, 0, 8, (*Driver).answerByKey},
		{"send", 12, 2, 1, func(d *Driver) { d.Send(d.script()) }},
		{"send --wait", 12, 1, 1, func(d *Driver) { d.Send(d.script(), "--wait") }},
		{"answer", 0, 0, 10, func(d *Driver) { d.answer(0) }},
		{"answer an old prompt", 1, 1, 4, func(d *Driver) { d.answer(1 + d.random.IntN(2)) }},
		{"race an answer", 0, 0, 3, (*Driver).answerTwice},
		{"interrupt", 1, 5, 2, func(d *Driver) { <-d.call(deed{}, "interrupt", sessionName) }},
		{"look on", 4, 40, 4, func(*Driver) {}},
	}
}

func (d *Driver) choose(now span) move {
	var urn []move
	for _, m := range moves() {
		for range map[status.State]int{status.Idle: m.idle, status.Running: m.running, status.NeedsInput: m.needsInput}[now.State] {
			urn = append(urn, m)
		}
	}
	return pick(d, urn...)
}

func pick[V any](d *Driver, from ...V) V { return from[d.random.IntN(len(from))] }

// tagPattern finds the name that each prompt has, and gives to its commands and questions.
var tagPattern = regexp.MustCompile(`tag[0-9]+x[a-z]?`)

func (d *Driver) tag() string {
	d.tags++
	return fmt.Sprintf("tag%dx", d.tags)
}

// script returns steps for the model. A draft that runs into it can only lengthen the last, a reply.
func (d *Driver) script() string {
	const job = `tool terminal {"command": "sleep 2", "background": true, "notify_on_complete": %t}`
	var steps []string
	for _, letter := range "abc"[:d.random.IntN(4)] {
		approval, question := "run rm -rf ./TAG"+string(letter), "ask TAG"+string(letter)+"?"
		steps = append(steps, pick(d,
			approval, approval, approval+"; sleep 1", question, question, "run true", "run sleep 1", "run sleep 4", "run sudo true",
			"delegate think 2", "delegate run sleep 1", "delegate "+approval, fmt.Sprintf(job, true), fmt.Sprintf(job, false),
		))
	}
	last := pick(d,
		"say TAG", "say TAG", "say TAG", "say TAG", "think 0.3", "think 1", "think 3", "repeat 200 words to compress",
		pick(d, "http 400", "http 401", "http 429", "http 500", "drop", "cut"),
	)
	return "do " + strings.Join(append(steps, last), " then ") + " then say TAG"
}

// prose returns what may go before a script: a few words, or lines enough for Hermes to fold them.
func (d *Driver) prose() string {
	words := []string{"please"}
	for range pick(d, 0, 3, 20, 250) {
		words = append(words, pick(d, "look", "at", "the", "naïve", "日本語", "test,", "`code`", `"it"`, "a\\b", "$HOME", "end.\n*", "❯"))
	}
	return strings.Join(words, " ") + "."
}

func (d *Driver) typeCommand() {
	command := pick(d,
		"/btw do think 2", "/btw do run sleep 1", "/goal do think 0.3", "/goal clear", "/compress", "/compress", "/retry",
		"/queue do think 1", "/steer go on", "/undo", "/title "+d.tag(), "/new", "/stop",
	)
	d.enter(command)
}

// branch waits its turn: a turn that crosses with /branch leaves the TUI busy for good.
func (d *Driver) branch() {
	idle := func() bool {
		d.LookOn(Tolerance)
		return d.oracle.read().State == status.Idle
	}
	if !idle() || !lab.Confirmed(status.Idle, "")(d.Row()) || d.Row().Background > 0 {
		return
	}
	d.enter("/branch")
	d.Lab.Until("the branch", func() bool { return idle() || d.oracle.read().Why != "command" || d.quitting() })
}

func (d *Driver) eraseDraft() {
	for lines := 0; lines < 8 && d.Reading().Draft; lines++ {
		for _, key := range []string{"\x15", "\x7f"} {
			d.press(key)
			time.Sleep(40 * time.Millisecond) // The TUI takes control keys that it reads together for one.
		}
	}
}

func (d *Driver) pressCtrlC() {
	if sight := d.Reading(); time.Since(d.ctrlC) > ctrlCGap && sight.State != status.Idle && sight.State != "" {
		d.ctrlC = time.Now()
		d.press("\x03")
	}
}

func (d *Driver) answerByKey() {
	switch d.oracle.read().Why {
	case "approval":
		d.press(pick(d, "1", "4")) // The choices between would turn later approvals off.
	case "clarify":
		d.press(pick(d, "1", "2"))
	default:
		d.press("\r")
	}
}

// answer answers the prompt that the row showed last, or one before it.
func (d *Driver) answer(back int) {
	if ended := d.beginAnswer(back); ended != nil {
		<-ended
	}
}

func (d *Driver) beginAnswer(back int) <-chan struct{} {
	if back >= len(d.asked) {
		return nil
	}
	prompt := d.asked[len(d.asked)-1-back]
	text := "for " + prompt.tag
	if prompt.Kind == status.Approval {
		text = pick(d, "allow", "deny")
	}
	return d.call(deed{tag: prompt.tag, text: text}, "answer", "--prompt", prompt.ID, sessionName, text)
}

func (d *Driver) answerTwice() {
	d.beginAnswer(0)
	time.Sleep(time.Duration(d.random.IntN(30)) * time.Millisecond)
	d.answerByKey()
}
