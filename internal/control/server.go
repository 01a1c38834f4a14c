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

	"seance/internal/store"
)

// acceptPause lets whatever made accept fail, such as a want of descriptors, pass.
const acceptPause = 50 * time.Millisecond

// Handler answers a request. Its context ends when the client goes away. It must not panic.
type Handler func(context.Context, Request) (string, error)

// Listen answers requests on the socket in an open folder, until the result is closed.
func Listen(dir *os.File, handle Handler) (io.Closer, error) {
	var listener *net.UnixListener
	err := store.AtSocket(dir, func(address string) (err error) {
		_ = os.Remove(address) // Ours, from before the journal was deleted.
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: address})
		if err != nil {
			return err
		}
		listener.SetUnlinkOnClose(false) // The store removes it; by then the address may name another folder.
		if err := os.Chmod(address, 0o600); err != nil {
			return errors.Join(err, listener.Close())
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open the control socket: %w", err)
	}
	go accept(listener.AcceptUnix, handle)
	return listener, nil
}

func accept(next func() (*net.UnixConn, error), handle Handler) {
	clients := make(chan struct{}, maxClients)
	for {
		conn, err := next()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(acceptPause)
			continue
		}
		clients <- struct{}{}
		go func() {
			defer func() { <-clients }()
			defer conn.Close()
			var answer response
			text, err := serve(conn, handle)
			if err != nil {
				answer.Failure = AsFailure(err)
			}
			answer.Text = text
			_ = encode(conn, answer) // A client that has gone needs no answer.
		}()
	}
}

func serve(conn *net.UnixConn, handle Handler) (string, error) {
	caller, err := peerOf(conn)
	if err != nil || caller.uid != os.Geteuid() {
		return "", errors.New("the session belongs to another user")
	}
	request := Request{Peer: caller.pid}
	_ = conn.SetReadDeadline(time.Now().Add(transferTime))
	if err := json.NewDecoder(io.LimitReader(conn, requestLimit)).Decode(&request); err != nil {
		return "", fmt.Errorf("cannot read the request, which may take 8 MiB and 5 s: %w", err)
	}
	_ = conn.SetReadDeadline(time.Time{})
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_, _ = io.CopyN(io.Discard, conn, requestLimit)
		cancel()
	}()
	return handle(ctx, request)
}

type peer struct{ uid, pid int }

func peerOf(conn *net.UnixConn) (found peer, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return found, err
	}
	failed := raw.Control(func(fd uintptr) { found, err = credentials(int(fd)) })
	return found, errors.Join(failed, err)
}
