package top

import (
	"fmt"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"seance/internal/control"
	"seance/internal/text"
	"seance/status"
)

// promptPage is the whole text of the prompt that is being answered.
type promptPage struct {
	of      key
	id      string
	fetched bool
	text    string
	fault   error

	lines     []string
	first     int  // The first line on the screen.
	seenWhole bool // The last line has been on the screen, and so Allow is offered.
}

type fetchedPrompt struct {
	of    key
	id    string
	text  string
	fault error
}

func (m *model) openPrompt() tea.Cmd {
	switch target := m.target; {
	case target.State != status.NeedsInput:
		m.message = target.handle + " is not waiting for input."
	case target.Prompt == nil:
		m.message = "This prompt can only be answered in the session's own terminal; Enter jumps there."
	case target.Prompt.Kind == status.Password:
		m.message = "A password must be typed in the session's own terminal; Enter jumps there."
	default:
		m.open(answering, "")
		if target.Prompt.Kind == status.Approval {
			m.mode = approving
		}
		m.prompt = promptPage{of: target.key, id: target.Prompt.ID}
		machine := m.machine(target.host)
		return func() tea.Msg {
			whole, err := machine.Ask(m.ctx, target.id, control.Request{Op: control.Prompt, Prompt: target.Prompt.ID})
			return fetchedPrompt{target.key, target.Prompt.ID, whole, err}
		}
	}
	return nil
}

func (p *promptPage) receive(fetched fetchedPrompt, width int) {
	if fetched.of != p.of || fetched.id != p.id {
		return // It was asked for by a dialog that has since been closed.
	}
	p.fault = fetched.fault
	p.fetched = fetched.fault == nil
	p.text = strings.TrimSuffix(fetched.text, "\n")
	p.wrap(width)
}

// wrap numbers the lines, so that a line break cannot pass for a line that was merely too long,
// and nothing in the text for the end of it.
func (p *promptPage) wrap(width int) {
	p.lines = nil
	if !p.fetched {
		return
	}
	lines := strings.Split(text.Block(p.text), "\n")
	digits := len(strconv.Itoa(len(lines)))
	for i, line := range lines {
		gutter := fmt.Sprintf("%*d │ ", digits, i+1)
		for part := range strings.SplitSeq(ansi.Hardwrap(line, max(2, width-digits-3), true), "\n") {
			p.lines = append(p.lines, gutter+part)
			gutter = strings.Repeat(" ", digits) + " ┆ "
		}
	}
}

// scroll reports whether the key was one that moves the page.
func (p *promptPage) scroll(name string, room int) bool {
	switch name {
	case "down", "j":
		p.first++
	case "up", "k":
		p.first--
	case "pgdown", "space":
		p.first += room
	case "pgup", "b":
		p.first -= room
	case "home", "g":
		p.first = 0
	case "end", "G":
		p.first = len(p.lines)
	default:
		return false
	}
	return true
}

// settle keeps the page within its text, and notes when its end is on the screen.
func (p *promptPage) settle(room int) {
	p.first = max(0, min(p.first, len(p.lines)-room))
	if p.fetched && room > 0 && p.below(room) == 0 {
		p.seenWhole = true
	}
}

func (p *promptPage) below(room int) int { return max(0, len(p.lines)-p.first-room) }
