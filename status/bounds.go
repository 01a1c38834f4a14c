package status

import "slices"

// Bounds far above real use, so that a stream of garbage cannot grow the machine.
const (
	maxOpen       = 256
	maxEndedIDs   = 4096
	keptResults   = 4
	keptIdleChats = 8
)

// recentIDs remembers the latest ids added to it.
type recentIDs struct{ newer, older map[string]bool }

func (r *recentIDs) has(id string) bool { return r.newer[id] || r.older[id] }

func (r *recentIDs) add(id string) {
	if id == "" {
		return
	}
	if r.newer == nil || len(r.newer) >= maxEndedIDs/2 {
		r.newer, r.older = map[string]bool{}, r.newer
	}
	r.newer[id] = true
}

// bounded appends to a list, and drops the oldest item of one that is full.
func bounded[L ~[]T, T any](list L, item T, limit int) L {
	if len(list) >= limit {
		list = slices.Delete(list, 0, 1)
	}
	return append(list, item)
}
