package family

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"seance/internal/proc"
	"seance/internal/store"
)

// Enclosing returns the ids of the live sessions that a process runs in, nearest first: none for
// the user's own shell, and several where one Hermes started another.
func Enclosing(sessions store.Store, pid int) ([]string, error) {
	line, origins, err := surroundings(sessions, pid)
	return enclosing(line, origins, proc.ID.Getenv), err
}

// EnclosingAnywhere also finds sessions in other stores, for a tool that has another HOME or
// XDG_STATE_HOME than its Hermes.
func EnclosingAnywhere(sessions store.Store, pid int) ([]string, error) {
	line, origins, err := surroundings(sessions, pid)
	if err != nil {
		return nil, err
	}
	witnesses := slices.Clone(line)
	for _, process := range line {
		for _, hermes := range reportedAbove(process, proc.ID.Getenv) {
			witnesses = append(witnesses, proc.Identify(hermes))
		}
		if pipe := process.Getenv(store.PipeVariable); pipe != "" {
			witnesses = append(witnesses, store.Session{Dir: filepath.Dir(pipe)}.Origin().Supervisor)
		}
	}
	seen := map[store.Store]bool{sessions: true}
	for _, witness := range witnesses {
		// One that cannot be read is another user's, as is that of the sshd or sudo above us.
		if other, err := store.OpenFor(witness.Getenv); err == nil && !seen[other] {
			seen[other] = true
			more, _ := other.LiveOrigins()
			maps.Copy(origins, more)
		}
	}
	return enclosing(line, origins, proc.ID.Getenv), nil
}

func surroundings(sessions store.Store, pid int) ([]proc.ID, map[string]store.Origin, error) {
	line := proc.Lineage(pid)
	if len(line) == 0 {
		return nil, nil, fmt.Errorf("cannot tell where process %d runs: it has ended, or is in another container", pid)
	}
	origins, err := sessions.LiveOrigins()
	return line, origins, err
}

func enclosing(line []proc.ID, origins map[string]store.Origin, getenv func(proc.ID, string) string) []string {
	// Each session has the process by which it encloses, and the later that began, the nearer it is.
	entries := map[string]proc.ID{}
	for i, process := range line {
		// Where nobody adopts an orphan, on macOS or with no wrapper, only its environment tells its descent.
		named := []string{getenv(process, store.SessionVariable), filepath.Base(filepath.Dir(getenv(process, store.PipeVariable)))}
		reported := reportedAbove(process, getenv)
		for id, origin := range origins {
			_, entered := entries[id]
			orphaned := i > 0 && process == origin.Parent && adopted(origin, line[i-1])
			marked := slices.Contains(named, id) || origin.Parent == proc.ID{} && slices.Contains(reported, origin.Hermes.PID)
			switch {
			case slices.Contains(origin.Tools, process):
				entries[id] = process
			case !entered && (orphaned || marked || process == origin.Hermes):
				entries[id] = origin.Hermes
			}
		}
	}
	return slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		switch {
		case entries[b].Before(entries[a]):
			return -1
		case entries[a].Before(entries[b]):
			return 1
		}
		return strings.Compare(a, b)
	})
}

// reportedAbove returns the PID of each unwrapped Hermes that has marked the process as its own.
func reportedAbove(process proc.ID, getenv func(proc.ID, string) string) []int {
	var pids []int
	for mark := range strings.FieldsSeq(getenv(process, store.ReportedVariable)) {
		if pid, err := strconv.Atoi(mark); err == nil && pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}
