package supervisor

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	creack "github.com/creack/pty"

	"seance/pty"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAShimGivesWayAndALoopEnds(t *testing.T) {
	shim, actual := t.TempDir(), t.TempDir()
	for _, folder := range []string{shim, actual} {
		check(t, os.WriteFile(filepath.Join(folder, "tool"), nil, 0o700))
	}
	t.Setenv("PATH", shim+":"+actual)
	t.Setenv(envTrail, "")
	var trail []string
	for len(trail) < maxTrail {
		path, err := nextOnPath("tool", trail)
		check(t, err)
		if want := []string{shim, actual}[len(trail)/runsInARow%2]; filepath.Dir(path) != want {
			t.Fatalf("run %d is of %s, want one in %s", len(trail), path, want)
		}
		trail = filepath.SplitList(os.Getenv(envTrail))
	}
	if path, err := nextOnPath("tool", trail); err == nil {
		t.Fatalf("it went on to %s", path)
	}
}

func TestOnlyToolsStartAFreshTrail(t *testing.T) {
	var ours int
	_, err := fmt.Sscanf(trailEnd(), envTrailEnd+"=%d", &ours)
	check(t, err)
	soon := time.Now().Add(time.Second).UnixMilli() // Counts as just now, for two seconds.
	for name, test := range map[string]struct {
		end  string
		kept bool
	}{
		"a slow shim":                        {fmt.Sprint(ours, 0), true},
		"a quick shim in a session it began": {fmt.Sprint(ours+1, soon), true},
		"a tool":                             {fmt.Sprint(ours+1, 0), false},
	} {
		t.Setenv(envTrail, "/a:/b")
		t.Setenv(envTrailEnd, test.end)
		if trail := takeTrail(); slices.Equal(trail, []string{"/a", "/b"}) != test.kept {
			t.Errorf("%s got the trail %q", name, trail)
		}
	}
}

func TestOnlyTextIsGivenToTheShell(t *testing.T) {
	for content, want := range map[string]string{
		"echo hi\n\x00": "/bin/sh sh -- PATH a", "": "/bin/sh sh -- PATH a", "\x7fELF\x02\x00": "PATH tool a", "\xcf\xfa\xed\xfe\x0c\x00": "PATH tool a",
	} {
		path := filepath.Join(t.TempDir(), "tool")
		check(t, os.WriteFile(path, []byte(content), 0o700))
		var last string
		_ = launch{path, []string{"tool", "a"}}.execute(func(program string, argv []string) error {
			last = strings.ReplaceAll(program+" "+strings.Join(argv, " "), path, "PATH")
			return syscall.ENOEXEC
		})
		if last != want {
			t.Errorf("for %q it ran %q, want %q", content, last, want)
		}
	}
}

func TestAReapedChildIsSignalledNoMore(t *testing.T) {
	// It stands in for whoever has the PID next.
	stranger := exec.Command("cat")
	input, err := stranger.StdinPipe()
	check(t, err)
	check(t, stranger.Start())
	ended := exec.Command("sh", "-c", "exit 3")
	check(t, ended.Start())
	program := &child{pid: ended.Process.Pid}
	if end := program.awaitChange(); !end.ended() || end.code() != 3 {
		t.Fatalf("it %v", end)
	}
	program.pid = stranger.Process.Pid
	program.signal(syscall.SIGKILL)
	input.Close()
	check(t, stranger.Wait())
}

// On macOS the monitor cannot exit while its terminal is open with output unread. Nor can this cat.
func TestTheTerminalIsClosedBeforeTheMonitorIsWaitedFor(t *testing.T) {
	leader, follower, err := creack.Open()
	check(t, err)
	defer leader.Close()
	defer follower.Close()
	outer, err := pty.OpenTerminal(follower.Name())
	check(t, err)
	relay, err := pty.NewRelay(outer)
	check(t, err)
	monitor := exec.Command("cat")
	monitor.Stdin = relay.Follower()
	check(t, monitor.Start())
	deadline := time.AfterFunc(time.Minute, func() { _ = monitor.Process.Kill() })
	(&job{relay: relay, monitorPID: monitor.Process.Pid}).dismissMonitor()
	if !deadline.Stop() {
		t.Fatal("it waited with the terminal open")
	}
}
