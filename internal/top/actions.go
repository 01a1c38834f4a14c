package top

import (
	tea "charm.land/bubbletea/v2"

	"seance/internal/control"
)

// ask sends a request to the target, and then shows success or else why it failed.
func (m *model) ask(request control.Request, success string) tea.Cmd {
	of, machine := m.target.key, m.machine(m.target.host)
	m.message = string(request.Op) + " " + m.target.handle + "…"
	return func() tea.Msg {
		_, err := machine.Ask(m.ctx, of.id, request)
		if err != nil && request.Op == control.Send {
			return outcome{err.Error() + " (s brings your text back)", of, request.Text}
		}
		return outcomeOf(success, err)
	}
}

// answer names the prompt that the dialog showed, so that it can reach no other.
func (m *model) answer(answer string) tea.Cmd {
	return m.ask(control.Request{Op: control.Answer, Text: answer, Prompt: m.prompt.id}, "Answered: "+answer)
}

func (m *model) jump() tea.Cmd {
	id, machine := m.target.id, m.machine(m.target.host)
	return func() tea.Msg { return outcomeOf(machine.Jump(m.ctx, id)) }
}

func (m *model) kill() tea.Cmd {
	id, machine := m.target.id, m.machine(m.target.host)
	m.message = "kill " + m.target.handle + "…"
	return func() tea.Msg { return outcomeOf(machine.Kill(m.ctx, id)) }
}

func outcomeOf(success string, err error) outcome {
	if err != nil {
		return outcome{message: err.Error()}
	}
	return outcome{message: success}
}
