package main

import (
	"strconv"

	"seance/internal/session"

	"github.com/spf13/cobra"
)

// reportCommand is run by the plugin, in a Hermes that no wrapper started.
func reportCommand() *cobra.Command {
	return &cobra.Command{
		Use: "report PID HERMES_HOME", Hidden: true, Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			pid, err := strconv.Atoi(args[0])
			if err != nil {
				return err
			}
			return session.Report(pid, args[1])
		},
	}
}
