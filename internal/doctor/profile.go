package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"seance/hooks"
	"seance/internal/config"
	"seance/internal/headroom"
	"seance/internal/hermes"
	"seance/internal/install"
)

// checkProfile reports whether the profile has a use for the Headroom proxy.
func (r *report) checkProfile(ctx context.Context, p hermes.Profile, program string, settings config.Settings) bool {
	hermesConfig, err := install.ReadConfig(p)
	if err != nil {
		r.add("config", Fault, editCommand(p.Config()), "cannot read %s: %v", p.Config(), err)
		return false
	}
	var plugins []install.Plugin
	if settings.HermesHooks {
		plugins = append(plugins, install.Plugin{Name: install.StatusPlugin, Profile: p})
	}
	baseURL, _ := hermesConfig.Get("model", "base_url")
	proxied := hooks.SameServer(fmt.Sprint(baseURL), settings.HeadroomURL)
	tool := install.Plugin{Name: install.HeadroomPlugin, Profile: p}
	if hidden := hermesConfig.HidingHeadroom(); tool.Installed() && len(hidden) > 0 {
		r.add("headroom-tool", Warning, "seance install --headroom", "Hermes hides the Headroom tool on %s", strings.Join(hidden, ", "))
	}
	if tool.Installed() {
		plugins = append(plugins, tool)
	} else if proxied {
		r.add("headroom-tool", Warning, "seance install --headroom", "Hermes goes through Headroom, but lacks seance's tool to read its markers")
	}
	probed := ""
	for _, plugin := range plugins {
		if !r.checkPlugin(plugin, hermesConfig) || program == "" {
			continue
		}
		if probed == "" {
			probed = probe(ctx, program, p)
		}
		r.checkLoading(plugin, probed)
	}
	r.checkGateway(p, plugins)
	return proxied
}

func (r *report) checkPlugin(plugin install.Plugin, hermesConfig install.Config) bool {
	mend := "seance install"
	if plugin.Name == install.HeadroomPlugin {
		mend += " --headroom"
	}
	_, missing := os.Stat(plugin.Binary())
	switch {
	case hermesConfig.Disabled(plugin.Name):
		r.add("plugin", Fault, plugin.Profile.Command("plugins enable "+plugin.Name), "plugins.disabled lists %s", plugin.Name)
	case !plugin.Installed():
		r.add("plugin", Fault, mend, "%s is not installed", plugin.Name)
	case !plugin.Current():
		r.add("plugin", Fault, mend, "%s is outdated, or was changed", plugin.Name)
	case missing != nil:
		r.add("plugin", Fault, mend, "%s runs %s, which is gone", plugin.Name, plugin.Binary())
	case !hermesConfig.Enabled(plugin.Name):
		r.add("plugin", Fault, mend, "plugins.enabled does not list %s", plugin.Name)
	default:
		r.add("plugin", OK, "", "%s is current and enabled", plugin.Name)
		return true
	}
	return false
}

// probe has Hermes load its plugins, and returns what it printed. Hermes loads them to look for
// a command that it does not know, and then only complains.
func probe(ctx context.Context, program string, p hermes.Profile) string {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, program, "-p", p.Name, "seance-probe")
	command.Env = append(os.Environ(), "SEANCE_PROBE=1", "HERMES_HOME="+p.Home)
	command.WaitDelay = time.Second
	output, _ := command.CombinedOutput()
	return string(output) + "\n"
}

func (r *report) checkLoading(plugin install.Plugin, probed string) {
	switch {
	case strings.Contains(probed, "seance-probe: loaded "+plugin.Name+"\n"):
		r.add("loading", OK, "", "Hermes loads %s", plugin.Name)
	case os.Getenv("HERMES_SAFE_MODE") != "":
		r.add("loading", Fault, "unset HERMES_SAFE_MODE", "Hermes does not load %s in safe mode", plugin.Name)
	default:
		r.add("loading", Fault, "HERMES_PLUGINS_DEBUG=1 "+plugin.Profile.Command("seance-probe"), "Hermes does not load %s; this command shows why", plugin.Name)
	}
}

// checkGateway looks for a gateway that started before its plugins were written.
func (r *report) checkGateway(p hermes.Profile, plugins []install.Plugin) {
	var gateway struct{ PID int32 }
	if content, err := os.ReadFile(filepath.Join(p.Home, "gateway.pid")); err != nil || json.Unmarshal(content, &gateway) != nil {
		return
	}
	running := &process.Process{Pid: gateway.PID}
	started, err := running.CreateTime()
	if command, _ := running.Cmdline(); err != nil || !strings.Contains(command, "gateway") {
		return
	}
	// The start is known to two seconds, and Hermes takes about as long to reach its plugins.
	loaded := time.UnixMilli(started).Add(2 * time.Second)
	for _, plugin := range plugins {
		if plugin.ChangedAt().After(loaded) {
			r.add("gateway", Fault, p.Command("gateway restart"), "the gateway (PID %d) started before %s was installed or updated", gateway.PID, plugin.Name)
			return
		}
	}
	r.add("gateway", OK, "", "the gateway (PID %d) needs no restart", gateway.PID)
}

// checkProxy asks only an address that is in use, or that the user's tool would ask.
func (r *report) checkProxy(ctx context.Context, settings config.Settings, needed bool) {
	wanted := needed
	for _, p := range hermes.Profiles() {
		wanted = wanted || install.Plugin{Name: install.HeadroomPlugin, Profile: p}.Installed()
	}
	if !wanted {
		return
	}
	proxy := headroom.Proxy(settings.HeadroomURL)
	switch saved, err := proxy.TokensSaved(ctx); {
	case err == nil:
		r.add("headroom", OK, "", "the proxy at %s is up; %d tokens saved", proxy, saved)
	case needed:
		r.add("headroom", Fault, "headroom proxy", "%v", err)
	default:
		r.add("headroom", Warning, "headroom proxy", "%v", err)
	}
}
