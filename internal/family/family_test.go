package family

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"seance/internal/proc"
	"seance/internal/store"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	os.Exit(m.Run())
}

// id gives each process a start that orders it by its PID.
func id(pid int) proc.ID { return proc.ID{PID: pid, Start: fmt.Sprint("b:", pid)} }

func pids(members []proc.Process) (found []int) {
	for _, member := range members {
		found = append(found, member.PID)
	}
	slices.Sort(found)
	return found
}

func TestATreeHoldsNothingThatDoesNotDescendFromItsSession(t *testing.T) {
	const size = 12
	anyPID := rapid.IntRange(0, size)
	anyID := rapid.OneOf(
		rapid.Just(proc.ID{}), rapid.Map(anyPID, id), rapid.Map(anyPID, id),
		rapid.Map(anyPID, func(pid int) proc.ID { return proc.ID{PID: pid, Start: "reused:1"} }),
		rapid.Map(anyPID, func(pid int) proc.ID { return proc.ID{PID: pid} }),
	)
	anyOrigin := rapid.Custom(func(t *rapid.T) store.Origin {
		return store.Origin{
			Hermes: anyID.Draw(t, "hermes"), Supervisor: anyID.Draw(t, "supervisor"), Parent: anyID.Draw(t, "parent"),
			Tools:     rapid.SliceOfN(anyID, 0, 1).Draw(t, "tools"),
			Leftovers: rapid.SliceOfN(anyID, 0, 2).Draw(t, "leftovers"), Terminal: rapid.SampledFrom([]string{"", "/dev/pts/1"}).Draw(t, "terminal"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		var entries []proc.Entry
		parents := map[int]int{}
		for pid := range size { // With PID 0, as on macOS, and with circles.
			if rapid.IntRange(0, 9).Draw(t, "there") > 0 {
				parents[pid] = anyPID.Draw(t, "parent")
				entries = append(entries, proc.Entry{ID: id(pid), Parent: parents[pid], Group: anyPID.Draw(t, "group")})
			}
		}
		origin, other := anyOrigin.Draw(t, "origin"), anyOrigin.Draw(t, "other")
		origins := map[string]store.Origin{"other": other}
		if rapid.Bool().Draw(t, "live") {
			origins["own"] = origin
		}
		census := newCensus(proc.NewTable(entries, func(proc.ID) []string { return nil }), origins)

		descends := func(pid int) bool {
			for range size {
				parent, there := parents[pid]
				if !there || pid < 2 {
					return false
				}
				_, adopterThere := parents[parent]
				adopted := adopterThere && parent >= 2 && id(parent) == origin.Parent && origin.Hermes != proc.ID{}
				if adopted || id(pid) == origin.Hermes || slices.Contains(slices.Concat(origin.Tools, origin.Leftovers), id(pid)) {
					return true
				}
				pid = parent
			}
			return false
		}
		members := census.killable("own", origin)
		for _, member := range slices.Concat(census.tree("own", origin), members, partsOfHermes(origin, members)) {
			theirs := member.ID == other.Hermes || member.ID == other.Supervisor || member.ID == other.Parent
			if !descends(member.PID) || theirs && member.ID != origin.Hermes {
				t.Fatalf("process %d is not the session's", member.PID)
			}
		}
	})
}

// scene is a Mac with a TUI in a terminal, a gateway that no wrapper started, and a piped Hermes.
func scene() (Census, map[string]store.Origin) {
	var entries []proc.Entry
	commands := map[proc.ID][]string{}
	for _, p := range []struct {
		pid, parent, group int
		command            string
	}{
		{0, 0, 0, "kernel_task"}, {1, 0, 1, "launchd"}, {2, 1, 2, "zsh"},
		{10, 2, 10, "hermes --tui"}, {11, 10, 11, "seance-monitor"}, {12, 11, 12, "python bin/hermes --tui"},
		{13, 12, 12, "node entry.js"}, {14, 13, 12, "python -m tui_gateway.entry"}, {15, 14, 15, "python -m tui_gateway.slash_worker"},
		{16, 14, 16, "tail -f .hermes/logs gateway"}, {17, 11, 17, "sleep orphaned"},
		{18, 12, 18, "python -m hermes_cli.main gateway run"}, {19, 18, 19, "sleep of-a-daemon-with-no-row"},
		{20, 1, 20, "python bin/hermes gateway run"}, {21, 20, 21, "seance report"}, {22, 20, 22, "sleep tool"}, {23, 20, 23, "sleep for-a-terminal"},
		{30, 2, 30, "hermes -z"}, {31, 30, 30, "tee log"}, {32, 30, 30, "python bin/hermes -z"}, {33, 30, 33, "sleep orphaned"},
		{40, 16, 40, "hermes"}, {41, 40, 41, "seance-monitor"}, {42, 41, 42, "python bin/hermes"},
	} {
		entries = append(entries, proc.Entry{ID: id(p.pid), Parent: p.parent, Group: p.group})
		commands[id(p.pid)] = strings.Fields(p.command)
	}
	origins := map[string]store.Origin{
		"tui":     {Hermes: id(12), Supervisor: id(10), Parent: id(11), Terminal: "/dev/ttys001"},
		"gateway": {Hermes: id(20), Supervisor: id(21)},
		"piped":   {Hermes: id(32), Supervisor: id(30), Parent: id(30)},
		"nested":  {Hermes: id(42), Supervisor: id(40), Parent: id(41), Terminal: "/dev/ttys002", Tools: []proc.ID{id(23)}},
		"unknown": {},
	}
	return newCensus(proc.NewTable(entries, func(id proc.ID) []string { return commands[id] }), origins), origins
}

func TestEachSessionHasItsOwnProcesses(t *testing.T) {
	census, origins := scene()
	for name, want := range map[string][]int{
		"tui": {12, 13, 14, 15, 16, 17}, "gateway": {20, 22}, "piped": {32, 33}, "nested": {23, 42}, "unknown": nil,
	} {
		if got := pids(census.tree(name, origins[name])); !slices.Equal(got, want) {
			t.Errorf("%s has %v, want %v", name, got, want)
		}
	}
}

func TestHermesIsItsJobAndItsHelpersButNoTool(t *testing.T) {
	census, origins := scene()
	for name, want := range map[string][]int{"tui": {12, 13, 14, 15}, "gateway": {20}, "piped": {32}, "unknown": nil} {
		if got := pids(partsOfHermes(origins[name], census.tree(name, origins[name]))); !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	if got := pids(census.killable("tui", origins["tui"])); slices.Contains(got, 16) {
		t.Errorf("%v holds what another session's terminal hangs on", got)
	}
}

func TestAProcessIsInTheSessionsAboveIt(t *testing.T) {
	_, origins := scene()
	environments := map[int]string{50: "SEANCE_SESSION=tui", 51: "SEANCE_PIPE=/state/live/piped/pipe", 52: "SEANCE_SESSION=ended",
		53: "SEANCE_REPORTED=7 20", 54: "SEANCE_REPORTED=0 x 12"}
	getenv := func(process proc.ID, name string) string {
		if value, found := strings.CutPrefix(environments[process.PID], name+"="); found {
			return value
		}
		return ""
	}
	for _, test := range []struct {
		line []int
		want string
	}{
		{[]int{60, 2, 1}, ""}, {[]int{16, 14, 13, 12, 11, 10, 2, 1}, "tui"}, {[]int{17, 11, 10, 2, 1}, "tui"},
		{[]int{22, 20, 1}, "gateway"}, {[]int{23, 20, 1}, "nested gateway"},
		{[]int{33, 30, 2, 1}, "piped"}, {[]int{31, 30, 2, 1}, ""},
		{[]int{60, 42, 41, 40, 16, 14, 13, 12, 11, 10, 2, 1}, "nested tui"},
		{[]int{60, 50, 1}, "tui"}, {[]int{51, 1}, "piped"}, {[]int{52, 1}, ""},
		{[]int{53, 1}, "gateway"}, {[]int{53, 52, 1}, "gateway"}, {[]int{54, 1}, ""},
		{[]int{53, 11, 10, 2, 1}, "gateway tui"}, // A daemon's orphan, which the terminal that started it has adopted.
	} {
		var line []proc.ID
		for _, pid := range test.line {
			line = append(line, id(pid))
		}
		if got := strings.Join(enclosing(line, origins, getenv), " "); got != test.want {
			t.Errorf("%v is in %q, want %q", test.line, got, test.want)
		}
	}
}
