package session

import (
	"encoding/json"
	"path/filepath"
	"time"

	"seance/hooks"
	"seance/internal/hermes"
	"seance/internal/proc"
	"seance/internal/store"
	"seance/status"
)

// claimTime is how long a terminal has to note the id of a conversation that just began a turn.
const claimTime = 300 * time.Millisecond

// router hands each turn of a shared daemon to the terminal whose conversation it is, and keeps
// the rest for the reporter's own row.
type router struct {
	sessions store.Store
	own      func([]hooks.Event)
	// routes has open turns and subagents, by id.
	routes map[string]*route
}

type route struct {
	folder  string // The terminal's session; "" for our own.
	opening hooks.Event
}

func newRouter(sessions store.Store, own func([]hooks.Event)) *router {
	return &router{sessions, own, map[string]*route{}}
}

func (r *router) route(events []hooks.Event) {
	for _, event := range events {
		if event.Name == status.Resync {
			for _, terminal := range r.terminals() {
				forward(terminal.Dir, event)
			}
			r.own([]hooks.Event{event})
			continue
		}
		to := r.routeOf(event)
		if to.folder != "" && !forward(to.folder, event) {
			to.folder = "" // The terminal has closed, and the daemon carries on.
			r.own([]hooks.Event{to.opening})
		}
		if to.folder == "" {
			r.own([]hooks.Event{event})
		}
	}
}

func (r *router) routeOf(event hooks.Event) *route {
	key, conversation := event.TurnID, event.SessionID
	if event.ChildSessionID != "" {
		key, conversation = event.ChildSessionID, event.ParentSessionID
	}
	to := r.routes[key]
	if to == nil {
		to = &route{}
		if subagent := r.routes[conversation]; subagent != nil {
			to.folder = subagent.folder
		} else {
			to.folder = r.owner(conversation, event)
		}
	}
	switch event.Name {
	case status.PromptSubmit, status.SubagentStart:
		if to.opening = event; key != "" {
			r.routes[key] = to
		}
	case status.SessionEnd, status.TurnEnd, status.SubagentStop:
		delete(r.routes, key)
	}
	return to
}

// owner returns the folder of the terminal that shows the conversation, or "".
func (r *router) owner(conversation string, event hooks.Event) string {
	typed := event.Platform == hermes.SurfaceClassic || event.Platform == hermes.SurfaceTUI
	for deadline := time.Now().Add(claimTime); conversation != ""; time.Sleep(claimTime / 10) {
		var owner store.Session
		var table *proc.Table
		expecting := false
		for _, terminal := range r.terminals() {
			if terminal.Surface != hermes.SurfaceClassic && table == nil {
				snapshot, _ := proc.Snapshot()
				table = &snapshot
			}
			// Of two terminals on one conversation, the one that went busy last typed this turn.
			if shows(terminal, table, conversation) && (owner.Dir == "" || status.ByUrgency(terminal.Row, owner.Row) < 0) {
				owner = terminal.Session
			}
			expecting = expecting || typed && event.Name == status.PromptSubmit
		}
		if owner.Dir != "" || !expecting || time.Now().After(deadline) {
			return owner.Dir
		}
	}
	return ""
}

type terminalSession struct {
	store.Session
	origin store.Origin
}

func (r *router) terminals() []terminalSession {
	var terminals []terminalSession
	listing, _ := r.sessions.List(false)
	for _, session := range listing.Sessions {
		if origin := session.Origin(); origin.Terminal != "" {
			terminals = append(terminals, terminalSession{session, origin})
		}
	}
	return terminals
}

// shows reports whether the terminal's UI has noted this conversation as its own.
func shows(terminal terminalSession, table *proc.Table, conversation string) bool {
	notes := []string{hermes.BreadcrumbPath(terminal.origin.HermesHome, terminal.origin.Terminal)}
	if terminal.Surface != hermes.SurfaceClassic {
		// Only Hermes and its children: what lies deeper may be another terminal's.
		for _, process := range append([]proc.ID{terminal.origin.Hermes}, table.Children(terminal.origin.Hermes)...) {
			if path := process.Getenv(hermes.ActiveSessionVariable); path != "" {
				notes = []string{path}
			}
		}
	}
	return hermes.ConversationIn(notes[0], terminal.Started.Time) == conversation
}

func forward(folder string, event hooks.Event) bool {
	pipe, err := hooks.Dial(filepath.Join(folder, store.PipeFile))
	if err != nil {
		return false
	}
	defer pipe.Close()
	data, _ := json.Marshal(event)
	return pipe.Send(data) == nil
}
