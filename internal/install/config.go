package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"seance/internal/hermes"
	"seance/internal/yamledit"
)

const headroomToolset = "headroom"

var (
	enabledList  = []string{"plugins", "enabled"}
	disabledList = []string{"plugins", "disabled"}
)

// Config is a profile's config.yaml.
type Config struct {
	*yamledit.Document
	source []byte // Nil if there is no file.
}

// ReadConfig reads a profile's config, which is empty if there is none.
func ReadConfig(p hermes.Profile) (Config, error) { return new(Installer).readConfig(p) }

func (in *Installer) readConfig(p hermes.Profile) (Config, error) {
	source, err := in.read(p.Config())
	if err != nil {
		return Config{}, err
	}
	document, err := yamledit.Parse(source)
	return Config{document, source}, err
}

// Enabled reports whether plugins.enabled has the plugin.
func (c Config) Enabled(plugin string) bool { return c.Lists(enabledList, plugin) }

// Disabled reports whether plugins.disabled, which wins, has the plugin.
func (c Config) Disabled(plugin string) bool { return c.Lists(disabledList, plugin) }

// HidingHeadroom returns the platforms on which Hermes would not offer the Headroom tool: it
// knows the toolset there, and was not told to use it.
func (c Config) HidingHeadroom() []string {
	value, _ := c.Get("known_plugin_toolsets")
	known, _ := value.(map[string]any)
	var platforms []string
	for platform := range known {
		if c.Lists([]string{"known_plugin_toolsets", platform}, headroomToolset) && !c.Lists([]string{"platform_toolsets", platform}, headroomToolset) {
			platforms = append(platforms, platform)
		}
	}
	slices.Sort(platforms)
	return platforms
}

// enable lists the plugin in the config, or says how to.
func (in *Installer) enable(p Plugin) {
	config, err := in.readConfig(p.Profile)
	switch {
	case err != nil:
		in.fault(leftAlone(p, enabledList, p.Name, err))
		return
	case config.Disabled(p.Name):
		in.tell("left %s off, because plugins.disabled in %s lists it", p.Name, p.Profile.Config())
		return
	case !config.Enabled(p.Name) && awaitsMigration(p, config):
		in.fault(fmt.Errorf("left %s unchanged: it is from an older Hermes, and enabling %s now would turn your other plugins off; run `%s`, which enables them all",
			p.Profile.Config(), p.Name, p.Profile.Command("config migrate")))
		return
	}
	in.fault(in.addToList(p, enabledList, p.Name))
	if p.Name != HeadroomPlugin {
		return
	}
	for _, platform := range config.HidingHeadroom() {
		path := []string{"platform_toolsets", platform}
		if toolsets, _ := config.Get(path...); toolsets == nil {
			// A list with only our toolset would take the default ones away.
			in.fault(fmt.Errorf("the Headroom tool is hidden on %s; turn it on with `%s`", platform, p.Profile.Command("tools")))
		} else {
			in.fault(in.addToList(p, path, headroomToolset))
		}
	}
}

// awaitsMigration reports whether Hermes has yet to enable the plugins that are installed, which
// it does once, and only if plugins.enabled does not exist.
func awaitsMigration(p Plugin, config Config) bool {
	const pluginsBecameOptIn = 21
	written, _ := config.Get("_config_version")
	version, _ := strconv.Atoi(fmt.Sprint(written))
	if _, listed := config.Get(enabledList...); listed || config.source == nil || version >= pluginsBecameOptIn {
		return false
	}
	entries, _ := os.ReadDir(filepath.Dir(p.Dir()))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		name := entry.Name()
		manifests, _ := fs.Glob(os.DirFS(filepath.Join(filepath.Dir(p.Dir()), name)), "plugin.y*ml")
		return len(manifests) > 0 && name != StatusPlugin && name != HeadroomPlugin && !config.Disabled(name)
	})
}

func (in *Installer) addToList(p Plugin, path []string, name string) error {
	config, err := in.readConfig(p.Profile)
	if err == nil && config.Lists(path, name) {
		return nil
	}
	var result []byte
	var edit yamledit.Edit
	if err == nil {
		result, edit, err = config.Add(path, name)
	}
	if err == nil {
		err = in.rewriteConfig(p.Profile, config.source, result)
	}
	if err != nil {
		return leftAlone(p, path, name, err)
	}
	in.tell("added %s to %s in %s", name, strings.Join(path, "."), p.Profile.Config())
	if in.Preview != nil {
		return nil
	}
	kept := p.receipt()
	kept.Edits = slices.DeleteFunc(kept.Edits, func(earlier configEdit) bool { return slices.Equal(earlier.Path, path) })
	kept.Edits = append(kept.Edits, configEdit{path, name, edit, config.source == nil})
	return p.keep(kept)
}

func leftAlone(p Plugin, path []string, name string, cause error) error {
	return fmt.Errorf("left %s unchanged, because %w; to finish, add the line `- %s` under %s there",
		p.Profile.Config(), cause, name, strings.Join(path, "."))
}

func (in *Installer) rewriteConfig(p hermes.Profile, before, after []byte) error {
	if _, err := os.Stat(filepath.Join(p.Home, ".managed")); err == nil || strings.TrimSpace(os.Getenv("HERMES_MANAGED")) != "" {
		return errors.New("it is managed by a package manager")
	}
	return in.rewrite(p.Config(), before, after)
}

// undo takes back one edit of ours, if it is still there.
func (in *Installer) undo(p hermes.Profile, edit configEdit) error {
	config, err := in.readConfig(p)
	if err == nil && !config.Lists(edit.Path, edit.Name) {
		return nil
	}
	var result []byte
	if err == nil {
		result, err = config.Remove(edit.Path, edit.Name, edit.Edit)
	}
	if err == nil {
		if result = append([]byte{}, result...); len(result) == 0 && edit.CreatedFile {
			result = nil
		}
		err = in.rewriteConfig(p, config.source, result)
	}
	list := strings.Join(edit.Path, ".")
	if err != nil {
		return fmt.Errorf("left %s unchanged, because %w; to finish, take %s out of %s there", p.Config(), err, edit.Name, list)
	}
	in.tell("took %s out of %s in %s", edit.Name, list, p.Config())
	return nil
}
