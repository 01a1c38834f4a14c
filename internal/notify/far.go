package notify

import (
	"context"
	"strings"
	"sync"
	"time"

	"seance/internal/client"
	"seance/internal/control"
	"seance/internal/hermes"
	"seance/internal/view"
	"seance/status"
)

// Far announces here the prompts of other machines, whose own notifications appear over there.
type Far struct {
	Routes     Routes
	announcers sync.WaitGroup
}

// Around returns the machine, such that its prompts are announced for as long as it is followed.
func (f *Far) Around(machine client.Machine) client.Machine {
	return announced{machine, f, Routes.Deliver}
}

// Wait gives the notifications of machines that are no longer followed a moment to be withdrawn.
func (f *Far) Wait() {
	withdrawn := make(chan struct{})
	go func() {
		f.announcers.Wait()
		close(withdrawn)
	}()
	select {
	case <-withdrawn:
	case <-time.After(time.Second):
	}
}

type announced struct {
	client.Machine
	far     *Far
	deliver func(Routes, context.Context, Notice)
}

// Follow implements client.Machine.
func (a announced) Follow(ctx context.Context, query string, report func(status.Row)) error {
	live := &farSessions{rows: map[string]status.Row{}, changed: map[string]chan struct{}{}}
	// Once the rows stop coming, nothing would tell that a prompt has closed.
	defer live.close()
	defer context.AfterFunc(ctx, live.close)()
	return a.Machine.Follow(ctx, query, func(row status.Row) {
		report(row)
		if live.note(row) {
			a.far.announcers.Go(a.announcer(live, row.ID).Run)
		}
	})
}

func (a announced) announcer(live *farSessions, id string) Announcer {
	routes := a.far.Routes
	routes.Host, routes.Handle = a.Host(), live.handle
	routes.Answer = func(ctx context.Context, prompt, answer string) error {
		_, err := a.Ask(ctx, id, control.Request{Op: control.Answer, Prompt: prompt, Text: answer})
		return err
	}
	return Announcer{
		Watch:   func() (status.View, <-chan struct{}) { return live.watch(id) },
		Present: func() bool { return false },
		Deliver: func(ctx context.Context, notice Notice) { a.deliver(routes, ctx, notice) },
	}
}

// farSessions is the live rows of one machine.
type farSessions struct {
	lock    sync.Mutex
	rows    map[string]status.Row    // Nil once closed.
	changed map[string]chan struct{} // Of those that have an announcer.
}

// note records a row, and reports whether it needs an announcer: most sessions never ask anything.
func (s *farSessions) note(row status.Row) (unannounced bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.rows == nil {
		return false
	}
	s.rows[row.ID] = row
	changed, watched := s.changed[row.ID]
	if watched {
		close(changed)
	}
	switch {
	case row.State == status.Exited:
		delete(s.rows, row.ID)
		delete(s.changed, row.ID)
	case watched || row.State == status.NeedsInput:
		s.changed[row.ID] = make(chan struct{})
	}
	return !watched && row.State == status.NeedsInput
}

func (s *farSessions) close() {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, changed := range s.changed {
		close(changed)
	}
	s.rows, s.changed = nil, nil
}

func (s *farSessions) watch(id string) (status.View, <-chan struct{}) {
	s.lock.Lock()
	defer s.lock.Unlock()
	row, live := s.rows[id]
	if !live {
		row.State = status.Exited
	}
	return status.View{Row: row, Prompts: promptsOf(row), Unattended: hermes.HabitsOf(row.Surface).Unattended}, s.changed[id]
}

func (s *farSessions) handle(row status.Row) string {
	s.lock.Lock()
	defer s.lock.Unlock()
	var entries []view.Entry
	for _, live := range s.rows {
		entries = append(entries, view.Entry{Row: live})
	}
	return view.HandlesOf(entries).Of(&row)
}

// promptsOf returns what a row tells of its open prompts.
func promptsOf(row status.Row) (prompts []status.Prompt) {
	if row.State != status.NeedsInput {
		return nil
	}
	open := row.Prompts
	if len(open) == 0 {
		open = []status.OpenPrompt{onlyPrompt(row)}
	}
	for _, public := range open {
		prompt := status.Prompt{ID: public.ID, Kind: public.Kind, Request: status.Request{Choices: public.Choices, Exact: public.Exact}}
		_, prompt.Text, _ = strings.Cut(public.Detail, ": ")
		if public.Expires != nil {
			prompt.Expires = public.Expires.Time
		}
		if public.Answerable {
			prompt.Address = row.Host
		}
		prompts = append(prompts, prompt)
	}
	return prompts
}

func onlyPrompt(row status.Row) status.OpenPrompt {
	// An earlier seance's row has only the detail.
	only := status.OpenPrompt{ID: row.Since.String() + row.Detail, Kind: status.Question}
	if row.Prompt != nil {
		only = *row.Prompt
	} else if strings.HasPrefix(row.Detail, status.Prompt{Kind: status.Approval}.Detail()) {
		only.Kind = status.Approval
	}
	only.Detail = row.Detail
	return only
}
