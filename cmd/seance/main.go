// Command seance tells what Hermes Agent sessions are doing. Called as `hermes`, it is the
// wrapper that watches one.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"seance/internal/control"
	"seance/internal/text"
	"seance/supervisor"
)

// version is set by the Makefile.
var version = "unknown"

func main() {
	switch filepath.Base(os.Args[0]) {
	case "hermes":
		supervisor.Wrap(os.Args[1:])
	case supervisor.MonitorName:
		supervisor.Monitor(os.Args[1:])
	default:
		if err := run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr); err != nil {
			if err.Error() != "" {
				fmt.Fprintln(os.Stderr, "seance:", text.Block(err.Error()))
			}
			os.Exit(control.AsFailure(err).Code)
		}
	}
}

// run runs one verb. `top` and calls from other machines come through here too.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	root := rootCommand()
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
