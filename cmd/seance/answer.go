package main

import (
	"github.com/spf13/cobra"

	"seance/internal/control"
	"seance/internal/hermes"
)

func answerCommand() *cobra.Command {
	request := control.Request{Op: control.Answer}
	verb := &cobra.Command{
		Use: "answer SESSION allow|deny|TEXT", Short: "Answer a session's approval or question",
		Long: "Answer the approval or question that is open now. allow means this once.",
		Args: cobra.ExactArgs(2), ValidArgsFunction: completeSessions(1, false),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if request.Text, err = hermes.CleanText(args[1]); err != nil {
				return err
			}
			prompt, err := ask(cmd.Context(), args[0], request)
			if err != nil {
				return err
			}
			return printLines(cmd.OutOrStdout(), prompt+"\nAnswered: "+request.Text)
		},
	}
	verb.Flags().StringVar(&request.Expect, "expect", "", "refuse unless the row has exactly this `detail`")
	return remotable(verb)
}
