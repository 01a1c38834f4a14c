package control

import (
	"context"
	"fmt"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"seance/internal/store"
)

func TestTheServerOutlastsAFailedAcceptAndKnowsItsCaller(t *testing.T) {
	dir, err := os.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	var listener *net.UnixListener
	if err := store.AtSocket(dir, func(address string) (err error) {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: address})
		return err
	}); err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	failed := false
	next := func() (*net.UnixConn, error) {
		if !failed {
			failed = true
			return nil, syscall.EMFILE
		}
		return listener.AcceptUnix()
	}
	go accept(next, func(_ context.Context, request Request) (string, error) {
		return fmt.Sprint(request.Peer), Fail(ExitNeedsInput, "busy")
	})

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	peer, err := Call(ctx, dir.Name(), Request{Op: Peek, Peer: 1})
	if peer != fmt.Sprint(os.Getpid()) || err == nil || AsFailure(err).Code != ExitNeedsInput {
		t.Fatalf("got %q, %v", peer, err)
	}
}
