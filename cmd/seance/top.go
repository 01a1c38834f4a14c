package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/config"
	"seance/internal/notify"
	"seance/internal/sidebar"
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
			settings, _ := config.Load() // With a fault in them, the defaults apply.
			far := &notify.Far{Routes: notify.Routes{Settings: settings, Pane: sidebar.Find(), Print: betweenFrames}}
			defer far.Wait()
			// The screen is top's: neither a warning nor ssh's request for a password may be written over it.
			for i, machine := range machines {
				machines[i] = client.Local{}
				if machine.Host() != "" {
					machines[i] = far.Around(client.Remote{Destination: machine.Host(), Unattended: true})
				}
			}
			return top.Run(cmd.Context(), top.Options{Machines: machines, Colour: wantsColour(cmd.OutOrStdout())})
		},
	}
	choice.addFlags(verb)
	return verb
}

// betweenFrames relies on top writing each frame at once, and on a file's writes taking turns.
func betweenFrames(sequence string) bool {
	_, _ = os.Stdout.WriteString(sequence) // Trying again would not help.
	return true
}
