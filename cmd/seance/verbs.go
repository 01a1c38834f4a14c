package main

import "github.com/spf13/cobra"

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "seance",
		Short:         "See which Hermes Agent sessions are working, waiting or done",
		Long:          "See which Hermes Agent sessions are working, waiting or done.\n\nSESSION is an id, the start of one, a name, NAME:NUMBER where a name is shared,\nor Hermes's own session id.",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	group := func(title string, verbs ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, verb := range verbs {
			verb.GroupID = title
			root.AddCommand(verb)
		}
	}
	group("Watch:", psCommand(), topCommand(), statusCommand(), eventsCommand(), waitCommand(), peekCommand(), explainCommand(), metricsCommand())
	group("Drive:", newCommand(), runCommand(), sendCommand(), answerCommand(), interruptCommand(), killCommand(), jumpCommand(), resumeCommand(), renameCommand())
	group("Mark:", markCommands()...)
	group("Set up:", installCommand(), uninstallCommand(), doctorCommand())
	root.AddCommand(retrieveCommand(), ctlCommand(), reportCommand(), remoteCallCommand(), paneCommand(), manCommand())
	return root
}
