package top

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"seance/internal/client"
	"seance/internal/control"
	"seance/status"
)

// scripted is a machine that answers each kind of request with a set text or fault.
type scripted struct {
	client.Machine
	texts  map[control.Op]string
	faults map[control.Op]error
	orders []control.Request // The requests that change something.
}

func (*scripted) Host() string { return "" }

func (s *scripted) Ask(_ context.Context, _ string, request control.Request) (string, error) {
	if request.Op != control.Peek && request.Op != control.Reply && request.Op != control.Prompt {
		s.orders = append(s.orders, request)
	}
	return s.texts[request.Op], s.faults[request.Op]
}

type viewer struct {
	*testing.T
	*scripted
	model *model
}

func watching(t *testing.T, rows ...status.Row) viewer {
	machine := &scripted{texts: map[control.Op]string{}, faults: map[control.Op]error{}}
	v := viewer{t, machine, newModel(t.Context(), Options{Machines: []client.Machine{machine}}, nil)}
	v.show(rows...)
	return v
}

func (v viewer) show(rows ...status.Row) {
	fresh := emptyNews()
	for _, row := range rows {
		fresh.rows[key{"", row.ID}] = row
	}
	v.model.absorb(fresh)
}

// update delivers a message, and all that follows from it.
func (v viewer) update(message tea.Msg) {
	commands, isBatch := message.(tea.BatchMsg)
	if !isBatch {
		_, command := v.model.Update(message)
		commands = tea.BatchMsg{command}
	}
	for _, command := range commands {
		if command != nil {
			v.update(command())
		}
	}
}

func keyOf(r rune) tea.KeyPressMsg {
	if r <= ' ' && r != ' ' {
		return tea.KeyPressMsg{Code: r}
	}
	return tea.KeyPressMsg{Code: r, Text: string(r)}
}

func (v viewer) press(keys string) {
	for _, r := range keys {
		v.update(keyOf(r))
	}
}

func (v viewer) screen() string { return v.model.View().Content }

func (v viewer) shows(wanted ...string) {
	v.Helper()
	for _, want := range wanted {
		if !strings.Contains(v.screen(), want) {
			v.Fatalf("%q is missing from\n%s", want, v.screen())
		}
	}
}

func (v viewer) ordered(want ...control.Request) {
	v.Helper()
	if fmt.Sprint(v.orders) != fmt.Sprint(want) {
		v.Fatalf("the requests were %+v, want %+v", v.orders, want)
	}
}

func idle(id string) status.Row {
	activity := status.Activity{State: status.Idle, Confirmed: true, Since: status.Time{Time: time.Now()}}
	return status.Row{ID: id, Name: "api", Number: 1, Cwd: "/srv/api", Agent: status.AgentHermes, Activity: activity}
}

func asking(kind status.PromptKind, id string, choices ...string) status.Row {
	row := idle("a")
	row.State = status.NeedsInput
	row.Detail = "Pending approval: rm …"
	row.Prompt = &status.OpenPrompt{ID: id, Kind: kind, Choices: choices}
	return row
}

func TestAllowWaitsUntilTheWholeCommandHasBeenShown(t *testing.T) {
	v := watching(t, asking(status.Approval, "p1"))
	v.texts[control.Prompt] = "echo safe" + strings.Repeat("\n", 60) + "rm -rf ./work"
	_, fetch := v.model.Update(keyOf('a'))
	v.press("y")
	v.shows("Fetching")
	v.update(fetch())
	v.press("y")
	v.shows(" 1 │ echo safe", "40 more lines")
	v.ordered()
	v.press("  ")
	v.shows("61 │ rm -rf ./work", "y allow once")
	v.press("y")
	v.ordered(control.Request{Op: control.Answer, Text: "allow", Prompt: "p1"})
}

func TestACommandThatCannotBeFetchedCanOnlyBeDenied(t *testing.T) {
	v := watching(t, asking(status.Approval, "p1"))
	v.faults[control.Prompt] = errors.New("the session is busy")
	v.press("aGy")
	v.shows("the session is busy")
	v.press("n")
	v.ordered(control.Request{Op: control.Answer, Text: "deny", Prompt: "p1"})
}

func TestAnAnswerNamesThePromptThatWasShown(t *testing.T) {
	v := watching(t, asking(status.Approval, "p1"))
	v.texts[control.Prompt] = "ls"
	_, late := v.model.Update(keyOf('a'))
	first := late()
	v.show(asking(status.Approval, "p2"))
	v.shows("this prompt has closed")
	v.press("\x1b")
	v.texts[control.Prompt] = strings.Repeat("x", 76) + "rm"
	v.press("a")
	v.update(first)
	v.shows("1 │ xxx", "  ┆ rm")
	v.show(asking(status.Approval, "p3"))
	v.press("y")
	v.ordered(control.Request{Op: control.Answer, Text: "allow", Prompt: "p2"})
}

func TestAQuestionTakesAChoiceOrOtherWords(t *testing.T) {
	v := watching(t, asking(status.Question, "p1", "red", "green"))
	v.press("a\t\t")
	v.shows("• red", "Answer: green")
	v.press("\rajk b\r")
	v.ordered(control.Request{Op: control.Answer, Text: "green", Prompt: "p1"}, control.Request{Op: control.Answer, Text: "jk b", Prompt: "p1"})
}

func TestKeysRenameMuteAndMark(t *testing.T) {
	row := idle("a")
	v := watching(t, row)
	v.press("rweb\rmu")
	row.Muted, row.Unread = true, true
	v.show(row)
	v.press("mu")
	v.ordered(control.Request{Op: control.Rename, Text: "web"}, control.Request{Op: control.Mute}, control.Request{Op: control.Unread},
		control.Request{Op: control.Unmute}, control.Request{Op: control.Read})
}

func TestAPromptThatWasRefusedIsNotLost(t *testing.T) {
	v := watching(t, idle("a"))
	v.faults[control.Send] = errors.New("there is a draft")
	v.press("s")
	v.update(tea.PasteMsg{Content: "one\rtwo"})
	v.press("\r")
	v.shows("there is a draft")
	v.faults[control.Send] = nil
	v.press("s")
	v.shows("Send to api: one⏎two")
	v.press("\rs")
	v.shows("Send to api: ▏")
	sent := control.Request{Op: control.Send, Text: "one\ntwo"}
	v.ordered(sent, sent)
}

func twelve() []status.Row {
	rows := []status.Row{asking(status.Approval, "p1")}
	rows[0].Prompt.Expires = &status.Time{Time: time.Now().Add(47900 * time.Millisecond)}
	for i := range 11 {
		row := idle(fmt.Sprintf("b%02d", i))
		row.Since = rows[0].Since
		row.Number = i + 2
		row.Title = "Add an index on the table of orders"
		row.Branch = "orders-index"
		row.Reply = "Should I apply it \x1b[2Jto production?"
		row.CostUSD, row.ContextPercent = new(1.25), new(37.0)
		rows = append(rows, row)
	}
	return rows
}

func TestTwelveSessionsFitAClassicTerminal(t *testing.T) {
	v := watching(t, twelve()...)
	v.texts[control.Reply] = "The index is built.\n\nShould I apply it \x1b[2Jto production?"
	v.texts[control.Peek] = "the screen"
	v.press("j")
	v.shows("api:1 ", "47s left", "api:12", "❯  api:2", "orders-index · $1.25 · 37% context", "The index is built.")
	v.press("\t")
	v.shows("the screen")
}

func TestEveryDialogFitsEverySize(t *testing.T) {
	for _, keys := range []string{"j", "a", "js" + strings.Repeat("長", 50), "?", "x", "/zz"} {
		v := watching(t, twelve()...)
		v.texts[control.Prompt] = "rm \x1b[2J" + strings.Repeat("長\n", 30)
		v.texts[control.Reply] = v.texts[control.Prompt]
		v.press(keys)
		for _, size := range []tea.WindowSizeMsg{{}, {Width: 1, Height: 1}, {Width: 7, Height: 9}, {Width: 44, Height: 12}, {Width: 200, Height: 50}} {
			v.update(size)
			lines := strings.Split(v.screen(), "\n")
			for _, line := range lines {
				if ansi.StringWidth(line) > size.Width || strings.Contains(line, "\x1b") || size.Height > 9 && len(lines) != size.Height {
					t.Fatalf("after %q at %v:\n%s", keys, size, v.screen())
				}
			}
		}
	}
}
