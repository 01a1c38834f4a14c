package main

import (
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"seance/internal/install"
)

// envPassed names the process that passed a command line on, and that command line.
const envPassed = "SEANCE_PASSED"

// isOurs reports whether the arguments start with one of our verbs, or ask about this program.
func isOurs(root *cobra.Command, args []string) bool {
	if len(args) == 0 {
		return false
	}
	cobras := []string{"help", "completion", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd, "-h", "--help", "-v", "--version"}
	verb, _, _ := root.Find(args)
	return verb != root || slices.Contains(cobras, args[0])
}

// becomeApp runs the Séance terminal app, whose program has our name and comes after us on PATH.
// It returns nil if there is none.
func becomeApp(args []string) error {
	app := install.NextOnPath("seance")
	passedBy := func(pid int) string { return fmt.Sprintf("%d %q", pid, args) }
	// The next seance may be a version manager's shim, which only runs us again.
	cameBack := slices.Contains([]string{passedBy(os.Getpid()), passedBy(os.Getppid())}, os.Getenv(envPassed))
	if app == "" || cameBack {
		return nil
	}
	_ = os.Setenv(envPassed, passedBy(os.Getpid()))
	return fmt.Errorf("cannot run %s: %w", app, syscall.Exec(app, append([]string{"seance"}, args...), os.Environ()))
}
