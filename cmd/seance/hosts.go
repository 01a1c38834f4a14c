package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"seance/internal/config"
	"seance/internal/hermes"
	"seance/internal/remote"
)

const hostUsage = "run on this SSH `destination`"

// remotable gives a verb --host, which runs all of it over there.
func remotable(verb *cobra.Command) *cobra.Command {
	host, local := verb.Flags().String("host", "", hostUsage), verb.RunE
	verb.RunE = func(cmd *cobra.Command, args []string) error {
		if *host == "" {
			return local(cmd, args)
		}
		call := remote.Call{Host: *host, Args: []string{cmd.Name()}}
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			if flag.Name != "host" {
				call.Args = append(call.Args, "--"+flag.Name+"="+flag.Value.String())
			}
		})
		call.Args = append(append(call.Args, "--"), args...)
		if cmd.Name() == "resume" {
			return call.RunOnTerminal(cmd.Context())
		}
		if slices.Contains(args, "-") {
			input, err := argumentOrInput(cmd, "-", hermes.PromptLimit)
			if call.Input = []byte(input); err != nil {
				return err
			}
		}
		var out strings.Builder
		call.Stdout = &out
		notes, err := call.Run(cmd.Context())
		if notes != "" {
			note(cmd, "%s", notes)
		}
		return errors.Join(printVerbatim(cmd.OutOrStdout(), out.String()), err)
	}
	return verb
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

// hosts names this machine "".
func (h hostChoice) hosts(verb *cobra.Command) ([]string, error) {
	if !h.all {
		return []string{h.host}, nil
	} else if h.host != "" {
		return nil, usageError(verb, "--host and --all-hosts exclude each other")
	}
	settings, err := config.Load()
	hosts := append([]string{""}, settings.Hosts...)
	slices.Sort(hosts)
	return slices.Compact(hosts), err
}

// runOn runs a verb on a host, unattended, and returns its output.
func runOn(ctx context.Context, host string, args ...string) (string, error) {
	var out strings.Builder
	if host == "" {
		err := run(ctx, args, strings.NewReader(""), &out, new(strings.Builder))
		return out.String(), err
	}
	_, err := remote.Call{Host: host, Args: args, Stdout: &out, Unattended: true}.Run(ctx)
	return out.String(), err
}

func remoteCallCommand() *cobra.Command {
	return &cobra.Command{
		Use: remote.Verb, Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, encoded []string) error {
			ctx, input := cmd.Context(), cmd.InOrStdin()
			args, err := remote.Arguments(encoded[0])
			if err == nil && args[0] != "resume" {
				ctx, input, err = remote.Input(ctx, os.Stdin)
			}
			if err != nil {
				return err
			}
			return run(ctx, args, input, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
}
