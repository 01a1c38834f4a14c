package store

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The history keeps at most maxEnded sessions, for maxAge. The newest alwaysKept stay at any
// age, so that a clock that jumps ahead cannot empty it.
const (
	maxEnded   = 1000
	alwaysKept = 100
	maxAge     = 30 * 24 * time.Hour
)

// endedName returns the name of the session's folder in the history, or "".
func (s Store) endedName(id string) string {
	ended, _ := names(s.ended)
	for _, name := range ended {
		if found, _ := parseEndedName(name); found == id {
			return name
		}
	}
	return ""
}

func parseEndedName(name string) (id string, at time.Time) {
	stamp, id, _ := strings.Cut(name, "-")
	micros, _ := strconv.ParseInt(stamp, 10, 64)
	return id, time.UnixMicro(micros)
}

func (s Store) prune(now time.Time) {
	ended, _ := names(s.ended)
	ended = slices.DeleteFunc(ended, func(name string) bool {
		id, _ := parseEndedName(name)
		return !isID(id) // It is not ours to delete.
	})
	slices.Sort(ended)
	for i, name := range ended[:max(0, len(ended)-alwaysKept)] {
		if _, at := parseEndedName(name); len(ended)-i <= maxEnded && now.Sub(at) < maxAge {
			return
		}
		_ = os.RemoveAll(filepath.Join(s.ended, name))
	}
}
