package main

import (
	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/text"
	"seance/internal/tmux"
)

func jumpCommand() *cobra.Command {
	var host string
	var forTmux bool
	verb := &cobra.Command{
		Use: "jump [SESSION]", Short: "Focus a session's terminal, by default the next that needs input or is done",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeSessions(1, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			query, err := optionalSession(args)
			if err != nil {
				return err
			}
			directions, err := jumpTo(cmd, host, query)
			if err != nil && forTmux {
				directions = err.Error()
			} else if err != nil {
				return err
			}
			if forTmux && directions != "" {
				return tmux.Enclosing().Say(cmd.Context(), text.Line(directions))
			}
			return printLines(cmd.OutOrStdout(), directions)
		},
	}
	verb.Flags().StringVar(&host, "host", "", hostUsage)
	verb.Flags().BoolVar(&forTmux, "tmux", false, "for a key binding: put any message in tmux's status line, and exit 0")
	return verb
}

func jumpTo(cmd *cobra.Command, host, query string) (directions string, err error) {
	near, far := here(cmd), client.Remote{Destination: host}
	onTerminal := isTerminal(cmd.InOrStdin()) && isTerminal(cmd.OutOrStdout())
	switch {
	case host != "" && onTerminal:
		return far.JumpOnTerminal(cmd.Context(), query)
	case host != "":
		return far.Jump(cmd.Context(), query)
	case onTerminal:
		return near.JumpOnTerminal(cmd.Context(), query)
	}
	return near.Jump(cmd.Context(), query)
}
