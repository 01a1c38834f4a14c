// Mutate removes each branch of the package status in turn, and fails if its tests do not notice.
// Run it from the repository's root. One build holds every mutant; a variable switches one on.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	variable = "SEANCE_MUTANT"
	switches = `package status

import ("os"; "strconv")

var chosenMutant, _ = strconv.Atoi(os.Getenv("` + variable + `"))

func mutant(number int) bool { return number == chosenMutant }

func zeroIf[T any](on bool, value T) (zero T) { if on { return zero }; return value }
`
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	tests := filepath.Join(scratch, "tests")
	mutants, err := build(ctx, scratch, tests)
	if err != nil {
		return err
	}
	if output, err := test(ctx, tests, 0); err != nil {
		return fmt.Errorf("the tests fail with nothing removed: %w\n%s", err, output)
	}
	survivors := 0
	for i, description := range mutants {
		_, err := test(ctx, tests, i+1)
		if err == nil {
			survivors++
			fmt.Println(description)
		} else if failed := (*exec.ExitError)(nil); !errors.As(err, &failed) {
			return err
		}
	}
	fmt.Printf("%d mutants, %d survived\n", len(mutants), survivors)
	if survivors > 0 {
		return errors.New("add a test for each survivor, or delete its branch")
	}
	return nil
}

// build compiles the tests with every mutant in them, and describes the mutants in order.
func build(ctx context.Context, scratch, tests string) ([]string, error) {
	paths, _ := filepath.Glob("status/*.go")
	sources := map[string]string{"status/switches.go": switches}
	var all mutator
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		sources[path], err = all.instrument(path, string(source))
		if err != nil {
			return nil, err
		}
	}
	replace := map[string]string{}
	for path, source := range sources {
		replace[path] = filepath.Join(scratch, filepath.Base(path))
		if err := os.WriteFile(replace[path], []byte(source), 0o600); err != nil {
			return nil, err
		}
	}
	overlay := filepath.Join(scratch, "overlay.json")
	listing, _ := json.Marshal(map[string]any{"Replace": replace})
	if err := os.WriteFile(overlay, listing, 0o600); err != nil {
		return nil, err
	}
	output, err := exec.CommandContext(ctx, "go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", tests, "./status").CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("cannot build the tests of ./status: %w\n%s", err, output)
	}
	return all.mutants, nil
}

func test(ctx context.Context, tests string, mutant int) ([]byte, error) {
	command := exec.CommandContext(ctx, tests, "-test.failfast", "-test.timeout=30s", "-rapid.nofailfile", "-rapid.shrinktime=0")
	command.Env = append(os.Environ(), fmt.Sprint(variable, "=", mutant))
	return command.CombinedOutput()
}
