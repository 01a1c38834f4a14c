package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"seance/internal/store"
	"seance/internal/text"
)

func uninstallCommand() *cobra.Command {
	var dryRun, purge bool
	var unwrap []string
	verb := &cobra.Command{
		Use: "uninstall", Short: "Take back all that install did", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if purge && len(unwrap) > 0 {
				return usageError(cmd, "--wrap takes back one program, and cannot be used with --purge")
			}
			in, err := newInstaller(cmd, dryRun)
			if err != nil {
				return err
			}
			if len(unwrap) > 0 {
				for _, name := range unwrap {
					in.Unwrap(name)
				}
				return summarise(cmd, in, nil)
			}
			in.Uninstall()
			sessions, err := store.Open()
			if _, missing := os.Stat(sessions.Root()); err != nil || missing != nil || len(sessions.Contents()) == 0 {
				return errors.Join(summarise(cmd, in, nil), err)
			}
			if !purge {
				// By now there may be no seance to run again with --purge.
				return summarise(cmd, in, []string{"Kept the history; `rm -r " + shellWords(sessions.Contents()) + "` removes it."})
			}
			in.RemoveHistory(sessions)
			return summarise(cmd, in, nil)
		},
	}
	verb.Flags().StringArrayVar(&unwrap, "wrap", nil, "only stop standing in for the program of this `name`")
	verb.Flags().BoolVar(&dryRun, "dry-run", false, dryRunUsage)
	verb.Flags().BoolVar(&purge, "purge", false, "also remove the history of sessions")
	return verb
}

func shellWords(paths []string) string {
	words := make([]string, len(paths))
	for i, path := range paths {
		words[i] = text.ShellWord(path)
	}
	return strings.Join(words, " ")
}
