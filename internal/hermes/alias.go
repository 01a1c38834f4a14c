package hermes

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"seance/internal/text"
)

// Alias is a script that `hermes profile create` wrote to run one profile. It holds the absolute
// path of whichever `hermes` was first on PATH at the time.
type Alias struct {
	Path    string
	Program string
	Profile string
	Script  []byte
}

// Scripts returns all that could be aliases, with only their paths and contents known.
func Scripts() []Alias {
	const longest = 64 << 10 // The folder also holds large programs.
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	dir := filepath.Join(home, ".local", "bin")
	entries, _ := os.ReadDir(dir)
	var scripts []Alias
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		// One named hermes would be what the wrapper runs.
		if err != nil || !info.Mode().IsRegular() || info.Size() > longest || entry.Name() == "hermes" {
			continue
		}
		script, _ := os.ReadFile(path)
		scripts = append(scripts, Alias{Path: path, Script: script})
	}
	return scripts
}

// Aliases returns the aliases that are exactly as Hermes writes them. One that the user has
// edited is the user's.
func Aliases() []Alias {
	form := regexp.MustCompile(`^#!/bin/sh\nexec ((?:[\w@%+=:,./-]|'[^']*'|"'"|\\')+) -p ([a-z0-9_-]+) "\$@"\n$`)
	quoting := regexp.MustCompile(`'([^']*)'|"(')"|\\(')`)
	var aliases []Alias
	for _, alias := range Scripts() {
		match := form.FindStringSubmatch(string(alias.Script))
		if match == nil {
			continue
		}
		alias.Program, alias.Profile = quoting.ReplaceAllString(match[1], "$1$2$3"), match[2]
		if filepath.IsAbs(alias.Program) && filepath.Base(alias.Program) == "hermes" {
			aliases = append(aliases, alias)
		}
	}
	return aliases
}

// Running returns the alias's script with another `hermes` in it, which may be that bare name.
func (a Alias) Running(program string) []byte {
	return []byte("#!/bin/sh\nexec " + AliasWord(program) + " -p " + a.Profile + " \"$@\"\n")
}

// AliasWord quotes a `hermes` for an alias. Hermes knows its aliases by the text "hermes -p", so
// no quote may come between the two.
func AliasWord(program string) string {
	if dir := strings.TrimSuffix(program, "hermes"); dir != "" {
		return text.ShellWord(dir) + "hermes"
	}
	return program
}

// Remake returns the command that writes the alias anew, with the `hermes` that is first on PATH.
func (a Alias) Remake() string {
	return "hermes profile alias " + a.Profile + " --name " + text.ShellWord(filepath.Base(a.Path))
}
