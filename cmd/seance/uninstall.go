package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"seance/internal/hermes"
	"seance/internal/store"
)

func uninstallCommand() *cobra.Command {
	var dryRun, purge bool
	verb := &cobra.Command{
		Use: "uninstall", Short: "Take back all that install did", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			in := newInstaller(cmd, dryRun)
			in.UninstallLinks()
			for _, p := range hermes.Profiles() {
				in.UninstallPlugins(p)
			}
			sessions, err := store.Open()
			if _, missing := os.Stat(sessions.Root()); err != nil || missing != nil {
				return errors.Join(summarise(cmd, in, nil), err)
			} else if !purge {
				return summarise(cmd, in, []string{"Kept the history in " + sessions.Root() + "; `seance uninstall --purge` removes it."})
			}
			in.RemoveHistory(sessions.Root())
			return summarise(cmd, in, nil)
		},
	}
	verb.Flags().BoolVar(&dryRun, "dry-run", false, dryRunUsage)
	verb.Flags().BoolVar(&purge, "purge", false, "also remove the history of sessions")
	return verb
}
