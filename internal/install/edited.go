package install

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"seance/internal/hermes"
	"seance/internal/text"
)

// editedAliases returns the scripts that may once have been aliases, whatever they hold now.
func editedAliases(kept aliasReceipt) []hermes.Alias {
	const longest = 64 << 10 // The folder also holds large programs.
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	dir := filepath.Join(home, ".local", "bin")
	entries, _ := os.ReadDir(dir)
	choosesProfile := regexp.MustCompile(`(?s)^#!.*\bexec .*hermes.* -p `)
	var aliases []hermes.Alias
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		// One named hermes would be made to run itself.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > longest || entry.Name() == "hermes" {
			continue
		}
		script, _ := os.ReadFile(path)
		if _, repointed := kept.Before[path]; repointed || choosesProfile.Match(script) {
			aliases = append(aliases, hermes.Alias{Path: path, Script: script})
		}
	}
	return aliases
}

// repointEdited replaces the wrapper where it stands as we or Hermes wrote it, and no other byte.
func (in *Installer) repointEdited(alias hermes.Alias, wrapper, program string) {
	byHermes := "'" + strings.ReplaceAll(wrapper, "'", `'"'"'`) + "'"
	written := regexp.MustCompile(`(\s)(?:` + regexp.QuoteMeta(aliasWord(wrapper)) + `|` + regexp.QuoteMeta(byHermes) + `)(\s)`)
	script := written.ReplaceAll(alias.Script, []byte("${1}"+strings.ReplaceAll(aliasWord(program), "$", "$$")+"${2}"))
	if !bytes.Equal(script, alias.Script) {
		in.repoint(alias, script, program)
	}
	if bytes.Contains(script, []byte("seance/bin/hermes")) {
		in.fault(fmt.Errorf("the alias %s has been rewritten, and still names the wrapper; to finish, make it run %s", alias.Path, program))
	}
}

// aliasWord spells a program as hermes.Alias.Running does.
func aliasWord(program string) string {
	if dir := strings.TrimSuffix(program, "hermes"); dir != "" {
		return text.ShellWord(dir) + "hermes"
	}
	return program
}
