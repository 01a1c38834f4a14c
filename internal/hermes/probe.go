package hermes

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Hermes loads its plugins to look for a command that it does not know, and then only complains.
const probeCommand = "seance-probe"

// Probe holds the lines that our plugins printed while Hermes loaded them.
type Probe []string

// Probe has this Hermes load the profile's plugins.
func (p Profile) Probe(ctx context.Context, program string) Probe {
	var said Probe
	for line := range strings.Lines(p.output(ctx, time.Minute, program, append(p.choice(), probeCommand)...)) {
		if _, fact, ours := strings.Cut(line, probeCommand+": "); ours {
			said = append(said, strings.TrimSpace(fact))
		}
	}
	return said
}

// Loaded reports whether Hermes loaded the plugin.
func (p Probe) Loaded(plugin string) bool { return slices.Contains(p, "loaded "+plugin) }

// Can reports whether the plugin found the internals that a feature needs.
func (p Probe) Can(feature string) bool { return slices.Contains(p, "can "+feature) }

// FromOutside returns the probe without the internals, which an isolated plugin finds only copies of.
func (p Probe) FromOutside() Probe {
	return slices.DeleteFunc(slices.Clone(p), func(fact string) bool { return strings.HasPrefix(fact, "can ") })
}

// WhyNotLoaded returns the cause of a plugin's not loading, if it is known, and a command that
// mends or shows it.
func (p Profile) WhyNotLoaded() (cause, command string) {
	if os.Getenv("HERMES_SAFE_MODE") != "" {
		return "safe mode", "unset HERMES_SAFE_MODE"
	}
	return "", "HERMES_PLUGINS_DEBUG=1 " + p.Command(probeCommand)
}

// Version returns what this Hermes calls itself, such as "Hermes Agent v0.19.0 (2026.7.20)", or "".
func (p Profile) Version(ctx context.Context, program string) string {
	// The line comes first. Hermes then looks for an update, which takes long with no network.
	for line := range strings.Lines(p.output(ctx, 10*time.Second, program, "--version")) {
		if strings.HasPrefix(line, "Hermes") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

func (p Profile) output(ctx context.Context, limit time.Duration, program string, args ...string) string {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append(os.Environ(), "SEANCE_PROBE=1", "PYTHONUNBUFFERED=1", "HERMES_HOME="+p.Home)
	command.WaitDelay = time.Second
	output, _ := command.CombinedOutput()
	return string(output)
}
