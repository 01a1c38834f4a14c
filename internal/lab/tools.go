package lab

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Root returns the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

func runTool(dir string, env []string, argv ...string) error {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot run %s: %w\n%s", strings.Join(argv, " "), err, bytes.TrimSpace(output))
	}
	return nil
}

// build returns the folder with the wrapper. LAB_RACE builds it with the race detector.
var build = sync.OnceValues(func() (string, error) {
	bin := filepath.Join(Root(), "resources", "bin")
	if os.Getenv("LAB_RACE") == "" {
		return bin, runTool(Root(), nil, "make", "build")
	}
	return bin, runTool(Root(), nil, "make", "build", "CGO_ENABLED=1", "BUILD=go build -race")
})

// hermesBin returns the folder with real Hermes. LAB_HERMES names another package to try.
var hermesBin = sync.OnceValues(func() (string, error) {
	return virtualEnvironment(cmp.Or(os.Getenv("LAB_HERMES"), "hermes-agent==0.19.0"), "aiohttp==3.14.1")
})

var headroomBin = sync.OnceValues(func() (string, error) {
	return virtualEnvironment("headroom-ai[proxy]==0.42.0")
})

// Fetch builds seance and installs what a tier of the tests runs, so that a download that fails
// does so once, and not in every test.
func Fetch(system bool) error {
	tools := []func() (string, error){build, hermesBin, headroomBin}
	if system {
		tools = []func() (string, error){build, hermesBin, codexBin}
	}
	var faults []error
	for _, get := range tools {
		_, err := get()
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// virtualEnvironment installs packages from PyPI, and returns the folder of their programs.
func virtualEnvironment(requirements ...string) (string, error) {
	dir, err := installedOnce(requirements[0], func(dir string) [][]string {
		return [][]string{
			{"python3", "-m", "venv", dir},
			{dir + "/bin/pip", "install", "--quiet", "uv"},
			append([]string{dir + "/bin/uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", dir + "/bin/python"}, requirements...),
		}
	})
	return filepath.Join(dir, "bin"), err
}

// installedOnce returns a folder in the user's cache, in which these commands have been run.
func installedOnce(name string, steps func(dir string) [][]string) (dir string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir = filepath.Join(cache, "seance-venvs", regexp.MustCompile(`\W+`).ReplaceAllString(name, "-"))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	_ = unix.Flock(int(lock.Fd()), unix.LOCK_EX)
	done := filepath.Join(dir, "installed")
	if _, err := os.Stat(done); err == nil {
		return dir, nil
	}
	fmt.Fprintf(os.Stderr, "Installing %s into %s, once.\n", name, dir)
	for _, step := range steps(dir) {
		if err := runTool(dir, nil, step...); err != nil {
			return "", fmt.Errorf("cannot install %s; check that its registry can be reached: %w", name, err)
		}
	}
	return dir, os.WriteFile(done, nil, 0o644)
}
