package proc

import (
	"fmt"

	"seance/internal/mask"
)

// Process is one member of a session's tree.
type Process struct {
	PID     int     `json:"pid"`
	Parent  int     `json:"ppid"`
	Depth   int     `json:"depth"`
	Command string  `json:"command"`
	CPU     float64 `json:"cpu_percent"`
	Memory  uint64  `json:"rss_bytes"`

	ID    ID       `json:"-"`
	Group int      `json:"-"`
	Args  []string `json:"-"`
}

// Table is one snapshot of who is whose parent.
type Table struct {
	byPID    map[int]Entry
	children map[int][]ID
	args     func(ID) []string
}

// Snapshot reads the process table. Processes that vanish meanwhile are left out.
func Snapshot() (Table, error) {
	entries, err := allEntries()
	if err != nil {
		return Table{}, fmt.Errorf("cannot list processes: %w", err)
	}
	return NewTable(entries, ID.Args), nil
}

// NewTable makes a table of these entries, and asks args for a command line when it needs one.
// It leaves out PIDs under 2: everything descends from those, so they are in nobody's tree.
func NewTable(entries []Entry, args func(ID) []string) Table {
	table := Table{map[int]Entry{}, map[int][]ID{}, args}
	for _, entry := range entries {
		if entry.PID >= 2 && !entry.Zombie {
			table.byPID[entry.PID] = entry
			table.children[entry.Parent] = append(table.children[entry.Parent], entry.ID)
		}
	}
	return table
}

// Find returns the entry of a process that is still there.
func (t Table) Find(id ID) (Entry, bool) {
	found, there := t.byPID[id.PID]
	if !there || found.ID != id {
		return Entry{}, false
	}
	return found, true
}

// Children returns the children of a process that is still there.
func (t Table) Children(id ID) []ID {
	if _, there := t.Find(id); !there {
		return nil
	}
	return t.children[id.PID]
}

// Ancestors returns the processes above one that is still there, nearest first.
func (t Table) Ancestors(id ID) []ID {
	found, _ := t.Find(id)
	return lineage(found.Parent, func(pid int) (Entry, bool) {
		above, there := t.byPID[pid]
		return above, there
	})
}

// Tree lists the roots and their descendants, each parent before its children. A process
// for which foreign is true is left out, with all below it.
func (t Table) Tree(roots []ID, foreign func(Process) bool) []Process {
	var tree []Process
	seen := map[ID]bool{}
	var visit func(id ID, depth int)
	visit = func(id ID, depth int) {
		found, there := t.Find(id)
		if !there || seen[id] {
			return
		}
		seen[id] = true
		member := Process{PID: id.PID, Parent: found.Parent, Depth: depth, ID: id, Group: found.Group, Args: t.args(id)}
		if foreign(member) {
			return
		}
		tree = append(tree, member)
		for _, child := range t.children[id.PID] {
			visit(child, depth+1)
		}
	}
	for _, root := range roots {
		visit(root, 0)
	}
	return tree
}

// Describe fills in the process's command line, masked and on one line.
func (p *Process) Describe() {
	p.Command = mask.Args(p.Args, 300)
}

type usage struct {
	cpu    float64
	memory uint64
}

// Measure fills in commands, memory, and the CPU used just now.
func Measure(trees ...[]Process) {
	var pids []int
	for _, tree := range trees {
		for _, member := range tree {
			pids = append(pids, member.PID)
		}
	}
	if len(pids) == 0 {
		return
	}
	found := usages(pids)
	for _, tree := range trees {
		for i := range tree {
			member := &tree[i]
			member.Describe()
			member.CPU, member.Memory = found[member.PID].cpu, found[member.PID].memory
		}
	}
}
