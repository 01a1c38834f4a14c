package main

import (
	"github.com/spf13/cobra"

	"seance/internal/control"
)

func peekCommand() *cobra.Command {
	var reply, prompt bool
	request := control.Request{Op: control.Peek}
	verb := &cobra.Command{
		Use: "peek SESSION", Short: "Print a session's screen, last reply or open prompt",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeSessions(1, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			prompt = prompt || cmd.Flags().Changed("prompt-id")
			switch {
			case reply && prompt:
				return usageError(cmd, "--reply and --prompt exclude each other")
			case cmd.Flags().Changed("prompt-id") && request.Prompt == "":
				return usageError(cmd, "--prompt-id is empty; it takes prompt.id from `seance ps --json`")
			case reply:
				request.Op = control.Reply
			case prompt:
				request.Op = control.Prompt
			}
			content, err := here(cmd).Ask(cmd.Context(), args[0], request)
			if err != nil {
				return err
			}
			return printLines(cmd.OutOrStdout(), content)
		},
	}
	verb.Flags().BoolVar(&reply, "reply", false, "print the last reply instead")
	verb.Flags().BoolVar(&prompt, "prompt", false, "print the open approval or question instead, whole and unmasked")
	verb.Flags().StringVar(&request.Prompt, "prompt-id", "", "like --prompt, but refuse unless the open prompt has this `id`")
	return remotable(verb)
}
