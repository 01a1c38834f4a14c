package proc

import (
	"context"
	"encoding/binary"
	"os"
	"os/exec"
	"reflect"
	"runtime/pprof"
	"slices"
	"sync"
	"testing"
	"time"
)

func TestAnUnknownProcessMatchesNothing(t *testing.T) {
	kernel, first, shell := ID{0, "1.000000"}, ID{1, "1.000001"}, ID{7, "2.000000"}
	table := NewTable([]Entry{{ID: kernel}, {ID: first}, {ID: shell, Parent: 1}}, func(ID) []string { return nil })
	for _, id := range []ID{{}, kernel, first, {PID: 7}, {7, "3.000000"}} {
		tree := table.Tree([]ID{id}, func(Process) bool { return false })
		if children, above := table.Children(id), table.Ancestors(id); len(children)+len(above)+len(tree) > 0 {
			t.Errorf("%v has %v below it, %v above, and the tree %v", id, children, above, tree)
		}
	}
	if Identify(0) != (ID{}) || Identify(-1) != (ID{}) || (ID{}).Alive() {
		t.Error("no process has an identity")
	}
}

func TestKillRefusesEveryoneAndTheFirstProcess(t *testing.T) {
	for _, pid := range []int{-1, 0, 1} {
		if Kill(pid, 0) == nil { // Signal 0 sends nothing.
			t.Errorf("%d was not refused", pid)
		}
	}
}

func TestALineageEndsEvenInACircle(t *testing.T) {
	line := lineage(2, func(pid int) (Entry, bool) { return Entry{ID: ID{pid, "b:1"}, Parent: 5 - pid}, true })
	if len(line) != 2 {
		t.Fatalf("got %v", line)
	}
	if own := Lineage(os.Getpid()); own[0].PID != os.Getpid() || own[1].PID != os.Getppid() {
		t.Fatalf("got %v", own)
	}
}

func TestStartsAreOrderedOnBothSystems(t *testing.T) {
	for _, pair := range [][2]ID{
		{{9, "b:99"}, {3, "b:100"}}, {{3, "b:100"}, {9, "b:100"}}, {{9, "1799999999.999999"}, {3, "1800000000.000000"}},
	} {
		if !pair[0].Before(pair[1]) || pair[1].Before(pair[0]) {
			t.Errorf("%v is out of order", pair)
		}
	}
}

func TestAMacsArgumentsKeepTheirSpacesAndAreNoVariables(t *testing.T) {
	raw := append(binary.NativeEndian.AppendUint32(nil, 4), "/bin/sh\x00\x00\x00sh\x00hermes gateway run\x00\x00A=argument\x00A=1\x00"...)
	args, variables := parseProcargs(raw)
	if !slices.Equal(args, []string{"sh", "hermes gateway run", "", "A=argument"}) || !slices.Equal(variables, []string{"A=1"}) {
		t.Fatalf("got %q and %q", args, variables)
	}
	for length := range raw {
		if args, _ := parseProcargs(raw[:length]); len(args) > 4 {
			t.Fatalf("%d bytes gave %q", length, args)
		}
	}
}

func TestAMacsFiguresComeFromOneListing(t *testing.T) {
	got := parseUsages("    1   0.0  12000\nnonsense\n41234 101.5      2\n")
	if want := (map[int]usage{1: {0, 12000 << 10}, 41234: {101.5, 2048}}); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v", got)
	}
}

func TestAChildIsDescribedAndAwaitedWithoutThreads(t *testing.T) {
	child := exec.Command("sh", "-c", "echo; read line", "two words")
	child.Env = []string{"MARK=a b"}
	input, _ := child.StdinPipe()
	output, _ := child.StdoutPipe()
	began := time.Now()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = output.Read(make([]byte, 1))
	id := Identify(child.Process.Pid)
	if !slices.Equal(id.Args(), child.Args) || id.Getenv("MARK") != "a b" {
		t.Errorf("got %q and %q", id.Args(), id.Getenv("MARK"))
	}
	if at := id.StartTime(); at.Before(began.Add(-time.Second)) || at.After(time.Now().Add(time.Second)) {
		t.Errorf("it started at %v, not at %v", at, began)
	}
	const waiters = 200
	before := pprof.Lookup("threadcreate").Count()
	var waiting sync.WaitGroup
	for range waiters {
		waiting.Go(id.AwaitEnd)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if id.Await(ctx) {
		t.Error("it ended while it ran")
	}
	if made := pprof.Lookup("threadcreate").Count() - before; made > waiters/2 {
		t.Errorf("%d waits took %d threads", waiters, made)
	}
	input.Close()
	waiting.Wait()
	if id.Alive() {
		t.Error("a zombie is alive")
	}
	_ = child.Wait()
}
