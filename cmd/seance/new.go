package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/launch"
	"seance/internal/store"
)

func newCommand() *cobra.Command {
	var plan launch.Plan
	var timeout time.Duration
	verb := &cobra.Command{
		Use:   "new [-- HERMES-ARGUMENTS...]",
		Short: "Start Hermes in tmux, and print its id once it takes a prompt",
		Long: "Start Hermes in tmux, and print its id once it takes a prompt.\n\n" +
			"It gets a window of the current tmux or else a detached session, and this command's environment.\n" +
			"If it exits or stops at a dialog, this shows its screen and leaves nothing running.",
		Example: "  seance new --name api -C ~/src/api -- --tui -p coder",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return errors.New("a name goes after --name, and Hermes's arguments after --")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("name") {
				name, err := client.CheckName(plan.Name)
				if err != nil {
					return err
				}
				plan.Name = name
			}
			if plan.Dir == "" {
				return usageError(cmd, "the folder's name is empty")
			}
			dir, err := filepath.Abs(plan.Dir)
			if err != nil {
				return fmt.Errorf("cannot tell the current folder: %w", err)
			}
			plan.Dir, plan.Args = dir, args
			return startNew(cmd, plan, timeout)
		},
	}
	verb.Flags().StringVar(&plan.Name, "name", "", "the session's `name`, which no live one may have (default: the folder's)")
	verb.Flags().StringVarP(&plan.Dir, "directory", "C", ".", "start in this `folder`")
	_ = verb.MarkFlagDirname("directory")
	verb.Flags().DurationVar(&timeout, "timeout", launch.Patience, "give up after this long")
	return remotable(verb)
}

func startNew(cmd *cobra.Command, plan launch.Plan, timeout time.Duration) error {
	stored, err := store.Open()
	if err != nil {
		return err
	}
	launcher, err := launch.NewLauncher(stored)
	if err != nil {
		return err
	}
	ctx, stop := untilSignalled(cmd.Context())
	defer stop()
	ctx, cancel := client.WithTimeout(ctx, timeout)
	defer cancel()
	id, err := launcher.New(ctx, plan)
	if err != nil {
		return err
	}
	return printLines(cmd.OutOrStdout(), id)
}

// untilSignalled lets a verb that is stopped take back what it has half started.
func untilSignalled(ctx context.Context) (context.Context, context.CancelFunc) {
	ending := []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}
	return signal.NotifyContext(ctx, slices.DeleteFunc(ending, signal.Ignored)...)
}

func paneCommand() *cobra.Command {
	return &cobra.Command{
		Use: launch.PaneVerb, Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return launch.BecomeHermes(args[0]) },
	}
}
