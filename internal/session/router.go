package session

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"sync"

	"seance/hooks"
	"seance/internal/store"
	"seance/internal/trace"
	"seance/status"
)

// router hands each turn of a shared daemon to the terminal whose conversation it is, and keeps
// the rest for the reporter's own row.
type router struct {
	own *Session

	lock    sync.Mutex
	routes  map[string]*route // Open turns, subagents, work and jobs, by id.
	watched map[string]bool   // The terminals that have had a turn, by id.
	// orphaned has the open turns whose terminal has closed. Nothing else would announce their prompts.
	orphaned sync.Map
}

type route struct {
	terminal string // The id of the session that it was for, or "".
	folder   string // That session's, while it lives.
	opening  hooks.Event
}

func newRouter(own *Session) *router {
	return &router{own: own, routes: map[string]*route{}, watched: map[string]bool{}}
}

func (r *router) route(events []hooks.Event) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, event := range events {
		event.Orders = r.own.ordersPath()
		if event.Name == status.Resync {
			for _, other := range r.others() {
				forward(other.Dir, event)
			}
			r.own.hear([]hooks.Event{event})
			continue
		}
		to := r.routeOf(event)
		if to.folder != "" && !forward(to.folder, event) {
			r.takeBack(to)
		}
		if to.folder == "" {
			r.own.hear([]hooks.Event{event})
		}
	}
}

func (r *router) routeOf(event hooks.Event) *route {
	key, conversation := cmp.Or(event.TurnID, event.Key), event.SessionID
	if event.ChildSessionID != "" {
		key, conversation = event.ChildSessionID, event.ParentSessionID
	}
	to := r.routes[key]
	if to == nil {
		to = r.newRoute(conversation, event)
	}
	switch event.Name {
	case status.PromptSubmit, status.SubagentStart, status.WorkStart, status.JobStart:
		to.opening = event
		if key != "" {
			r.routes[key] = to
		}
	case status.SessionEnd, status.TurnEnd, status.SubagentStop, status.WorkEnd, status.JobEnd:
		delete(r.routes, key)
		r.orphaned.Delete(key)
	}
	return to
}

func (r *router) newRoute(conversation string, event hooks.Event) *route {
	if subagent := r.routes[conversation]; subagent != nil {
		return &route{terminal: subagent.terminal, folder: subagent.folder}
	}
	// What a turn starts goes where the turn went, whatever its conversation is called by now.
	for _, open := range r.routes {
		if event.Name != status.PromptSubmit && open.opening.Name == status.PromptSubmit && open.opening.SessionID == conversation {
			return &route{terminal: open.terminal, folder: open.folder}
		}
	}
	owner, found := r.owner(conversation, event)
	trace.Printf(r.own.actor, "%s goes to %q", event.Name, owner.ID)
	if found && !r.watched[owner.ID] {
		r.watched[owner.ID] = true
		go r.own.guarded(func() { r.outlive(owner) })()
	}
	return &route{terminal: owner.ID, folder: owner.Dir}
}

// outlive deals with the turns that go on after their terminal: those of one that was killed are
// stopped, and the rest move to our own row.
func (r *router) outlive(terminal candidate) {
	terminal.origin.Supervisor.AwaitEnd()
	order := hooks.OrderRepeat
	if ended, _ := r.own.sessions.Find(terminal.ID); ended.Ending == status.Killed {
		order = hooks.OrderStop
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	delete(r.watched, terminal.ID)
	for key, to := range r.routes {
		if to.terminal != terminal.ID {
			continue
		}
		r.orphaned.Store(key, true)
		r.takeBack(to)
		if !to.opening.TakesOrders {
			continue
		}
		if forget, err := r.own.driver.Orders.Give(to.opening.Request(), order, func(hooks.Event) {}); err == nil {
			forget()
		}
	}
}

func (r *router) takeBack(to *route) {
	if to.folder != "" {
		to.folder = ""
		r.own.hear([]hooks.Event{to.opening})
	}
}

// watchOrphans is our own row as the announcer should see it: with news only while a turn that has
// lost its terminal needs input.
func (r *router) watchOrphans() (status.View, <-chan struct{}) {
	view, changed := r.own.watch()
	view.Prompts = slices.DeleteFunc(slices.Clone(view.Prompts), func(prompt status.Prompt) bool {
		_, orphaned := r.orphaned.Load(prompt.Turn)
		return !orphaned
	})
	view.Unattended = len(view.Prompts) == 0
	return view, changed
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
