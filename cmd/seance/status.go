package main

import (
	"errors"

	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/view"
)

func statusCommand() *cobra.Command {
	var choice hostChoice
	verb := &cobra.Command{
		Use: "status", Short: "Print one line of counts, for a status bar", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			machines, err := choice.machines(cmd)
			if err != nil {
				return err
			}
			entries, err := client.ListAll(cmd.Context(), machines, client.Listing{})
			return errors.Join(err, printLines(cmd.OutOrStdout(), view.Count(entries).String()))
		},
	}
	choice.addFlags(verb)
	return verb
}
