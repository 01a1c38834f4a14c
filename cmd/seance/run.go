package main

import (
	"github.com/spf13/cobra"

	"seance/supervisor"
)

func runCommand() *cobra.Command {
	verb := &cobra.Command{
		Use:   "run -- COMMAND...",
		Short: "Run any program as a session, in this terminal",
		Long: "Run any program as a session, in this terminal, and end as it does.\n\n" +
			"Its status is what it reports to its terminal (OSC 7501). One that reports nothing is Running until it exits.",
		Example: "  seance run -- codex\n  SEANCE_NAME=tests seance run -- make test",
		Args:    cobra.MinimumNArgs(1),
		Run:     func(_ *cobra.Command, argv []string) { supervisor.Run(argv) },
	}
	verb.Flags().SetInterspersed(false) // Options after the program's name are its own.
	return verb
}
