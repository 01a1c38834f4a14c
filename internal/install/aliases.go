package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"seance/internal/hermes"
)

// aliasReceipt records what each alias held before we repointed it, by its path.
type aliasReceipt struct {
	Version int                    `json:"v"`
	Before  map[string]aliasBefore `json:"aliases"`
}

type aliasBefore struct {
	Program string `json:"program"`
	Profile string `json:"profile"`
	Script  string `json:"script"`
}

// aliasFiles returns the link that aliases should run, and where their receipt is kept.
func aliasFiles() (wrapper, receipt string, err error) {
	dir, err := LinkDir()
	return filepath.Join(dir, "hermes"), filepath.Join(filepath.Dir(dir), "aliases.json"), err
}

func readAliasReceipt(path string) aliasReceipt {
	kept := aliasReceipt{Version: 1}
	if content, err := os.ReadFile(path); err == nil {
		_ = json.Unmarshal(content, &kept) // Without it, an alias gets the Hermes on PATH.
	}
	if kept.Before == nil {
		kept.Before = map[string]aliasBefore{}
	}
	return kept
}

// Repointable reports whether the wrapper would run the very Hermes that the alias runs.
func Repointable(alias hermes.Alias) bool { return sameFile(alias.Program, NextOnPath("hermes")) }

// InstallAliases sends the profiles' aliases through the wrapper.
func (in *Installer) InstallAliases() {
	wrapper, receiptPath, err := aliasFiles()
	if err != nil || in.Preview == nil && !IsSeance(wrapper) {
		return // InstallLinks has said why.
	}
	kept := readAliasReceipt(receiptPath)
	for _, alias := range hermes.Aliases() {
		if !Repointable(alias) {
			continue
		}
		kept.Before[alias.Path] = aliasBefore{alias.Program, alias.Profile, string(alias.Script)}
		if in.Preview == nil {
			content, _ := json.MarshalIndent(kept, "", "  ")
			if in.fault(writePrivate(receiptPath, content, nil)) {
				return
			}
		}
		in.repoint(alias, alias.Running(wrapper), wrapper)
	}
}

// uninstallAliases gives aliases back their bytes. One that was made while seance was installed
// gets the Hermes that it would have got without.
func (in *Installer) uninstallAliases() {
	wrapper, receiptPath, err := aliasFiles()
	if err != nil {
		return
	}
	kept, faults := readAliasReceipt(receiptPath), len(in.Faults)
	for _, alias := range hermes.Aliases() {
		if alias.Program != wrapper {
			continue
		}
		before := kept.Before[alias.Path]
		if _, err := os.Stat(before.Program); err == nil && before.Profile == alias.Profile {
			in.repoint(alias, []byte(before.Script), before.Program)
		} else {
			program := cmp.Or(NextOnPath("hermes"), "hermes")
			in.repoint(alias, alias.Running(program), program)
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
