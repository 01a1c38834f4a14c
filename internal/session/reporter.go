package session

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"seance/hooks"
	"seance/internal/config"
	"seance/internal/hermes"
	"seance/internal/install"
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
	profile := hermes.ProfileAt(hermesHome)
	if err := install.ForeignHome(profile); err != nil {
		return err
	}
	sessions, err := store.Open()
	if err != nil {
		return err
	}
	process := proc.Identify(pid)
	s := NewHermes(sessions, settings, profile, nil)
	s.actor, s.service = "reporter", hermes.Service(process.Args())
	// A daemon has the environment of whichever terminal started it.
	if s.service != "" && os.Getenv(envSession) != "" || s.name == "" {
		s.name = s.service
	}
	if err := errors.Join(unix.SetNonblock(0, true), s.Open()); err != nil {
		s.Abandon()
		return err
	}
	signal.Ignore(syscall.SIGHUP, syscall.SIGPIPE)
	s.Begin(pid, 0)
	fmt.Println(s.Folder()) // For the plugin, which reads its orders there.
	router := newRouter(s)
	s.announceUnseen(router.watchOrphans)
	stream := hooks.Read(os.NewFile(0, "events"), router.route)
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
