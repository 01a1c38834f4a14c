// Package supervisor runs a process's life: it starts it, and passes on signals and job control.
package supervisor

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"seance/internal/config"
	"seance/internal/hermes"
	"seance/internal/install"
	"seance/internal/session"
	"seance/internal/store"
	"seance/internal/trace"
	"seance/pty"
)

const (
	hermesName = "hermes"
	hermesSite = "https://hermes-agent.nousresearch.com"

	// The actors in the trace.
	asWrapper, asMonitor = "wrapper", "monitor"
)

// Wrap runs the next Hermes on PATH with these arguments, and ends as it does.
func Wrap(args []string) { StandIn(hermesName, args) }

// StandIn runs the next program of this name on PATH as a session, and ends as it does.
func StandIn(name string, args []string) {
	find(append([]string{name}, args...)).run(func(settings config.Settings) bool { return settings.HermesHooks })
}

// Run runs a command as a session, and ends as it does.
func Run(argv []string) {
	find(argv).run(func(config.Settings) bool { return true })
}

// find looks for a program as a shell would, but passes over seance's own stand-ins.
func find(argv []string) launch {
	trail := takeTrail()
	if strings.Contains(argv[0], "/") {
		if isStandIn(argv[0]) {
			return find(append([]string{filepath.Base(argv[0])}, argv[1:]...))
		}
		return launch{argv[0], argv}
	}
	path, err := nextOnPath(argv[0], trail)
	if err != nil {
		say("%v", err)
		os.Exit(exitMissing)
	}
	return launch{path, argv}
}

func (l launch) name() string { return filepath.Base(l.argv[0]) }

func (l launch) isHermes() bool { return l.name() == hermesName }

// command takes any other program for one that holds a conversation.
func (l launch) command() hermes.Command {
	if l.isHermes() {
		return hermes.ParseCommand(l.argv[1:])
	}
	return hermes.Command{Converses: true}
}

// run does not return. Whatever keeps it from tracking the program, the program runs.
func (l launch) run(wanted func(config.Settings) bool) {
	trace.Printf(asWrapper, "found %s", l.path)
	if session.Relaunched() {
		session.ReleasePipe()
		l.replaceSelf()
	}
	if l.command().Converses {
		if err := l.track(wanted); err != nil {
			say("%v; running %s untracked", err, strings.Replace(l.name(), hermesName, "Hermes", 1))
		}
	}
	session.Leave()
	l.replaceSelf()
}

// track returns only if it has not started the program.
func (l launch) track(wanted func(config.Settings) bool) error {
	var profile hermes.Profile
	if l.isHermes() {
		profile = hermes.ChosenProfile(l.argv[1:])
	}
	if err := install.ForeignHome(profile); err != nil {
		return err
	}
	settings, err := config.Load()
	if err != nil || !wanted(settings) {
		return err
	}
	sessions, err := store.Open()
	if err != nil {
		return err
	}
	var s *session.Session
	if l.isHermes() {
		s = session.NewHermes(sessions, settings, profile, l.argv[1:])
	} else {
		s = session.NewProgram(sessions, settings, l.name())
	}
	// tmux and terminals take a window's folder from the job that has it, which is us.
	s.OnMove = func(cwd string) { _ = os.Chdir(cwd) }
	if onTerminal() {
		return l.runOnTerminal(s)
	}
	return l.runDirect(s)
}

// prepare makes ready all that the program will use.
func (l launch) prepare(s *session.Session) error {
	if err := s.Open(); err != nil {
		return err
	}
	if l.isHermes() {
		for _, news := range s.RefreshPlugins() {
			say("%s", news)
		}
	}
	return nil
}

// onTerminal reports whether we may take over the terminal. With standard error in a pipe,
// a pager or a tee may be using it too.
func onTerminal() bool {
	var stat unix.Stat_t
	piped := unix.Fstat(2, &stat) == nil && (stat.Mode&unix.S_IFMT == unix.S_IFIFO || stat.Mode&unix.S_IFMT == unix.S_IFSOCK)
	return pty.Controls(0) && pty.Controls(1) && pty.Foreground(0) && !piped
}
