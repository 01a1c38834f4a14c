package install

import (
	"debug/buildinfo"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Self returns this program's own file. On macOS, os.Executable returns the link that was run,
// which may be named `hermes`.
func Self() (string, error) {
	run, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(run)
}

// OnPath returns each program of this name on PATH, in the order that a shell would try them.
func OnPath(name string) []string {
	var found []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path, _ := filepath.Abs(filepath.Join(dir, name))
		if isProgram(path) {
			found = append(found, path)
		}
	}
	return found
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil
}

// IsSeance reports whether the program is this one, or any other build of it.
func IsSeance(path string) bool {
	const smallestBuild = 1 << 20
	info, err := os.Stat(path)
	if err != nil || info.Size() < smallestBuild {
		return false
	}
	if self, _ := Self(); sameFile(self, path) {
		return true
	}
	build, err := buildinfo.ReadFile(path)
	return err == nil && build.Path == "seance/cmd/seance"
}

// NextOnPath returns the first program of this name that is not seance, or "".
func NextOnPath(name string) string {
	for _, path := range OnPath(name) {
		if !IsSeance(path) {
			return path
		}
	}
	return ""
}
