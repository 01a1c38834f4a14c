package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"seance/internal/control"
	"seance/internal/remote"
	"seance/internal/view"
	"seance/status"
)

// Remote is a machine reached by SSH. What travels is the command line, which every version of
// seance keeps, and which refuses a flag that it does not know.
type Remote struct {
	Destination string
	// Unattended forbids asking for a password, as when many hosts are asked at once.
	Unattended bool
}

// Verb is a command line: its flags are each one word, as in --all=true.
type Verb struct {
	Name        string
	Flags, Args []string
	Input       string
}

const rawFlag = "--raw=true"

// Host implements Machine.
func (r Remote) Host() string { return r.Destination }

func (r Remote) call(verb Verb, stdout io.Writer) remote.Call {
	args := append([]string{verb.Name}, verb.Flags...)
	args = append(append(args, "--"), verb.Args...)
	return remote.Call{Host: r.Destination, Args: args, Input: []byte(verb.Input), Stdout: stdout, Unattended: r.Unattended}
}

// Run runs a verb, and returns what it printed on standard output and on standard error.
func (r Remote) Run(ctx context.Context, verb Verb) (output, notes string, err error) {
	verb, err = verb.signed()
	if err != nil {
		return "", "", err
	}
	var printed strings.Builder
	notes, err = r.call(verb, &printed).Run(ctx)
	return printed.String(), notes, err
}

// RunOnTerminal runs a verb that takes over the terminal.
func (r Remote) RunOnTerminal(ctx context.Context, verb Verb) error {
	return r.call(verb, nil).RunOnTerminal(ctx)
}

// List implements Machine.
func (r Remote) List(ctx context.Context, wanted Listing) ([]view.Entry, error) {
	flags := []string{"--json", fmt.Sprint("--all=", wanted.History), fmt.Sprint("--tree=", wanted.Processes)}
	output, _, err := r.Run(ctx, Verb{Name: "ps", Flags: flags})
	if err != nil {
		return nil, err
	}
	// A shell's start-up file may have printed lines of its own first.
	output = strings.TrimSpace(output)
	var entries []view.Entry
	if err := json.Unmarshal([]byte(output[strings.LastIndexByte(output, '\n')+1:]), &entries); err != nil {
		return nil, fmt.Errorf("cannot understand %s: %w", r.Destination, err)
	}
	for i := range entries {
		entries[i].Host = r.Destination
	}
	return entries, nil
}

// Follow implements Machine.
func (r Remote) Follow(ctx context.Context, query string, report func(status.Row)) error {
	output, input := io.Pipe()
	go func() {
		_, err := r.call(Verb{Name: "events", Args: optional(query)}, input).Run(ctx)
		input.CloseWithError(err)
	}()
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadBytes('\n')
		var row status.Row
		switch {
		case errors.Is(err, io.EOF) && query == "":
			return fmt.Errorf("%s closed the connection", r.Destination)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case json.Unmarshal(line, &row) == nil && row.ID != "":
			row.Host = r.Destination
			report(row)
		}
	}
}

func optional(query string) []string {
	if query == "" {
		return nil
	}
	return []string{query}
}

// Ask implements Machine.
func (r Remote) Ask(ctx context.Context, query string, request control.Request) (string, error) {
	output, _, err := r.Run(ctx, verbFor(query, request))
	if request.Op == control.Answer {
		output = strings.TrimSuffix(output, Receipt("", request.Text))
	}
	return output, err
}

// Receipt is what `seance answer` prints.
func Receipt(prompt, answer string) string { return prompt + "\nAnswered: " + answer + "\n" }

// verbFor returns the command line that makes this request.
func verbFor(query string, request control.Request) Verb {
	verb := Verb{Name: string(request.Op), Args: []string{query}}
	flag := func(given bool, word string) {
		if given {
			verb.Flags = append(verb.Flags, word)
		}
	}
	switch request.Op {
	case control.Reply, control.Prompt:
		verb.Name = "peek"
		verb.Flags = []string{"--" + string(request.Op)}
		flag(request.Prompt != "", "--prompt-id="+request.Prompt)
	case control.Send:
		verb.Args = append(verb.Args, "-")
		verb.Input = request.Text
		flag(request.Wait, "--wait")
		flag(request.Queue, "--queue")
		flag(request.Raw, rawFlag)
	case control.Answer:
		verb.Args = append(verb.Args, request.Text)
		flag(request.Expect != "", "--expect="+request.Expect)
		flag(request.Prompt != "", "--prompt="+request.Prompt)
	case control.Rename:
		verb.Args = append(verb.Args, request.Text)
	}
	return verb
}

// Kill implements Machine.
func (r Remote) Kill(ctx context.Context, query string) (string, error) {
	told, _, err := r.Run(ctx, Verb{Name: "kill", Args: []string{query}})
	return told, err
}

// Jump implements Machine.
func (r Remote) Jump(ctx context.Context, query string) (string, error) {
	directions, _, err := r.Run(ctx, Verb{Name: "jump", Args: optional(query)})
	return directions, err
}
