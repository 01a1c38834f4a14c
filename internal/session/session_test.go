package session

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"seance/internal/config"
	"seance/internal/control"
	"seance/internal/store"
)

func TestBranch(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"plain/.git/HEAD":                   "ref: refs/heads/feature/x\n",
		"plain/deep/er/file":                "",
		"plain/.git/worktrees/second/HEAD":  "ref: refs/heads/second\r\n",
		"relative/.git":                     "gitdir: ../plain/.git/worktrees/second\n",
		"absolute/.git":                     "gitdir: " + root + "/plain/.git/worktrees/second\n",
		"plain/detached/.git/HEAD":          strings.Repeat("a", 40) + "\n",
		"reftable/.git/HEAD":                "ref: refs/heads/.invalid\n",
		"hostile/.git/HEAD":                 "ref: refs/heads/a\x1b[2Jb\n",
		"blocking/.git/not a HEAD but near": "",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Mkfifo(root+"/blocking/.git/HEAD", 0o600); err != nil {
		t.Fatal(err)
	}
	for folder, want := range map[string]string{
		"plain": "feature/x", "plain/deep/er": "feature/x", "relative": "second", "absolute": "second",
		"plain/detached": "", "reftable": "", "hostile": "a [2Jb", "blocking": branchOf(root),
	} {
		if got := branchOf(filepath.Join(root, folder)); got != want {
			t.Errorf("%s is on %q, want %q", folder, got, want)
		}
	}
}

func TestWhoMayApprove(t *testing.T) {
	for _, test := range []struct{ inSession, inThisOne, agentsMay, allowed bool }{
		{false, false, false, true}, {true, false, false, false}, {true, false, true, true}, {true, true, true, false},
	} {
		if err := verdictOn(test.inSession, test.inThisOne, test.agentsMay); (err == nil) != test.allowed {
			t.Errorf("%+v gave %v", test, err)
		}
	}
}

func TestARecoveredPanicIsJournalledAndQuotesNothing(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	sessions, err := store.Open()
	if err != nil {
		t.Fatal(err)
	}
	s := NewProgram(sessions, config.Settings{}, "sleep")
	if err := s.Open(); err != nil {
		t.Fatal(err)
	}
	s.Begin(os.Getpid(), 0)
	var none []int
	s.guarded(func() { _ = none[len(s.id)] })()
	s.guarded(func() { panic("a secret") })()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if _, err := control.Call(ctx, s.Folder(), control.Request{Op: control.Rename, Text: "survivor"}); err != nil {
		t.Fatal(err)
	}
	s.End(new(0), false)

	ended, err := sessions.Find("survivor")
	if err != nil {
		t.Fatal(err)
	}
	records, _ := ended.Records(10)
	notes := ""
	for _, record := range records {
		if record.Signal == "panic" {
			notes += record.Note + "\n"
		}
	}
	if !strings.Contains(notes, "index out of range") || strings.Count(notes, "session_test.go") != 2 || strings.Contains(notes, "secret") {
		t.Fatalf("the journal has %q", notes)
	}
}
