package session

import (
	"context"
	"slices"
	"strconv"
	"time"

	"seance/hooks"
	"seance/internal/control"
	"seance/internal/hermes"
	"seance/internal/proc"
	"seance/internal/store"
	"seance/status"
)

// claimTime is how long a terminal has to note the id of a conversation that just began a turn.
const claimTime = 300 * time.Millisecond

// candidate is a wrapped Hermes, which may be a client of the daemon.
type candidate struct {
	store.Session
	origin store.Origin
}

func (r *router) others() []candidate {
	var others []candidate
	listing, _ := r.own.sessions.List(false)
	for _, session := range listing.Sessions {
		origin := session.Origin()
		if session.Agent == status.AgentHermes && session.ID != r.own.id && origin.Parent != (proc.ID{}) {
			others = append(others, candidate{session, origin})
		}
	}
	return others
}

// owner returns the session that shows the conversation, or that asked for this turn.
func (r *router) owner(conversation string, event hooks.Event) (candidate, bool) {
	typed := event.Name == status.PromptSubmit && !event.Side && !hermes.HabitsOf(event.Platform).Unattended
	for deadline := time.Now().Add(claimTime); conversation != ""; time.Sleep(claimTime / 10) {
		others := r.others()
		showing := slices.DeleteFunc(slices.Clone(others), func(c candidate) bool {
			shown := shownOn(c.origin, c.Row)
			return shown == "" || shown != conversation && shown != event.ChatID
		})
		if len(showing) > 0 {
			return lastEntered(showing), true
		}
		for _, other := range others {
			if r.askedOnce(other, event) {
				return other, true
			}
		}
		if !typed || len(others) == 0 || time.Now().After(deadline) {
			break
		}
	}
	return candidate{}, false
}

// askedOnce reports whether this is the turn of a one-shot, which notes no conversation anywhere.
func (r *router) askedOnce(c candidate, event hooks.Event) bool {
	waiting := c.State == status.Running && !c.Confirmed && c.SessionID == "" && r.couriers[c.ID] == nil
	return waiting && event.Name == status.PromptSubmit && hermes.Asks(c.origin.Hermes.Args(), event.Opening)
}

// lastEntered returns, of terminals on one conversation, the one that submitted its latest prompt.
func lastEntered(terminals []candidate) candidate {
	if len(terminals) == 1 {
		return terminals[0]
	}
	last, lastAt := terminals[0], int64(0)
	for _, terminal := range terminals {
		if terminal.State == status.Suspended {
			continue
		}
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		answer, _ := control.Call(ctx, terminal.Dir, control.Request{Op: control.Entered})
		cancel()
		if at, _ := strconv.ParseInt(answer, 10, 64); at > lastAt {
			last, lastAt = terminal, at
		}
	}
	return last
}

// shownOn returns the conversation that a session's UI has noted as its own, or "".
func shownOn(origin store.Origin, row status.Row) string {
	if origin.Terminal == "" {
		return ""
	}
	note := hermes.BreadcrumbPath(origin.HermesHome, origin.Terminal)
	if row.Surface != hermes.SurfaceClassic {
		table, _ := proc.Snapshot()
		// Only Hermes and its children: what lies deeper may be another terminal's.
		for _, process := range append([]proc.ID{origin.Hermes}, table.Children(origin.Hermes)...) {
			if path := process.Getenv(hermes.ActiveSessionVariable); path != "" {
				note = path
			}
		}
	}
	return hermes.ConversationIn(note, row.Started.Time)
}
