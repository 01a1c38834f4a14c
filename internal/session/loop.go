package session

import (
	"cmp"
	"time"

	"seance/internal/hermes"
	"seance/internal/proc"
	"seance/internal/store"
	"seance/internal/trace"
	"seance/status"
)

// loop owns the machine and the journal, until Hermes exits. Should it panic, the row goes
// rather than go stale.
func (s *Session) loop(machine *status.Machine) {
	defer close(s.stopped)
	defer s.journal.Close()
	defer func() {
		if fault := recover(); fault != nil {
			s.journalFault(describePanic(fault), machine)
			panic(fault)
		}
	}()
	_ = s.journal.SetOrigin(s.origin) // Without it, the verbs that need it find no process.
	recorder := recorder{session: s, machine: machine, workers: map[int]bool{0: true, s.origin.Hermes.PID: true}}
	recorder.resuming = hermes.ParseCommand(s.args).Resume
	recorder.apply(status.Signal{Kind: status.Start, Source: status.Process})
	s.journal.Flush()

	timer := time.NewTimer(time.Hour)
	for machine.Row().State != status.Exited {
		timer.Stop()
		if !machine.Deadline().IsZero() {
			timer.Reset(time.Until(machine.Deadline()))
		}
		var next delivery
		select {
		case next = <-s.inbox:
		case <-timer.C:
			next = signals(status.Signal{Kind: status.Timeout, Source: status.Clock})
		}
		if next.work != nil {
			next.work()
		}
		if next.fault != "" {
			s.journalFault(next.fault, machine)
		}
		for _, signal := range next.signals {
			recorder.apply(signal)
		}
		s.journal.Flush()
		if s.journal.Deleted() && s.Open() == nil {
			_ = s.journal.SetOrigin(s.origin)
			recorder.apply(status.Signal{Kind: status.Start, Source: status.Process})
			s.journal.Flush()
		}
		if recorder.applied { // The TUI redraws every second, even when idle.
			view := machine.View()
			view.Number = s.journal.Number()
			s.publish(view)
			recorder.applied = false
		}
		if next.written != nil {
			close(next.written)
		}
	}
}

func (s *Session) journalFault(fault string, machine *status.Machine) {
	s.journal.Add(store.Record{At: status.Time{Time: time.Now()}, Source: status.Process, Signal: "panic", Note: fault, Row: machine.Row()})
}

// recorder applies signals, and journals those that could explain the row.
type recorder struct {
	session  *Session
	machine  *status.Machine
	look     status.Look
	shown    status.State // Of the last look that could be read.
	applied  bool         // The machine has had a signal since its view was published.
	resuming string       // What --resume named, until the row has a conversation or is at work.
	workers  map[int]bool // Processes whose end will be noticed.
}

func (r *recorder) apply(signal status.Signal) {
	name, telling := string(signal.Kind), true
	switch signal.Kind {
	case status.Enter:
		// What it submits may have been drawn only an instant ago.
		if r.session.agent == status.AgentHermes {
			r.apply(status.Signal{Kind: status.Redraw, Source: status.Screen})
		}
		telling = false
	case status.Read: // It may be a key, and nothing of typing is stored.
		telling = false
	case status.Redraw:
		signal.Look = r.session.look()
		if signal.Look == r.look {
			return
		}
		r.look = signal.Look
		// Typing changes the look too, and nothing of typing is stored. Nor is each unreadable instant.
		state := cmp.Or(r.look.State, r.shown)
		name, telling = "looks-"+string(cmp.Or(r.look.State, "unreadable")), state != r.shown
		r.shown = state
	}
	signal.At, signal.Attended, r.applied = time.Now(), r.session.attended(), true
	if !signal.Attended && signal.Kind != status.Read || signal.Kind == status.Unread {
		r.session.awaitsReader.Store(true)
	}
	changed := r.machine.Apply(signal) || signal.Kind == status.Start
	if changed || telling {
		row := r.machine.Row()
		record := store.Record{At: status.Time{Time: signal.At}, Source: signal.Source, Signal: name, Changed: changed, Row: row}
		if row.State == status.Running && !row.Confirmed {
			record.Note = string(r.machine.View().Next)
		}
		r.session.journal.Add(record)
		trace.Printf(r.session.actor, "%s %s: %s, confirmed %t", signal.Source, name, row.State, row.Confirmed)
	}
	r.noteResumed(signal)
	const maxWorkers = 64
	if signal.Kind == status.WorkerGone {
		delete(r.workers, signal.PID)
	} else if (signal.Kind == status.PromptSubmit || signal.Kind == status.WorkStart) && !r.workers[signal.PID] && len(r.workers) < maxWorkers {
		r.workers[signal.PID] = true
		go r.session.awaitWorker(signal.PID)
	}
}

// noteResumed takes the UI's own note that it has opened the conversation named by --resume. A
// daemon's client has no plugin to say so.
func (r *recorder) noteResumed(signal status.Signal) {
	if r.resuming == "" || signal.Source != status.Screen && signal.Source != status.Reports {
		return
	}
	wanted, row, origin := r.resuming, r.machine.Row(), r.session.origin
	if row.SessionID != "" || row.State == status.Running && row.Confirmed {
		r.resuming = ""
		return
	}
	go r.session.guarded(func() {
		if shownOn(origin, row) == wanted {
			r.session.deliver(signals(status.Signal{Kind: status.ConversationOpen, Source: status.Hook, Conversation: wanted}))
		}
	})()
}

// awaitWorker reports the end of a process that runs turns for Hermes: the TUI's backend, or
// the shared daemon.
func (s *Session) awaitWorker(pid int) {
	proc.Identify(pid).AwaitEnd()
	// If all of Hermes is going, its exit should be the news, and not a failed turn.
	time.Sleep(100 * time.Millisecond)
	s.deliver(signals(status.Signal{Kind: status.WorkerGone, Source: status.Process, PID: pid}))
}
