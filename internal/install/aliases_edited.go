package install

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"seance/internal/hermes"
)

// editedAliases returns the scripts that may once have been aliases, whatever they hold now.
func editedAliases(kept aliasReceipt) []hermes.Alias {
	choosesProfile := regexp.MustCompile(`(?s)^#!.*\bexec .*hermes.* -p `)
	return slices.DeleteFunc(hermes.Scripts(), func(alias hermes.Alias) bool {
		_, repointed := kept.Before[alias.Path]
		return !repointed && !choosesProfile.Match(alias.Script)
	})
}

// repointEdited replaces the wrapper where it stands as we or Hermes wrote it, and no other byte.
func (in *Installer) repointEdited(alias hermes.Alias, wrapper, program string) {
	byHermes := "'" + strings.ReplaceAll(wrapper, "'", `'"'"'`) + "'"
	written := regexp.MustCompile(`(\s)(?:` + regexp.QuoteMeta(hermes.AliasWord(wrapper)) + `|` + regexp.QuoteMeta(byHermes) + `)(\s)`)
	script := written.ReplaceAll(alias.Script, []byte("${1}"+strings.ReplaceAll(hermes.AliasWord(program), "$", "$$")+"${2}"))
	if !bytes.Equal(script, alias.Script) {
		in.repoint(alias, script, program)
	}
	if bytes.Contains(script, []byte("seance/bin/hermes")) {
		in.fault(fmt.Errorf("the alias %s has been rewritten, and still names the wrapper; to finish, make it run %s", alias.Path, program))
	}
}
