package proc

import (
	"context"
	"fmt"
	"os/exec"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Boot names this run of the machine.
var Boot = sync.OnceValue(func() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
})

func lookUp(pid int) (Entry, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Entry{}, err
	}
	return entryOf(info), nil
}

// StartTime returns when the process started.
func (id ID) StartTime() time.Time { return time.UnixMicro(int64(id.started())) }

func allEntries() ([]Entry, error) {
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	entries := make([]Entry, len(infos))
	for i := range infos {
		entries[i] = entryOf(&infos[i])
	}
	return entries, err
}

func entryOf(info *unix.KinfoProc) Entry {
	const stateZombie = 5 // SZOMB in sys/proc.h
	start := fmt.Sprintf("%d.%06d", info.Proc.P_starttime.Sec, info.Proc.P_starttime.Usec)
	return Entry{
		ID:     ID{int(info.Proc.P_pid), start},
		Parent: int(info.Eproc.Ppid), Group: int(info.Eproc.Pgid), Zombie: info.Proc.P_stat == stateZombie,
	}
}

func arguments(pid int) []string {
	args, _ := procargs(pid)
	return args
}

func environment(pid int) []string {
	_, variables := procargs(pid)
	return variables
}

func procargs(pid int) (args, variables []string) {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid) // Another user's process has none to give.
	return parseProcargs(raw)
}

// usages asks for every process at once. The kernel keeps a recent average of the CPU.
func usages([]int) map[int]usage {
	ps := exec.Command("/bin/ps", "-A", "-o", "pid=", "-o", "%cpu=", "-o", "rss=")
	ps.Env = []string{"LC_ALL=C"}
	output, _ := ps.Output() // Without it the figures are 0.
	return parseUsages(string(output))
}

// AdoptOrphans does nothing: macOS has no subreaper.
func AdoptOrphans() {}

// awaitExit reports whether it saw the process end.
func awaitExit(ctx context.Context, id ID) bool {
	queue, err := unix.Kqueue()
	if err != nil {
		return false
	}
	defer unix.Close(queue)
	var limit *unix.Timespec
	if ctx.Done() != nil {
		limit = new(unix.NsecToTimespec(int64(100 * time.Millisecond)))
	}
	exit := []unix.Kevent_t{{Ident: uint64(id.PID), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}}
	for ctx.Err() == nil && id.Alive() {
		events := make([]unix.Kevent_t, 1)
		if count, err := unix.Kevent(queue, exit, events, limit); err == nil && count > 0 {
			return events[0].Flags&unix.EV_ERROR == 0
		}
	}
	return false
}
