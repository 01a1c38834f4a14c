package install

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"seance/internal/config"
	"seance/internal/hermes"
)

// ForeignHome returns an error if the home folder, the profile's or the one for state is another
// user's, as under `sudo -E`. Whatever we wrote there would be out of its owner's reach.
func ForeignHome(p hermes.Profile) error {
	home, _ := os.UserHomeDir()
	state, _ := config.Base("XDG_STATE_HOME", ".local/state")
	for _, dir := range []string{home, p.Home, state} {
		if foreign(dir, os.Geteuid()) {
			return fmt.Errorf("%s belongs to another user", dir)
		}
	}
	return nil
}

// foreign judges a folder that does not exist yet by the nearest one above it.
func foreign(dir string, user int) bool {
	for above := false; filepath.IsAbs(dir) && dir != "/"; dir, above = filepath.Dir(dir), true {
		info, err := os.Stat(dir)
		if err != nil {
			continue
		}
		owner := int(info.Sys().(*syscall.Stat_t).Uid)
		// A folder such as /tmp is everybody's, and one such as /opt is nobody's home.
		shared := info.Mode()&fs.ModeSticky != 0 || above && owner == 0
		return owner != user && !shared
	}
	return false
}
