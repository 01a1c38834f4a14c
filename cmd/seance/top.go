package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/config"
	"seance/internal/notify"
	"seance/internal/sidebar"
	"seance/internal/text"
	"seance/internal/top"
)

func topCommand() *cobra.Command {
	var choice hostChoice
	verb := &cobra.Command{
		Use: "top", Short: "Watch and drive every session in a live view", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			machines, err := choice.machines(cmd)
			if err != nil {
				return err
			}
			if !isTerminal(cmd.InOrStdin()) || !isTerminal(cmd.OutOrStdout()) {
				return errors.New("top needs a terminal; scripts can use `seance ps --json` or `seance events`")
			}
			// The screen is top's: neither a warning nor ssh's request for a password may be written over it.
			for i, machine := range machines {
				machines[i] = client.Local{}
				if machine.Host() != "" {
					machines[i] = client.Remote{Destination: machine.Host(), Unattended: true}
				}
			}
			return top.Run(cmd.Context(), top.Options{Machines: machines, Colour: wantsColour(cmd.OutOrStdout()), Announce: announce})
		},
	}
	choice.addFlags(verb)
	return verb
}

func announce(ctx context.Context, prompt top.Announcement) {
	settings, _ := config.Load() // With a fault in them, the defaults apply.
	routes := notify.Routes{Settings: settings, Pane: sidebar.Find(), Print: prompt.Print}
	row := prompt.Row
	title := text.Line(row.Name + " on " + row.Host + " needs input")
	routes.Deliver(ctx, notify.Notice{Title: title, Body: text.Line(row.Detail), Prompt: true, Row: row})
}
