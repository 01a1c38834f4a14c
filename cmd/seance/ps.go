package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/view"
)

type psOptions struct {
	hostChoice
	client.Listing
	asJSON bool
}

func psCommand() *cobra.Command {
	var options psOptions
	verb := &cobra.Command{
		Use: "ps", Short: "List sessions, most urgent first", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return options.run(cmd) },
	}
	verb.Flags().BoolVarP(&options.History, "all", "a", false, "include sessions that have ended")
	verb.Flags().BoolVar(&options.Processes, "tree", false, "show each session's processes, with CPU and memory")
	verb.Flags().BoolVar(&options.asJSON, "json", false, "print an array of rows")
	options.addFlags(verb)
	return verb
}

func (o psOptions) run(cmd *cobra.Command) error {
	machines, err := o.machines(cmd)
	if err != nil {
		return err
	}
	entries, err := client.ListAll(cmd.Context(), machines, o.Listing)
	switch {
	case err != nil && len(machines) == 1:
		return err
	case o.asJSON && len(entries) == 0:
		return errors.Join(err, printJSON(cmd.OutOrStdout(), []view.Entry{}))
	case o.asJSON:
		return errors.Join(err, printJSON(cmd.OutOrStdout(), entries))
	case len(entries) == 0:
		note(cmd, "No Hermes sessions. Start one with `hermes`; if one is running, `seance doctor` says why it is not here.")
		return err
	}
	return errors.Join(err, printTable(cmd.OutOrStdout(), view.Sessions(entries, o.all, time.Now())))
}
