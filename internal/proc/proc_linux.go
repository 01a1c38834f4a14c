package proc

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Boot names this run of the machine.
var Boot = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(id[:min(len(id), 8)])
})

// The fields of /proc/PID/stat, counted from the one after the command's name.
const (
	fieldState      = 0
	fieldParent     = 1
	fieldGroup      = 2
	fieldUserTime   = 11
	fieldSystemTime = 12
	fieldStart      = 19
	fieldPages      = 21
)

// tick is the unit of its times, on every architecture that Go runs on.
const tick = 10 * time.Millisecond

type statFields []string

func readStat(pid int) (statFields, error) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return nil, err
	}
	// The command's name may hold any character, so fields count from its last bracket.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= fieldPages {
		return nil, fmt.Errorf("cannot parse the status of process %d", pid)
	}
	return fields, nil
}

func (f statFields) number(field int) int {
	number, _ := strconv.Atoi(f[field])
	return number
}

// lookUp keeps the start in raw ticks, which do not move with the clock.
func lookUp(pid int) (Entry, error) {
	fields, err := readStat(pid)
	if err != nil {
		return Entry{}, err
	}
	return Entry{
		ID:     ID{pid, Boot() + ":" + fields[fieldStart]},
		Parent: fields.number(fieldParent), Group: fields.number(fieldGroup), Zombie: fields[fieldState] == "Z",
	}, nil
}

// StartTime returns when a process of this boot started.
func (id ID) StartTime() time.Time {
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // Every kernel that Go runs on has this clock.
	return time.Now().Add(time.Duration(id.started())*tick - time.Duration(uptime.Nano()))
}

func allEntries() ([]Entry, error) {
	files, err := os.ReadDir("/proc")
	var entries []Entry
	for _, file := range files {
		pid, _ := strconv.Atoi(file.Name())
		if found, there := find(pid); there {
			entries = append(entries, found)
		}
	}
	return entries, err
}

func arguments(pid int) []string   { return readStrings(pid, "cmdline") }
func environment(pid int) []string { return readStrings(pid, "environ") }

func readStrings(pid int, file string) []string {
	content, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + file)
	return splitStrings(content)
}

// usages samples the CPU over a moment, since Linux keeps only totals.
func usages(pids []int) map[int]usage {
	const sample = 200 * time.Millisecond
	type reading struct {
		at           time.Time
		ticks, pages int
	}
	read := func() map[int]reading {
		readings := map[int]reading{}
		for _, pid := range pids {
			if fields, err := readStat(pid); err == nil {
				readings[pid] = reading{time.Now(), fields.number(fieldUserTime) + fields.number(fieldSystemTime), fields.number(fieldPages)}
			}
		}
		return readings
	}
	before := read()
	time.Sleep(sample)
	found := map[int]usage{}
	for pid, now := range read() {
		used := time.Duration(now.ticks-before[pid].ticks) * tick
		found[pid] = usage{100 * used.Seconds() / now.at.Sub(before[pid].at).Seconds(), uint64(now.pages * os.Getpagesize())}
	}
	return found
}

// AdoptOrphans makes this process the parent of descendants that lose their own.
func AdoptOrphans() {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // Without it, only the tree is poorer.
}

// opening lets one goroutine at a time open a process. While the kernel grows the table of open
// files, each of a thousand would block, and be given a thread.
var opening sync.Mutex

// open returns a file that becomes readable when the process ends, or nil.
func (id ID) open() *os.File {
	opening.Lock()
	defer opening.Unlock()
	fd, err := unix.PidfdOpen(id.PID, 0)
	if err != nil {
		return nil
	}
	if Identify(id.PID) != id || unix.SetNonblock(fd, true) != nil {
		unix.Close(fd)
		return nil
	}
	return os.NewFile(uintptr(fd), "process")
}

// awaitExit reports whether it saw the process end. It waits in Go's poller, and so holds no thread.
func awaitExit(ctx context.Context, id ID) bool {
	file := id.open()
	if file == nil {
		return false
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()
	waiter, err := file.SyscallConn()
	return err == nil && waiter.Read(func(fd uintptr) bool {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		return ready > 0 || err != nil && !id.Alive()
	}) == nil
}
