package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/text"
	"seance/internal/view"
	"seance/status"
)

func waitCommand() *cobra.Command {
	var goal client.Goal
	var until string
	var timeout time.Duration
	verb := &cobra.Command{
		Use: "wait [SESSION...]", Short: "Wait until sessions stop running",
		Long: "Wait until sessions, by default all live ones, stop running.\n\n" +
			"Exit codes: 0 done, 1 suspended, 3 needs input, 4 the turn failed, was interrupted or missed\n" +
			"a prompt, 5 the session ended, 124 timed out. A state named with --until gives 0.",
		ValidArgsFunction: completeSessions(math.MaxInt, false),
		RunE: func(cmd *cobra.Command, queries []string) error {
			for name := range strings.FieldsFuncSeq(until, func(r rune) bool { return r == ',' || r == ' ' }) {
				state := status.State(strings.ReplaceAll(strings.ToLower(name), "-", "_"))
				if !slices.Contains(status.States, state) {
					return usageError(cmd, "%q is not a state; choose from %v", name, status.States)
				}
				goal.Until = append(goal.Until, state)
			}
			ctx, stop := client.WithTimeout(cmd.Context(), timeout)
			defer stop()
			return here(cmd).Wait(ctx, queries, goal, func(row status.Row) {
				fmt.Fprintln(cmd.OutOrStdout(), text.Line(view.Arrival(&row)))
			})
		},
	}
	verb.Flags().StringVar(&until, "until", "", "wait for one of these `states`: running, needs_input, idle, suspended, exited")
	verb.Flags().BoolVar(&goal.Any, "any", false, "return when the first session gets there")
	verb.Flags().BoolVar(&goal.Background, "background", false, "also wait for background jobs, and the turns that they start")
	verb.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 30s")
	return remotable(verb)
}
