package install

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"seance/internal/config"
	"seance/internal/text"
)

// The mark on our line. Its endings record what else came with the line, so that uninstalling
// gives back the original bytes.
const (
	mark        = " # added by seance install"
	withFile    = ", with this file"
	withNewline = ", with the newline above"
)

// LinkDir returns the folder of the `hermes` link. It is ours alone, because Hermes's installer
// overwrites ~/.local/bin/hermes.
func LinkDir() (string, error) {
	dir, err := config.Dir("XDG_DATA_HOME", ".local/share")
	return filepath.Join(dir, "bin"), err
}

var linkNames = []string{"hermes", "seance"}

// startupFile is a file that one shell reads when it starts.
type startupFile struct{ shell, path string }

// startupFiles lists those that we may write to. With every, it includes those that we might have.
func startupFiles(every bool) []startupFile {
	home, _ := os.UserHomeDir()
	files := []startupFile{
		{"zsh", filepath.Join(cmp.Or(os.Getenv("ZDOTDIR"), home), ".zshrc")},
		{"fish", filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "fish", "config.fish")},
		{"bash", filepath.Join(home, ".bashrc")},
	}
	// A login bash reads the first of these instead. Debian's then puts ~/.local/bin first again.
	for _, name := range []string{".bash_profile", ".bash_login", ".profile"} {
		login := startupFile{"bash", filepath.Join(home, name)}
		if _, err := os.Stat(login.path); err == nil || every || name == ".profile" {
			if files = append(files, login); !every {
				break
			}
		}
	}
	return files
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

// InstallLinks links `hermes` and `seance` to this binary, and puts them on PATH if asked.
func (in *Installer) InstallLinks(modifyPath bool) {
	dir, err := LinkDir()
	if in.fault(err) {
		return
	}
	self, err := Self()
	if in.fault(err) {
		return
	}
	for _, name := range linkNames {
		link := filepath.Join(dir, name)
		if target, _ := os.Readlink(link); target == self {
			continue
		}
		if !in.fault(in.do(fmt.Sprintf("link %s to %s", link, self), func() error { return relink(self, link) })) {
			in.tell("linked %s to %s", link, self)
		}
	}
	if !modifyPath {
		return
	}
	handled := false
	for _, file := range startupFiles(false) {
		theirs := filepath.Base(os.Getenv("SHELL")) == file.shell
		if _, err := os.Stat(file.path); err == nil || theirs {
			handled = true
			in.setPathLine(file.path, PathLine(file.shell, dir))
		}
	}
	if !handled {
		in.fault(fmt.Errorf("cannot tell which shell you use; add this to its start-up file: %s", PathLine("sh", dir)))
	}
}

// relink never leaves a moment with no link, in which `hermes` would run unwrapped.
func relink(target, link string) error {
	if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
		return err
	}
	_ = os.Remove(link + ".next")
	if err := os.Symlink(target, link+".next"); err != nil {
		return err
	}
	return os.Rename(link+".next", link)
}

// UninstallLinks takes back the links and the PATH lines.
func (in *Installer) UninstallLinks() {
	for _, file := range startupFiles(true) {
		in.setPathLine(file.path, "")
	}
	dir, err := LinkDir()
	if in.fault(err) {
		return
	}
	for _, name := range linkNames {
		link := filepath.Join(dir, name)
		if _, err := os.Readlink(link); err == nil && !in.fault(in.do("remove "+link, func() error { return os.Remove(link) })) {
			in.tell("removed %s", link)
		}
	}
	in.removeIfEmpty(dir, filepath.Dir(dir))
}

// setPathLine makes this our only line in the file, after any other that sets PATH. An empty
// line removes ours.
func (in *Installer) setPathLine(path, line string) {
	before, err := in.read(path)
	after := withPathLine(before, line)
	if err == nil && bytes.Equal(before, after) {
		return
	}
	if err == nil {
		err = in.rewrite(path, before, after)
	}
	switch {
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

// withPathLine returns the file's new content. Nil stands for no file.
func withPathLine(content []byte, line string) []byte {
	if at := bytes.Index(content, []byte(mark)); at >= 0 {
		start := bytes.LastIndexByte(content[:at], '\n') + 1
		ending, below, _ := bytes.Cut(content[at+len(mark):], []byte("\n"))
		if string(content[start:at]) == line && !bytes.Contains(bytes.ToUpper(below), []byte("PATH")) {
			return content
		}
		if len(below) == 0 && start > 0 && string(ending) == withNewline {
			start--
		}
		if content = append(append([]byte{}, content[:start]...), below...); len(content) == 0 && string(ending) == withFile {
			content = nil
		}
	}
	switch {
	case line == "":
		return content
	case content == nil:
		return []byte(line + mark + withFile + "\n")
	case len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")):
		return fmt.Appendf(nil, "%s\n%s\n", content, line+mark+withNewline)
	}
	return fmt.Appendf(nil, "%s%s\n", content, line+mark)
}
