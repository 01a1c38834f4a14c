package main

import (
	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/control"
)

func answerCommand() *cobra.Command {
	request := control.Request{Op: control.Answer}
	verb := &cobra.Command{
		Use: "answer SESSION allow|deny|TEXT", Short: "Answer a session's approval or question",
		Long: "Answer the approval or question that is open now. allow means this once.\n" +
			"Of several sessions that share a name, it takes the only one that needs input.",
		Args: cobra.ExactArgs(2), ValidArgsFunction: completeSessions(1, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			// A script whose variable came out empty must not answer whatever is open.
			if cmd.Flags().Changed("prompt") && request.Prompt == "" {
				return usageError(cmd, "--prompt is empty; it takes prompt.id from `seance ps --json`")
			}
			if cmd.Flags().Changed("expect") && request.Expect == "" {
				return usageError(cmd, "--expect is empty; it takes detail from `seance ps --json`")
			}
			request.Text = args[1]
			prompt, err := here(cmd).Ask(cmd.Context(), args[0], request)
			if err != nil {
				return err
			}
			return printLines(cmd.OutOrStdout(), client.Receipt(prompt, request.Text))
		},
	}
	verb.Flags().StringVar(&request.Prompt, "prompt", "", "refuse unless the open prompt has this `id`")
	verb.Flags().StringVar(&request.Expect, "expect", "", "refuse unless the row has exactly this `detail`, neither clipped nor masked")
	addCallerFlag(verb, &request)
	return remotable(verb)
}
