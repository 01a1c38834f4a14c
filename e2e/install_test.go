//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"seance/internal/doctor"
	"seance/internal/lab"
	"seance/status"
)

const configPath = ".hermes/config.yaml"

// snapshot describes every file and link in the home, less the history.
func snapshot(l *lab.Lab) string {
	return l.Run("sh", "-c", `find . -path ./.local/state -prune -o -type l -printf '%p -> %l\n' -o -type f -printf '%p %m ' -exec cksum {} \; | sort`)
}

func addNeighbour(l *lab.Lab, home string) {
	l.Write(home+"/plugins/neighbour/plugin.yaml", "name: neighbour\nkind: standalone\n")
	l.Write(home+"/plugins/neighbour/__init__.py", "def register(ctx):\n    print('neighbour loaded')\n")
}

func TestEveryFormOfConfigLoadsThePluginAndComesBack(t *testing.T) {
	t.Parallel()
	const version = "_config_version: 33\n"
	for name, config := range map[string]string{
		"block list":       version + "plugins:\n  enabled:\n    - neighbour\nother: 1\n",
		"unindented list":  version + "plugins:\n  enabled:\n  - neighbour\n  disabled: []\n",
		"flow list":        version + "plugins:\n  enabled: [ 'neighbour', ]  # why\n",
		"flow map":         version + `"plugins": {disabled: [x], "enabled": ["neighbour"]}` + "\n",
		"comments":         "# top\n" + version + "plugins: # a\n# b\n  enabled: # c\n    # d\n    - \"neighbour\" # e\n    # - seance\n# f\n",
		"CRLF and a BOM":   "\uFEFF_config_version: 33\r\nplugins:\r\n  enabled:\r\n    - neighbour\r\n",
		"no final newline": version + "plugins:\n  enabled:\n    - neighbour",
		"enabled empty":    version + "plugins:\n  enabled:\nother: 1\n",
		"enabled []":       version + "plugins:\n  enabled: []\n",
		"plugins empty":    "plugins:\n" + version,
		"plugins absent":   version,
	} {
		t.Run(name, func(t *testing.T) {
			l := withHermes(t)
			l.Write(configPath, config)
			addNeighbour(l, ".hermes")
			l.Run("seance", "install", "--no-modify-path")
			loaded := l.Try("SEANCE_PROBE=1", l.HermesBin+"/hermes", "seance-probe")
			contains(t, loaded.Stderr, "loaded seance")
			equal(t, "whether the neighbour loads", strings.Contains(loaded.Stdout, "neighbour loaded"), strings.Contains(config, "neighbour"))
			l.Run("seance", "uninstall")
			equal(t, "the config", l.Read(configPath), config)
		})
	}
}

func TestWithNoConfigHermesStillOffersItsSetUp(t *testing.T) {
	l := withHermes(t)
	l.Check(os.RemoveAll(l.HermesHome))
	terminal := l.Start("hermes")
	terminal.Await("Run setup now?")
	contains(t, l.Run("seance", "doctor"), "Hermes loads seance", "Hermes Agent v0.", "the process, hooks")
	l.Run("seance", "uninstall")
	equal(t, "whether there is a config", l.Exists(configPath), false)
}

func TestAConfigThatCannotBeEditedSafelyIsLeftAlone(t *testing.T) {
	t.Parallel()
	for cause, test := range map[string]struct{ config, setUp string }{
		"not valid YAML: line 2": {"a: 1\n\tb: 2\n", ":"},
		"anchor":                 {"mine: &list [a]\nplugins: {enabled: *list}\n", ":"},
		"shares an anchor":       {"plugins:\n  enabled: &list [a]\nmine: *list\n", ":"},
		"not a list":             {"plugins: {enabled: neighbour}\n", ":"},
		"read-only":              {"a: 1\n", "chmod 444 " + configPath},
		"managed":                {"a: 1\n", "touch .hermes/.managed"},
		"hard links":             {"a: 1\n", "ln " + configPath + " twin"},
	} {
		t.Run(cause, func(t *testing.T) {
			l := standIn(t)
			l.Write(configPath, test.config)
			l.Run("sh", "-c", test.setUp)
			first := l.Try("hermes", "echo", "started")
			contains(t, first.Stderr, cause, "`- seance` under plugins.enabled")
			equal(t, "Hermes's output", first.Stdout, "started\n")
			equal(t, "the second launch", l.Try("hermes", "true"), lab.Result{})
			exits(t, l.Try("seance", "install", "--no-modify-path"), 1, cause)
			equal(t, "the config", l.Read(configPath), test.config)
		})
	}
}

func TestNoPluginIsTurnedOnOrOffAgainstTheUsersWill(t *testing.T) {
	l := withHermes(t)
	l.Write(configPath, "plugins: {disabled: [seance]}\n")
	exits(t, l.Try("seance", "install", "--no-modify-path"), 0, "plugins.disabled")
	equal(t, "the config", l.Read(configPath), "plugins: {disabled: [seance]}\n")

	l.Write(configPath, "_config_version: 20\n")
	addNeighbour(l, ".hermes")
	exits(t, l.Try("seance", "install", "--no-modify-path"), 1, "hermes config migrate")
	l.Run("hermes", "config", "migrate")
	loaded := l.Try("SEANCE_PROBE=1", "hermes", "seance-probe")
	contains(t, loaded.Stdout+loaded.Stderr, "loaded seance", "neighbour loaded")
}

func TestTwentyWrappersAtOnceEditALinkedConfigOnce(t *testing.T) {
	l := standIn(t)
	l.Write("dotfiles/hermes.yaml", "# mine\nplugins: {enabled: [a]}\n")
	l.Run("sh", "-c", "mkdir .hermes; ln -s ../dotfiles/hermes.yaml "+configPath+"; chmod 640 dotfiles/*; chown 12345:12345 dotfiles/* || true")
	describe := func() string { return l.Run("sh", "-c", "ls -n dotfiles | cut -d' ' -f1-4; readlink "+configPath) }
	before := describe()
	var launches []func() lab.Result
	for range 20 {
		launches = append(launches, l.Begin("", "hermes", "true"))
	}
	said := ""
	for _, wait := range launches {
		said += wait().Stderr
	}
	equal(t, "the notices", strings.Count(said, "\n"), 1)
	equal(t, "the config", l.Read(configPath), "# mine\nplugins: {enabled: [a, seance]}\n")
	equal(t, "its mode, owner and link", describe(), before)
}

func TestTheWrapperFollowsHermessChoiceOfProfile(t *testing.T) {
	l := withHermes(t)
	for _, home := range []string{".hermes/profiles/a", ".hermes/profiles/b", "elsewhere/profiles/c"} {
		l.Write(home+"/config.yaml", "_config_version: 33\n")
	}
	l.Write(".hermes/active_profile", "b\n")
	for _, argv := range [][]string{
		{"hermes"}, {"hermes", "-p", "a"}, {"hermes", "--profile=default"}, {"HERMES_HOME=" + l.Path(".hermes/profiles/a"), "hermes"},
		{"HERMES_HOME=" + l.Path("elsewhere"), "hermes"}, {"HERMES_HOME=" + l.Path("elsewhere"), "hermes", "--profile", "c"},
	} {
		l.Run("sh", "-c", "rm -rf .hermes/plugins .hermes/profiles/*/plugins elsewhere/plugins elsewhere/profiles/*/plugins")
		// Hermes can load the one plugin only if it chose the same profile.
		contains(t, l.Try(slices.Concat([]string{"SEANCE_PROBE=1"}, argv, []string{"seance-probe"})...).Stderr, "loaded seance")
		equal(t, "the plugins installed", strings.Count(l.Run("find", l.Home, "-name", "seance-receipt.json"), "\n"), 1)
	}
	l.Try("hermes", "-p", "typo", "seance-probe")
	equal(t, "whether a mistyped profile was created", l.Exists(".hermes/profiles/typo"), false)
}

func TestUninstallTakesBackAllThatInstallDid(t *testing.T) {
	l := standIn(t)
	l.Env["SHELL"] = "/bin/zsh"
	l.Write(".bashrc", "alias x=y")
	l.Write(".config/fish/config.fish", "# mine\r\n")
	l.Write(configPath, "plugins: {enabled: [seance]}\nknown_plugin_toolsets: {cli: [headroom]}\nplatform_toolsets:\n  cli: [file]\n")
	l.Write(".hermes/plugins/seance/__init__.py", "# The Séance app's.\n")
	l.Write(".hermes/plugins/headroom_retrieve/__init__.py", "# Headroom's own.\n")
	l.Write(".hermes/profiles/coder/config.yaml", "")
	before := snapshot(l)

	contains(t, l.Run("seance", "install", "--headroom", "--dry-run"), "+export PATH=", "+  cli: [file, headroom]", "+    - headroom_retrieve")
	equal(t, "the home after a dry run", snapshot(l), before)

	contains(t, l.Run("seance", "install", "--headroom"), "someone else wrote", "Restart")
	contains(t, l.Run("sh", "-c", "cat .hermes/seance-backups/*/*"), "The Séance app's", "Headroom's own")
	contains(t, l.Read(".hermes/profiles/coder/config.yaml"), "seance", "headroom_retrieve")
	installed := snapshot(l)
	equal(t, "a second install", l.Run("seance", "install", "--headroom"), "Nothing to change.\n")
	equal(t, "the first launch", l.Try("hermes", "true"), lab.Result{})
	equal(t, "the home after both", snapshot(l), installed)

	l.Run("seance", "uninstall", "--dry-run")
	equal(t, "the home after a dry run", snapshot(l), installed)
	contains(t, l.Run("seance", "uninstall"), "Kept the history")
	equal(t, "the home after uninstalling", snapshot(l), before)
	equal(t, "the history", len(l.PS("-a")), 1)
	l.Run("seance", "uninstall", "--purge")
	equal(t, "whether the history is there", l.Exists(".local/state/seance"), false)
}

func TestTheWrapperKeepsBothPluginsCurrent(t *testing.T) {
	l := standIn(t)
	l.Run("seance", "install", "--headroom", "--no-modify-path")
	l.Run("hermes", "true")
	for _, plugin := range []string{"seance", "headroom_retrieve"} {
		file := ".hermes/plugins/" + plugin + "/__init__.py"
		ours := l.Read(file)
		l.Write(file, "# Someone else's "+plugin)
		contains(t, l.Try("hermes", "true").Stderr, "someone else wrote")
		equal(t, "the plugin", l.Read(file), ours)
		contains(t, l.Run("sh", "-c", "cat .hermes/seance-backups/*/__init__.py"), "Someone else's "+plugin)
	}
	l.Run("seance", "uninstall")
	equal(t, "whether there is a config", l.Exists(configPath), false)
}

func TestDoctorNamesEachFaultAndItsFixWorks(t *testing.T) {
	l := withHermes(t)
	l.Env["SHELL"] = "/bin/bash"
	faults := func(variables ...string) map[string]doctor.Finding {
		result := l.Try(append(variables, l.Bin+"/seance", "doctor", "--json")...)
		var findings []doctor.Finding
		l.Check(json.Unmarshal([]byte(result.Stdout), &findings))
		found := map[string]doctor.Finding{}
		for _, finding := range findings {
			if finding.Status == doctor.Fault {
				found[finding.Check] = finding
			}
		}
		equal(t, "the exit code", result.Code, min(len(found), 1))
		return found
	}
	l.Write(".config/seance/config.toml", "hermes-hook = false\n[notify]\ncommand = ['nowhere']\n[font]\nsize = 9\n")
	found := faults("PATH=" + l.HermesBin + ":" + l.Bin)
	contains(t, found["wrapper"].Message, "not first")
	equal(t, "the typo", found["settings"].Message, `unknown setting "hermes-hook"; did you mean "hermes-hooks"?`)
	contains(t, found["notify-command"].Message, "nowhere")
	l.Write(".config/seance/config.toml", "")

	l.Run("sh", "-c", found["plugin"].Fix)
	equal(t, "the faults", len(faults()), 0)
	equal(t, "the fix for safe mode", faults("HERMES_SAFE_MODE=1")["loading"].Fix, "unset HERMES_SAFE_MODE")
	l.Run(l.HermesBin+"/hermes", "plugins", "disable", "seance")
	l.Run("sh", "-c", faults()["plugin"].Fix)
	equal(t, "the faults", len(faults()), 0)
}

func TestReplacingTheBinaryDisturbsNoSession(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		replace := "cp " + l.Bin + "/seance own/next && mv own/next own/seance"
		l.Run("sh", "-c", "mkdir own && ln -s seance own/hermes && "+replace)
		l.Env["PATH"] = l.Path("own") + ":" + l.Env["PATH"]
		s := l.Hermes("work", ui)
		s.Submit("do hold first")
		l.Run("sh", "-c", replace)
		equal(t, "a new launch", strings.Contains(l.Try("hermes", "no-such-command").Stderr, "seance:"), false)
		l.Model.Open("first")
		ends(t, s, status.Completed, "running idle")
		equal(t, "the next reply", l.Run("seance", "send", "--wait", "work", "do say still here"), "still here\n")
	})
}
