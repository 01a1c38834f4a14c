package top

import (
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"seance/internal/control"
	"seance/internal/text"
	"seance/status"
)

// mode is what the keyboard is doing.
type mode int

const (
	browsing mode = iota
	helping
	approving
	interrupting
	killing
	// In these, keys edit a line of text.
	filtering
	answering
	sending
	renaming
)

func (m *model) editing() bool { return m.mode >= filtering }

func (m *model) showsPrompt() bool { return m.mode == approving || m.mode == answering }

func (m *model) press(pressed tea.KeyPressMsg) tea.Cmd {
	name := pressed.String()
	switch {
	case name == "ctrl+c":
		return tea.Quit
	case m.mode == browsing:
		m.message = ""
		return m.browse(name)
	case m.editing() && name != "enter" && name != "esc" && m.edit(pressed):
		return nil
	case m.showsPrompt() && m.prompt.scroll(name, m.room()):
		return nil
	case m.editing() && name != "enter" && name != "esc":
		return nil
	case m.mode == approving && name == "y" && !m.prompt.seenWhole:
		return nil // The footer says what is missing.
	}
	was := m.mode
	m.mode = browsing
	return m.conclude(was, name)
}

// conclude acts on the key that closed a dialog.
func (m *model) conclude(was mode, name string) tea.Cmd {
	switch {
	case was == filtering && name == "esc":
		m.setFilter("")
	case was == approving && name == "y":
		return m.answer("allow")
	case was == approving && name == "n":
		return m.answer("deny")
	case was == answering && name == "enter":
		return m.answer(m.typed)
	case was == sending && name == "enter":
		delete(m.unsent, m.target.key)
		return m.ask(control.Request{Op: control.Send, Text: m.typed}, "Sent to "+m.target.handle+".")
	case was == renaming && name == "enter":
		return m.ask(control.Request{Op: control.Rename, Text: m.typed}, "")
	case was == interrupting && name == "y":
		return m.ask(control.Request{Op: control.Interrupt}, "The turn has stopped.")
	case was == killing && name == "y":
		return m.kill()
	}
	return nil
}

func (m *model) browse(name string) tea.Cmd {
	at := m.position()
	switch name {
	case "q":
		return tea.Quit
	case "?":
		m.mode = helping
	case "/":
		m.open(filtering, m.filter)
	case "esc":
		m.setFilter("")
	case "tab":
		m.screenWanted = !m.screenWanted
	case "down", "j":
		m.moveTo(at + 1)
	case "up", "k":
		m.moveTo(at - 1)
	case "home", "g":
		m.moveTo(0)
	case "end", "G":
		m.moveTo(len(m.shown))
	case "enter", "a", "s", "r", "m", "u", "i", "x":
		if at < 0 {
			m.message = "Nothing is selected; choose a session with ↑ or ↓."
			return nil
		}
		m.target = m.shown[at]
		return m.act(name)
	}
	return nil
}

func (m *model) act(name string) tea.Cmd {
	switch target := m.target; {
	case name == "enter":
		return m.jump()
	case name == "a":
		return m.openPrompt()
	case name == "s" && target.State != status.Idle:
		m.message = target.handle + " is not idle, so it takes no prompt now."
	case name == "s":
		m.open(sending, m.unsent[target.key])
	case name == "r":
		m.open(renaming, "")
	case name == "m" && target.Muted:
		return m.ask(control.Request{Op: control.Unmute}, target.handle+" will notify again.")
	case name == "m":
		return m.ask(control.Request{Op: control.Mute}, target.handle+" is muted.")
	case name == "u" && target.Unread:
		return m.ask(control.Request{Op: control.Read}, "")
	case name == "u":
		return m.ask(control.Request{Op: control.Unread}, "")
	case name == "i":
		m.mode = interrupting
	case name == "x":
		m.mode = killing
	}
	return nil
}

func (m *model) open(dialog mode, typed string) {
	m.mode = dialog
	m.typed = typed
}

func (m *model) moveTo(at int) {
	if len(m.shown) > 0 {
		m.selected = m.shown[max(0, min(at, len(m.shown)-1))].key
	}
}

func (m *model) setFilter(filter string) {
	m.filter = filter
	m.arrange()
}

// edit reports whether the key was one that changes the line.
func (m *model) edit(pressed tea.KeyPressMsg) bool {
	switch name := pressed.String(); {
	case name == "backspace":
		_, size := utf8.DecodeLastRuneInString(m.typed)
		m.retype(m.typed[:len(m.typed)-size])
	case name == "ctrl+u":
		m.retype("")
	case name == "ctrl+w":
		m.retype(m.typed[:strings.LastIndexByte(strings.TrimRight(m.typed, " "), ' ')+1])
	case name == "tab" && m.mode == answering && len(m.target.Prompt.Choices) > 0:
		choices := m.target.Prompt.Choices
		m.retype(choices[(slices.Index(choices, m.typed)+1)%len(choices)])
	case pressed.Text != "":
		m.retype(m.typed + pressed.Text)
	default:
		return false
	}
	return true
}

// paste keeps a prompt's lines, which terminals end with a carriage return.
func (m *model) paste(content string) {
	if m.mode == sending {
		m.retype(m.typed + strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content))
	} else if m.editing() {
		m.retype(m.typed + text.Line(content))
	}
}

func (m *model) retype(line string) {
	m.typed = line
	if m.mode == filtering {
		m.selected = key{}
		m.setFilter(line)
	}
}
