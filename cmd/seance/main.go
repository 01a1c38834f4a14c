// Command seance tells what Hermes Agent sessions are doing. Called as `hermes`, or by another
// program's name, it is the wrapper that watches one.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"seance/internal/control"
	"seance/internal/install"
	"seance/internal/text"
	"seance/supervisor"
)

// version is set by the Makefile.
var version = "unknown"

func main() {
	name, args := filepath.Base(os.Args[0]), os.Args[1:]
	switch {
	case name == "hermes":
		supervisor.Wrap(args)
	case name == supervisor.MonitorName:
		supervisor.Monitor(args)
	case !install.IsOwnName(name):
		supervisor.StandIn(name, args)
	default:
		exit(runOrBecomeApp(args))
	}
}

func exit(err error) {
	if err == nil {
		return
	}
	if err.Error() != "" {
		fmt.Fprintln(os.Stderr, "seance:", text.Block(err.Error()))
	}
	os.Exit(control.AsFailure(err).Code)
}

func runOrBecomeApp(args []string) error {
	root := rootCommand()
	if !isOurs(root, args) {
		if err := becomeApp(args); err != nil {
			return err
		}
	}
	return execute(context.Background(), root, args, os.Stdin, os.Stdout, os.Stderr)
}

// run runs one verb for a call from another machine.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	return execute(ctx, rootCommand(), args, stdin, stdout, stderr)
}

func execute(ctx context.Context, root *cobra.Command, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	understood := false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	verb, err := root.ExecuteContextC(ctx)
	if err != nil && !understood {
		return usageError(verb, "%v", err)
	}
	return err
}

func usageError(verb *cobra.Command, format string, args ...any) error {
	return control.Fail(control.ExitUsage, "%s\nSee `%s --help`.", fmt.Sprintf(format, args...), verb.CommandPath())
}
