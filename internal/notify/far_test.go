package notify

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"seance/internal/client"
	"seance/status"
)

type farMachine struct {
	client.Machine
	rows chan status.Row
}

func (farMachine) Host() string { return "build" }

func (m farMachine) Follow(_ context.Context, _ string, report func(status.Row)) error {
	for row := range m.rows {
		report(row)
	}
	return errors.New("the connection was lost")
}

func TestAnotherMachinesPromptsAreAnnouncedFromItsRows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &scene{T: t}
		machine := farMachine{rows: make(chan status.Row)}
		go func() {
			_ = announced{machine, &Far{}, func(routes Routes, ctx context.Context, notice Notice) {
				said := notice.message(routes.Handle(notice.Row), time.Now())
				s.note(fmt.Sprint(said.title, " | ", said.body, said.buttons))
				<-ctx.Done()
				s.note("withdrawn")
			}}.Follow(t.Context(), "", func(status.Row) {})
		}()
		asking := func(id string, number int, prompt *status.OpenPrompt) status.Row {
			return status.Row{
				ID: id, Name: "api", Number: number, Host: "build", Prompt: prompt,
				Activity: status.Activity{State: status.NeedsInput, Detail: "Pending approval: a: b"},
			}
		}
		first := status.OpenPrompt{ID: "p1", Kind: status.Approval, Answerable: true, Exact: true}
		row := asking("new", 2, &first)
		machine.rows <- asking("of an earlier seance", 0, nil)
		s.after(time.Second, "api needs input | Pending approval: a: b[]")
		machine.rows <- row
		machine.rows <- row
		s.after(time.Second, "api:2 needs input | Pending approval: a: b[{Allow allow} {Deny deny}]")
		row.Prompts = []status.OpenPrompt{first, {ID: "p2", Kind: status.Question, Detail: "Waiting for user input: Which?"}}
		machine.rows <- row
		s.after(time.Second, "api:2 needs input | Waiting for user input: Which?[]")
		row.Muted = true
		machine.rows <- row
		s.after(time.Second, "withdrawn", "withdrawn")
		chat := asking("gateway", 3, &first)
		chat.Surface = "telegram"
		machine.rows <- chat
		s.after(time.Second)
		close(machine.rows)
		s.after(time.Second, "withdrawn")
	})
}
