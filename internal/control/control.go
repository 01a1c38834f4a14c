// Package control carries requests from the command line to a live session, over the socket in
// its folder: one JSON line each way.
package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"seance/hooks"
	"seance/internal/store"
)

// The exit codes of every verb.
const (
	ExitError      = 1
	ExitUsage      = 2
	ExitNeedsInput = 3
	ExitTurnFailed = 4
	ExitEnded      = 5
	ExitTimeout    = 124
)

// Failure is an error with an exit code.
type Failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (f *Failure) Error() string { return f.Message }

// Fail returns a Failure.
func Fail(code int, format string, args ...any) error {
	return &Failure{code, fmt.Sprintf(format, args...)}
}

// AsFailure returns err with its exit code, which is ExitError unless it has another.
func AsFailure(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return &Failure{failure.Code, err.Error()}
	}
	return &Failure{ExitError, err.Error()}
}

// Op is what a request asks for.
type Op string

// The requests that a session answers.
const (
	Hook      Op = "hook"
	Send      Op = "send"
	Answer    Op = "answer"
	Interrupt Op = "interrupt"
	Peek      Op = "peek"
	Reply     Op = "reply"
	Rename    Op = "rename"
	Prompt    Op = "prompt"
	Mute      Op = "mute"
	Unmute    Op = "unmute"
	Read      Op = "read"
	Unread    Op = "unread"
	// Entered asks when Enter was last pressed, in nanoseconds of Unix time.
	Entered Op = "entered"
)

// CallerSeparator parts the sessions in a request's Caller, which come nearest first.
const CallerSeparator = ","

// Request is one request. Its text has been checked by the sender, who is the same user.
type Request struct {
	Op     Op     `json:"op"`
	Text   string `json:"text,omitempty"`
	Queue  bool   `json:"queue,omitempty"`
	Wait   bool   `json:"wait,omitempty"`
	Expect string `json:"expect,omitempty"` // Answer only if this is the row's detail.
	Prompt string `json:"prompt,omitempty"` // Answer, or show, only the prompt with this id.
	Raw    bool   `json:"raw,omitempty"`    // The text may be a command of Hermes's.
	// Caller is the sessions in which the sender runs on another machine, where we cannot see.
	Caller string       `json:"caller,omitempty"`
	Event  *hooks.Event `json:"event,omitempty"`

	Peer int `json:"-"` // The process that sent it, by the kernel's word.
}

type response struct {
	Text    string   `json:"text,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
}

const (
	requestLimit = 8 << 20
	// transferTime bounds the sending of a request and of its response, not the work between.
	transferTime = 5 * time.Second
	maxClients   = 128
)

// Call sends a request to the session in this folder, and returns the text of its response.
func Call(ctx context.Context, folder string, request Request) (string, error) {
	ended := Fail(ExitEnded, "the session has ended")
	dir, err := os.Open(folder)
	if err != nil {
		return "", ended
	}
	defer dir.Close()
	var conn net.Conn
	err = store.AtSocket(dir, func(address string) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", address)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("cannot reach the session: %w", cmp.Or(errors.Unwrap(err), err))
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var answer response
	err = encode(conn, request)
	if err == nil {
		err = json.NewDecoder(conn).Decode(&answer)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		return "", ended
	case answer.Failure != nil:
		return answer.Text, answer.Failure
	}
	return answer.Text, nil
}

func encode(conn net.Conn, message any) error {
	_ = conn.SetWriteDeadline(time.Now().Add(transferTime))
	return json.NewEncoder(conn).Encode(message)
}
