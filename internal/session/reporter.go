package session

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"seance/hooks"
	"seance/internal/config"
	"seance/internal/family"
	"seance/internal/hermes"
	"seance/internal/proc"
	"seance/internal/store"
)

// Report tracks a Hermes that no wrapper started, from the events on standard input, until that
// Hermes ends. An error tells the plugin not to start another reporter.
func Report(pid int, hermesHome string) error {
	settings, err := config.Load()
	if err != nil {
		return err
	} else if !settings.HermesHooks {
		return errors.New("hermes-hooks is off")
	}
	sessions, err := store.Open()
	if err != nil {
		return err
	}
	process := proc.Identify(pid)
	s := New(sessions, settings, hermes.ProfileAt(hermesHome))
	if s.surface = family.Service(process.Args()); s.name == "" {
		s.name = s.surface
	}
	if err := errors.Join(unix.SetNonblock(0, true), s.Open()); err != nil {
		s.Abandon()
		return err
	}
	signal.Ignore(syscall.SIGHUP, syscall.SIGPIPE)
	s.Begin(pid, 0)
	stream := hooks.Read(os.NewFile(0, "events"), newRouter(sessions, s.hear).route)
	gone := make(chan struct{})
	go func() {
		process.AwaitEnd() // A child that it forked may keep the stream open.
		close(gone)
	}()
	select {
	case <-stream.Done():
	case <-gone:
		stream.Close()
	}
	s.End(nil, false)
	return nil
}
