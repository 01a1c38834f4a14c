package session

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"seance/hooks"
	"seance/internal/trace"
	"seance/status"
)

// router hands each turn of a shared daemon to the terminal whose conversation it is, and keeps
// the rest for the reporter's own row.
type router struct {
	own *Session

	lock     sync.Mutex
	routes   map[string]*route  // Open turns, subagents, work and jobs, by id.
	couriers map[string]courier // By the id of each live session that has had an event.
}

type route struct {
	terminal string // The id of the session that it is for, or "" for our own.
	// orphaned means that its terminal has gone, so that nothing else would announce its prompts.
	orphaned bool
	opening  hooks.Event
}

func newRouter(own *Session) *router {
	return &router{own: own, routes: map[string]*route{}, couriers: map[string]courier{}}
}

func (r *router) route(events []hooks.Event) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, event := range events {
		event.Orders = r.own.ordersPath()
		if event.Name == status.Resync {
			r.resync(event)
			continue
		}
		to := r.routeOf(event)
		if to.terminal != "" && !r.couriers[to.terminal].carry(event) {
			r.takeBack(to)
		}
		if to.terminal == "" {
			r.own.hear([]hooks.Event{event})
		}
	}
}

// resync forgets all but the open turns: the plugin goes on to repeat whatever else still stands.
func (r *router) resync(event hooks.Event) {
	maps.DeleteFunc(r.routes, func(key string, _ *route) bool { return !slices.Contains(event.OpenTurns, key) })
	for _, terminal := range r.couriers {
		terminal.carry(event)
	}
	r.own.hear([]hooks.Event{event})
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
	}
	return to
}

func (r *router) newRoute(conversation string, event hooks.Event) *route {
	// A subagent's turn goes where the subagent went, and what a turn starts goes where the turn did.
	for key, open := range r.routes {
		startedBy := event.Name != status.PromptSubmit && open.opening.Name == status.PromptSubmit && open.opening.SessionID == conversation
		if key == conversation || startedBy {
			return &route{terminal: open.terminal, orphaned: open.orphaned}
		}
	}
	owner, found := r.owner(conversation, event)
	trace.Printf(r.own.actor, "%s goes to %q", event.Name, owner.ID)
	if found && r.couriers[owner.ID] == nil {
		r.couriers[owner.ID] = newCourier(owner.Dir)
		go r.own.guarded(func() { r.outlive(owner) })()
	}
	return &route{terminal: owner.ID}
}

// outlive deals with the turns that go on after their terminal: those of one that was killed are
// stopped, and the rest move to our own row.
func (r *router) outlive(terminal candidate) {
	terminal.origin.Supervisor.AwaitEnd()
	order := hooks.OrderRepeat
	if ended, _ := r.own.sessions.Find(terminal.ID); ended.Ending == status.Killed {
		order = hooks.OrderStop
	}
	for _, turn := range r.takeAllBack(terminal.ID) {
		if forget, err := r.own.driver.Orders.Give(turn, order, func(hooks.Event) {}); err == nil {
			forget()
		}
	}
}

// takeAllBack returns those of the terminal's turns that take orders.
func (r *router) takeAllBack(terminal string) (turns []status.Request) {
	r.lock.Lock()
	defer r.lock.Unlock()
	close(r.couriers[terminal])
	delete(r.couriers, terminal)
	for _, to := range r.routes {
		if to.terminal != terminal {
			continue
		}
		r.takeBack(to)
		if to.opening.TakesOrders {
			turns = append(turns, to.opening.Request())
		}
	}
	return turns
}

func (r *router) takeBack(to *route) {
	to.terminal, to.orphaned = "", true
	r.own.hear([]hooks.Event{to.opening})
}

// watchOrphans is our own row as the announcer should see it: with news only while a turn that has
// lost its terminal needs input.
func (r *router) watchOrphans() (status.View, <-chan struct{}) {
	view, changed := r.own.watch()
	view.Prompts = slices.DeleteFunc(slices.Clone(view.Prompts), func(prompt status.Prompt) bool {
		r.lock.Lock()
		defer r.lock.Unlock()
		to := r.routes[prompt.Turn]
		return to == nil || !to.orphaned
	})
	view.Unattended = len(view.Prompts) == 0
	return view, changed
}
