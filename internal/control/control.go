// Package control carries requests from the command line to a live session, over the socket in
// its folder: one JSON line each way.
package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
)

// Request is one request. Its text has been checked by the sender, who is the same user.
type Request struct {
	Op     Op     `json:"op"`
	Text   string `json:"text,omitempty"`
	Queue  bool   `json:"queue,omitempty"`
	Wait   bool   `json:"wait,omitempty"`
	Expect string `json:"expect,omitempty"` // Answer only if this is the row's detail.
	Prompt string `json:"prompt,omitempty"` // Answer, or show, only the prompt with this id.
	Raw    bool   `json:"raw,omitempty"`    // The text may be a command of Hermes's.
	// Caller is the session in which the sender runs on another machine, where we cannot see.
	Caller string       `json:"caller,omitempty"`
	Event  *hooks.Event `json:"event,omitempty"`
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
	conn, err := new(net.Dialer).DialContext(ctx, "unix", store.SocketAddress(dir))
	if err != nil {
		return "", fmt.Errorf("cannot reach the session: %w", errors.Unwrap(err))
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var answer response
	if err = encode(conn, request); err == nil {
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

// Handler answers a request. Its context ends when the client goes away.
type Handler func(context.Context, Request) (string, error)

// Listen answers requests on the socket in an open folder, until the result is closed.
func Listen(dir *os.File, handle Handler) (io.Closer, error) {
	address := store.SocketAddress(dir)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: address})
	if err != nil {
		return nil, fmt.Errorf("cannot open the control socket: %w", err)
	}
	listener.SetUnlinkOnClose(false) // The store removes it; by then the address may name another folder.
	if err := os.Chmod(address, 0o600); err != nil {
		listener.Close()
		return nil, fmt.Errorf("cannot make the control socket private: %w", err)
	}
	go func() {
		clients := make(chan struct{}, maxClients)
		for {
			clients <- struct{}{}
			conn, err := listener.AcceptUnix()
			if err != nil {
				return
			}
			go func() {
				defer func() { <-clients }()
				serve(conn, handle)
			}()
		}
	}()
	return listener, nil
}

func serve(conn *net.UnixConn, handle Handler) {
	defer conn.Close()
	var answer response
	defer func() {
		if fault := recover(); fault != nil { // No request may end Hermes.
			answer.Failure = AsFailure(fmt.Errorf("internal error: %v; please report it", fault))
		}
		_ = encode(conn, answer) // A client that has gone needs no answer.
	}()
	var request Request
	_ = conn.SetReadDeadline(time.Now().Add(transferTime))
	if !sameUser(conn) {
		answer.Failure = AsFailure(errors.New("the session belongs to another user"))
		return
	}
	if err := json.NewDecoder(io.LimitReader(conn, requestLimit)).Decode(&request); err != nil {
		answer.Failure = AsFailure(fmt.Errorf("cannot read the request, which may take 8 MiB and 5 s: %w", err))
		return
	}
	_ = conn.SetReadDeadline(time.Time{})
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_, _ = io.CopyN(io.Discard, conn, requestLimit)
		cancel()
	}()
	var err error
	if answer.Text, err = handle(ctx, request); err != nil {
		answer.Failure = AsFailure(err)
	}
}

func sameUser(conn *net.UnixConn) bool {
	same := false
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			uid, err := peerUID(int(fd))
			same = err == nil && uid == os.Geteuid()
		})
	}
	return same
}
