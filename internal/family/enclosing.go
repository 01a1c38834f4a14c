package family

import (
	"fmt"
	"path/filepath"
	"slices"

	"seance/internal/proc"
	"seance/internal/store"
)

// Enclosing returns the ids of the live sessions that a process runs in, nearest first: none for
// the user's own shell, and several where one Hermes started another.
func Enclosing(sessions store.Store, pid int) ([]string, error) {
	line := proc.Lineage(pid)
	if len(line) == 0 {
		return nil, fmt.Errorf("cannot tell where process %d runs: it has ended, or is in another container", pid)
	}
	origins, err := sessions.LiveOrigins()
	if err != nil {
		return nil, err
	}
	return enclosing(line, origins, proc.ID.Getenv), nil
}

func enclosing(line []proc.ID, origins map[string]store.Origin, getenv func(proc.ID, string) string) []string {
	var ids []string
	add := func(id string) {
		if _, live := origins[id]; live && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for i, process := range line {
		for id, origin := range origins {
			orphaned := i > 0 && process == origin.Parent && adopted(origin, line[i-1])
			if orphaned || process == origin.Hermes || slices.Contains(origin.Tools, process) {
				add(id)
			}
		}
	}
	// On macOS nobody adopts an orphan, and its environment is all that is left of its descent.
	for _, process := range line {
		add(getenv(process, store.SessionVariable))
		add(filepath.Base(filepath.Dir(getenv(process, store.PipeVariable))))
	}
	return ids
}
