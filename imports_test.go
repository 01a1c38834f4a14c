// Package seance_test holds the rules of docs/architecture.md on who may import what.
package seance_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// only lists the packages that may import nothing of ours but what is named.
var only = []struct{ importer, allowed, reason string }{
	{"status", "", "the state machine is pure, and knows no UI"},
	{"pty", "", "the terminal knows nothing of Hermes or of sessions"},
	{"resources", "", "it only embeds the plugins"},
	{"internal/text", "", "every package uses it"},
	{"internal/yamledit", "", "it edits any YAML, and knows nothing of Hermes"},
	{"internal/mask", "internal/text", "what it hides depends on the text alone"},
}

// never lists what a package must not import, even through others.
var never = []struct{ importer, banned, reason string }{
	{"internal/store", "internal/control internal/hermes hooks pty", "reading the store calls no session, and knows no agent"},
	{"internal/hermes", "hooks internal/store internal/install", "it holds knowledge of Hermes, which the others act on"},
	{"internal/client", "internal/session internal/drive", "it reaches a session by its socket, here as over SSH"},
	{"internal/top", "internal/session supervisor github.com/spf13/cobra", "top calls internal/client, and never the command line"},
	{"internal/session", "supervisor internal/top", "a session's state is below its process's life, and draws nothing"},
	{"supervisor", "github.com/spf13/cobra internal/top", "the wrapper's arguments are all its program's"},
	{"cmd/seance", "internal/lab testing pgregory.net/rapid", "the binary holds nothing of the tests"},
}

// notDirectly lists what a package must leave to others.
var notDirectly = []struct{ importer, banned, reason string }{
	{"status", "os io net syscall os/exec", "the state machine does no I/O"},
	{"cmd/seance", "os/exec pty internal/drive", "it is flags and wiring, with no tmux, terminal or typing of its own"},
	{"internal/top", "os/exec encoding/json internal/store internal/tmux", "top takes typed results from internal/client"},
}

// imports returns each package's imports on any system, tests aside. Ours lack the module's name.
func imports(t *testing.T) map[string][]string {
	graph := map[string][]string{}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		imported := append([]string{}, graph[filepath.Dir(path)]...)
		for _, spec := range file.Imports {
			name, _ := strconv.Unquote(spec.Path.Value)
			imported = append(imported, strings.TrimPrefix(name, "seance/"))
		}
		graph[filepath.Dir(path)] = imported
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

// route returns a chain of imports from one package to another, or nil.
func route(graph map[string][]string, from, to string, seen map[string]bool) []string {
	if from == to {
		return []string{to}
	}
	seen[from] = true
	for _, next := range graph[from] {
		if seen[next] {
			continue
		}
		if rest := route(graph, next, to, seen); rest != nil {
			return append([]string{from}, rest...)
		}
	}
	return nil
}

func TestImportsKeepToTheLayout(t *testing.T) {
	graph := imports(t)
	of := func(importer string) []string {
		if graph[importer] == nil {
			t.Errorf("a rule names %s, which is no package", importer)
		}
		return graph[importer]
	}
	for _, rule := range only {
		for _, name := range of(rule.importer) {
			if graph[name] != nil && !slices.Contains(strings.Fields(rule.allowed), name) {
				t.Errorf("%s imports %s, but %s", rule.importer, name, rule.reason)
			}
		}
	}
	for _, rule := range never {
		of(rule.importer)
		for banned := range strings.FieldsSeq(rule.banned) {
			if chain := route(graph, rule.importer, banned, map[string]bool{}); chain != nil {
				t.Errorf("%s, but %s", strings.Join(chain, " imports "), rule.reason)
			}
		}
	}
	for _, rule := range notDirectly {
		for banned := range strings.FieldsSeq(rule.banned) {
			if slices.Contains(of(rule.importer), banned) {
				t.Errorf("%s imports %s, but %s", rule.importer, banned, rule.reason)
			}
		}
	}
}

func TestSomeCallsAreMadeInOnePlace(t *testing.T) {
	graph := imports(t)
	for _, rule := range []struct{ call, home, reason string }{
		{`(ctx, "tmux"`, "internal/tmux", "every call of tmux is there"},
		{`Command("tmux"`, "internal/tmux", "every call of tmux is there"},
		{"os.Executable()", "internal/install", "on macOS it returns the link that was run; use install.Self"},
	} {
		for dir := range graph {
			if dir == rule.home || route(graph, "cmd/seance", dir, map[string]bool{}) == nil {
				continue
			}
			files, _ := filepath.Glob(filepath.Join(dir, "*.go"))
			for _, file := range files {
				if source, _ := os.ReadFile(file); !strings.HasSuffix(file, "_test.go") && strings.Contains(string(source), rule.call) {
					t.Errorf("%s has %s, which belongs in %s: %s", file, rule.call, rule.home, rule.reason)
				}
			}
		}
	}
}
