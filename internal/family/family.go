// Package family finds the processes that belong to a session, and ends them.
package family

import (
	"os"
	"slices"

	"seance/internal/hermes"
	"seance/internal/proc"
	"seance/internal/store"
)

// Census is the process table, and who in it is which live session's.
type Census struct {
	table   proc.Table
	origins map[string]store.Origin
	owners  map[proc.ID]string
	tools   map[proc.ID]string // Whom a shared daemon's children work for.
}

// Take takes a census.
func Take(sessions store.Store) (Census, error) {
	origins, err := sessions.LiveOrigins()
	if err != nil {
		return Census{}, err
	}
	table, err := proc.Snapshot()
	return newCensus(table, origins), err
}

func newCensus(table proc.Table, origins map[string]store.Origin) Census {
	census := Census{table, origins, map[proc.ID]string{}, map[proc.ID]string{}}
	for id, origin := range origins {
		census.owners[origin.Hermes] = id
		for _, tool := range origin.Tools {
			census.tools[tool] = id
		}
	}
	for _, origin := range origins { // These are ours, and so in nobody's tree.
		census.owners[origin.Supervisor] = ""
		census.owners[origin.Parent] = ""
	}
	return census
}

// Tree returns a session's processes or, if it has ended, those that it left running. Other
// sessions, and the daemon that they may share, are not its own even if it started them.
func (c Census) Tree(session store.Session) []proc.Process {
	origin, live := c.origins[session.ID]
	if !live {
		origin = session.Origin()
	}
	return c.tree(session.ID, origin)
}

func (c Census) tree(id string, origin store.Origin) []proc.Process {
	roots := []proc.ID{origin.Hermes}
	for _, child := range c.table.Children(origin.Parent) {
		if adopted(origin, child) {
			roots = append(roots, child)
		}
	}
	head, _ := c.table.Find(origin.Hermes)
	_, live := c.origins[id]
	return c.table.Tree(slices.Concat(roots, origin.Tools, origin.Leftovers), func(member proc.Process) bool {
		if live && member.ID == origin.Hermes {
			return false
		}
		if owner, owned := c.owners[member.ID]; owned {
			return owner != id
		}
		if user, claimed := c.tools[member.ID]; claimed && user != id {
			return true
		}
		// A service that has had no turn has no row yet. One in Hermes's own job is that Hermes.
		service := hermes.Service(member.Args) != "" || hermes.Retitled(member.Args)
		return service && (member.Group != head.Group || member.ID == origin.Hermes)
	})
}

// adopted reports whether a child of the origin's parent came from the session. A shell that
// replaces itself with the wrapper hands it older children too, such as the tee of `> >(tee log)`.
func adopted(origin store.Origin, child proc.ID) bool {
	return origin.Hermes != proc.ID{} && !child.Before(origin.Hermes)
}

// killable is a tree, less this process and whatever another session's terminal hangs on.
func (c Census) killable(id string, origin store.Origin) []proc.Process {
	spared := map[proc.ID]bool{proc.Identify(os.Getpid()): true}
	for other, neighbour := range c.origins {
		if other != id && neighbour.Terminal != "" {
			for _, ancestor := range c.table.Ancestors(neighbour.Supervisor) {
				spared[ancestor] = ancestor != origin.Hermes
			}
		}
	}
	return slices.DeleteFunc(c.tree(id, origin), func(member proc.Process) bool { return spared[member.ID] })
}
