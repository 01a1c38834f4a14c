package main

import (
	"time"

	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/control"
	"seance/internal/hermes"
)

func sendCommand() *cobra.Command {
	request := control.Request{Op: control.Send}
	var timeout time.Duration
	verb := &cobra.Command{
		Use: "send SESSION TEXT", Short: "Submit a prompt to an idle session",
		Long: "Submit a prompt to a session that is idle, with nothing at its prompt. TEXT may be - for standard input.\n\n" +
			"Exit codes: 0 done, 1 refused, 3 needs input, 4 the turn failed, was interrupted or missed\na prompt, 5 the session ended, 124 timed out.",
		Args: cobra.ExactArgs(2), ValidArgsFunction: completeSessions(1, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			prompt, err := argumentOrInput(cmd, args[1], hermes.PromptLimit)
			if err != nil {
				return err
			}
			request.Text = prompt
			ctx, cancel := client.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			reply, err := here(cmd).Ask(ctx, args[0], request)
			if failed := printLines(cmd.OutOrStdout(), reply); failed != nil {
				return failed
			}
			return err
		},
	}
	verb.Flags().BoolVar(&request.Wait, "wait", false, "follow the turn, and print its reply")
	verb.Flags().BoolVar(&request.Queue, "queue", false, "if the session is running, wait until it is idle")
	verb.Flags().BoolVar(&request.Raw, "raw", false, "allow text that Hermes takes as a command")
	verb.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 30s")
	addCallerFlag(verb, &request)
	return remotable(verb)
}
