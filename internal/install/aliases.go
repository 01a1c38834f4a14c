package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"seance/internal/hermes"
)

// aliasReceipt records what each alias held before we repointed it, by its path.
type aliasReceipt struct {
	Version int                    `json:"v"`
	Before  map[string]aliasBefore `json:"aliases"`
	// Hermes is the one that was on PATH, for the aliases that are made later.
	Hermes string `json:"hermes,omitempty"`
}

type aliasBefore struct {
	Program string `json:"program"`
	Profile string `json:"profile"`
	Script  string `json:"script"`
	// Modified is its time, which repointing keeps. Made anew, it has the same bytes and a later time.
	Modified time.Time `json:"modified"`
}

// aliasFiles returns the link that aliases should run, and where their receipt is kept.
func aliasFiles() (wrapper, receipt string, err error) {
	dir, err := LinkDir()
	wrapper = filepath.Join(dir, "hermes")
	return wrapper, receiptBeside(wrapper), err
}

func receiptBeside(wrapper string) string {
	return filepath.Join(filepath.Dir(filepath.Dir(wrapper)), "aliases.json")
}

func readAliasReceipt(path string) aliasReceipt {
	kept := aliasReceipt{Version: 1}
	if content, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(content, &kept) // Without it, an alias gets the Hermes on PATH.
	}
	if kept.Before == nil {
		kept.Before = map[string]aliasBefore{}
	}
	maps.DeleteFunc(kept.Before, isRemade)
	return kept
}

// isRemade reports whether Hermes has written the alias again. One that the user has edited is still the same one.
func isRemade(path string, before aliasBefore) bool {
	touched := !modified(path).Equal(before.Modified)
	return touched && slices.ContainsFunc(hermes.Aliases(), func(alias hermes.Alias) bool { return alias.Path == path })
}

// modified is the zero time for a file that has gone.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// AliasedHermes returns what the wrapper should run, in order, if an alias gave it this command
// line: the program that the alias held, those on PATH, and the one that `install` found there.
// It needs nothing of the environment, which under cron or ssh is not the user's usual one.
func AliasedHermes(argv, onPath []string) []string {
	profile := slices.Index(argv, "-p") + 1
	if profile == 0 || profile == len(argv) || !filepath.IsAbs(argv[0]) || filepath.Base(argv[0]) != "hermes" {
		return onPath
	}
	kept := readAliasReceipt(receiptBeside(argv[0]))
	var programs []string
	for _, path := range slices.Sorted(maps.Keys(kept.Before)) {
		if before := kept.Before[path]; before.Profile == argv[profile] && exists(path) {
			programs = append(programs, before.Program)
		}
	}
	return slices.DeleteFunc(slices.Concat(programs, onPath, []string{kept.Hermes}), func(path string) bool { return !isProgram(path) })
}

// Repointable reports whether the wrapper would run the very Hermes that the alias runs.
func Repointable(alias hermes.Alias) bool { return sameFile(alias.Program, NextOnPath("hermes")) }

// InstallAliases sends the profiles' aliases through the wrapper.
func (in *Installer) InstallAliases() {
	wrapper, receiptPath, err := aliasFiles()
	if err != nil || in.Preview == nil && !IsSeance(wrapper) {
		return // InstallLinks has said why.
	}
	aliases := slices.DeleteFunc(hermes.Aliases(), func(alias hermes.Alias) bool { return !Repointable(alias) })
	kept := readAliasReceipt(receiptPath)
	found := cmp.Or(NextOnPath("hermes"), kept.Hermes)
	if in.Preview == nil && (len(aliases) > 0 || found != kept.Hermes) {
		kept.Hermes = found
		for _, alias := range aliases {
			kept.Before[alias.Path] = aliasBefore{alias.Program, alias.Profile, string(alias.Script), modified(alias.Path)}
		}
		content, _ := json.MarshalIndent(kept, "", "  ")
		if in.fault(writePrivate(receiptPath, content, nil)) {
			return
		}
	}
	for _, alias := range aliases {
		in.repoint(alias, alias.Running(wrapper), wrapper)
		if in.Preview == nil {
			_ = os.Chtimes(alias.Path, time.Time{}, kept.Before[alias.Path].Modified) // Failing that, it runs the Hermes on PATH.
		}
	}
}

// uninstallAliases gives aliases back their bytes. One that was made while seance was installed
// gets the Hermes that it would have got without, and one that was edited keeps its edits.
func (in *Installer) uninstallAliases() {
	wrapper, receiptPath, err := aliasFiles()
	if err != nil {
		return
	}
	kept, faults := readAliasReceipt(receiptPath), len(in.Faults)
	programOf := func(path string) string {
		programs := []string{kept.Before[path].Program, NextOnPath("hermes"), kept.Hermes}
		return cmp.Or(append(slices.DeleteFunc(programs, func(program string) bool { return !isProgram(program) }), "hermes")...)
	}
	unedited := map[string]bool{}
	for _, alias := range hermes.Aliases() {
		unedited[alias.Path] = true
		before, program := kept.Before[alias.Path], programOf(alias.Path)
		switch {
		case alias.Program != wrapper:
		case before.Program == program && before.Profile == alias.Profile:
			in.repoint(alias, []byte(before.Script), program)
		default:
			in.repoint(alias, alias.Running(program), program)
		}
	}
	for _, alias := range editedAliases(kept) {
		if !unedited[alias.Path] {
			in.repointEdited(alias, wrapper, programOf(alias.Path))
		}
	}
	if in.Preview == nil && len(in.Faults) == faults {
		_ = os.Remove(receiptPath)
	}
}

func (in *Installer) repoint(alias hermes.Alias, script []byte, program string) {
	if err := in.rewrite(alias.Path, alias.Script, script); err != nil {
		in.fault(fmt.Errorf("left the alias %s unchanged, because %w; to finish, make it run %s", alias.Path, err, program))
	} else {
		in.tell("pointed the alias %s at %s", alias.Path, program)
	}
}
