package hermes

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"seance/internal/proc"
)

// Gateway is a running gateway. In newer Hermes it is also the daemon in which all turns happen.
type Gateway struct {
	PID int
	// Restart is the command that makes it load its plugins again.
	Restart string
	started time.Time
}

// Gateway returns the gateway that serves the profile: its own, or one that serves several.
func (p Profile) Gateway() (Gateway, bool) {
	gateway, running := p.ownGateway()
	if running || p.Name == DefaultProfile {
		return gateway, running
	}
	root := ProfileAt(filepath.Dir(filepath.Dir(p.Home)))
	var state struct {
		Served []string `json:"served_profiles"`
	}
	if !root.readJSON("gateway_state.json", &state) || !slices.Contains(state.Served, p.Name) {
		return Gateway{}, false
	}
	return root.ownGateway()
}

func (p Profile) ownGateway() (Gateway, bool) {
	var record struct{ PID int }
	if !p.readJSON("gateway.pid", &record) {
		return Gateway{}, false
	}
	// The file outlives a gateway that crashed, and its PID may be another program's by now.
	id := proc.Identify(record.PID)
	if args := id.Args(); !id.Alive() || Service(args) != "gateway" && !Retitled(args) {
		return Gateway{}, false
	}
	return Gateway{id.PID, p.Command("gateway restart"), id.StartTime()}, true
}

func (p Profile) readJSON(name string, into any) bool {
	content, err := os.ReadFile(filepath.Join(p.Home, name))
	return err == nil && json.Unmarshal(content, into) == nil
}

// Missed reports whether a plugin that was written then came too late for the gateway to load.
func (g Gateway) Missed(written time.Time) bool {
	// The start is known to two seconds, and Hermes takes about as long to reach its plugins.
	return written.After(g.started.Add(2 * time.Second))
}
