package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"seance/internal/hermes"
	"seance/internal/store"
	"seance/status"
	"seance/supervisor"
)

func resumeCommand() *cobra.Command {
	return remotable(&cobra.Command{
		Use: "resume [SESSION]", Short: "Reopen a conversation, by default this folder's latest",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: completeSessions(1, true),
		RunE: func(cmd *cobra.Command, args []string) error {
			session, err := toResume(cmd, args)
			if err != nil {
				return err
			}
			if err := os.Chdir(session.Cwd); err != nil {
				return fmt.Errorf("cannot enter the session's folder: %w; `hermes --resume %s` reopens it here", err, session.SessionID)
			}
			for name, value := range map[string]string{"PWD": session.Cwd, "SEANCE_NAME": session.Name, "HERMES_HOME": session.Origin().HermesHome} {
				_ = os.Setenv(name, value)
			}
			// Both are spelled out, since the user's defaults may have changed since.
			ui := "--cli"
			if session.Surface == hermes.SurfaceTUI {
				ui = "--tui"
			}
			supervisor.Wrap([]string{"-p", session.Profile, ui, "--resume", session.SessionID})
			return nil
		},
	})
}

func toResume(cmd *cobra.Command, args []string) (store.Session, error) {
	stored, sessions, err := here(cmd).Sessions(true)
	if err != nil {
		return store.Session{}, err
	}
	open := map[string]string{} // The live session that has each conversation.
	for _, session := range sessions {
		if session.State != status.Exited {
			open[session.SessionID] = session.ID
		}
	}
	resumable := func(s store.Session) bool { return s.SessionID != "" && open[s.SessionID] == "" }
	if len(args) == 0 {
		here, _ := os.Stat(".")
		at := slices.IndexFunc(sessions, func(s store.Session) bool {
			there, err := os.Stat(s.Cwd)
			return resumable(s) && err == nil && os.SameFile(here, there)
		})
		if at < 0 {
			return store.Session{}, errors.New("no conversation has ended in this folder; `seance ps -a` lists the others")
		}
		return sessions[at], nil
	}
	session, err := stored.FindPreferring(args[0], resumable)
	switch {
	case err != nil || resumable(session):
		return session, err
	case session.SessionID == "":
		return session, fmt.Errorf("session %s has had no turn, so there is no conversation to reopen", session.ID)
	}
	return session, fmt.Errorf("that conversation is still open; `seance jump %s` finds it", open[session.SessionID])
}
