package hermes

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"seance/pty"
	"seance/status"
)

// PromptLimit is the most bytes that may be typed into Hermes at once.
const PromptLimit = 1 << 20

// CleanText returns text as it will be pasted, or why it cannot be.
func CleanText(text string) (string, error) {
	if len(text) > PromptLimit {
		return "", errors.New("the text is over 1 MiB; save it to a file and ask Hermes to read that")
	}
	if !utf8.ValidString(text) {
		return "", errors.New("the text is not UTF-8; convert it first, for instance with iconv")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF"))
	// An escape character could end the paste, and turn the rest into keys.
	if at := strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }); at >= 0 {
		found, _ := utf8.DecodeRuneInString(text[at:])
		return "", fmt.Errorf("line %d of the text has the control character %U; remove it", 1+strings.Count(text[:at], "\n"), found)
	}
	if strings.TrimSpace(text) == "" {
		return "", errors.New("the text is empty")
	}
	return strings.TrimRight(text, "\n"), nil
}

// CommandIn says what in a prompt Hermes would act on instead of passing it to the model.
func CommandIn(prompt string) string {
	// Hermes first drops what looks like a leaked paste marker, cursor report or mouse report, and
	// does so several times over. What is left may be a command.
	debris := regexp.MustCompile(`(\^\[)?\[20[01]~|0[01]~|\^\[\[\pN+;\pN+R|(\^\[\[)?<\pN+;\pN+;\pN+[Mm]`)
	const passes = 4
	for range passes {
		if meaning := plainCommandIn(prompt); meaning != "" || !debris.MatchString(prompt) {
			return meaning
		}
		prompt = debris.ReplaceAllString(prompt, "")
	}
	return "it drops what looks like a terminal's own sequences, and what is left could be a command"
}

func plainCommandIn(prompt string) string {
	for _, form := range []struct{ pattern, meaning string }{
		{`^[\s\pZ\x{FEFF}]*/`, "a leading / makes it a slash command"},
		{`^[\s\pZ\x{FEFF}]*!`, "a leading ! makes it a shell command"},
		{`\{!.+\}`, "{!…} runs a shell command"},
		{`(^|[^\w/])@(diff\b|staged\b|[a-z][\w-]*:\S)`, "an @ reference inlines a file, diff or page"},
		{`\[Pasted text #\pN+: \pN+ lines → `, "a [Pasted text] marker inlines a file"},
		{`^[\s\pZ\x{FEFF}]*(["']?(~\w*/|\.\.?/|file://)|["']/)`, "a leading path attaches that file"},
	} {
		if regexp.MustCompile(form.pattern).MatchString(prompt) {
			return form.meaning
		}
	}
	return ""
}

// GuardEnter adds white space where Enter would otherwise not submit: after a backslash, even
// one followed by spaces, it starts a new line, and after a path or a lone slash command the TUI
// takes a completion.
func GuardEnter(prompt string) string {
	switch lastWord := prompt[strings.LastIndexAny(prompt, " \t\n")+1:]; {
	case strings.HasSuffix(strings.TrimRight(prompt, " \t"), `\`):
		return prompt + "\n " // The TUI would drop a newline at the very end.
	case strings.HasPrefix(prompt, "/") && lastWord == prompt:
		return prompt + "\t" // After a space, it would offer the command's arguments.
	case strings.ContainsAny(lastWord, "/@~"):
		return prompt + " "
	}
	return prompt
}

// IsCommand reports whether the whole prompt is a command, which may start no turn.
func IsCommand(prompt string) bool {
	return strings.HasPrefix(prompt, "/") || strings.HasPrefix(prompt, "!")
}

// The keys that both UIs know.
const (
	Enter = "\r"
	CtrlC = "\x03"
	// EraseLine erases back to the start of the line, or else the line break. It answers no prompt.
	EraseLine = "\x15"
)

const (
	// StartTime is how long Hermes may take to show its first prompt.
	StartTime = 30 * time.Second
	// EnterDelay is how long to wait between text and Enter. Newer Hermes takes an Enter within 50 ms
	// of the text for a newline in a paste.
	EnterDelay = 100 * time.Millisecond
	// CtrlCGap keeps clear of the 2 s within which a second Ctrl-C exits the classic UI.
	CtrlCGap = 2500 * time.Millisecond
	// FlushTime outlasts the moment, after an interrupted turn, in which the classic UI already shows
	// its prompt but has yet to throw away all that is unread.
	FlushTime = 250 * time.Millisecond
	// tuiPasteStall keeps clear of the 500 ms without a read after which the TUI ends a paste by
	// itself, and takes the rest for another.
	tuiPasteStall = 400 * time.Millisecond
)

// Paste pastes text into the UI that this screen shows. It may return pty.ErrStalled.
func (r Reading) Paste(keyboard *pty.Keyboard, text string) error {
	if r.Surface == SurfaceTUI {
		return keyboard.PasteSteadily(text, tuiPasteStall)
	}
	return keyboard.Type(pty.Paste(text))
}

// CtrlCForgetsDraft reports whether Ctrl-C would now clear the draft so that undo cannot bring it
// back. The classic UI might exit instead, if it has just had one.
func (r Reading) CtrlCForgetsDraft() bool {
	return r.Surface == SurfaceTUI && r.State == status.Idle && r.Typable && r.Draft
}
