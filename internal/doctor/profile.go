package doctor

import (
	"context"
	"os"
	"strings"
	"sync"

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
	proxied := hooks.SameServer(hermesConfig.BaseURL(), settings.HeadroomURL)
	tool := install.Plugin{Name: install.HeadroomPlugin, Profile: p}
	if hidden := hermesConfig.Hiding(install.HeadroomToolset); tool.Installed() && len(hidden) > 0 {
		r.add("headroom-tool", Warning, "seance install --headroom", "Hermes hides the Headroom tool on %s", strings.Join(hidden, ", "))
	}
	if tool.Installed() {
		plugins = append(plugins, tool)
	} else if proxied {
		r.add("headroom-tool", Warning, "seance install --headroom", "Hermes goes through Headroom, but lacks seance's tool to read its markers")
	}
	probe := sync.OnceValue(func() hermes.Probe { return p.Probe(ctx, program) })
	for _, plugin := range plugins {
		loads := r.checkPlugin(plugin, hermesConfig) && program != "" && r.checkLoading(plugin, probe())
		if plugin.Name != install.StatusPlugin || program == "" {
			continue
		}
		r.checkReach(p, hermesConfig)
		switch {
		case !loads:
			r.checkAbilities(nil)
		case hermesConfig.IsolatesPlugins():
			r.checkAbilities(probe().FromOutside())
		default:
			r.checkAbilities(probe())
		}
	}
	r.checkGateway(p, plugins)
	return proxied
}

func (r *report) checkPlugin(plugin install.Plugin, hermesConfig hermes.Config) bool {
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

func (r *report) checkLoading(plugin install.Plugin, probe hermes.Probe) bool {
	switch cause, mend := plugin.Profile.WhyNotLoaded(); {
	case probe.Loaded(plugin.Name):
		r.add("loading", OK, "", "Hermes loads %s", plugin.Name)
		return true
	case cause != "":
		r.add("loading", Fault, mend, "Hermes does not load %s in %s", plugin.Name, cause)
	default:
		r.add("loading", Fault, mend, "Hermes does not load %s; this command shows why", plugin.Name)
	}
	return false
}

// checkGateway looks for a gateway that started before its plugins were written.
func (r *report) checkGateway(p hermes.Profile, plugins []install.Plugin) {
	gateway, running := p.Gateway()
	if !running {
		return
	}
	for _, plugin := range plugins {
		if gateway.Missed(plugin.ChangedAt()) {
			r.add("gateway", Fault, gateway.Restart, "the gateway (PID %d) started before %s was installed or updated", gateway.PID, plugin.Name)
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
	saved, err := proxy.TokensSaved(ctx)
	if err == nil {
		err = proxy.CheckRetrieval(ctx)
	}
	switch {
	case err == nil:
		r.add("headroom", OK, "", "the proxy at %s can retrieve and is up; %d tokens saved", proxy, saved)
	case needed:
		r.add("headroom", Fault, "headroom proxy", "%v", err)
	default:
		r.add("headroom", Warning, "headroom proxy", "%v", err)
	}
}
