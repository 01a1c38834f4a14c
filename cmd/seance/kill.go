package main

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"seance/internal/family"
	"seance/internal/store"
)

func killCommand() *cobra.Command {
	var tree bool
	verb := &cobra.Command{
		Use: "kill SESSION...", Short: "End sessions: politely, then by force",
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: completeSessions(math.MaxInt, false),
		RunE: func(cmd *cobra.Command, queries []string) error {
			sessions, err := store.Open()
			if err != nil {
				return err
			}
			all, err := family.KillAll(sessions, queries, tree)
			for _, killed := range all {
				fmt.Fprint(cmd.OutOrStdout(), killed)
			}
			return err
		},
	}
	verb.Flags().BoolVar(&tree, "tree", false, "also end what they started, or left running when they ended")
	return remotable(verb)
}
