package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func settle(t *testing.T, content string) {
	t.Setenv("SEANCE_CONFIG", filepath.Join(t.TempDir(), "config.toml"))
	t.Setenv("SEANCE_HERMES_HOOKS_DISABLED", "")
	t.Setenv("HEADROOM_PROXY_URL", "")
	if err := os.WriteFile(Path(), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestSettings(t *testing.T) {
	const usual = "http://127.0.0.1:8787"
	for content, want := range map[string]Settings{
		"": {HermesHooks: true, DesktopNotifications: true, HeadroomURL: usual},
		"\uFEFFhermes-hooks = true\r\n[behavior]\r\nhermes-hooks = false\r\ndesktop-notifications = false\r\n": {HermesHooks: true, HeadroomURL: usual},
		"agents-may-approve = true\nhosts = ['a']\njump.command = ['j']\nnotify.command = ['n']\nheadroom.url = 'u'\n[font]\nsize = 9": {
			HermesHooks: true, DesktopNotifications: true, AgentsMayApprove: true,
			Hosts: []string{"a"}, JumpCommand: []string{"j"}, NotifyCommand: []string{"n"}, HeadroomURL: "u",
		},
	} {
		settle(t, content)
		if got, err := Load(); err != nil || !reflect.DeepEqual(got, want) || Typos() != nil {
			t.Errorf("%q gave %+v, %v, %q", content, got, err, Typos())
		}
	}
}

func TestABrokenFileNamesItsLineAndAllowsNothing(t *testing.T) {
	settle(t, "agents-may-approve = true\nhosts = 'a'\n")
	if got, err := Load(); err == nil || !strings.Contains(err.Error(), "line 2") || got.AgentsMayApprove {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestTyposAndMisplacedKeysAreNamed(t *testing.T) {
	settle(t, "agents_may_approve = true\nzzz = 1\n[jump]\ncomand = []\n[font]\nhermes-hooks = false\nsize = 1\n")
	want := []string{
		`unknown setting "agents_may_approve"; did you mean "agents-may-approve"?`, `unknown setting "zzz"`,
		`unknown setting "jump.comand"; did you mean "jump.command"?`, `unknown setting "font.hermes-hooks"; did you mean "hermes-hooks"?`,
	}
	if got := Typos(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNothingLeadsIntoTheCurrentFolder(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", "relative")
	t.Setenv("HOME", "/home/me")
	if dir, _ := Dir("XDG_STATE_HOME", ".local/state"); dir != "/home/me/.local/state/seance" {
		t.Errorf("got %q", dir)
	}
	t.Setenv("HOME", "me")
	if dir, err := Dir("XDG_STATE_HOME", ".local/state"); err == nil {
		t.Errorf("got %q", dir)
	}
}
