package session

import (
	"context"
	"time"

	"seance/internal/client"
	"seance/internal/drive"
	"seance/internal/notify"
	"seance/internal/view"
	"seance/status"
)

// announce notifies the user of what watch shows, until the session ends.
func (s *Session) announce(watch func() (status.View, <-chan struct{}), toTerminal func(string) bool, typedAt func() time.Time, focused func() bool) {
	routes := notify.Routes{Settings: s.settings, Pane: s.pane, Print: toTerminal, Handle: handleOf, Answer: s.answerByButton}
	present := func() bool { return notify.Present(focused(), typedAt()) }
	s.watchers.Go(s.guarded(notify.Announcer{Watch: watch, Present: present, Deliver: routes.Deliver}.Run))
}

// announceUnseen is announce for a session that has no terminal, at which nobody can be.
func (s *Session) announceUnseen(watch func() (status.View, <-chan struct{})) {
	s.announce(watch, nil, func() time.Time { return time.Time{} }, func() bool { return false })
}

func handleOf(row status.Row) string { return view.HandlesOf(client.Glance(false)).Of(&row) }

// answerByButton asks nobody's leave: the desktop's notification server speaks for the user.
func (s *Session) answerByButton(ctx context.Context, id, answer string) error {
	current, _ := s.watch()
	prompt, err := drive.Choice{ID: id}.Find(current)
	if err != nil {
		return err
	}
	return s.driver.Answer(ctx, prompt, answer)
}
