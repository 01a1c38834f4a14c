package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"seance/hooks"
	"seance/internal/client"
	"seance/internal/config"
	"seance/internal/control"
	"seance/internal/session"
	"seance/status"
)

func ctlCommand() *cobra.Command {
	return &cobra.Command{
		Use: "ctl hermes-hook EVENT", Short: "Apply one hook event to the session that this runs in",
		Long: "Apply one hook event, with a JSON object on standard input, to the session that this runs in.\n" +
			"Any other `seance ctl` goes to the next seance on PATH: the Séance terminal app's.\n\n" +
			"Events: " + strings.Trim(fmt.Sprint(hooks.ContractEvents), "[]"),
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			// The app's own flags may stand anywhere; the session already knows its pane.
			words := slices.Clone(args)
			for _, flag := range []string{"--workspace", "--surface"} {
				if at := slices.Index(words, flag); at >= 0 && at+1 < len(words) {
					words = slices.Delete(words, at, at+2)
				}
			}
			isHook := len(words) > 0 && words[0] == "hermes-hook"
			if !isHook || session.EnclosingFolder() == "" {
				if err := becomeApp(append([]string{"ctl"}, args...)); err != nil {
					return err
				}
			}
			switch {
			case slices.Contains(args, "--help") || slices.Contains(args, "-h"):
				return cmd.Help()
			case len(words) > 0 && !isHook:
				return fmt.Errorf("`ctl %s` is the Séance app's, and no other seance is on PATH", words[0])
			case len(words) != 2:
				return usageError(cmd, "expected hermes-hook and one event")
			}
			return applyHook(cmd, status.Kind(words[1]))
		},
	}
}

func applyHook(cmd *cobra.Command, name status.Kind) error {
	const payloadLimit = 64 << 20
	if !slices.Contains(hooks.ContractEvents, name) {
		return fmt.Errorf("unknown event %q; choose from %v", name, hooks.ContractEvents)
	}
	payload, err := "", error(nil)
	if !isTerminal(cmd.InOrStdin()) {
		payload, err = argumentOrInput(cmd, "-", payloadLimit)
	}
	var event hooks.Event
	payload = strings.TrimSpace(strings.TrimPrefix(payload, "\uFEFF"))
	if err == nil && payload != "" {
		event, err = hooks.Decode([]byte(payload))
	}
	if err != nil {
		return fmt.Errorf("cannot read the event, which must be one JSON object of at most 64 MiB: %w", err)
	}
	if folder := session.EnclosingFolder(); folder != "" {
		event = event.Clipped()
		event.Name, event.PID, event.Watched = name, 0, false
		ctx, cancel := client.WithTimeout(cmd.Context(), client.QuickAnswer)
		defer cancel()
		_, err = control.Call(ctx, folder, control.Request{Op: control.Hook, Event: &event})
	} else if settings, _ := config.Load(); settings.HermesHooks {
		err = errors.New("this is not running under the hermes wrapper, so there is no session for the event")
	}
	if err != nil {
		return err
	}
	return printLines(cmd.OutOrStdout(), "OK")
}
