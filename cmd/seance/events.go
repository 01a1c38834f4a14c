package main

import (
	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/status"
)

func eventsCommand() *cobra.Command {
	var choice hostChoice
	verb := &cobra.Command{
		Use: "events [SESSION]", Short: "Print the current rows, then every change, as JSON lines",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeSessions(1, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			if choice.all && len(args) > 0 {
				return usageError(cmd, "a session is on one machine; name it with --host")
			}
			query, err := optionalSession(args)
			if err != nil {
				return err
			}
			machines, err := choice.machines(cmd)
			if err != nil {
				return err
			}
			encode := func(row status.Row) []byte { return jsonLine(row) }
			stream := client.Stream{Machines: machines, Query: query, Encode: encode, Warn: here(cmd).Warn}
			return stream.Run(cmd.Context(), cmd.OutOrStdout())
		},
	}
	choice.addFlags(verb)
	return verb
}
