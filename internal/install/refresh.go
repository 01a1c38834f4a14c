package install

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"seance/internal/hermes"
	"seance/internal/store"
)

// Refresh is the wrapper's check at launch. It returns what the user should be told, once. While
// the plugins are current and the config is as it last was, it parses nothing; what failed is
// tried again at each launch.
func Refresh(p hermes.Profile, stateDir string) []string {
	if !exists(p.Home) && p.Name != hermes.DefaultProfile {
		return nil // Hermes will say that there is no such profile.
	}
	stampPath := filepath.Join(stateDir, store.CheckedFolder, digest(p.Home))
	last, _ := os.ReadFile(stampPath)
	if string(last) == stampOf(p) {
		return nil
	}
	var in Installer
	in.InstallPlugins(p, false)
	var messages, faults []string
	if len(in.News) > 0 {
		messages = append(messages, strings.Join(in.News, "; "))
	}
	for _, fault := range in.Faults {
		faults = append(faults, fault.Error())
	}
	stamp := stampOf(p)
	if len(faults) > 0 {
		stamp += "failed " + digest(strings.Join(faults, "\n"))
	}
	if stamp == string(last) {
		return messages
	}
	_ = writePrivate(stampPath, []byte(stamp), nil) // Without it, the next launch checks again.
	return append(messages, faults...)
}

func digest(s string) string {
	hash := fnv.New64a()
	hash.Write([]byte(s))
	return fmt.Sprintf("%x", hash.Sum64())
}

// stampOf describes all that the check depends on.
func stampOf(p hermes.Profile) string {
	self, _ := Self()
	return stampOfFile(self) + stampOfPlugins(p)
}

func stampOfPlugins(p hermes.Profile) string {
	stamp := stampOfFile(p.Config())
	for _, plugin := range pluginsFor(p, false) {
		for _, name := range append(plugin.fileNames(), binaryFile) {
			stamp += stampOfFile(filepath.Join(plugin.Dir(), name))
		}
	}
	return stamp
}

func stampOfFile(path string) string {
	var stat unix.Stat_t
	_ = unix.Stat(path, &stat) // A missing file has a stamp too.
	return fmt.Sprintf("%d %d %d\n", stat.Ino, stat.Size, stat.Ctim.Nano())
}
