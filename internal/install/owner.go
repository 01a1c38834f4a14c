package install

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"seance/internal/hermes"
)

// ForeignHome returns an error if the home folder, a profile's, or one that an XDG variable names
// is another user's, as under `sudo -E`. Whatever we wrote there would be out of its owner's reach.
func ForeignHome(profiles ...hermes.Profile) error {
	dirs := []string{os.Getenv("HOME"), os.Getenv("XDG_STATE_HOME"), os.Getenv("XDG_DATA_HOME")}
	for _, p := range profiles {
		dirs = append(dirs, p.Home)
	}
	for _, dir := range dirs {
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
