package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"seance/internal/family"
	"seance/internal/hermes"
	"seance/internal/install"
	"seance/internal/store"
	"seance/internal/tmux"
	"seance/status"
)

// Patience is how long Hermes has to start by default. The TUI's first start builds it.
const Patience = 2 * time.Minute

// Launcher starts sessions in tmux, for this process.
type Launcher struct {
	stored store.Store
	self   string
	umask  int
	caller string // The session that this process runs in, or "".
}

// NewLauncher fails if there is no tmux.
func NewLauncher(stored store.Store) (Launcher, error) {
	if _, err := exec.LookPath("tmux"); err != nil {
		return Launcher{}, errors.New("tmux keeps the terminals of these sessions, and it is not on PATH; install it")
	}
	self, err := install.Self()
	if err != nil {
		return Launcher{}, err
	}
	enclosing, err := family.Enclosing(stored, os.Getpid())
	l := Launcher{stored: stored, self: self, umask: syscall.Umask(0o077)}
	syscall.Umask(l.umask)
	if len(enclosing) > 0 {
		l.caller = enclosing[0]
	}
	return l, err
}

// New starts a session, and returns its id once Hermes takes a prompt.
func (l Launcher) New(ctx context.Context, plan Plan) (string, error) {
	if err := errors.Join(checkFolder(plan.Dir), checkTrackable(plan.Args)); err != nil {
		return "", err
	}
	resumed := hermes.ParseCommand(plan.Args).Resume
	if hermes.IsConversationID(resumed) { // A title is for Hermes alone to find.
		if err := checkConversation(ctx, hermes.ChosenProfile(plan.Args), plan.Dir, resumed); err != nil {
			return "", err
		}
	}
	return l.start(ctx, plan, claim{check: func() error {
		listing, err := l.stored.List(false)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(listing.Sessions, func(s store.Session) bool { return isLive(s) && s.Name == plan.Name }); at >= 0 {
			return fmt.Errorf("session %s is already named %q; choose another name, or end that one", listing.Sessions[at].ID, plan.Name)
		}
		return stillOpen(listing.Sessions, resumed)
	}})
}

func isLive(session store.Session) bool { return session.State != status.Exited }

// claim is what a start needs to itself. Both functions run within its turn.
type claim struct {
	check func() error    // Says why the start must not be made.
	stake func(id string) // Optional: the new session has a row.
}

// start leaves nothing running unless it succeeds.
func (l Launcher) start(ctx context.Context, plan Plan, wanted claim) (string, error) {
	release, err := takeTurn(ctx, l.stored)
	if err != nil {
		return "", err
	}
	defer release()
	if err := wanted.check(); err != nil {
		return "", err
	}
	socket, err := newHandover()
	if err != nil {
		return "", err
	}
	defer socket.close()
	window, err := l.openWindow(ctx, plan.title(), []string{l.self, PaneVerb, socket.dir})
	if err != nil {
		return "", err
	}
	starting, stop := watch(ctx, l.stored, window)
	defer stop()
	err = starting.begin(socket, l.orderFor(plan))
	socket.close()
	if err == nil && wanted.stake != nil {
		wanted.stake(starting.row.ID)
	}
	release()
	if err == nil {
		plan.mark(ctx, l.stored, starting.row.ID)
		err = starting.finish()
	}
	if err != nil {
		return "", starting.abandon(err)
	}
	return starting.row.ID, nil
}

func (l Launcher) orderFor(plan Plan) order {
	variables := plan.variables()
	if l.caller != "" { // What an agent starts counts as inside its session, whatever tmux makes its parent.
		variables = append(variables, store.SessionVariable+"="+l.caller)
	}
	return order{dir: plan.Dir, umask: l.umask, args: plan.Args, inherited: os.Environ(), variables: variables}
}

func (l Launcher) openWindow(ctx context.Context, name string, argv []string) (tmux.Window, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ownTime) // Only a window that is known can be closed.
	defer cancel()
	here := tmux.Enclosing()
	if session := here.Session(ctx); session != "" {
		return here.NewWindow(ctx, session, name, argv)
	}
	label := l.serverLabel(ctx)
	window, err := tmux.NewSession(ctx, label, name, argv)
	if err != nil { // A server whose last session has just ended takes the call, and exits.
		window, err = tmux.NewSession(ctx, label, name, argv)
	}
	return window, err
}

// serverLabel keeps agents' servers and the user's apart. A server that an agent starts is inside
// that agent's session, and so is everything that anyone runs in it later.
func (l Launcher) serverLabel(ctx context.Context) string {
	if l.caller != "" {
		return "seance-" + l.caller
	}
	if pid := tmux.ServerPID(ctx, tmux.DefaultLabel); pid != 0 {
		if enclosing, _ := family.Enclosing(l.stored, pid); len(enclosing) > 0 {
			return "seance"
		}
	}
	return tmux.DefaultLabel
}
