package session

import (
	"encoding/json"
	"path/filepath"

	"seance/hooks"
	"seance/internal/store"
)

// courierBacklog is how many events wait for a terminal that does not read, as when it is suspended.
const courierBacklog = 1 << 14

// courier carries a daemon's events to one terminal, in order, so that it holds up no other.
type courier chan []byte

func newCourier(folder string) courier {
	events := make(courier, courierBacklog)
	go func() {
		for event := range events {
			// A failure means that the terminal has gone, which the router notices for itself.
			if pipe, err := hooks.Dial(filepath.Join(folder, store.PipeFile)); err == nil {
				_ = pipe.Send(event)
				pipe.Close()
			}
		}
	}()
	return events
}

// carry reports whether there was room for the event.
func (c courier) carry(event hooks.Event) bool {
	data, _ := json.Marshal(event)
	select {
	case c <- data:
		return true
	default:
		return false
	}
}
