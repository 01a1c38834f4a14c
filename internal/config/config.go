// Package config reads the user's settings, from a file that the Séance app may share.
// Nothing here writes it.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/BurntSushi/toml"
)

// Settings are the user's choices, with defaults filled in.
type Settings struct {
	HermesHooks          bool
	DesktopNotifications bool
	AgentsMayApprove     bool // One session's tools may allow another's prompts.
	Hosts                []string
	NotifyCommand        []string
	JumpCommand          []string // Raises the window of a session that is in no tmux pane.
	HeadroomURL          string
}

type switches struct {
	HermesHooks          *bool `toml:"hermes-hooks"`
	DesktopNotifications *bool `toml:"desktop-notifications"`
}

type file struct {
	switches
	Behavior         switches `toml:"behavior"`
	AgentsMayApprove bool     `toml:"agents-may-approve"`
	Hosts            []string `toml:"hosts"`
	Notify           struct {
		Command []string `toml:"command"`
	} `toml:"notify"`
	Jump struct {
		Command []string `toml:"command"`
	} `toml:"jump"`
	Headroom struct {
		URL string `toml:"url"`
	} `toml:"headroom"`
}

// Base returns an XDG base folder, whose default lies in the home folder.
func Base(variable, fallback string) (string, error) {
	// The XDG specification says to ignore a relative one.
	if base := os.Getenv(variable); filepath.IsAbs(base) {
		return base, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(home) {
		return "", fmt.Errorf("$HOME is %q, which is not an absolute path", home)
	}
	return filepath.Join(home, fallback), nil
}

// Dir returns seance's folder under an XDG base.
func Dir(variable, fallback string) (string, error) {
	base, err := Base(variable, fallback)
	if err != nil {
		return "", err
	}
	return filepath.Join(base, "seance"), nil
}

// Path returns the settings file, which need not exist.
func Path() string {
	if named := os.Getenv("SEANCE_CONFIG"); named != "" {
		return named
	}
	dir, err := Dir("XDG_CONFIG_HOME", ".config")
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "config.toml")
}

// Load returns the settings, after the environment's overrides.
func Load() (Settings, error) {
	read, _, err := parse()
	on := true
	return Settings{
		HermesHooks:          *cmp.Or(read.HermesHooks, read.Behavior.HermesHooks, &on) && os.Getenv("SEANCE_HERMES_HOOKS_DISABLED") != "1",
		DesktopNotifications: *cmp.Or(read.DesktopNotifications, read.Behavior.DesktopNotifications, &on),
		AgentsMayApprove:     read.AgentsMayApprove,
		JumpCommand:          read.Jump.Command,
		Hosts:                read.Hosts,
		NotifyCommand:        read.Notify.Command,
		HeadroomURL:          cmp.Or(os.Getenv("HEADROOM_PROXY_URL"), read.Headroom.URL, "http://127.0.0.1:8787"),
	}, err
}

func parse() (file, toml.MetaData, error) {
	var read file
	meta, err := toml.DecodeFile(Path(), &read)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file{}, meta, fmt.Errorf("cannot read the settings in %s: %w", Path(), err)
	}
	return read, meta, nil
}
