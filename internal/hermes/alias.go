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

// Aliases returns the aliases that are exactly as Hermes writes them. One that the user has
// edited is the user's.
func Aliases() []Alias {
	const longest = 8 << 10 // The folder also holds large programs.
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	form := regexp.MustCompile(`^#!/bin/sh\nexec ((?:[\w@%+=:,./-]|'[^']*'|"'"|\\')+) -p ([a-z0-9_-]+) "\$@"\n$`)
	quoting := regexp.MustCompile(`'([^']*)'|"(')"|\\(')`)
	dir := filepath.Join(home, ".local", "bin")
	entries, _ := os.ReadDir(dir)
	var aliases []Alias
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		// One named hermes would be what the wrapper runs.
		if err != nil || !info.Mode().IsRegular() || info.Size() > longest || entry.Name() == "hermes" {
			continue
		}
		script, _ := os.ReadFile(path)
		match := form.FindStringSubmatch(string(script))
		if match == nil {
			continue
		}
		if program := quoting.ReplaceAllString(match[1], "$1$2$3"); filepath.IsAbs(program) && filepath.Base(program) == "hermes" {
			aliases = append(aliases, Alias{path, program, match[2], script})
		}
	}
	return aliases
}

// Running returns the alias's script with another `hermes` in it, which may be that bare name.
func (a Alias) Running(program string) []byte {
	// Hermes knows its aliases by the text "hermes -p", so no quote may come between the two.
	dir := strings.TrimSuffix(program, "hermes")
	if dir != "" {
		dir = text.ShellWord(dir)
	}
	return []byte("#!/bin/sh\nexec " + dir + "hermes -p " + a.Profile + " \"$@\"\n")
}

// Remake returns the command that writes the alias anew, with the `hermes` that is first on PATH.
func (a Alias) Remake() string {
	return "hermes profile alias " + a.Profile + " --name " + text.ShellWord(filepath.Base(a.Path))
}
