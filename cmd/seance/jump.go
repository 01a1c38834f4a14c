package main

import "github.com/spf13/cobra"

func jumpCommand() *cobra.Command {
	return remotable(&cobra.Command{
		Use: "jump [SESSION]", Short: "Focus a session's terminal, by default the one that has waited longest",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeSessions(1, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			query, err := optionalSession(args)
			if err != nil {
				return err
			}
			directions, err := here(cmd).Jump(cmd.Context(), query)
			if err != nil {
				return err
			}
			return printLines(cmd.OutOrStdout(), directions)
		},
	})
}
