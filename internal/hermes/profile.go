package hermes

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// DefaultProfile names the profile that lives in the root itself.
const DefaultProfile = "default"

// Profile is one Hermes home, with its own config and plugins.
type Profile struct {
	Name string
	Home string
}

// ProfileAt returns the profile whose home this is.
func ProfileAt(home string) Profile {
	if filepath.Base(filepath.Dir(home)) == "profiles" {
		return Profile{filepath.Base(home), home}
	}
	return Profile{DefaultProfile, home}
}

// Config returns the path of the profile's config.yaml.
func (p Profile) Config() string { return filepath.Join(p.Home, "config.yaml") }

// Command returns a Hermes command line for this profile.
func (p Profile) Command(rest string) string {
	if p.Name == DefaultProfile {
		return "hermes " + rest
	}
	return "hermes -p " + p.Name + " " + rest
}

// homes returns the home that the environment names, and the root above all profiles.
func homes() (named, root string) {
	named, _ = filepath.Abs(cmp.Or(strings.TrimSpace(os.Getenv("HERMES_HOME")), nativeRoot()))
	return named, rootAbove(named)
}

func nativeRoot() string {
	user, _ := os.UserHomeDir()
	return filepath.Join(user, ".hermes")
}

func rootAbove(home string) string {
	switch native := nativeRoot(); {
	case strings.HasPrefix(home, native+"/"):
		return native
	case ProfileAt(home).Name != DefaultProfile:
		return filepath.Dir(filepath.Dir(home))
	}
	return home
}

// choice returns the arguments that choose the profile, once HERMES_HOME names its home. Hermes
// looks a name up from the root, so any other home inside ~/.hermes must go without.
func (p Profile) choice() []string {
	if root := rootAbove(p.Home); p.Home != root && p.Home != filepath.Join(root, "profiles", p.Name) {
		return nil
	}
	return []string{"-p", p.Name}
}

// ChosenProfile returns the profile that Hermes will use for these arguments.
func ChosenProfile(args []string) Profile {
	named, root := homes()
	name := inArguments(args)
	if name == "" && ProfileAt(named).Name == DefaultProfile {
		if active, _ := os.ReadFile(filepath.Join(root, "active_profile")); strings.TrimSpace(string(active)) != DefaultProfile {
			name = strings.TrimSpace(string(active))
		}
	}
	name = strings.ToLower(name)
	switch {
	case name == DefaultProfile:
		return ProfileAt(root)
	case validProfileName(name):
		return ProfileAt(filepath.Join(root, "profiles", name))
	}
	return ProfileAt(named)
}

// Profiles returns every profile.
func Profiles() []Profile {
	named, root := homes()
	all := []Profile{ProfileAt(root)}
	entries, _ := os.ReadDir(filepath.Join(root, "profiles"))
	for _, entry := range entries {
		home := filepath.Join(root, "profiles", entry.Name())
		if info, err := os.Stat(home); err == nil && info.IsDir() && validProfileName(entry.Name()) {
			all = append(all, ProfileAt(home))
		}
	}
	if _, err := os.Stat(named); err == nil && !slices.Contains(all, ProfileAt(named)) {
		all = append(all, ProfileAt(named))
	}
	return all
}

// validProfileName reports whether Hermes would take this as a profile's name.
func validProfileName(name string) bool {
	return name != "" && len(name) <= 64 && name[0] != '-' && name[0] != '_' &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}

func inArguments(args []string) string {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, joined := strings.CutPrefix(arg, "--profile=")
		switch {
		case arg == "--", arg == "--args" && slices.Contains(args[:i], "mcp") && slices.Contains(args[:i], "add"):
			return "" // The rest is another program's.
		case joined:
			return name
		case (arg == "-p" || arg == "--profile") && i+1 < len(args):
			if validProfileName(args[i+1]) {
				return args[i+1]
			}
			return ""
		case slices.Contains(valueOptions, arg) || arg == "-r" || arg == "--resume":
			i++ // Its value may look like -p.
		}
	}
	return ""
}
