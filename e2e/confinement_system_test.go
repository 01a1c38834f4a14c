//go:build system

package e2e

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestAFullOrReadOnlyStateFolder(t *testing.T) {
	l := standIn(t)
	// A small file system of its own, in namespaces that need no privilege.
	l.Script("confined", `mkdir state && mount -t tmpfs -o size=256k,mode=700 none state && export XDG_STATE_HOME=$PWD/state
hermes sh -c 'ask() { echo "{\"command\": \"$1\"}" | seance ctl hermes-hook approval-request; }
answer() { seance ctl hermes-hook approval-response < /dev/null; }
churn() { for i in $(seq $1); do ask $i; answer; done > /dev/null; }
churn 1; cat /dev/zero > state/filler; churn 30; ask full; seance ps
answer; rm state/filler; mount --bind state state; mount -o remount,bind,ro state; ask read-only; seance ps
hermes echo untracked; read line; echo "heard $line"'`)
	terminal := l.Start("unshare", "--map-root-user", "--mount", "./confined")
	terminal.Await("\nuntracked")
	terminal.Press("key\r")
	contains(t, terminal.Finish(), "No space left", "Pending approval: full", "Pending approval: read-only", "running Hermes untracked", "heard key")
	equal(t, "the exit code", terminal.Wait().ExitStatus(), 0)
}

func TestADiskThatIsFullAtLaunchIsReported(t *testing.T) {
	l := standIn(t)
	l.Script("confined", `mkdir state && mount -t tmpfs -o size=64k,mode=700 none state && export XDG_STATE_HOME=$PWD/state
cat /dev/zero > state/filler 2> /dev/null
hermes echo ran; seance doctor | grep 'no space'; find state -path '*/live/*'`)
	result := l.Try("unshare", "--map-root-user", "--mount", "./confined")
	contains(t, result.Stderr, "no space left on device", "running Hermes untracked")
	contains(t, result.Stdout, "ran\n", "no space left on device")
	lacks(t, result.Stdout, "/live/")
}

func TestTheHistoryQuotesNothingEvenOnAFullDisk(t *testing.T) {
	l := standIn(t)
	l.Script("confined", `mkdir state && mount -t tmpfs -o size=64k,mode=700 none state && export XDG_STATE_HOME=$PWD/state
hermes sh -c 'echo "{\"command\": \"unlock hunter2\"}" | seance ctl hermes-hook approval-request
until seance ps | grep -q hunter2; do :; done; cat /dev/zero > state/filler; exit 3'
grep -r hunter2 state; ls state/seance/*/ended/*; seance ps -a --json`)
	output := l.Run("unshare", "--map-root-user", "--mount", "./confined")
	contains(t, output, "journal", `"exit_code":3`)
	lacks(t, output, "hunter2")
}

func TestRootWritesNothingInAnotherUsersHome(t *testing.T) {
	l := standIn(t)
	l.Run("install", "-d", "-o", "54321", "theirs")
	for _, command := range [][]string{{"seance", "events"}, {"seance", "doctor"}, {"hermes", "true"}} {
		result := l.Try(append([]string{"HOME=" + l.Path("theirs")}, command...)...)
		contains(t, result.Stdout+result.Stderr, "another user")
	}
	equal(t, "what was written", l.Run("ls", "-A", "theirs"), "")
}

func TestOtherUsersAreKeptOut(t *testing.T) {
	l := standIn(t)
	const stranger = 54321
	asStranger := func(argv ...string) (string, error) {
		command := l.Command(argv...)
		command.SysProcAttr.Credential = &syscall.Credential{Uid: stranger, Gid: stranger}
		output, err := command.CombinedOutput()
		if command.ProcessState == nil {
			t.Fatalf("this test needs root, to act as another user: %v", err)
		}
		return string(output), err
	}
	l.Run("sh", "-c", "umask 0; mkdir -p .local/state shared victim; chmod 755 .; cp "+l.Bin+"/seance copy")
	p := echoer(l, "p", "sh", "-c", `umask 0; exec "$@"`, "sh")
	folder := filepath.Dir(p.pipe)
	for _, attempt := range []string{"cat " + folder + "/journal", "echo > " + p.pipe, "./copy ps", "./copy peek p"} {
		if output, err := asStranger("sh", "-c", attempt); err == nil {
			t.Fatalf("a stranger could run %q: %s", attempt, output)
		}
	}

	// Even with every mode opened up, the socket asks who is calling.
	l.Run("chmod", "-R", "a+rwx", ".local/state")
	output, _ := asStranger("perl", "-MIO::Socket::UNIX", "-e", `$s = IO::Socket::UNIX->new(Peer => shift) or die; print scalar <$s>`, folder+"/socket")
	contains(t, output, "another user")
	l.PS()
	equal(t, "the folder's mode after any use", l.Run("stat", "-c", "%a", ".local/state/seance"), "700\n")

	_, err := asStranger("ln", "-s", l.Path("victim"), "shared/seance")
	l.Check(err)
	exits(t, l.Try("XDG_STATE_HOME="+l.Path("shared"), "hermes", "echo", "ran"), 0, "another user")
	equal(t, "what was written through the link", l.Run("ls", "victim"), "")
}

func TestEventsPollsWhenThereAreNoWatchesLeft(t *testing.T) {
	l := standIn(t)
	l.Script("confined", `echo 0 > /proc/sys/user/max_inotify_instances && exec seance events`)
	first := echoer(l, "first")
	events := l.Start("unshare", "--map-root-user", "./confined")
	events.Await(`"name":"first"`)
	first.hook("approval-request", "")
	l.Run("SEANCE_NAME=brief", "hermes", "true")
	l.Until("both", func() bool {
		return strings.Contains(events.Output(), `"needs_input"`) && strings.Contains(events.Output(), `"name":"brief","state":"exited"`)
	}, events.Output)
}
