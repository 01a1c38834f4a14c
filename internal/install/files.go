// Package install puts seance on PATH and its plugins into Hermes, and takes both back.
package install

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/sys/unix"

	"seance/internal/atomicfile"
	"seance/internal/hermes"
	"seance/internal/store"
	"seance/internal/text"
)

// Installer makes changes or, in a dry run, shows them.
type Installer struct {
	// Preview, if set, receives each change as a diff, and nothing is written.
	Preview io.Writer
	// News lists what was done, and Faults what could not be, each with its remedy.
	News   []string
	Faults []error

	previewed map[string][]byte // What a dry run would have written so far.
}

func (in *Installer) tell(format string, args ...any) {
	in.News = append(in.News, fmt.Sprintf(format, args...))
}

func (in *Installer) fault(err error) bool {
	if err != nil {
		in.Faults = append(in.Faults, err)
	}
	return err != nil
}

// read returns nil for a file that does not exist.
func (in *Installer) read(path string) ([]byte, error) {
	if content, found := in.previewed[path]; found {
		return content, nil
	}
	// Reading a pipe would never end, and a link to /dev/null must not have that replaced.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a plain file")
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// do runs a step that has no diff to show.
func (in *Installer) do(description string, step func() error) error {
	if in.Preview != nil {
		fmt.Fprintln(in.Preview, "would", text.Line(description))
		return nil
	}
	if err := step(); err != nil {
		return fmt.Errorf("cannot %s: %w", description, err)
	}
	return nil
}

// rewrite replaces one of the user's files, whose content was `before`. Nil stands for no file.
func (in *Installer) rewrite(path string, before, after []byte) error {
	target, info, err := editable(path)
	switch {
	case err != nil:
		return err
	case in.Preview != nil:
		if in.previewed == nil {
			in.previewed = map[string][]byte{}
		}
		in.previewed[path] = after
		fmt.Fprint(in.Preview, text.Block(udiff.Unified(path, path, string(before), string(after))))
		return nil
	case after == nil && !isLink(path): // A file that the user has since linked to is only emptied.
		return os.Remove(target)
	}
	return writePrivate(target, after, func(next *os.File) error {
		// Hermes takes no lock of ours, so look once more.
		if current, _ := os.ReadFile(target); !bytes.Equal(current, before) {
			return errors.New("another program is changing it")
		}
		if info == nil {
			return next.Sync()
		}
		owner := info.Sys().(*syscall.Stat_t)
		return errors.Join(next.Chown(int(owner.Uid), int(owner.Gid)), next.Chmod(info.Mode()), next.Sync())
	})
}

// editable follows links to the file itself, and says why it must be left alone, if it must.
func editable(path string) (target string, info fs.FileInfo, err error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return path, nil, nil
	}
	target, err = filepath.EvalSymlinks(path)
	if err == nil {
		info, err = os.Stat(target)
	}
	switch {
	case err != nil:
		return "", nil, fmt.Errorf("it is a link that leads nowhere: %w", err)
	case info.Mode().Perm()&0o200 == 0 || unix.Access(target, unix.W_OK) != nil:
		return "", nil, errors.New("it is read-only")
	case info.Sys().(*syscall.Stat_t).Nlink > 1:
		return "", nil, errors.New("it has other hard links, which replacing it would cut off")
	}
	return target, info, nil
}

// writePrivate writes a file atomically, and the folders above it.
func writePrivate(path string, content []byte, finish func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(path, content, finish)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// Uninstall takes back all that was installed. Aliases go first, while their link still works.
func (in *Installer) Uninstall() {
	in.uninstallAliases()
	in.uninstallPathLines()
	in.uninstallLinks()
	in.uninstallPlugins(hermes.Profiles())
}

// RemoveHistory removes all that sessions have stored.
func (in *Installer) RemoveHistory(sessions store.Store) {
	if !in.fault(in.do("remove the history in "+sessions.Root(), sessions.Purge)) {
		in.tell("removed the history in %s", sessions.Root())
	}
}
