package main

import (
	"github.com/spf13/cobra"

	"seance/internal/control"
)

func interruptCommand() *cobra.Command {
	return remotable(&cobra.Command{
		Use: "interrupt SESSION", Short: "Stop a session's turn, and leave Hermes running",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeSessions(1, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := here(cmd).Ask(cmd.Context(), args[0], control.Request{Op: control.Interrupt}); err != nil {
				return err
			}
			return printLines(cmd.OutOrStdout(), "The turn has stopped.")
		},
	})
}
