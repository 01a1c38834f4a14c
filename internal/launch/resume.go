package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"seance/internal/hermes"
	"seance/internal/install"
	"seance/internal/session"
	"seance/internal/store"
	"seance/internal/text"
	"seance/status"
)

// errReopened is a session that needs no reopening after all.
var errReopened = errors.New("that conversation is still open")

func isServer(s store.Session) bool { return hermes.HabitsOf(s.Surface).Unattended }

// holds reports whether the conversation is the session's own. A server's row merely names the last
// that it ran a turn of, such as one whose terminal closed in the middle.
func holds(s store.Session, conversation string) bool {
	return conversation != "" && s.SessionID == conversation && !isServer(s)
}

func stillOpen(sessions []store.Session, conversation string) error {
	at := slices.IndexFunc(sessions, func(s store.Session) bool { return isLive(s) && holds(s, conversation) })
	if at < 0 {
		return nil
	}
	return openIn(sessions[at])
}

func openIn(live store.Session) error {
	return fmt.Errorf("%w; `seance jump %s` finds it", errReopened, live.ID)
}

// AwaitHungUp waits for the sessions that have lost their terminals to end. Hermes takes seconds to
// save, and until then they would pass for open.
func AwaitHungUp(ctx context.Context, stored store.Store) {
	const savingTime = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, savingTime)
	defer cancel()
	for {
		listing, _ := stored.List(false) // The caller's own listing reports a fault.
		at := slices.IndexFunc(listing.Sessions, func(s store.Session) bool { return isHermes(s) && s.HungUp() && s.Origin().Supervisor.Alive() })
		if at < 0 || !listing.Sessions[at].Origin().Supervisor.Await(ctx) {
			return
		}
	}
}

// ToResume returns the session that the query names or, for "", the latest that ended in this folder.
func ToResume(stored store.Store, history []store.Session, query string) (store.Session, error) {
	resumable := func(s store.Session) bool { return holds(s, s.SessionID) && stillOpen(history, s.SessionID) == nil }
	if query == "" {
		here, _ := os.Stat(".")
		at := slices.IndexFunc(history, func(s store.Session) bool {
			there, err := os.Stat(folderOf(s))
			return err == nil && os.SameFile(here, there) && resumable(s)
		})
		if at < 0 {
			return store.Session{}, errors.New("no conversation has ended in this folder; `seance ps -a` lists the others")
		}
		return history[at], nil
	}
	if at := slices.IndexFunc(history, func(s store.Session) bool { return holds(s, query) }); at >= 0 {
		return history[at], stillOpen(history, query)
	}
	ended, err := stored.FindPreferring(query, resumable)
	switch {
	case err != nil:
		return ended, err
	case !isHermes(ended):
		return ended, fmt.Errorf("session %s ran %s, and only Hermes's conversations can be reopened", ended.ID, text.Line(ended.Agent))
	case ended.SessionID == "":
		return ended, fmt.Errorf("session %s has had no turn, so there is no conversation to reopen", ended.ID)
	case isLive(ended):
		return ended, openIn(ended)
	}
	return ended, stillOpen(history, ended.SessionID)
}

// isHermes counts the first release's rows, which name no agent.
func isHermes(s store.Session) bool { return s.Agent == "" || s.Agent == status.AgentHermes }

func profileOf(ended store.Session) hermes.Profile {
	return hermes.Profile{Name: ended.Profile, Home: ended.Origin().HermesHome}
}

// folderOf returns where a session is reopened. One that Hermes had moved to a worktree starts where it did before.
func folderOf(ended store.Session) string {
	if !hermes.IsWorktree(ended.Cwd) {
		return ended.Cwd
	}
	if began := ended.Origin().Folder; hermes.SharesRepository(ended.Cwd, began) {
		return began
	}
	return ended.Cwd // It came to a worktree of another's, by resuming a conversation.
}

func planFor(ended store.Session) Plan {
	origin, folder := ended.Origin(), folderOf(ended)
	if folder != ended.Cwd && !slices.Contains(origin.Args, hermes.WorktreeOption) {
		origin.Args = append(origin.Args, hermes.WorktreeOption)
	}
	return Plan{
		Name: ended.Name, Dir: folder, Muted: ended.Muted,
		Args: hermes.ChatArguments(profileOf(ended), ended.Surface, ended.SessionID, origin.Args),
		Env:  []string{"HERMES_HOME=" + origin.HermesHome, session.ResumedVariable + "=" + ended.SessionID},
	}
}

// checkRemains reports what has gone of the session: its folder, its profile or its conversation.
func checkRemains(ctx context.Context, ended store.Session) error {
	origin, folder := ended.Origin(), folderOf(ended)
	if err := checkFolder(folder); err != nil && ended.SessionID != "" {
		elsewhere := profileOf(ended).Command("--resume " + text.ShellWord(ended.SessionID))
		return fmt.Errorf("%w; `%s` reopens the conversation in another", err, elsewhere)
	} else if err != nil {
		return err
	}
	if err := checkFolder(origin.HermesHome); err != nil && origin.HermesHome != "" {
		return fmt.Errorf("its profile has gone: %w", err)
	}
	return checkConversation(ctx, profileOf(ended), folder, ended.SessionID)
}

// checkConversation refuses one that Hermes lacks, in whose place it would open a blank one.
func checkConversation(ctx context.Context, profile hermes.Profile, dir, conversation string) error {
	if conversation != "" && isForgotten(ctx, profile, dir, conversation) {
		return fmt.Errorf("conversation %s is no longer among Hermes's; `%s` lists those", conversation, profile.Command("sessions list"))
	}
	return context.Cause(ctx)
}

// isForgotten asks Hermes. If it cannot say, the start itself will show why.
func isForgotten(ctx context.Context, profile hermes.Profile, dir, conversation string) bool {
	self, _ := install.Self()
	lookUp := exec.CommandContext(ctx, self, hermes.LookUpArguments(profile, conversation)...)
	lookUp.Args[0], lookUp.Dir = "hermes", dir
	lookUp.Env = append(lookUp.Environ(), "HERMES_HOME="+profile.Home)
	output, err := lookUp.StdoutPipe()
	lookUp.Stderr = lookUp.Stdout
	if err != nil || lookUp.Start() != nil {
		return false
	}
	defer lookUp.Wait()               //nolint:errcheck // Its exit code differs by version.
	defer io.Copy(io.Discard, output) //nolint:errcheck // Only so that it can finish.
	return hermes.SaysMissing(output, conversation)
}

// markReopened records which session took an ended one's place, or with "" takes that back.
func markReopened(stored store.Store, id, successor string) {
	if ended, err := stored.ByID(id); err == nil {
		origin := ended.Origin()
		origin.Reopened = successor
		ended.KeepOrigin(origin)
	}
}

// ResumeHere makes this process ready to reopen the session, and returns the arguments that it must
// then wrap. Other starts wait until it has its row.
func ResumeHere(ctx context.Context, stored store.Store, history []store.Session, ended store.Session) ([]string, error) {
	checking, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	if err := checkRemains(checking, ended); err != nil {
		return nil, err
	}
	release, err := takeTurn(checking, stored)
	if err != nil {
		return nil, err
	}
	plan := planFor(ended)
	if enclosing := os.Getenv(store.SessionVariable); enclosing != "" {
		plan.Env = append(plan.Env, store.SessionVariable+"="+enclosing)
	}
	listing, err := stored.List(false)
	if err == nil {
		err = stillOpen(listing.Sessions, ended.SessionID)
	}
	if err == nil {
		err = enter(plan.Dir, plan.variables())
	}
	if err != nil {
		release()
		return nil, err
	}
	replaced := cutOffWith(history, ended.SessionID)
	go func() {
		if successor := followOwnStart(ctx, stored, plan, release); successor != "" {
			for _, id := range replaced {
				markReopened(stored, id, successor)
			}
		}
	}()
	return plan.Args, nil
}

// cutOffWith returns the ids of the sessions that were cut off with this conversation. The one that
// is resumed need not be among them: after a start that failed, its name finds that start.
func cutOffWith(history []store.Session, conversation string) (ids []string) {
	for _, s := range history {
		if s.Ending == status.CutOff && holds(s, conversation) {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// followOwnStart returns the id of this process's session once it takes a prompt, or has lasted as
// long as a start may. For a start that fails it returns "", unless the process has ended first.
func followOwnStart(ctx context.Context, stored store.Store, plan Plan, release func()) string {
	ctx, stop := context.WithTimeout(ctx, Patience)
	defer stop()
	rows := rowsOf(ctx, stored, os.Getpid())
	row, followed := <-rows
	release()
	if !followed {
		return ""
	}
	plan.mark(ctx, stored, row.ID)
	id := row.ID
	for followed && !takesPrompts(row) {
		if row.State == status.Exited {
			return ""
		}
		row, followed = <-rows
	}
	return id
}
