package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"seance/internal/install"
	"seance/internal/notify"
	"seance/internal/store"
)

// PaneVerb is the hidden verb that tmux runs. It fetches the rest through a private socket, since
// anyone can read a command line, and a file would outlast a crash.
const PaneVerb = "in-pane"

// order is what the process in the pane needs in order to become Hermes.
type order struct {
	dir       string
	umask     int
	args      []string
	inherited []string // The caller's environment.
	variables []string
}

// encode writes words that end in NUL, the one byte that none can hold. Each starts with its kind.
func (o order) encode() string {
	var encoded strings.Builder
	add := func(kind string, words ...string) {
		for _, word := range words {
			encoded.WriteString(kind + word + "\x00")
		}
	}
	add("a", o.args...)
	add("i", o.inherited...)
	add("v", o.variables...)
	add("u", strconv.Itoa(o.umask))
	add("d", o.dir)
	return encoded.String()
}

func decode(encoded string) (order, error) {
	var o order
	words := strings.Split(encoded, "\x00")
	for _, word := range words[:len(words)-1] {
		switch kind, value := word[:min(1, len(word))], word[min(1, len(word)):]; kind {
		case "a":
			o.args = append(o.args, value)
		case "i":
			o.inherited = append(o.inherited, value)
		case "v":
			o.variables = append(o.variables, value)
		case "u":
			o.umask, _ = strconv.Atoi(value)
		case "d":
			o.dir = value
		}
	}
	if o.dir == "" { // It comes last.
		return order{}, errors.New("the command that opened this window has gone")
	}
	return o, nil
}

// environmentIn returns the caller's environment, with the pane's own account of the terminal.
func (o order) environmentIn(pane []string) []string {
	ofTerminal := func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{
			"TMUX", "TMUX_PANE", "TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES",
			"SEANCE_WORKSPACE_ID", "SEANCE_SURFACE_ID", // The Séance app's pane.
		}, name) || slices.Contains(notify.EmbeddingVariables(), name)
	}
	return slices.Concat(
		slices.DeleteFunc(slices.Clone(o.inherited), ofTerminal),
		slices.DeleteFunc(slices.Clone(pane), func(variable string) bool { return !ofTerminal(variable) }),
	)
}

// handover is the caller's end of the socket.
type handover struct {
	dir      string
	listener *net.UnixListener
}

func newHandover() (*handover, error) {
	dir, err := os.MkdirTemp("", "seance-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a private folder: %w", err)
	}
	h := &handover{}
	h.dir, _ = filepath.Abs(dir)
	err = atSocket(h.dir, func(address *net.UnixAddr) (err error) {
		h.listener, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, fmt.Errorf("cannot open a socket in %s: %w", dir, err)
	}
	h.listener.SetUnlinkOnClose(false) // By then the address may name another folder.
	return h, nil
}

func atSocket(path string, use func(*net.UnixAddr) error) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return store.AtSocket(dir, func(address string) error { return use(&net.UnixAddr{Net: "unix", Name: address}) })
}

func (h *handover) close() {
	h.listener.Close()
	_ = os.RemoveAll(h.dir)
}

// give passes the order to the process in the pane.
func (h *handover) give(ctx context.Context, o order) error {
	defer context.AfterFunc(ctx, h.close)()
	conn, err := h.listener.Accept()
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	_, err = io.WriteString(conn, o.encode())
	return err
}

// BecomeHermes is the process in the pane. It returns only if it fails.
func BecomeHermes(handoverDir string) error {
	var conn *net.UnixConn
	err := atSocket(handoverDir, func(address *net.UnixAddr) (err error) {
		conn, err = net.DialUnix("unix", nil, address)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot reach the command that opened this window: %w", err)
	}
	encoded, _ := io.ReadAll(conn) // Decoding tells whether it is whole.
	o, err := decode(string(encoded))
	if err != nil {
		return err
	}
	self, err := install.Self()
	if err != nil {
		return err
	}
	env := o.environmentIn(os.Environ())
	os.Clearenv()
	setVariables(env)
	syscall.Umask(o.umask)
	if err := enter(o.dir, o.variables); err != nil {
		return err
	}
	// Not a call of the wrapper: others tell where a process runs by the environment that it began with.
	return syscall.Exec(self, append([]string{"hermes"}, o.args...), os.Environ())
}
