// Package sidebar shows a session in the Séance terminal app, when it runs inside that app.
package sidebar

import (
	"cmp"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"seance/status"
)

// patience bounds each call, so that an app that hangs holds up only its own updates.
const patience = time.Second

// Pane is one pane of the app.
type Pane struct {
	socket    string
	workspace int
	surface   int
}

type params map[string]any

// Find returns the pane that this process runs in, or nil.
func Find() *Pane {
	workspace, errWorkspace := strconv.Atoi(os.Getenv("SEANCE_WORKSPACE_ID"))
	surface, errSurface := strconv.Atoi(os.Getenv("SEANCE_SURFACE_ID"))
	if errWorkspace != nil || errSurface != nil {
		return nil
	}
	socket := filepath.Join(os.Getenv("HOME"), ".seance", "seance.sock")
	if runtime := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(runtime) {
		socket = filepath.Join(runtime, "seance", "seance.sock")
	}
	return &Pane{cmp.Or(os.Getenv("SEANCE_SOCKET_PATH"), socket), workspace, surface}
}

// Mirror keeps the sidebar in step with a session, until the session ends.
func (p *Pane) Mirror(watch func() (status.View, <-chan struct{})) {
	shown := ""
	var counted [2]int
	for {
		view, changed := watch()
		if view.State == status.Exited {
			return
		}
		value, priority := view.State.Label(), 5
		if view.State == status.NeedsInput {
			value = cmp.Or(view.Detail, value)
		}
		if view.State == status.NeedsInput || view.State == status.Running {
			priority = 10
		}
		if value != shown {
			shown = value
			_ = p.call("workspace.set_status", p.keyed(params{
				"value": value, "priority": priority, "is_agent": true, "display_name": "Hermes",
			}), nil)
		}
		if now := [2]int{view.Subagents, view.Background}; now != counted {
			counted = now
			_ = p.call("workspace.set_subagent_counts", p.counts(view.Subagents, view.Background), nil)
		}
		<-changed
	}
}

// Clear removes the session from the sidebar, with its counts of subagents and background jobs if
// it had any, and waits for no reply.
func (p *Pane) Clear(hadCounts bool) {
	tell := func(method string, with params) {
		if conn, err := p.send(method, with); err == nil {
			conn.Close()
		}
	}
	if hadCounts {
		tell("workspace.set_subagent_counts", p.counts(0, 0))
	}
	tell("workspace.clear_status", p.keyed(params{}))
}

// Notify hands a notification to the app, which shows it unless the user is looking.
func (p *Pane) Notify(title, body string) error {
	var focused struct {
		Workspace *int `json:"workspace_id"`
	}
	if err := p.call("system.identify", params{}, &focused); errors.As(err, new(net.Error)) {
		return err
	}
	return p.call("notification.create", params{
		"title": title, "body": body, "workspace_id": p.workspace, "surface_id": p.surface,
		"read": focused.Workspace != nil && *focused.Workspace == p.workspace,
	}, nil)
}

func (p *Pane) keyed(with params) params {
	with["workspace_id"] = p.workspace
	with["key"] = "hermes-" + strconv.Itoa(p.surface)
	return with
}

func (p *Pane) counts(subagents, background int) params {
	return params{"workspace_id": p.workspace, "subagents": subagents, "background": background}
}

func (p *Pane) send(method string, with params) (net.Conn, error) {
	conn, err := net.DialTimeout("unix", p.socket, patience)
	if err != nil {
		return nil, err
	}
	_ = conn.SetDeadline(time.Now().Add(patience))
	if err := json.NewEncoder(conn).Encode(params{"id": "1", "method": method, "params": with}); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (p *Pane) call(method string, with params, result any) error {
	conn, err := p.send(method, with)
	if err != nil {
		return err
	}
	defer conn.Close()
	reply := struct {
		OK     bool
		Result any
		Error  struct{ Message string }
	}{Result: result}
	if err := json.NewDecoder(conn).Decode(&reply); err != nil || reply.OK {
		return err
	}
	return errors.New(reply.Error.Message)
}
