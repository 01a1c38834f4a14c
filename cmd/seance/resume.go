package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/launch"
	"seance/internal/store"
	"seance/internal/text"
	"seance/supervisor"
)

func resumeCommand() *cobra.Command {
	var all, dryRun bool
	verb := &cobra.Command{
		Use: "resume [SESSION]", Short: "Reopen a conversation, or all the sessions that were last cut off",
		Long: "Reopen a conversation in this terminal, by default the latest that ended in this folder.\n\n" +
			"--all reopens, in tmux, the sessions that were last cut off together, as by a reboot.\n" +
			"Each gets its name, folder, profile, UI and options back, but not --yolo. No prompt is sent.",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeSessions(1, true),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case all && len(args) > 0:
				return usageError(cmd, "--all takes no SESSION")
			case dryRun && !all:
				return usageError(cmd, "--dry-run needs --all")
			}
			query, err := optionalSession(args)
			if err != nil {
				return err
			}
			if stored, err := store.Open(); err == nil {
				launch.AwaitHungUp(cmd.Context(), stored)
			}
			stored, history, err := here(cmd).Sessions(true)
			switch {
			case err != nil:
				return err
			case all:
				return resumeAll(cmd, stored, launch.CutOff(history), dryRun)
			}
			ended, err := launch.ToResume(stored, history, query)
			if err != nil {
				return err
			}
			hermesArgs, err := launch.ResumeHere(cmd.Context(), stored, history, ended)
			if err == nil {
				supervisor.Wrap(hermesArgs)
			}
			return err
		},
	}
	verb.Flags().BoolVar(&all, "all", false, "reopen, in tmux, the sessions that were last cut off together")
	verb.Flags().BoolVar(&dryRun, "dry-run", false, "with --all, only list them")
	return remotable(verb)
}

func resumeAll(cmd *cobra.Command, stored store.Store, sessions []store.Session, dryRun bool) error {
	if len(sessions) == 0 {
		note(cmd, "No session that was cut off is left to reopen.")
		return nil
	}
	if dryRun {
		for _, ended := range sessions {
			fmt.Fprintln(cmd.OutOrStdout(), describeCutOff(ended.ID, ended))
		}
		return nil
	}
	launcher, err := launch.NewLauncher(stored)
	if err != nil {
		return err
	}
	ctx, stop := untilSignalled(cmd.Context())
	defer stop()
	note(cmd, "Reopening %d in tmux.", len(sessions))
	finished, failed := 0, []string{}
	limit := func() (context.Context, context.CancelFunc) { return client.WithTimeout(ctx, launch.Patience) }
	launcher.ResumeAll(sessions, limit, func(result launch.Reopening) {
		finished++
		name := text.Line(result.Ended.Name)
		progress := fmt.Sprintf("[%d/%d]", finished, len(sessions))
		switch {
		case result.Err != nil:
			failed = append(failed, name)
			note(cmd, "%s %s failed: %v", progress, name, result.Err)
		case result.ID == "":
			note(cmd, "%s %s is open already.", progress, name)
		default:
			fmt.Fprintln(cmd.OutOrStdout(), progress, describeCutOff(result.ID, result.Ended))
		}
	})
	if len(failed) > 0 {
		return fmt.Errorf("cannot reopen %s; `seance resume --all` tries only those again", strings.Join(failed, ", "))
	}
	return nil
}

func describeCutOff(id string, ended store.Session) string {
	line := id + "  " + text.Line(ended.Name) + "  " + text.Line(ended.Cwd)
	if ended.MidTurn {
		line += "  (was cut off in the middle of a turn)"
	}
	return line
}
