//go:build e2e

package e2e

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

// A gateway keeps the plugin that it loaded, and that starts whichever binary is there by now.
func TestTheFirstReleasesPluginStillGetsARow(t *testing.T) {
	l := withHermes(t)
	released, err := zip.OpenReader(filepath.Join(lab.Root(), "internal/install/testdata/home-0.1.0.zip"))
	l.Check(err)
	defer released.Close()
	plugin, err := fs.Sub(released, ".hermes/plugins/seance")
	l.Check(err)
	l.Check(os.CopyFS(l.Path(".hermes/plugins/seance"), plugin))
	l.Write(".hermes/plugins/seance/seance-path", l.Bin+"/seance")
	l.Configure("", "plugins: {enabled: [seance]}\n")

	events := l.Events()
	finish := l.Begin("", "SEANCE_NAME=old", l.HermesBin+"/hermes", "-z", "do hold one")
	events.Await("old", "its turn", lab.Confirmed(status.Running, ""))
	l.Model.Open("one")
	equal(t, "the exit code", finish().Code, 0)
	row := events.Await("old", "its end", lab.Confirmed(status.Exited, ""))
	equal(t, "how it ended", [2]any{row.Outcome, row.Ending}, [2]any{status.Completed, status.Quit})
}
