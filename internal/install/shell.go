package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"seance/internal/config"
	"seance/internal/text"
)

// startupFile is a file that one shell reads when it starts.
type startupFile struct{ shell, path string }

// A login bash reads the first of these in place of .bashrc. Debian's then puts ~/.local/bin first again.
func bashLoginFiles(home string) []startupFile {
	return []startupFile{
		{"bash", filepath.Join(home, ".bash_profile")}, {"bash", filepath.Join(home, ".bash_login")}, {"bash", filepath.Join(home, ".profile")},
	}
}

// startupFiles lists those that the shells read today.
func startupFiles(home string) []startupFile {
	settings, _ := config.Base("XDG_CONFIG_HOME", ".config")
	logins := bashLoginFiles(home)
	login := slices.IndexFunc(logins, func(file startupFile) bool { return exists(file.path) })
	if login < 0 {
		login = len(logins) - 1
	}
	return []startupFile{
		{"zsh", filepath.Join(zshFolder(home), ".zshrc")},
		{"fish", filepath.Join(settings, "fish", "config.fish")},
		{"bash", filepath.Join(home, ".bashrc")},
		logins[login],
	}
}

// zshFolder asks zsh where it looks, because .zshenv may set ZDOTDIR without exporting it.
func zshFolder(home string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	zsh := "zsh"
	if shell := os.Getenv("SHELL"); filepath.Base(shell) == zsh {
		zsh = shell
	}
	// The NULs set the answer apart from whatever .zshenv prints.
	command := exec.CommandContext(ctx, zsh, "-c", `printf '\0%s\0' "$ZDOTDIR"`)
	command.WaitDelay = time.Second
	output, _ := command.Output()
	folder := os.Getenv("ZDOTDIR")
	if fields := strings.Split(string(output), "\x00"); len(fields) >= 3 {
		folder = fields[len(fields)-2]
	}
	if !filepath.IsAbs(folder) {
		return filepath.Join(home, folder) // A terminal starts its shell there.
	}
	return folder
}

// PathLine returns the line that puts the link's folder first on PATH in this shell.
func PathLine(shell, dir string) string {
	// Dotfiles travel between machines, so the line names the home folder by its variable.
	prefix := ""
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(dir, home+"/") {
		prefix, dir = `"$HOME"`, strings.TrimPrefix(dir, home)
	}
	if filepath.Base(shell) == "fish" {
		return "set -gx PATH " + prefix + text.ShellWord(dir) + " $PATH"
	}
	return "export PATH=" + prefix + text.ShellWord(dir) + `:"$PATH"`
}

// InstallPathLines puts the links first on PATH, in the user's shell and in those that have a
// start-up file.
func (in *Installer) InstallPathLines() {
	dir, err := LinkDir()
	if err != nil {
		return // InstallLinks has said why.
	}
	home, err := os.UserHomeDir()
	if in.fault(err) {
		return
	}
	handled := false
	for _, file := range startupFiles(home) {
		if exists(file.path) || filepath.Base(os.Getenv("SHELL")) == file.shell {
			handled = true
			in.setPathLine(file.path, PathLine(file.shell, dir))
		}
	}
	if !handled {
		in.fault(fmt.Errorf("cannot tell which shell you use; add this to its start-up file: %s", PathLine("sh", dir)))
	}
}

// uninstallPathLines also looks in the files that a shell read when seance was installed, and
// may no longer.
func (in *Installer) uninstallPathLines() {
	home, err := os.UserHomeDir()
	if in.fault(err) {
		return
	}
	paths := []string{filepath.Join(home, ".zshrc"), filepath.Join(home, ".config", "fish", "config.fish")}
	for _, file := range append(startupFiles(home), bashLoginFiles(home)...) {
		paths = append(paths, file.path)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			in.setPathLine(path, "")
		}
	}
}

// setPathLine makes this our only line in the file. An empty line removes ours.
func (in *Installer) setPathLine(path, line string) {
	before, err := in.read(path)
	var after []byte
	if err == nil {
		after, err = withPathLine(before, line)
	}
	if err == nil && bytes.Equal(before, after) {
		return
	}
	if err == nil {
		err = in.rewrite(path, before, after)
	}
	switch {
	case errors.Is(err, errRewritten):
		in.fault(fmt.Errorf("left %s unchanged, because %w; to finish, take seance's folder and the comment `%s` out of that line, and run this again",
			path, err, strings.TrimSpace(mark)))
	case err != nil && line != "":
		in.fault(fmt.Errorf("left %s unchanged, because %w; to finish, end it with: %s", path, err, line))
	case err != nil:
		in.fault(fmt.Errorf("left %s unchanged, because %w; to finish, remove the line marked%s", path, err, mark))
	case line != "":
		in.tell("put seance first on PATH in %s", path)
	default:
		in.tell("took the PATH line out of %s", path)
	}
}
