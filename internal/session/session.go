// Package session owns one session's state: the loop that decides it, and all that feeds and serves it.
package session

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"seance/hooks"
	"seance/internal/config"
	"seance/internal/control"
	"seance/internal/drive"
	"seance/internal/family"
	"seance/internal/hermes"
	"seance/internal/install"
	"seance/internal/proc"
	"seance/internal/sidebar"
	"seance/internal/store"
	"seance/internal/text"
	"seance/pty"
	"seance/status"
)

// stuckTime is the longest that Hermes's stop or exit waits on tracking, as on a hung disk.
const stuckTime = 2 * time.Second

// Session tracks one process. Nothing in it may end or stall that process.
type Session struct {
	// OnMove, if set before Begin, is called when the row's folder changes.
	OnMove func(cwd string)

	id       string
	actor    string // Who this process is, in a trace.
	sessions store.Store
	settings config.Settings
	agent    string
	profile  hermes.Profile
	args     []string
	name     string
	service  string // What kind of server this Hermes is, or "".
	started  time.Time
	relay    *pty.Relay // Nil without a terminal.
	driver   *drive.Inside
	pane     *sidebar.Pane

	// Owned by the loop, once it runs.
	journal *store.Journal
	origin  store.Origin
	socket  io.Closer

	inbox   chan delivery
	stopped chan struct{} // Closed when the loop has ended.

	entered      atomic.Int64 // When Enter was last pressed, in nanoseconds.
	awaitsReader atomic.Bool  // A key or the focus would be news.

	lock     sync.Mutex
	view     status.View
	changed  chan struct{}
	pipes    []*hooks.Pipe
	daemon   string         // The pipe for orders of the daemon that last ran a turn for us.
	watchers sync.WaitGroup // Those that have something to take back at the end.
}

// delivery is signals for the loop, work to be done in it, or a fault for it to journal.
type delivery struct {
	signals []status.Signal
	work    func()
	fault   string
	written chan struct{} // If set, closed once the journal has the signals.
}

func signals(all ...status.Signal) delivery { return delivery{signals: all} }

// NewProgram returns a session of any program. It has no folder yet.
func NewProgram(sessions store.Store, settings config.Settings, command string) *Session {
	s := &Session{
		actor: "session", sessions: sessions, settings: settings, agent: text.Line(command), name: os.Getenv(envName),
		started: time.Now(), journal: sessions.NewJournal(), inbox: make(chan delivery, 64),
		stopped: make(chan struct{}), changed: make(chan struct{}),
	}
	s.id = s.journal.ID
	s.driver = &drive.Inside{Driver: &drive.Driver{Watch: s.watch}}
	return s
}

// NewHermes returns a session of Hermes, run with these arguments.
func NewHermes(sessions store.Store, settings config.Settings, profile hermes.Profile, args []string) *Session {
	s := NewProgram(sessions, settings, status.AgentHermes)
	s.profile, s.args = profile, args
	s.service = hermes.Service(append([]string{"hermes"}, args...))
	return s
}

// Folder returns the session's folder.
func (s *Session) Folder() string { return s.journal.Path() }

func (s *Session) ordersPath() string { return filepath.Join(s.Folder(), store.OrdersFile) }

// Open creates the session's folder, pipe and socket. What arrives waits for begin.
func (s *Session) Open() error {
	if err := s.journal.Publish(); err != nil {
		return err
	}
	if err := hooks.Create(s.ordersPath()); err != nil {
		return err
	}
	pipe, err := hooks.Listen(filepath.Join(s.Folder(), store.PipeFile), s.hear)
	if err != nil {
		return err
	}
	s.lock.Lock()
	s.pipes = append(s.pipes, pipe)
	s.lock.Unlock()
	if s.socket != nil {
		s.socket.Close()
	}
	// Without the socket the status is still true, and the verbs that need it say so.
	s.socket, _ = control.Listen(s.journal.Dir(), s.serve)
	return nil
}

// RefreshPlugins brings the profile's plugins up to date, and returns what the user should be told.
func (s *Session) RefreshPlugins() (news []string) {
	s.guarded(func() { news = install.Refresh(s.profile, s.sessions.Root()) })()
	return news
}

// Abandon removes a session whose Hermes never started.
func (s *Session) Abandon() { s.journal.Close() }

// Begin starts to track the program. Its parent is our process above it, or 0.
func (s *Session) Begin(pid, parent int) {
	cwd, _ := os.Getwd()
	host, _ := os.Hostname()
	command := hermes.ParseCommand(s.args)
	machine := status.New(status.Row{
		ID: s.id, Name: text.Line(cmp.Or(s.name, filepath.Base(cwd))), Agent: s.agent,
		Started: status.Time{Time: s.started}, PID: pid, Cwd: cwd, TTY: cmp.Or(pty.Name(0), pty.Name(2)), Host: host,
		Profile: s.profile.Name, Surface: cmp.Or(s.service, command.UI), SessionID: resumed(command),
	}, status.Launch{OneShot: command.OneShot, Service: s.service != ""})
	s.publish(machine.View())
	s.origin = store.Origin{
		Hermes: proc.Identify(pid), Supervisor: proc.Identify(os.Getpid()), Parent: proc.Identify(parent),
		HermesHome: s.profile.Home, Folder: cwd, TmuxPane: os.Getenv("TMUX_PANE"),
		Args: hermes.Repeatable(s.args), NoChat: command.NoChat,
	}
	s.origin.TmuxSocket, _, _ = strings.Cut(os.Getenv("TMUX"), ",")
	// The app's pane belongs to the Hermes that the user started, not to those below it.
	if parent != 0 && os.Getenv(envSession) == "" {
		s.pane = sidebar.Find()
	}
	if s.pane != nil {
		s.watchers.Go(s.guarded(func() { s.pane.Mirror(s.watch) }))
	}
	if s.relay != nil {
		s.origin.Terminal = s.relay.Follower().Name()
		s.watchTerminal()
	}
	go s.guarded(s.followPlace)()
	go s.guarded(func() { s.loop(machine) })()
}

// End records Hermes's exit, after its last events.
func (s *Session) End(code *int, orphans bool) {
	var hadSubagents bool
	s.within(stuckTime, func() {
		s.lock.Lock()
		pipes := s.pipes
		s.lock.Unlock()
		for _, pipe := range pipes {
			pipe.Close()
		}
		view, _ := s.watch()
		hadSubagents = view.Subagents > 0
		exit := signals(status.Signal{Kind: status.Exit, Source: status.Process, Code: code})
		if orphans {
			exit.work = s.noteLeftovers
		}
		s.deliver(exit)
		<-s.stopped
		// A notifier or an app that hangs may cost the user this much, once.
		const farewellTime = 50 * time.Millisecond
		s.within(farewellTime, s.watchers.Wait)
		if s.pane != nil {
			s.pane.Clear(hadSubagents)
		}
	})
}

func (s *Session) noteLeftovers() {
	if census, err := family.Take(s.sessions); err == nil {
		for _, left := range census.Tree(store.Session{Row: status.Row{ID: s.id}}) {
			s.origin.Leftovers = append(s.origin.Leftovers, left.ID)
		}
		_ = s.journal.SetOrigin(s.origin)
	}
}

// Note records a fact about the process before it returns, since we may be about to stop.
func (s *Session) Note(kind status.Kind) {
	s.within(stuckTime, func() { s.apply(status.Signal{Kind: kind, Source: status.Process}) })
}

// apply returns once the journal has the signal.
func (s *Session) apply(signal status.Signal) {
	written := make(chan struct{})
	s.deliver(delivery{signals: []status.Signal{signal}, written: written})
	select {
	case <-written:
	case <-s.stopped:
	}
}

func (s *Session) deliver(d delivery) {
	select {
	case s.inbox <- d:
	case <-s.stopped:
	}
}

// offer delivers unless tracking is behind, for callers that must not wait.
func (s *Session) offer(d delivery) {
	select {
	case s.inbox <- d:
	default:
	}
}

// watch returns the current view, and a channel that is closed when there may be another.
func (s *Session) watch() (status.View, <-chan struct{}) {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.view, s.changed
}

func (s *Session) publish(view status.View) {
	s.lock.Lock()
	defer s.lock.Unlock()
	close(s.changed)
	s.view, s.changed = view, make(chan struct{})
}
