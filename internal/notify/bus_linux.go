package notify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"seance/internal/remote"

	"github.com/godbus/dbus/v5"
)

const (
	service     = "org.freedesktop.Notifications"
	servicePath = "/org/freedesktop/Notifications"
	// bodyAction is the specification's key for a click on the notification itself.
	bodyAction = "default"
)

func thisDesktop() desktop { return desktop{show: showOnBus, check: checkBus} }

// server is a connection to the notification server.
type server struct {
	conn *dbus.Conn
	// name is the server's unique one. Anyone on the bus can send us a signal, and a server that
	// takes this one's place gives out the same ids again.
	name         string
	capabilities []string
}

func connect() (*server, error) {
	address := os.Getenv("DBUS_SESSION_BUS_ADDRESS")
	if runtime := os.Getenv("XDG_RUNTIME_DIR"); address == "" && filepath.IsAbs(runtime) {
		address = "unix:path=" + dbus.EscapeBusAddressValue(runtime+"/bus")
	}
	if address == "" || remote.IsLogin() {
		return nil, errNoDesktop
	}
	conn, err := dbus.Dial(address)
	if err != nil {
		return nil, errNoDesktop
	}
	s := &server{conn: conn, name: service}
	if err := s.greet(); err != nil {
		conn.Close()
		return nil, fmt.Errorf("no notification server answers on the session bus: %v", err) //nolint:errorlint // Nothing was shown, so it must not read as a late notification.
	}
	return s, nil
}

func (s *server) greet() error {
	// The bus's greeting takes no deadline, so closing the connection has to end it.
	defer time.AfterFunc(notifierTime, func() { s.conn.Close() }).Stop()
	if err := s.conn.Auth(nil); err != nil {
		return err
	}
	if err := s.conn.Hello(); err != nil {
		return err
	}
	// This starts a server that runs on demand, so it comes first.
	if err := s.call("GetCapabilities").Store(&s.capabilities); err != nil {
		return err
	}
	if err := s.conn.BusObject().Call("org.freedesktop.DBus.GetNameOwner", 0, service).Store(&s.name); err != nil {
		return err
	}
	return s.conn.AddMatchSignal(dbus.WithMatchSender(s.name), dbus.WithMatchInterface(service))
}

func (s *server) call(method string, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(context.Background(), notifierTime)
	defer cancel()
	return s.conn.Object(s.name, servicePath).CallWithContext(ctx, service+"."+method, 0, args...)
}

func checkBus() error {
	s, err := connect()
	if err == nil {
		s.conn.Close()
	}
	return err
}

func showOnBus(ctx context.Context, said message, clicked func(*button)) error {
	s, err := connect()
	if err != nil {
		return err
	}
	defer s.conn.Close()
	if ctx.Err() != nil {
		return nil
	}
	signals := make(chan *dbus.Signal, 64)
	s.conn.Signal(signals)
	shown := notification{message: said.fittedTo(s.capabilities), server: s, clicked: clicked}
	if err := shown.send(); err != nil {
		return err
	}
	shown.attend(ctx, signals)
	return nil
}

// notification is a message on a server.
type notification struct {
	message
	server  *server
	id      uint32
	clicked func(*button)
}

// key names a button to the server. A choice is the model's text, so it goes by its number.
func (n *notification) key(at int) string {
	if answer := n.buttons[at].answer; answer == allow || answer == deny {
		return answer
	}
	return "choice-" + strconv.Itoa(at+1)
}

func (n *notification) send() error {
	const serverDecides, never = int32(-1), int32(0)
	expiry, hints, actions := serverDecides, map[string]dbus.Variant{}, []string{}
	if n.lasting {
		expiry = never
		hints["resident"] = dbus.MakeVariant(true) // A click that jumps leaves it standing.
	}
	if slices.Contains(n.server.capabilities, "actions") {
		actions = append(actions, bodyAction, "Show")
	}
	for at, b := range n.buttons {
		actions = append(actions, n.key(at), b.label)
	}
	return n.server.call("Notify", "seance", uint32(0), "utilities-terminal", n.title, n.body, actions, hints, expiry).Store(&n.id)
}

// attend passes on clicks until the notification is closed, and closes it when the context ends.
func (n *notification) attend(ctx context.Context, signals <-chan *dbus.Signal) {
	for standing := true; standing; {
		select {
		case signal, connected := <-signals:
			// Some servers tell of the closing first, and then of the button that caused it.
			standing = connected && (!n.hear(signal) || len(n.buttons) > 0)
		case <-ctx.Done():
			n.server.call("CloseNotification", n.id)
			standing = false
		}
	}
	// A click that crossed with the closing has come by now, and is owed a word.
	for len(signals) > 0 {
		n.hear(<-signals)
	}
}

func (n *notification) hear(signal *dbus.Signal) (closed bool) {
	if signal.Sender != n.server.name || len(signal.Body) != 2 || signal.Body[0] != any(n.id) {
		return false
	}
	if signal.Name == service+".ActionInvoked" {
		key, _ := signal.Body[1].(string)
		if key == bodyAction {
			n.clicked(nil)
		}
		for at := range n.buttons {
			if key == n.key(at) {
				n.clicked(&n.buttons[at])
			}
		}
	}
	return signal.Name == service+".NotificationClosed"
}
