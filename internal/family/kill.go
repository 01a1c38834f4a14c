package family

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"seance/internal/hermes"
	"seance/internal/proc"
	"seance/internal/store"
	"seance/internal/text"
	"seance/status"
)

const (
	// grace is how long a process has to end by itself, and then to die.
	grace = 5 * time.Second
	// settleTime is for those that end once Hermes has, such as an MCP server at the end of its input.
	settleTime = 500 * time.Millisecond
)

// Killed is what came of killing one session.
type Killed struct {
	Session store.Session  // As it was before.
	Left    []proc.Process // What it left running.
	Tree    bool           // Those were ended too.
}

// String tells the user, in whole lines.
func (k Killed) String() string {
	var told strings.Builder
	if k.Session.State == status.Exited {
		fmt.Fprintf(&told, "%s had already ended.\n", text.Line(k.Session.Name))
	} else {
		fmt.Fprintf(&told, "%s has ended.\n", text.Line(k.Session.Name))
	}
	switch {
	case len(k.Left) > 0 && k.Tree:
		told.WriteString("Ended what it left running:\n")
	case len(k.Left) > 0:
		fmt.Fprintf(&told, "It left these running; `seance kill --tree %s` ends them:\n", text.Line(k.Session.ID))
	}
	for _, member := range k.Left {
		fmt.Fprintf(&told, "%9d  %s\n", member.PID, member.Command)
	}
	return told.String()
}

// KillAll kills the sessions that these queries name, side by side. If one names none, it kills
// nothing. A session that cannot be killed does not save the rest.
func KillAll(sessions store.Store, queries []string, tree bool) ([]Killed, error) {
	var targets []store.Session
	for _, query := range queries {
		session, err := sessions.Find(query)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(targets, func(target store.Session) bool { return target.ID == session.ID }) {
			targets = append(targets, session)
		}
	}
	// Taken before any Hermes goes: on macOS its orphans cannot be found afterwards.
	census, err := Take(sessions)
	if err != nil {
		return nil, err
	}
	all, faults := make([]Killed, len(targets)), make([]error, len(targets))
	var killing sync.WaitGroup
	for i, session := range targets {
		killing.Go(func() { all[i], faults[i] = kill(sessions, census, session, tree) })
	}
	killing.Wait()
	return slices.DeleteFunc(all, func(killed Killed) bool { return killed.Session.ID == "" }), errors.Join(faults...)
}

// kill ends a session's Hermes, politely and then by force, and returns once its row has gone.
// With tree it also ends what the session left running.
func kill(sessions store.Store, census Census, session store.Session, tree bool) (Killed, error) {
	origin := session.Origin()
	killed := Killed{session, census.killable(session.ID, origin), tree}
	if session.State != status.Exited {
		if err := endHermes(sessions, session, origin, killed.Left); err != nil {
			return Killed{}, err
		}
		killed.Left = slices.DeleteFunc(withLeftovers(sessions, session.ID, killed.Left), ended)
		allEnd(killed.Left, settleTime)
		killed.Left = slices.DeleteFunc(killed.Left, ended)
	}
	for i := range killed.Left {
		killed.Left[i].Describe()
	}
	if tree {
		return killed, end(killed.Left)
	}
	return killed, nil
}

func endHermes(sessions store.Store, session store.Session, origin store.Origin, members []proc.Process) error {
	parts := partsOfHermes(origin, members)
	if len(parts) > 0 {
		unmark := session.MarkKilled()
		if err := end(parts); err != nil {
			unmark()
			return err
		}
	}
	origin.Supervisor.Signal(syscall.SIGCONT) // It stops when Hermes does.
	allEnd([]proc.Process{{ID: origin.Supervisor}}, time.Second)
	// With no Hermes to be found, either it ended by itself just now, or the origin is of no use.
	if now, err := sessions.ByID(session.ID); len(parts) == 0 && err == nil && now.State != status.Exited {
		return fmt.Errorf("cannot tell which process %s is; end it where it was started", text.Line(session.Name))
	}
	return nil
}

// partsOfHermes picks Hermes and its own processes from its tree, which starts with it if it is
// there. On a terminal of ours it leads a job, and the TUI is three processes in that.
func partsOfHermes(origin store.Origin, members []proc.Process) []proc.Process {
	if len(members) == 0 || members[0].ID != origin.Hermes {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(members), func(member proc.Process) bool {
		inJob := origin.Terminal != "" && member.Group == origin.Hermes.PID
		return member.ID != origin.Hermes && !inJob && !hermes.IsHelper(member.Args)
	})
}

// withLeftovers adds what the session recorded at its end to the processes already known.
func withLeftovers(sessions store.Store, id string, known []proc.Process) []proc.Process {
	session, err := sessions.ByID(id)
	if err != nil {
		return known
	}
	origin := session.Origin()
	for _, member := range known { // They may have started more meanwhile.
		if !ended(member) {
			origin.Leftovers = append(origin.Leftovers, member.ID)
		}
	}
	if len(origin.Leftovers) == 0 {
		return nil
	}
	census, err := Take(sessions)
	if err != nil {
		return known
	}
	session.KeepOrigin(origin) // So that a later `kill --tree` finds what this one lists.
	return census.killable(id, origin)
}

func ended(member proc.Process) bool { return !member.ID.Alive() }

func end(members []proc.Process) error {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		for _, member := range members {
			member.ID.Signal(signal)
			member.ID.Signal(syscall.SIGCONT) // A stopped process handles nothing.
		}
		if allEnd(members, grace) {
			return nil
		}
	}
	for _, member := range members {
		if !ended(member) {
			return fmt.Errorf("cannot end process %d: it is another user's, or stuck in the kernel", member.PID)
		}
	}
	return nil
}

func allEnd(members []proc.Process, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	return !slices.ContainsFunc(members, func(member proc.Process) bool { return !member.ID.Await(ctx) })
}
