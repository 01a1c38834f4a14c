package install

import (
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"testing"

	"seance/internal/hermes"
)

const subfolder = ".hermes/plugins/seance/internals/"

func TestAnUpdateRemovesTheFilesThatThePluginNoLongerHas(t *testing.T) {
	home := newHome(t, map[string]string{".hermes/plugins/neighbour": "old"})
	must(t, installAll())
	installed := contents(t)
	plugin := Plugin{StatusPlugin, hermes.Profiles()[0]}
	kept := plugin.receipt()
	for _, name := range []string{"internals.py", "internals/trace.py", "../neighbour"} {
		write(t, plugin.Dir()+"/"+name, "old")
		kept.Files[name] = crc32.ChecksumIEEE([]byte("old"))
	}
	must(t, plugin.keep(kept))
	must(t, os.Remove(subfolder+"__init__.py"))
	Refresh(plugin.Profile, home+"/state")
	must(t, os.RemoveAll("state"))
	holds(t, installed)
}

func TestUninstallKeepsOnlyWhatTheUserPutInASubfolder(t *testing.T) {
	for name, kept := range map[string]bool{"__pycache__/turns.pyc": false, ".DS_Store": false, "mine.py": true, "turns.py": true} {
		newHome(t, nil)
		must(t, installAll())
		write(t, subfolder+name, "added")
		must(t, uninstallAll())
		if left := contents(t); slices.Contains(slices.Collect(maps.Values(left)), "added") != kept || !kept && len(left) > 0 {
			t.Errorf("with %s, the home holds %.20q", name, left)
		}
	}
}
