package status

import (
	"cmp"
	"slices"
	"strconv"
)

// promptList is prompts that hooks have opened, oldest first.
type promptList []Prompt

// prompts returns the open prompts, oldest first. The display supplies those with no hook.
func (m *Machine) prompts() []Prompt {
	open := slices.Clone(m.strays)
	for _, t := range m.turns {
		open = append(open, t.prompts...)
	}
	if shown := cmp.Or(m.display.prompt, m.screen.dialog); len(open) == 0 && shown != nil && !m.belied(shown) {
		open = promptList{*shown}
	}
	for i := range open {
		open[i].ID = m.facts.ID + "-" + strconv.Itoa(open[i].Serial)
	}
	slices.SortFunc(open, func(a, b Prompt) int { return cmp.Compare(a.Serial, b.Serial) })
	return open
}

// belied reports whether a report tells of a prompt for which a watched turn would have had a hook.
func (m *Machine) belied(shown *Prompt) bool {
	return shown.Reported && shown.Kind != Password && slices.ContainsFunc(m.ownTurns(), func(t *turn) bool { return t.witness == watched })
}

// applyToPrompts opens or closes a prompt, if the signal does either.
func (m *Machine) applyToPrompts(list *promptList, s Signal) {
	switch s.Kind {
	case PreToolUse:
		if s.Ask != "" {
			m.ask(list, s)
		}
	case ApprovalRequest, InputRequest:
		m.ask(list, s)
	case ApprovalResponse, InputResolved, PostToolUse: // A tool that has ended waits for nothing.
		m.resolve(list, s)
	}
}

// ask opens a prompt. Newer Hermes reports each one twice, and the older hook says more.
func (m *Machine) ask(list *promptList, s Signal) {
	prompt := Prompt{Kind: s.Ask, Text: s.Subject, Hooked: true, Request: s.Request, pid: s.PID, key: s.Key, generic: s.Kind == InputRequest}
	for i, open := range *list {
		twins := open.generic != prompt.generic
		switch {
		case open.Kind != prompt.Kind:
		case twins:
			if open.generic {
				prompt.Serial = m.serialInPlaceOf(open, prompt)
				(*list)[i] = prompt
			}
			return
		case open.Handle == prompt.Handle && (open.Handle != "" || open.key == prompt.key && open.Text == prompt.Text):
			(*list)[i].Expires = prompt.Expires
			return
		}
	}
	m.prompted++
	prompt.Serial = m.prompted
	*list = bounded(*list, prompt, maxOpen)
}

// serialInPlaceOf keeps a prompt's id only for the same text, since the id is what the user allows.
func (m *Machine) serialInPlaceOf(old, replacement Prompt) int {
	if old.Text == replacement.Text && old.Whole == replacement.Whole {
		return old.Serial
	}
	m.prompted++
	return m.prompted
}

// resolve closes the oldest prompt that the signal answers.
func (m *Machine) resolve(list *promptList, s Signal) {
	at := slices.IndexFunc(*list, s.answers)
	if at < 0 {
		return
	}
	prompt := (*list)[at]
	*list = slices.Delete(*list, at, at+1)
	m.answer = Answer{Prompt: prompt.Serial, Choice: s.Choice}
	m.display.close(prompt.Kind, s.At)
	if s.TimedOut && prompt.Kind != Password {
		m.last.Missed++
		m.last.lastMissed = prompt
	}
}

func (s Signal) answers(p Prompt) bool {
	switch {
	case s.Request.Handle != "":
		return p.Handle == s.Request.Handle
	case s.Kind == InputResolved && p.Handle != "": // Its own hook follows, and tells whose answer it took.
		return false
	case s.Kind == PostToolUse && s.FromPlugin: // A tool with no id may be any of several.
		return p.key == s.Key && (s.Key != "" || s.Ask == p.Kind)
	}
	return (p.key == s.Key || s.Key == "" || p.key == "") && (s.Ask == "" || p.Kind == s.Ask)
}
