package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"seance/internal/mask"
	"seance/internal/text"
	"seance/internal/view"
	"seance/status"
)

const (
	nameLimit = 60
	// commandColumns is the longest command that gets Allow. No server says how much it shows, so
	// this is three lines of a narrow one.
	commandColumns = 100
)

// Notice is what one notification is about: a prompt or, without one, the end of the row's turn.
type Notice struct {
	Row    status.Row
	Prompt *status.Prompt
}

// message is a notice in words. Only the body has line breaks, and neither has other control characters.
type message struct {
	title, body string
	lasting     bool // It stays until it is withdrawn.
	buttons     []button
}

type button struct{ label, answer string }

const allow, deny = "allow", "deny"

// message words the notice for a session that the user knows by this name.
func (n Notice) message(name string, now time.Time) message {
	var said message
	if n.Prompt != nil {
		said = message{title: "needs input", body: text.Line(n.Prompt.Detail()), lasting: true, buttons: buttonsFor(*n.Prompt)}
		said.body = view.Joined("\n", said.body, deadline(n.Prompt.Expires, now))
	} else {
		said.title, said.body = ending(n.Row)
	}
	said.title = view.Joined(" · ", name+" "+said.title, mask.Prose(n.Row.Title, nameLimit))
	return said
}

// deadline gives the hour as well, since a notification that stays does not count down.
func deadline(expires, now time.Time) string {
	if expires.IsZero() {
		return ""
	}
	return fmt.Sprintf("(%s left, until %s)", max(0, expires.Sub(now)).Truncate(time.Second), expires.In(now.Location()).Format(time.TimeOnly))
}

// ending says "finished" only of a turn that left nothing undone.
func ending(row status.Row) (title, body string) {
	switch {
	case row.Outcome == status.Failed:
		return "failed", text.Line(row.Detail)
	case row.Missed > 0:
		title = "got no answer"
	case row.Background > 0:
		title = "is still working in the background"
	case row.Detail == "" || row.Detail == "Goal "+string(status.GoalDone):
		title = "finished"
	default:
		title = "stopped"
	}
	agent := row.Agent
	if agent == "" || agent == status.AgentHermes {
		agent = "Hermes"
	}
	return title, cmp.Or(view.Joined("\n", text.Line(row.Detail), text.Line(row.Reply)), text.Line(agent)+" is idle")
}

// buttonsFor has none for a prompt that the plugin cannot answer.
func buttonsFor(prompt status.Prompt) (buttons []button) {
	switch {
	case prompt.Address == "":
	case prompt.Kind == status.Approval:
		if prompt.Exact && prompt.Text != "" && prompt.Text == text.Line(prompt.Text) && ansi.StringWidth(prompt.Text) <= commandColumns {
			buttons = append(buttons, button{"Allow", allow})
		}
		buttons = append(buttons, button{"Deny", deny})
	case prompt.Kind == status.Question:
		for _, choice := range prompt.Choices {
			next := button{text.Line(choice), choice}
			if slices.Contains(buttons, next) { // Masks or clipping have made two alike.
				return nil
			}
			buttons = append(buttons, next)
		}
	}
	return buttons
}

// oneLine is the body for a route that shows no line break.
func (m message) oneLine() string { return strings.ReplaceAll(m.body, "\n", " · ") }

// fittedTo returns the message as a server with these capabilities should get it. It loses Allow
// unless the body will be shown as it is.
func (m message) fittedTo(capabilities []string) message {
	has := func(capability string) bool { return slices.Contains(capabilities, capability) }
	// A server without markup is told by the specification to strip what looks like it.
	likeMarkup := strings.Contains(m.body, "<") || strings.Contains(m.body, "&") && strings.Contains(m.body, ";")
	shown := has("body") && (has("body-markup") || !likeMarkup)
	m.buttons = slices.DeleteFunc(slices.Clone(m.buttons), func(b button) bool { return !has("actions") || b.answer == allow && !shown })
	if has("body-markup") {
		m.body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(m.body)
	}
	return m
}
