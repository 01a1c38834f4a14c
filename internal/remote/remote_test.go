package remote

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestArgumentsSurviveTheFarShell(t *testing.T) {
	args := []string{"send", "--", "a b", "'$(x)'\n`y`", ""}
	words := Call{Host: "-far", Args: args}.command(t.Context()).Args
	if words[len(words)-3] != "--" {
		t.Errorf("the host could pass for an option: %q", words)
	}
	script := words[len(words)-1]
	got, err := Arguments(strings.TrimSuffix(script[strings.LastIndexByte(script, ' ')+1:], "'"))
	if err != nil || !slices.Equal(got, args) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTheEndOfInputSaysThatTheCallerHasGone(t *testing.T) {
	ctx, input, err := Input(context.Background(), strings.NewReader("3\nabc"))
	if got, _ := io.ReadAll(input); err != nil || string(got) != "abc" {
		t.Fatalf("got %q, %v", got, err)
	}
	<-ctx.Done()
}

func TestSharingIsLeftToAUserWhoConfiguredIt(t *testing.T) {
	config := filepath.Join(t.TempDir(), "ssh config")
	log := "OpenSSH_9.2p1\r\ndebug1: Reading configuration data " + config + "\r\n"
	for content, want := range map[string]bool{
		"Host far\n  User me\n":                   false,
		"# ControlMaster no\n":                    false,
		"Host other\n  ControlMaster auto\n":      false,
		"Host far\n  ControlMaster no\n":          true,
		"Host far\n\tcontrolpath=none\nUser me\n": true,
	} {
		if err := os.WriteFile(config, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := userDecides("host far\ncontrolmaster false\n", log); got != want {
			t.Errorf("with %q, the user decides: %v", content, got)
		}
	}
	if !userDecides("host far\ncontrolpath /home/me/.ssh/far\n", "") {
		t.Error("the user's own socket was passed over")
	}
}

func TestTheSocketsFolderIsShortAndPrivate(t *testing.T) {
	root, err := os.MkdirTemp("/tmp", "ssh")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	parent := func(name string) string {
		if err := os.Mkdir(filepath.Join(root, name), 0o700); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(root, name)
	}
	good, open, linked := parent("good"), parent("open"), parent("linked")
	folder := socketFolder(good)
	if err := os.Chmod(socketFolder(open), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(folder, filepath.Join(linked, filepath.Base(folder))); err != nil {
		t.Fatal(err)
	}
	unfit := []string{"", "relative", parent(strings.Repeat("x", 60)), parent("100%"), open, linked, filepath.Join(root, "missing")}
	if got := socketFolder(unfit...); got != "" {
		t.Errorf("%s was taken", got)
	}
	if got := socketFolder(append(unfit, good)...); got != folder || filepath.Dir(got) != good {
		t.Errorf("got %q, want a folder in %s", got, good)
	}
}
