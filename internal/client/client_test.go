package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"seance/internal/control"
	"seance/internal/store"
	"seance/internal/view"
	"seance/status"
)

func TestWhenAWaitIsOver(t *testing.T) {
	const waits = -1
	row := func(state status.State, outcome status.Outcome, missed, background int) status.Row {
		return status.Row{Activity: status.Activity{State: state, Confirmed: true, Outcome: outcome}, Missed: missed, Background: background}
	}
	jobs, untilIdle := Goal{Background: true}, Goal{Until: []status.State{status.Idle}}
	for _, test := range []struct {
		goal Goal
		row  status.Row
		want int
	}{
		{Goal{}, row(status.Idle, status.Completed, 0, 0), 0},
		{Goal{}, row(status.Idle, status.Completed, 1, 0), 4},
		{Goal{}, row(status.Idle, status.Failed, 0, 0), 4},
		{Goal{}, row(status.Idle, status.Interrupted, 0, 0), 4},
		{Goal{}, row(status.Idle, status.Completed, 0, 2), 0},
		{Goal{}, row(status.Running, "", 1, 0), waits},
		{Goal{}, row(status.NeedsInput, "", 1, 0), 3},
		{Goal{}, row(status.Suspended, "", 0, 0), 1},
		{Goal{}, status.Row{Activity: status.Activity{State: status.Idle}}, waits},
		{jobs, row(status.Idle, status.Completed, 0, 2), waits},
		{jobs, row(status.Idle, status.Completed, 0, 0), 0},
		{jobs, row(status.NeedsInput, "", 0, 2), 3},
		{jobs, row(status.Exited, "", 0, 0), 5},
		{untilIdle, row(status.Idle, status.Completed, 1, 0), 0},
		{untilIdle, row(status.NeedsInput, "", 0, 0), waits},
		{untilIdle, row(status.Exited, "", 0, 0), 5},
	} {
		code, reached := test.goal.reachedBy(test.row)
		if !reached {
			code = waits
		}
		if code != test.want {
			t.Errorf("%+v at %+v gives %d, want %d", test.goal, test.row, code, test.want)
		}
	}
}

func TestARequestTravelsAsACommandLine(t *testing.T) {
	for want, request := range map[string]control.Request{
		"{peek [] [s] } false":                                     {Op: control.Peek},
		"{peek [--prompt --prompt-id=p1] [s] } false":              {Op: control.Prompt, Prompt: "p1"},
		"{mute [] [s] } false":                                     {Op: control.Mute},
		"{rename [] [s -x] } false":                                {Op: control.Rename, Text: "-x"},
		"{send [--wait] [s -] hi} false":                           {Op: control.Send, Text: "hi", Wait: true},
		"{send [--raw=true] [s -] /yolo} true":                     {Op: control.Send, Text: "/yolo", Raw: true},
		"{answer [--prompt=p1] [s allow] } true":                   {Op: control.Answer, Text: "allow", Prompt: "p1"},
		"{answer [] [s allow\n] } true":                            {Op: control.Answer, Text: "allow\n"},
		"{answer [--expect=--caller= --prompt=p] [s deny] } false": {Op: control.Answer, Text: "deny", Expect: "--caller=", Prompt: "p"},
	} {
		verb := verbFor("s", request)
		if got := fmt.Sprint(verb, verb.mayApprove()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBadTextIsRefusedBeforeItIsSent(t *testing.T) {
	for want, request := range map[string]control.Request{
		"slash command":     {Op: control.Send, Text: "/yolo"},
		"control character": {Op: control.Send, Text: "\x1b", Raw: true},
		"empty":             {Op: control.Answer, Text: " "},
		"1 to 64":           {Op: control.Rename, Text: strings.Repeat("x", 65)},
	} {
		if _, err := checked(request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", request, err, want)
		}
	}
}

func TestAnOlderSessionIsNotAskedWhatItWouldIgnore(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for request, refused := range map[control.Request]bool{
		{Op: control.Answer, Text: "allow"}:               false,
		{Op: control.Answer, Text: "deny", Caller: "s"}:   false,
		{Op: control.Answer, Text: "allow", Caller: "s"}:  true,
		{Op: control.Answer, Text: "allow", Prompt: "p1"}: true,
		{Op: control.Send, Raw: true, Caller: "s"}:        true,
	} {
		if err := guardOlder(store.Session{}, request); (err != nil) != refused {
			t.Errorf("%+v gives %v", request, err)
		}
		if err := guardOlder(store.Session{Row: status.Row{Number: 1}}, request); err != nil {
			t.Errorf("a session of today decides %+v itself, but got %v", request, err)
		}
	}
}

// oneRow is a machine with one session, or one that is down.
type oneRow struct {
	Machine
	state status.State
	fault error
}

func (m oneRow) List(context.Context, Listing) ([]view.Entry, error) {
	if m.fault != nil {
		return nil, m.fault
	}
	return []view.Entry{{Row: status.Row{Activity: status.Activity{State: m.state}}}}, nil
}

func (m oneRow) Follow(ctx context.Context, _ string, report func(status.Row)) error {
	entries, err := m.List(ctx, Listing{})
	for _, entry := range entries {
		report(entry.Row)
	}
	return err
}

func TestAMachineThatIsDownHidesNoOther(t *testing.T) {
	down := errors.New("down")
	machines := []Machine{oneRow{state: status.Idle}, oneRow{fault: down}, oneRow{state: status.NeedsInput}}
	entries, err := ListAll(t.Context(), machines, Listing{})
	if !errors.Is(err, down) || len(entries) != 2 || entries[0].State != status.NeedsInput {
		t.Errorf("got %+v, %v", entries, err)
	}
	var out bytes.Buffer
	var warned error
	stream := Stream{Machines: machines[:2], Encode: func(row status.Row) []byte { return []byte(row.State) }, Warn: func(err error) { warned = err }}
	if err := stream.Run(t.Context(), &out); err != nil || out.String() != "idle" || !errors.Is(warned, down) {
		t.Errorf("got %q, %v, with the warning %v", &out, err, warned)
	}
	stream.Machines = machines[1:2]
	if err := stream.Run(t.Context(), &out); !errors.Is(err, down) {
		t.Errorf("the only machine was down, and the error is %v", err)
	}
}
