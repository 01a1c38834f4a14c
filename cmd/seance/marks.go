package main

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"seance/internal/control"
)

func markCommands() []*cobra.Command {
	return []*cobra.Command{
		markCommand(control.Read, "Mark sessions as read, so that they no longer show as Done"),
		markCommand(control.Unread, "Mark sessions as unread, to come back to them"),
		markCommand(control.Mute, "Stop sessions' notifications, and keep them listed"),
		markCommand(control.Unmute, "Let muted sessions notify again"),
	}
}

func markCommand(mark control.Op, short string) *cobra.Command {
	return remotable(&cobra.Command{
		Use: string(mark) + " SESSION...", Short: short,
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: completeSessions(math.MaxInt, false),
		RunE: func(cmd *cobra.Command, queries []string) error {
			faults := make([]error, len(queries))
			for i, query := range queries {
				_, faults[i] = here(cmd).Ask(cmd.Context(), query, control.Request{Op: mark})
			}
			return errors.Join(faults...)
		},
	})
}
