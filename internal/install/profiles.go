package install

import (
	"errors"
	"fmt"
	"os"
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
		told := len(in.News)
		before := stampOfPlugins(p)
		for _, plugin := range pluginsFor(p, headroom) {
			// The user may have turned the Headroom tool off since; only asking again overrides that.
			if !in.fault(in.writePlugin(plugin)) && (headroom || plugin.Name == StatusPlugin) {
				in.enable(plugin)
			}
		}
		if len(in.News) == told || stampOfPlugins(p) == before {
			return
		}
		if gateway, running := p.Gateway(); running {
			in.tell("the gateway (PID %d) started before this, so its turns may send no hooks until you run `%s`", gateway.PID, gateway.Restart)
		}
	})
}

// uninstallPlugins takes back what InstallPlugins did in these profiles.
func (in *Installer) uninstallPlugins(profiles []hermes.Profile) {
	var everyEdit []configEdit
	for _, p := range profiles {
		for _, plugin := range pluginsFor(p, false) {
			everyEdit = append(everyEdit, plugin.receipt().Edits...)
		}
	}
	for _, p := range profiles {
		if exists(p.Home) {
			in.locked(p, func() {
				in.uninstall(Plugin{HeadroomPlugin, p}, everyEdit)
				in.uninstall(Plugin{StatusPlugin, p}, everyEdit)
			})
		}
	}
}

func (in *Installer) uninstall(p Plugin, everyEdit []configEdit) {
	kept := p.receipt()
	edits := kept.Edits
	// A clone's config has our entries with no receipt for them, and no other plugin that they could mean.
	noOtherPlugin := kept.Backup == "" && (p.Installed() || !exists(p.Dir()))
	if config, err := in.readConfig(p.Profile); err == nil && config.Enabled(p.Name) && noOtherPlugin && p.Profile.Name != hermes.DefaultProfile {
		edits = append(inheritedEdits(p, everyEdit), edits...)
	}
	undone := map[string]bool{}
	for _, edit := range slices.Backward(edits) {
		if list := strings.Join(edit.Path, "."); !undone[list] {
			undone[list] = true
			in.fault(in.undo(p.Profile, edit))
		}
	}
	if p.Installed() {
		in.fault(in.removePlugin(p, kept))
	}
}

// inheritedEdits returns the edits that a clone may have been copied with, the least exact first.
func inheritedEdits(p Plugin, everyEdit []configEdit) []configEdit {
	edits := []configEdit{{Path: hermes.EnabledList(), Name: p.Name}}
	for _, edit := range everyEdit {
		if edit.Name == p.Name || edit.Name == HeadroomToolset && p.Name == HeadroomPlugin {
			edit.CreatedFile = false
			edits = append(edits, edit)
		}
	}
	return edits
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
