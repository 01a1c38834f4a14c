package main

import (
	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/view"
)

func metricsCommand() *cobra.Command {
	return remotable(&cobra.Command{
		Use: "metrics", Short: "Print Prometheus metrics, for node_exporter's textfile collector", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			entries, err := here(cmd).List(cmd.Context(), client.Listing{})
			if err != nil {
				return err
			}
			return printLines(cmd.OutOrStdout(), view.Metrics(entries))
		},
	})
}
