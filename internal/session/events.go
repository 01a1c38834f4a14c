package session

import (
	"cmp"
	"slices"

	"seance/hooks"
	"seance/internal/proc"
	"seance/status"
)

// hear takes events from the plugin, or from a daemon's reporter.
func (s *Session) hear(events []hooks.Event) {
	heard := delivery{signals: make([]status.Signal, 0, len(events))}
	own := s.ordersPath()
	s.guarded(func() {
		for _, event := range events {
			event.Orders = cmp.Or(event.Orders, own)
			if event.Orders != own {
				s.noteDaemon(event)
			}
			if event.Order != "" { // Before the row changes, which is what an order's giver waits for.
				s.driver.Orders.Hear(event)
			}
			if signal, meant := event.Signal(s.settings.HeadroomURL); meant {
				heard.signals = append(heard.signals, signal)
			}
		}
	})()
	if len(heard.signals) > 0 {
		s.deliver(heard)
	}
}

// noteDaemon remembers who runs our turns, and the commands that it runs for them.
func (s *Session) noteDaemon(event hooks.Event) {
	s.lock.Lock()
	s.daemon = event.Orders
	s.lock.Unlock()
	if event.Name != hooks.ToolProcess {
		return
	}
	// By now the PID may be a stranger's, but not one that is below the daemon.
	lineage := proc.Lineage(event.ToolPID)
	if len(lineage) < 2 || lineage[1].PID != event.PID {
		return
	}
	s.deliver(delivery{work: func() {
		s.origin.Tools = append(slices.DeleteFunc(s.origin.Tools, func(tool proc.ID) bool { return !tool.Alive() }), lineage[0])
		_ = s.journal.SetOrigin(s.origin) // Without it, the tool counts as the daemon's.
	}})
}

func (s *Session) routedFrom() string {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.daemon
}
