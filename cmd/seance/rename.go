package main

import (
	"github.com/spf13/cobra"

	"seance/internal/control"
)

func renameCommand() *cobra.Command {
	return remotable(&cobra.Command{
		Use: "rename SESSION NAME", Short: "Rename a session",
		Args: cobra.ExactArgs(2), ValidArgsFunction: completeSessions(1, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := here(cmd).Ask(cmd.Context(), args[0], control.Request{Op: control.Rename, Text: args[1]})
			return err
		},
	})
}
