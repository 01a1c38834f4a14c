package hermes

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"seance/internal/yamledit"
)

// Config is a profile's config.yaml.
type Config struct{ *yamledit.Document }

// EnabledList returns the path of the list that a plugin must be in to load.
func EnabledList() []string { return []string{"plugins", "enabled"} }

// ToolsetList returns the path of the list of toolsets that a platform offers.
func ToolsetList(platform string) []string { return []string{"platform_toolsets", platform} }

// Enabled reports whether plugins.enabled has the plugin.
func (c Config) Enabled(plugin string) bool { return c.Lists(EnabledList(), plugin) }

// Disabled reports whether plugins.disabled, which wins, has the plugin.
func (c Config) Disabled(plugin string) bool { return c.Lists([]string{"plugins", "disabled"}, plugin) }

// BaseURL returns the address at which Hermes reaches its model, or "".
func (c Config) BaseURL() string {
	value, _ := c.Get("model", "base_url")
	address, _ := value.(string)
	return address
}

// IsolatesPlugins reports whether newer Hermes runs plugins in a process of their own.
func (c Config) IsolatesPlugins() bool { return c.word("plugins", "isolation") == "host" }

// NotesTerminals reports whether the classic UI writes the file that BreadcrumbPath names.
func (c Config) NotesTerminals() bool {
	return !slices.Contains([]string{"false", "no", "off", "0"}, c.word("session", "terminal_continue"))
}

func (c Config) word(path ...string) string {
	value, _ := c.Get(path...)
	return strings.ToLower(strings.TrimSpace(fmt.Sprint(value)))
}

// Hiding returns the platforms on which Hermes would not offer a plugin's toolset: it knows the
// toolset there, and was not told to use it.
func (c Config) Hiding(toolset string) []string {
	value, _ := c.Get("known_plugin_toolsets")
	known, _ := value.(map[string]any)
	var platforms []string
	for platform := range known {
		if c.Lists([]string{"known_plugin_toolsets", platform}, toolset) && !c.Lists(ToolsetList(platform), toolset) {
			platforms = append(platforms, platform)
		}
	}
	slices.Sort(platforms)
	return platforms
}

// AwaitingMigration returns the profile's plugins that Hermes has yet to enable, which it does
// once, and only if plugins.enabled does not exist.
func (c Config) AwaitingMigration(p Profile) []string {
	const pluginsBecameOptIn = 21
	written, _ := c.Get("_config_version")
	version, _ := strconv.Atoi(fmt.Sprint(written))
	if _, listed := c.Get(EnabledList()...); listed || version >= pluginsBecameOptIn {
		return nil
	}
	var plugins []string
	manifests, _ := fs.Glob(os.DirFS(p.Plugins()), "*/plugin.y*ml")
	for _, manifest := range manifests {
		if name := filepath.Dir(manifest); !c.Disabled(name) {
			plugins = append(plugins, name)
		}
	}
	return plugins
}

// Plugins returns the folder of the profile's plugins.
func (p Profile) Plugins() string { return filepath.Join(p.Home, "plugins") }

// Managed reports whether a package manager owns the profile's config, which must not be edited.
func (p Profile) Managed() bool {
	_, err := os.Stat(filepath.Join(p.Home, ".managed"))
	return err == nil || strings.TrimSpace(os.Getenv("HERMES_MANAGED")) != ""
}
