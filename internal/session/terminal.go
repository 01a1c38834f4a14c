package session

import (
	"runtime/debug"

	"seance/internal/hermes"
	"seance/internal/notify"
	"seance/pty"
	"seance/status"
)

// Attach gives the session a terminal, before the relay starts.
func (s *Session) Attach(relay *pty.Relay) {
	s.relay, s.driver.Relay = relay, relay
	relay.OnKey = func(key pty.Key) {
		signal := status.Signal{Kind: status.Enter, Source: status.Keys}
		if key == pty.CtrlC {
			signal.Kind = status.Interrupt
		}
		select {
		case s.inbox <- delivery{signals: []status.Signal{signal}}:
		default: // Hermes gets its key on time even when tracking is behind.
		}
	}
}

func (s *Session) watchTerminal() {
	go guarded(s.readScreen)()
	routes := notify.Routes{Settings: s.settings, Pane: s.pane, Print: s.relay.Print}
	s.watchers.Go(guarded(notify.Announcer{
		Watch: s.watch, TypedAt: s.relay.TypedAt, Focused: s.relay.Focused, Deliver: routes.Deliver,
	}.Run))
}

func (s *Session) readScreen() {
	s.relay.Screen.AwaitChange()
	// Most of the heap is the emulator, which stays. By default as much again would be garbage.
	debug.SetGCPercent(15)
	for ; ; s.relay.Screen.AwaitChange() {
		s.relay.Screen.CatchUp() // The slow part, kept out of the loop.
		s.deliver(delivery{signals: []status.Signal{{Kind: status.Redraw, Source: status.Screen}}})
	}
}

// look says nothing if reading the screen panics.
func (s *Session) look() (look status.Look) {
	guarded(func() { look = hermes.ReadScreen(s.relay.Screen.Snapshot()).Look })()
	look.Habits = hermes.HabitsOf(look.Surface)
	return look
}
