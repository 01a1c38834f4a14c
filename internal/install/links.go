package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"seance/internal/config"
	"seance/internal/text"
)

// LinkDir returns the folder of the `hermes` link. It is ours alone, because Hermes's installer
// overwrites ~/.local/bin/hermes.
func LinkDir() (string, error) {
	dir, err := config.Dir("XDG_DATA_HOME", ".local/share")
	if err == nil && strings.ContainsAny(dir, ":\n") {
		err = fmt.Errorf("cannot put %q on PATH, where a colon or a newline would split it; set XDG_DATA_HOME to another folder", dir)
	}
	return filepath.Join(dir, "bin"), err
}

// IsOwnName reports whether a program that is called by this name is seance, and not a stand-in.
func IsOwnName(name string) bool {
	if strings.Contains(name, "seance") {
		return true
	}
	self, _ := Self()
	return name == filepath.Base(self)
}

// isOurLink also knows a link whose binary has since been moved or replaced.
func isOurLink(path string) bool {
	target, err := os.Readlink(path)
	return err == nil && (IsOwnName(filepath.Base(target)) || IsSeance(path))
}

func ourLinks(dir string) []string {
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if isOurLink(filepath.Join(dir, entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Wrapped returns the programs other than Hermes that seance stands in for.
func Wrapped() []string {
	dir, err := LinkDir()
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(ourLinks(dir), func(name string) bool { return name == "hermes" || IsOwnName(name) })
}

// CheckWrappable says why seance cannot stand in for a program, if it cannot.
func CheckWrappable(name string) error {
	switch {
	case name == "" || strings.Contains(name, "/") || name[0] == '-' || name != text.Line(name):
		return fmt.Errorf("cannot wrap %q: give a program's name as you type it, with no folder", name)
	case IsOwnName(name):
		return fmt.Errorf("cannot wrap %s: that is seance's own name", name)
	case NextOnPath(name) == "":
		return fmt.Errorf("cannot wrap %s: there is no such program on PATH; install it first", name)
	}
	return nil
}

// InstallLinks links `hermes`, `seance`, these programs and those wrapped before to this binary.
func (in *Installer) InstallLinks(wrap []string) {
	dir, err := LinkDir()
	if in.fault(err) {
		return
	}
	self, err := Self()
	if in.fault(err) {
		return
	}
	names := slices.Concat([]string{"hermes", "seance"}, Wrapped(), wrap)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		in.fault(in.link(filepath.Join(dir, name), self))
	}
}

func (in *Installer) link(link, self string) error {
	if target, _ := os.Readlink(link); target == self {
		return nil
	}
	if _, err := os.Lstat(link); err == nil && !isOurLink(link) {
		if sameFile(link, self) {
			return nil
		}
		return fmt.Errorf("left %s as it is, because seance did not make it; move it away, and run `seance install` again", link)
	}
	err := in.do(fmt.Sprintf("link %s to %s", link, self), func() error { return relink(self, link) })
	if err == nil {
		in.tell("linked %s to %s", link, self)
	}
	return err
}

// relink never leaves a moment with no link, in which the program would run unwrapped.
func relink(target, link string) error {
	if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
		return err
	}
	next := filepath.Join(filepath.Dir(link), fmt.Sprintf(".seance-%d", os.Getpid()))
	if err := os.Symlink(target, next); err != nil {
		return err
	}
	return os.Rename(next, link)
}

// uninstallLinks takes back every link.
func (in *Installer) uninstallLinks() {
	dir, err := LinkDir()
	if in.fault(err) {
		return
	}
	for _, name := range ourLinks(dir) {
		in.unlink(filepath.Join(dir, name))
	}
	in.removeIfEmpty(dir, filepath.Dir(dir))
}

// Unwrap stops standing in for one program.
func (in *Installer) Unwrap(name string) {
	dir, err := LinkDir()
	if err == nil && !slices.Contains(Wrapped(), name) {
		err = fmt.Errorf("%q is not a program that `seance install --wrap` wrapped", name)
	}
	if !in.fault(err) {
		in.unlink(filepath.Join(dir, name))
	}
}

func (in *Installer) unlink(link string) {
	err := in.do("remove "+link, func() error { return os.Remove(link) })
	if !errors.Is(err, fs.ErrNotExist) && !in.fault(err) {
		in.tell("removed %s", link)
	}
}
