package session

import (
	"time"

	"seance/internal/notify"
	"seance/status"
)

// announce notifies the user of what watch shows, until the session ends.
func (s *Session) announce(watch func() (status.View, <-chan struct{}), toTerminal func(string) bool, typedAt func() time.Time, focused func() bool) {
	routes := notify.Routes{Settings: s.settings, Pane: s.pane, Print: toTerminal}
	s.watchers.Go(s.guarded(notify.Announcer{Watch: watch, TypedAt: typedAt, Focused: focused, Deliver: routes.Deliver}.Run))
}

// announceUnseen is announce for a session that has no terminal, at which nobody can be.
func (s *Session) announceUnseen(watch func() (status.View, <-chan struct{})) {
	s.announce(watch, func(string) bool { return true }, func() time.Time { return time.Time{} }, func() bool { return false })
}
