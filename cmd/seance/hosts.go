package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"seance/internal/client"
	"seance/internal/config"
	"seance/internal/control"
	"seance/internal/hermes"
	"seance/internal/remote"
)

const hostUsage = "run on this SSH `destination`"

// remotable gives a verb --host, which runs all of it over there.
func remotable(verb *cobra.Command) *cobra.Command {
	host := verb.Flags().String("host", "", hostUsage)
	local := verb.RunE
	verb.RunE = func(cmd *cobra.Command, args []string) error {
		if *host == "" {
			return local(cmd, args)
		}
		return forward(cmd, client.Remote{Destination: *host}, args)
	}
	return verb
}

func forward(cmd *cobra.Command, far client.Remote, args []string) error {
	verb := client.Verb{Name: cmd.Name(), Args: args}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "host" {
			verb.Flags = append(verb.Flags, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	// On a terminal, `resume --all` can show its progress as it goes.
	if needsTerminal(verb.Name, verb.Flags) || verb.Name == "resume" && isTerminal(cmd.InOrStdin()) && isTerminal(cmd.OutOrStdout()) {
		return far.RunOnTerminal(cmd.Context(), verb)
	}
	if slices.Contains(args, "-") && verb.Name != "new" {
		input, err := argumentOrInput(cmd, "-", hermes.PromptLimit)
		if err != nil {
			return err
		}
		verb.Input = input
	}
	output, notes, err := far.Run(cmd.Context(), verb)
	if notes != "" {
		note(cmd, "%s", notes)
	}
	return errors.Join(printVerbatim(cmd.OutOrStdout(), output), err)
}

func needsTerminal(verb string, flags []string) bool {
	return verb == "resume" && !slices.Contains(flags, "--all=true")
}

// addCallerFlag receives what client.Remote says of the sessions that it runs in.
func addCallerFlag(verb *cobra.Command, request *control.Request) {
	verb.Flags().StringVar(&request.Caller, client.CallerFlag, "", "the `sessions` on another machine that this call comes from")
	verb.Flags().Lookup(client.CallerFlag).Hidden = true
}

// hostChoice is --host and --all-hosts, for the verbs that gather rows.
type hostChoice struct {
	host string
	all  bool
}

func (h *hostChoice) addFlags(verb *cobra.Command) {
	verb.Flags().StringVar(&h.host, "host", "", hostUsage)
	verb.Flags().BoolVar(&h.all, "all-hosts", false, "this machine, and every one under hosts in the settings")
}

func (h hostChoice) machines(cmd *cobra.Command) ([]client.Machine, error) {
	switch {
	case h.all && h.host != "":
		return nil, usageError(cmd, "--host and --all-hosts exclude each other")
	case h.host != "":
		return []client.Machine{client.Remote{Destination: h.host}}, nil
	case !h.all:
		return []client.Machine{here(cmd)}, nil
	}
	settings, err := config.Load()
	machines := []client.Machine{here(cmd)}
	for _, host := range slices.Compact(slices.Sorted(slices.Values(settings.Hosts))) {
		if host != "" {
			machines = append(machines, client.Remote{Destination: host, Unattended: true})
		}
	}
	return machines, err
}

func remoteCallCommand() *cobra.Command {
	return &cobra.Command{
		Use: remote.Verb, Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, encoded []string) error {
			ctx, input := cmd.Context(), cmd.InOrStdin()
			args, err := remote.Arguments(encoded[0])
			if err == nil && !needsTerminal(args[0], args[1:]) && !isTerminal(os.Stdin) {
				ctx, input, err = remote.Input(ctx, os.Stdin)
			}
			if err != nil {
				return err
			}
			return run(ctx, args, input, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
}
