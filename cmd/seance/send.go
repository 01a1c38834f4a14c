package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"seance/internal/control"
	"seance/internal/hermes"
)

func sendCommand() *cobra.Command {
	request := control.Request{Op: control.Send}
	var raw bool
	var timeout time.Duration
	verb := &cobra.Command{
		Use: "send SESSION TEXT", Short: "Submit a prompt to an idle session",
		Long: "Submit a prompt to a session that is idle, with nothing at its prompt. TEXT may be - for standard input.\n\n" +
			"Exit codes: 0 done, 1 refused, 3 needs input, 4 the turn failed or was interrupted,\n5 the session ended, 124 timed out.",
		Args: cobra.ExactArgs(2), ValidArgsFunction: completeSessions(1, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			prompt, err := argumentOrInput(cmd, args[1], hermes.PromptLimit)
			if err == nil {
				request.Text, err = hermes.CleanText(prompt)
			}
			if err != nil {
				return err
			}
			if meaning := hermes.CommandIn(request.Text); meaning != "" && !raw {
				return fmt.Errorf("nothing was typed, because Hermes would act on the text: %s; add --raw if you mean that", meaning)
			}
			ctx, cancel := withTimeout(cmd.Context(), timeout)
			defer cancel()
			reply, err := ask(ctx, args[0], request)
			if err != nil {
				return err
			}
			return printLines(cmd.OutOrStdout(), reply)
		},
	}
	verb.Flags().BoolVar(&request.Wait, "wait", false, "follow the turn, and print its reply")
	verb.Flags().BoolVar(&request.Queue, "queue", false, "if the session is running, wait until it is idle")
	verb.Flags().BoolVar(&raw, "raw", false, "allow text that Hermes takes as a command")
	verb.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 30s")
	return remotable(verb)
}
