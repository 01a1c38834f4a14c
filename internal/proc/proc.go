// Package proc identifies, lists and signals processes. No PID is trusted without its start time.
package proc

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ID names one process for all time: PIDs are reused, but not with the same start. The zero ID
// names none.
type ID struct {
	PID   int    `json:"pid"`
	Start string `json:"start"` // BOOT:TICKS on Linux, SECONDS.MICROSECONDS on macOS.
}

// Entry is one line of the process table.
type Entry struct {
	ID
	Parent int
	Group  int
	Zombie bool
}

// Identify returns the ID of the process that has this PID now, or the zero ID.
func Identify(pid int) ID {
	found, _ := find(pid)
	return found.ID
}

// find knows no PID 0, which callers use for "none" and which on macOS is the kernel.
func find(pid int) (Entry, bool) {
	if pid < 1 {
		return Entry{}, false
	}
	found, err := lookUp(pid)
	return found, err == nil
}

// Lineage returns the process that has this PID and those above it, nearest first.
func Lineage(pid int) []ID { return lineage(pid, find) }

func lineage(pid int, find func(int) (Entry, bool)) []ID {
	var line []ID
	// Entries are not all read at one instant, so a reused PID can close a circle.
	for at, there := find(pid); there && !slices.Contains(line, at.ID); at, there = find(at.Parent) {
		line = append(line, at.ID)
	}
	return line
}

// Alive reports whether the process is still there, and no zombie.
func (id ID) Alive() bool {
	found, there := find(id.PID)
	return there && found.ID == id && !found.Zombie
}

// Before reports whether this process started before another of the same boot.
func (id ID) Before(other ID) bool {
	return cmp.Or(cmp.Compare(id.started(), other.started()), cmp.Compare(id.PID, other.PID)) < 0
}

func (id ID) started() uint64 {
	digits := strings.Replace(id.Start[strings.IndexByte(id.Start, ':')+1:], ".", "", 1)
	started, _ := strconv.ParseUint(digits, 10, 64)
	return started
}

// Args returns the process's command line.
func (id ID) Args() []string { return arguments(id.PID) }

// Getenv returns a variable as it was when the process started.
func (id ID) Getenv(name string) string {
	for _, variable := range environment(id.PID) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// Signal signals the process, unless it has ended.
func (id ID) Signal(signal syscall.Signal) {
	if id.Alive() {
		_ = Kill(id.PID, signal) // It can only have ended meanwhile, or be another user's.
	}
}

// Kill is kill(2) for one process or, if negative, one group. It refuses the values that
// mean "everyone", and the system's first process.
func Kill(pid int, signal syscall.Signal) error {
	if pid >= -1 && pid <= 1 {
		return fmt.Errorf("cannot signal process %d", pid)
	}
	return syscall.Kill(pid, signal)
}

// AwaitEnd blocks until the process ends.
func (id ID) AwaitEnd() { id.Await(context.Background()) }

// Await blocks until the process or the context ends, and reports whether the process did.
func (id ID) Await(ctx context.Context) bool {
	if id.PID < 1 || awaitExit(ctx, id) {
		return true
	}
	// Here too where the kernel cannot tell us, as on Linux before 5.3.
	for id.Alive() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(50 * time.Millisecond):
		}
	}
	return true
}
