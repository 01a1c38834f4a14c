package install

import (
	"archive/zip"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seance/internal/hermes"
)

// newHome makes a throwaway home with these files, and works in it. Its bin is all of PATH.
func newHome(t *testing.T, files map[string]string) string {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(home)
	for _, name := range []string{"XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "HERMES_HOME", "HERMES_MANAGED", "ZDOTDIR"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("SHELL", "/bin/bash")
	t.Setenv("PATH", filepath.Join(home, "bin"))
	for name, content := range files {
		write(t, name, strings.ReplaceAll(content, "~", home))
	}
	return home
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, []byte(content), 0o755))
}

// contents returns each file of the home, and where each link leads.
func contents(t *testing.T) map[string]string {
	found := map[string]string{}
	must(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if target, isNoLink := os.Readlink(path); isNoLink == nil {
			found[path] = "-> " + target
		} else if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path)
			found[path] = string(content)
		}
		return err
	}))
	return found
}

func holds(t *testing.T, want map[string]string) {
	t.Helper()
	if got := contents(t); !maps.Equal(got, want) {
		t.Fatalf("the home holds\n%.2000q\nwant\n%q", got, want)
	}
}

func installAll(wrap ...string) error {
	var in Installer
	in.InstallLinks(wrap)
	in.InstallPathLines()
	in.InstallAliases()
	for _, p := range hermes.Profiles() {
		in.InstallPlugins(p, false)
	}
	return errors.Join(in.Faults...)
}

func uninstallAll() error {
	var in Installer
	in.Uninstall()
	return errors.Join(in.Faults...)
}

func fails(t *testing.T, err error, saying string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), saying) {
		t.Fatalf("got %v, want an error that says %q", err, saying)
	}
}

// The archive is a home after `seance install --headroom` of version 0.1.0.
func TestWhatTheFirstReleaseInstalledIsTakenBack(t *testing.T) {
	released, err := zip.OpenReader("testdata/home-0.1.0.zip")
	must(t, err)
	defer released.Close()
	for _, upgraded := range []bool{false, true} {
		must(t, os.CopyFS(newHome(t, nil), released))
		must(t, os.MkdirAll(".local/share/seance/bin", 0o755))
		must(t, os.Symlink("/opt/seance", ".local/share/seance/bin/hermes"))
		must(t, os.Symlink("/opt/seance", ".local/share/seance/bin/seance"))
		must(t, os.WriteFile(".hermes/plugins/seance/.DS_Store", nil, 0o600))
		if upgraded {
			must(t, installAll())
			if plugin := (Plugin{StatusPlugin, hermes.Profiles()[0]}); !plugin.Current() || len(plugin.receipt().Edits) != 1 {
				t.Fatalf("after the upgrade, the receipt is %+v", plugin.receipt())
			}
		}
		must(t, uninstallAll())
		holds(t, map[string]string{
			".bashrc":                            "alias x=y",
			".hermes/config.yaml":                "# mine\nknown_plugin_toolsets: {cli: [headroom]}\nplatform_toolsets:\n  cli: [file]\n",
			".hermes/plugins/seance/__init__.py": "# The Séance app\n",
		})
	}
}

func TestAliasesGoThroughTheWrapperAndComeBack(t *testing.T) {
	alias := func(program, profile string) string {
		return "#!/bin/sh\nexec " + program + " -p " + profile + " \"$@\"\n"
	}
	home := newHome(t, map[string]string{
		"bin/hermes": "", "other/hermes": "",
		".local/bin/early":  alias("'~/bin/hermes'", "early"),
		".local/bin/other":  alias("~/other/hermes", "other"),
		".local/bin/edited": alias("~/bin/hermes", "edited") + "# mine\n",
	})
	t.Setenv("XDG_DATA_HOME", home+"/it's mine")
	before := contents(t)
	must(t, installAll())
	installed := contents(t)
	wrapper := "'" + home + `/it'\''s mine/seance/bin/'hermes`
	for name, want := range map[string]string{"early": alias(wrapper, "early"), "other": before[".local/bin/other"], "edited": before[".local/bin/edited"]} {
		if got := installed[".local/bin/"+name]; got != want {
			t.Errorf("the alias %s is %q, want %q", name, got, want)
		}
	}
	must(t, installAll())
	holds(t, installed)

	write(t, ".local/bin/late", alias("'"+home+`/it'"'"'s mine/seance/bin/hermes'`, "late"))
	must(t, uninstallAll())
	before[".local/bin/late"] = alias(home+"/bin/hermes", "late")
	holds(t, before)
}

func TestAnEditedAliasKeepsItsEditsAndGetsItsHermesBack(t *testing.T) {
	const alias = "#!/bin/sh\nexec ~/bin/hermes -p coder \"$@\"\n"
	for _, data := range []string{"/data", "/it's $1"} {
		home := newHome(t, map[string]string{"bin/hermes": "", ".local/bin/coder": alias, ".local/bin/mine": "#!/bin/sh\nexec ~/data/seance/bin/hermes\n"})
		t.Setenv("XDG_DATA_HOME", home+data)
		edit := strings.NewReplacer("exec ", "cd /srv\nexec nice ", " -p coder", " --tui -p coder").Replace
		want := contents(t)
		want[".local/bin/coder"] = edit(want[".local/bin/coder"])
		want[".local/bin/copy"] = want[".local/bin/coder"]
		must(t, installAll())
		edited := edit(contents(t)[".local/bin/coder"])
		write(t, ".local/bin/coder", edited)
		write(t, ".local/bin/copy", edited)
		must(t, uninstallAll())
		holds(t, want)
	}
	newHome(t, map[string]string{"bin/hermes": "", ".local/bin/coder": alias})
	must(t, installAll())
	write(t, ".local/bin/coder", "#!/bin/sh\n\"$HOME/.local/share/seance/bin/hermes\" --profile coder\n")
	fails(t, uninstallAll(), "still names the wrapper")
}

func TestAClonedProfileLosesOurEntry(t *testing.T) {
	const config = "# mine\na: 1\n"
	for _, launched := range []bool{false, true} {
		newHome(t, map[string]string{".hermes/config.yaml": config})
		must(t, installAll())
		write(t, ".hermes/profiles/clone/config.yaml", contents(t)[".hermes/config.yaml"])
		write(t, ".hermes/profiles/rewritten/config.yaml", "plugins: {enabled: [seance, b]}\n")
		write(t, ".hermes/profiles/apps/config.yaml", "plugins: {enabled: [seance]}\n")
		write(t, ".hermes/profiles/apps/plugins/seance/__init__.py", "# The app's.")
		if launched {
			must(t, installAll())
		}
		must(t, uninstallAll())
		holds(t, map[string]string{
			".hermes/config.yaml": config, ".hermes/profiles/clone/config.yaml": config,
			".hermes/profiles/rewritten/config.yaml":           "plugins: {enabled: [b]}\n",
			".hermes/profiles/apps/config.yaml":                "plugins: {enabled: [seance]}\n",
			".hermes/profiles/apps/plugins/seance/__init__.py": "# The app's.",
		})
	}
}

func TestNothingIsReplacedOrRemovedThatIsNotOurs(t *testing.T) {
	newHome(t, map[string]string{".local/share/seance/bin/hermes": "my script", "bin/codex": ""})
	must(t, os.Symlink("../../../../bin/codex", ".local/share/seance/bin/codex"))
	must(t, os.Mkdir("folder", 0o755))
	must(t, os.Symlink("folder", ".bashrc"))
	before := contents(t)
	err := installAll("codex")
	fails(t, err, "bin/hermes as it is, because seance did not make it")
	fails(t, err, "bin/codex as it is")
	fails(t, err, ".bashrc unchanged, because it is not a plain file")
	must(t, uninstallAll())
	holds(t, before)
}

func TestAFileOfOursThatTheUserLinkedToIsOnlyEmptied(t *testing.T) {
	newHome(t, nil)
	must(t, installAll())
	must(t, os.Rename(".bashrc", "dotfile"))
	must(t, os.Symlink("dotfile", ".bashrc"))
	must(t, uninstallAll())
	holds(t, map[string]string{".bashrc": "-> dotfile", "dotfile": ""})
}

func TestRelativeXDGValuesAreIgnored(t *testing.T) {
	newHome(t, nil)
	t.Setenv("SHELL", "fish")
	t.Setenv("XDG_CONFIG_HOME", "relative")
	t.Setenv("XDG_DATA_HOME", "relative")
	must(t, installAll())
	if exists("relative") || !exists(".config/fish/config.fish") || !exists(".local/share/seance/bin/hermes") {
		t.Fatalf("the home holds %.60q", contents(t))
	}
}

func TestOnlyAProgramOnPathCanBeWrapped(t *testing.T) {
	newHome(t, map[string]string{"bin/codex": ""})
	must(t, CheckWrappable("codex"))
	for name, saying := range map[string]string{"": "name", "../codex": "no folder", "a\nb": "name", "seance": "own name", "..": "no such", "typo": "no such"} {
		fails(t, CheckWrappable(name), saying)
	}
}

func TestAnInstallThatFailedIsTriedAgainAndToldOnce(t *testing.T) {
	home := newHome(t, map[string]string{".hermes/plugins": "in the way"})
	launch := func() string { return strings.Join(Refresh(hermes.Profiles()[0], home+"/state"), "\n") }
	if first, second := launch(), launch(); !strings.Contains(first, "cannot write the plugin") || second != "" {
		t.Fatalf("the launches said %q and %q", first, second)
	}
	must(t, os.Remove(".hermes/plugins"))
	if mended, next := launch(), launch(); !strings.Contains(mended, "added seance") || next != "" {
		t.Fatalf("once mended, the launches said %q and %q", mended, next)
	}
}

func TestAFolderIsAnothersByItsOwnerOrThatOfTheOneAbove(t *testing.T) {
	home := newHome(t, nil)
	must(t, os.Mkdir("shared", 0o777))
	must(t, os.Chmod("shared", 0o777|fs.ModeSticky))
	me, other := os.Geteuid(), os.Geteuid()+1
	for _, test := range []struct {
		dir  string
		user int
		want bool
	}{
		{home, me, false}, {home, other, true}, {home + "/new/below", me, false}, {home + "/new/below", other, me != 0},
		{home + "/shared", other, false}, {"relative", other, false}, {"", other, false},
	} {
		if got := foreign(test.dir, test.user); got != test.want {
			t.Errorf("%q is another's for user %d: %v", test.dir, test.user, got)
		}
	}
}
