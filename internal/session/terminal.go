package session

import (
	"cmp"
	"runtime/debug"
	"time"

	"seance/hooks"
	"seance/internal/hermes"
	"seance/internal/mask"
	"seance/internal/notify"
	"seance/internal/text"
	"seance/pty"
	"seance/status"
)

// Attach gives the session a terminal, before the relay starts.
func (s *Session) Attach(relay *pty.Relay) {
	s.relay, s.driver.Relay = relay, relay
	relay.Screen.OnPanic = s.panicked
	relay.OnReport = func(report pty.Report) { s.deliver(signals(reportSignal(report))) }
	// Hermes gets its key on time even when tracking is behind.
	relay.OnKey = func(key pty.Key) {
		kind := status.Interrupt
		if key == pty.Enter {
			kind = status.Enter
			s.entered.Store(time.Now().UnixNano())
		}
		s.offer(signals(status.Signal{Kind: kind, Source: status.Keys}))
	}
	relay.OnPresence = func() {
		if s.awaitsReader.Swap(false) {
			s.offer(signals(status.Signal{Kind: status.Read, Source: status.User}))
		}
	}
}

func reportSignal(report pty.Report) status.Signal {
	said := status.Report{State: cmp.Or(status.ReportState(report.State), status.ReportCleared), App: text.Line(report.App)}
	switch report.Kind {
	case "permission":
		said.Ask = status.Approval
		said.Message, _ = mask.Command(report.Message, hooks.DetailLimit)
	case "auth":
		said.Ask = status.Password
	default:
		said.Ask, said.Message = status.Question, mask.Prose(report.Message, hooks.DetailLimit)
	}
	return status.Signal{Kind: status.Reported, Source: status.Reports, Report: said}
}

// attended reports whether what happens now needs no pointing out. Without a terminal, there is
// nowhere that it could be read.
func (s *Session) attended() bool {
	return s.relay == nil || notify.Present(s.relay.Focused(), s.relay.TypedAt())
}

func (s *Session) watchTerminal() {
	go s.guarded(s.readScreen)()
	s.announce(s.watch, s.relay.Print, s.relay.TypedAt, s.relay.Focused)
}

func (s *Session) readScreen() {
	s.relay.Screen.AwaitChange()
	// Most of the heap is the emulator, which stays. By default as much again would be garbage.
	debug.SetGCPercent(15)
	for ; ; s.relay.Screen.AwaitChange() {
		s.relay.Screen.CatchUp() // The slow part, kept out of the loop.
		// Another program's screen decides nothing. It is kept for `peek`, and for the modes to undo.
		if s.agent == status.AgentHermes {
			s.deliver(signals(status.Signal{Kind: status.Redraw, Source: status.Screen}))
		}
	}
}

// look says nothing if reading the screen panics.
func (s *Session) look() (look status.Look) {
	s.guarded(func() { look = s.driver.Look() })()
	look.Habits = hermes.HabitsOf(look.Surface)
	return look
}
