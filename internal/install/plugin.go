package install

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"seance/internal/atomicfile"
	"seance/internal/hermes"
	"seance/internal/yamledit"
	"seance/resources"
)

// The plugins that the binary holds.
const (
	StatusPlugin   = "seance"
	HeadroomPlugin = "headroom_retrieve"
)

const (
	binaryFile  = "seance-path" // Tells a plugin where seance is, whatever Hermes's PATH.
	receiptFile = "seance-receipt.json"
	backupsDir  = "seance-backups" // Outside plugins/, or Hermes would load them.
)

// Plugin is one plugin's folder in one profile.
type Plugin struct {
	Name    string
	Profile hermes.Profile
}

// receipt records what we wrote, so that it can be told from others' work and taken back.
type receipt struct {
	Version int               `json:"v"`
	Files   map[string]uint32 `json:"files"`
	Backup  string            `json:"backup,omitempty"`
	Edits   []configEdit      `json:"edits,omitempty"`
}

type configEdit struct {
	Path []string `json:"path"`
	Name string   `json:"name"`
	yamledit.Edit
	CreatedFile bool `json:"created_file,omitempty"`
}

// Dir returns the plugin's folder.
func (p Plugin) Dir() string { return filepath.Join(p.Profile.Plugins(), p.Name) }

// fileNames returns the path of each file inside the plugin's folder.
func (p Plugin) fileNames() []string {
	var names []string
	root := "plugins/" + p.Name
	_ = fs.WalkDir(resources.Plugins, root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, strings.TrimPrefix(path, root+"/"))
		}
		return err
	})
	return names
}

func (p Plugin) files() map[string][]byte {
	files := map[string][]byte{}
	for _, name := range p.fileNames() {
		files[name], _ = resources.Plugins.ReadFile("plugins/" + p.Name + "/" + name)
	}
	return files
}

func (p Plugin) holds(name string, content []byte) bool {
	found, err := os.ReadFile(filepath.Join(p.Dir(), name))
	return err == nil && bytes.Equal(found, content)
}

// Current reports whether the folder holds this binary's plugin.
func (p Plugin) Current() bool {
	for name, content := range p.files() {
		if !p.holds(name, content) {
			return false
		}
	}
	return true
}

// Installed reports whether any version of ours was ever put there.
func (p Plugin) Installed() bool {
	_, err := os.Stat(filepath.Join(p.Dir(), receiptFile))
	return err == nil
}

// ChangedAt returns when the plugin's files were last written.
func (p Plugin) ChangedAt() time.Time {
	if info, err := os.Stat(filepath.Join(p.Dir(), "__init__.py")); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// Binary returns the seance that the plugin runs.
func (p Plugin) Binary() string {
	path, _ := os.ReadFile(filepath.Join(p.Dir(), binaryFile))
	return string(path)
}

func (p Plugin) receipt() receipt {
	var kept receipt
	if content, err := os.ReadFile(filepath.Join(p.Dir(), receiptFile)); err == nil {
		_ = json.Unmarshal(content, &kept) // Without one, the files count as someone else's, and are kept.
	}
	return kept
}

func (p Plugin) keep(kept receipt) error {
	kept.Version = 1
	content, _ := json.MarshalIndent(kept, "", "  ")
	return writePrivate(filepath.Join(p.Dir(), receiptFile), content, nil)
}

// foreign reports whether the folder has anything in it that we did not write.
func (p Plugin) foreign(kept receipt) bool {
	files := p.files()
	var holdsForeign func(folder string) bool
	holdsForeign = func(folder string) bool {
		entries, err := os.ReadDir(filepath.Join(p.Dir(), folder))
		if err != nil {
			return folder != ""
		}
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			name := filepath.Join(folder, entry.Name())
			switch {
			case incidental(name):
				return false
			case entry.IsDir():
				return holdsForeign(name)
			case files[name] != nil && p.holds(name, files[name]): // An install that failed halfway lists none.
				return false
			}
			content, _ := os.ReadFile(filepath.Join(p.Dir(), name))
			sum, ours := kept.Files[name]
			return !ours || sum != crc32.ChecksumIEEE(content)
		})
	}
	return holdsForeign("")
}

// incidental reports whether a file is our own note or leftover, Python's or the Finder's.
func incidental(name string) bool {
	base := filepath.Base(name)
	unfinished, _ := filepath.Match(atomicfile.TemporaryPattern, base)
	return unfinished || name == receiptFile || name == binaryFile || base == "__pycache__" || base == ".DS_Store"
}

// backUp moves the folder out of Hermes's sight, and returns its new name.
func (in *Installer) backUp(p Plugin) (string, error) {
	name := p.Name + "-" + time.Now().Format("20060102-150405.000")
	backup := filepath.Join(p.Profile.Home, backupsDir, name)
	err := in.do(fmt.Sprintf("move %s to %s", p.Dir(), backup), func() error {
		if err := os.MkdirAll(filepath.Dir(backup), 0o700); err != nil {
			return err
		}
		return os.Rename(p.Dir(), backup)
	})
	if err == nil {
		in.tell("moved the %s plugin that someone else wrote to %s", p.Name, backup)
	}
	return name, err
}

// writePlugin brings the plugin's files up to date.
func (in *Installer) writePlugin(p Plugin) error {
	if !p.Current() || !p.Installed() {
		if err := in.replacePlugin(p); err != nil {
			return err
		}
	}
	self, err := Self()
	if err != nil || p.Binary() == self || in.Preview != nil {
		return err
	}
	return writePrivate(filepath.Join(p.Dir(), binaryFile), []byte(self), nil)
}

func (in *Installer) replacePlugin(p Plugin) error {
	kept, done := p.receipt(), "installed"
	if p.Installed() {
		done = "updated"
	}
	if !p.Current() && p.foreign(kept) {
		backup, err := in.backUp(p)
		if err != nil {
			return err
		}
		if kept.Files == nil && kept.Backup == "" { // Uninstalling restores what was there before us.
			kept.Backup = backup
		}
	}
	err := in.do("write the plugin "+p.Dir(), func() error {
		// First, so that a failure below does not lose the way back.
		if err := p.keep(kept); err != nil {
			return err
		}
		files, outdated := p.files(), kept.Files
		kept.Files = map[string]uint32{}
		for name, content := range files {
			kept.Files[name] = crc32.ChecksumIEEE(content)
			if err := writePrivate(filepath.Join(p.Dir(), name), content, nil); err != nil {
				return err
			}
		}
		for name := range outdated {
			if files[name] == nil && filepath.IsLocal(name) {
				_ = os.Remove(filepath.Join(p.Dir(), name))
			}
		}
		return p.keep(kept)
	})
	if err == nil {
		in.tell("%s the Hermes plugin %s", done, p.Dir())
	}
	return err
}

func (in *Installer) removePlugin(p Plugin, kept receipt) error {
	if p.foreign(kept) {
		if _, err := in.backUp(p); err != nil {
			return err
		}
	} else if err := in.do("remove "+p.Dir(), func() error { return os.RemoveAll(p.Dir()) }); err != nil {
		return err
	}
	in.tell("removed the Hermes plugin %s", p.Dir())
	backup := filepath.Join(p.Profile.Home, backupsDir, filepath.Base(kept.Backup))
	if _, err := os.Lstat(backup); err == nil && kept.Backup != "" {
		if err := in.do("restore "+backup, func() error { return os.Rename(backup, p.Dir()) }); err != nil {
			return err
		}
		in.tell("restored the %s plugin that was there before", p.Name)
	}
	in.removeIfEmpty(filepath.Dir(backup), filepath.Dir(p.Dir()))
	return nil
}

func (in *Installer) removeIfEmpty(dirs ...string) {
	for _, dir := range dirs {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && in.Preview == nil {
			_ = os.Remove(dir)
		}
	}
}
