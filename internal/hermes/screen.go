package hermes

import (
	"math"
	"regexp"
	"strings"
	"sync"

	"seance/pty"
	"seance/status"
)

// Reading is what one of Hermes's screens means. A long draft can hide the state, and leave the rest.
type Reading struct {
	status.Look
	// Typable is true when keys would go to Hermes's line of input, and to no dialog or prompt.
	Typable bool
	// Input changes when the draft or its cursor does.
	Input string
	Shot  pty.Snapshot
}

// Reader reads the screens of one session. It knows no skin: it learns what this session's empty
// input looks like, at times when the keys or the screen show that it is empty.
type Reader struct {
	lock    sync.Mutex
	prompt  string // What stands before the idle input.
	home    int    // The cursor's column there.
	classic bool   // The classic UI has been seen. It sets no title, so the model could.
}

// Read says what Hermes is doing, if the screen is one of its own. It reads only what the model
// cannot write: the input, what is drawn along with it, and the title.
func (r *Reader) Read(shot pty.Snapshot, touch pty.Touch) Reading {
	r.lock.Lock()
	defer r.lock.Unlock()
	var reading Reading
	// Both UIs ask for bracketed paste while they take keys; the classic one stops while it prints.
	switch top := classicTop(shot); {
	case !shot.TakesPaste:
	case top >= 0:
		r.classic = true
		reading = r.readClassic(shot, top, touch)
	case shot.Alternate || !r.classic:
		reading = r.readTUI(shot, touch)
	}
	if reading.State != "" {
		reading.Habits = HabitsOf(reading.Surface)
	}
	reading.Shot = shot
	return reading
}

// plainPrompt is one symbol, perhaps after a profile's name. No prompt is shorter, so no draft is in it.
var plainPrompt = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\S+|[a-z0-9][a-z0-9_-]* [^\s\pL\pN]+|[a-z0-9][a-z0-9_-]* \pL)$`)
})

// learn reports whether only a prompt stands before the cursor, and remembers it. Any text can be
// a skin's prompt, so a longer one is believed only when nobody can have typed it.
func (r *Reader) learn(shot pty.Snapshot, touch pty.Touch) bool {
	lead := strings.TrimSpace(shot.BeforeCursor)
	plain, touched := plainPrompt().MatchString(lead), touch != pty.Untouched
	switch {
	case lead == "" || !strings.HasSuffix(shot.BeforeCursor, " "):
		return false
	case lead == r.prompt:
	case r.leads(lead) && (touched || !plain), touched && !plain:
		return false
	case startsWithWords(r.prompt, lead) && validProfileName(lead): // The prompt is half drawn.
		return false
	default:
		r.prompt, r.home = lead, math.MaxInt
	}
	if shot.CursorShown {
		r.home = min(r.home, shot.CursorColumn) // A draft may be all spaces.
	}
	return true
}

// leads reports whether text starts with the session's prompt.
func (r *Reader) leads(text string) bool { return startsWithWords(text, r.prompt) }

func startsWithWords(text, words string) bool {
	return words != "" && strings.HasPrefix(text+" ", words+" ")
}

// describeInput is for Reading.Input.
func describeInput(shot pty.Snapshot, top, end int) string {
	return strings.Join(shot.Lines[top:end], "\n") + "\x00" + shot.BeforeCursor
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
