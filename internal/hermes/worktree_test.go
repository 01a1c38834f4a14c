package hermes

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAWorktreeBelongsOnlyToItsOwnRepository(t *testing.T) {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	for _, err := range []error{os.MkdirAll(home+"/api/part", 0o700), os.Mkdir(home+"/api2", 0o700), os.Symlink("api", home+"/link")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for folder, want := range map[string]bool{
		home + "/api": true, home + "/api/part": true, home + "/link/part": true, home: false, home + "/api2": false, "": false,
	} {
		if got := SharesRepository(home+"/api/.worktrees/hermes-1", folder); got != want {
			t.Errorf("%q is in the repository: %v, want %v", folder, got, want)
		}
	}
}
