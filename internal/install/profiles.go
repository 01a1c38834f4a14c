package install

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"seance/internal/hermes"
)

// pluginsFor returns the status plugin, and the Headroom one if it is wanted or already there.
func pluginsFor(p hermes.Profile, headroom bool) []Plugin {
	plugins := []Plugin{{StatusPlugin, p}}
	if tool := (Plugin{HeadroomPlugin, p}); headroom || tool.Installed() {
		plugins = append(plugins, tool)
	}
	return plugins
}

// InstallPlugins installs and enables the plugins in one profile.
func (in *Installer) InstallPlugins(p hermes.Profile, headroom bool) {
	in.locked(p, func() {
		for _, plugin := range pluginsFor(p, headroom) {
			// The user may have turned the Headroom tool off since; only asking again overrides that.
			if !in.fault(in.writePlugin(plugin)) && (headroom || plugin.Name == StatusPlugin) {
				in.enable(plugin)
			}
		}
	})
}

// UninstallPlugins takes back what InstallPlugins did, in the opposite order.
func (in *Installer) UninstallPlugins(p hermes.Profile) {
	for _, plugin := range slices.Backward(pluginsFor(p, false)) {
		if !plugin.Installed() {
			continue
		}
		in.locked(p, func() {
			kept := plugin.receipt()
			for _, edit := range slices.Backward(kept.Edits) {
				in.fault(in.undo(p, edit))
			}
			in.fault(in.removePlugin(plugin, kept))
		})
	}
}

// locked keeps other installers out of the profile, but never waits long for one.
func (in *Installer) locked(p hermes.Profile, work func()) {
	const patience = 10 * time.Second
	if in.Preview != nil {
		work()
		return
	}
	if err := os.MkdirAll(p.Home, 0o700); err != nil {
		in.fault(fmt.Errorf("cannot create Hermes's home: %w", err))
		return
	}
	home, err := os.Open(p.Home)
	if err != nil {
		in.fault(fmt.Errorf("cannot open Hermes's home: %w", err))
		return
	}
	defer home.Close()
	busy := func() bool { return errors.Is(unix.Flock(int(home.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) }
	for deadline := time.Now().Add(patience); busy(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			in.fault(fmt.Errorf("cannot install into %s: another program has locked it; run `seance install` later", p.Home))
			return
		}
	}
	work()
}

// Refresh is the wrapper's check at launch. It returns what the user should be told, once:
// while the plugins are current and the config is as it last was, it parses nothing.
func Refresh(p hermes.Profile, stateDir string) []string {
	if _, err := os.Stat(p.Home); err != nil && p.Name != hermes.DefaultProfile {
		return nil // Hermes will say that there is no such profile.
	}
	key := fnv.New64a()
	key.Write([]byte(p.Home))
	stampPath := filepath.Join(stateDir, "checked", fmt.Sprintf("%x", key.Sum64()))
	if stamp, err := os.ReadFile(stampPath); err == nil && string(stamp) == stampOf(p) {
		return nil
	}
	var in Installer
	in.InstallPlugins(p, false)
	_ = writeAtomically(stampPath, []byte(stampOf(p)), nil) // Without it, the next launch checks again.
	var messages []string
	if len(in.News) > 0 {
		messages = append(messages, strings.Join(in.News, "; "))
	}
	for _, fault := range in.Faults {
		messages = append(messages, fault.Error())
	}
	return messages
}

// stampOf describes all that the check depends on.
func stampOf(p hermes.Profile) string {
	self, _ := Self()
	paths := []string{self, p.Config()}
	for _, plugin := range pluginsFor(p, false) {
		for _, name := range append(plugin.fileNames(), binaryFile) {
			paths = append(paths, filepath.Join(plugin.Dir(), name))
		}
	}
	var stamp []byte
	for _, path := range paths {
		var stat unix.Stat_t
		_ = unix.Stat(path, &stat) // A missing file has a stamp too.
		stamp = fmt.Appendf(stamp, "%d %d %d\n", stat.Ino, stat.Size, stat.Ctim.Nano())
	}
	return string(stamp)
}
