package notify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

const service = "org.freedesktop.Notifications"

// desktop is a connection to the notification server.
type desktop struct {
	conn   *dbus.Conn
	markup bool
}

func openDesktop() (*desktop, error) {
	address := os.Getenv("DBUS_SESSION_BUS_ADDRESS")
	if runtime := os.Getenv("XDG_RUNTIME_DIR"); address == "" && filepath.IsAbs(runtime) {
		address = "unix:path=" + dbus.EscapeBusAddressValue(runtime+"/bus")
	}
	if address == "" || remoteLogin() {
		return nil, errNoDesktop
	}
	conn, err := dbus.Dial(address)
	if err != nil {
		return nil, errNoDesktop
	}
	// The greeting takes no deadline, so closing the connection has to end it.
	defer time.AfterFunc(notifierTime, func() { conn.Close() }).Stop()
	server, abilities := &desktop{conn: conn}, []string{}
	if err = conn.Auth(nil); err == nil {
		err = conn.Hello()
	}
	if err == nil {
		err = server.call("GetCapabilities").Store(&abilities)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("no notification server answers on the session bus: %v", err) //nolint:errorlint // Nothing was shown, so it must not read as a late notification.
	}
	server.markup = slices.Contains(abilities, "body-markup")
	return server, nil
}

func (d *desktop) call(method string, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(context.Background(), notifierTime)
	defer cancel()
	return d.conn.Object(service, "/org/freedesktop/Notifications").CallWithContext(ctx, service+"."+method, 0, args...)
}

// CheckDesktop returns why notifications cannot go to the desktop, or nil.
func CheckDesktop() error {
	server, err := openDesktop()
	if err == nil {
		server.conn.Close()
	}
	return err
}

func toDesktop(ctx context.Context, notice Notice) error {
	server, err := openDesktop()
	if err != nil {
		return err
	}
	defer server.conn.Close()
	body := notice.Body
	if server.markup {
		body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
	}
	var id uint32
	const serverDecidesExpiry = int32(-1)
	err = server.call("Notify", "seance", uint32(0), "utilities-terminal", notice.Title, body,
		[]string{}, map[string]dbus.Variant{}, serverDecidesExpiry).Store(&id)
	if err == nil && notice.Prompt {
		<-ctx.Done()
		server.call("CloseNotification", id)
	}
	return err
}
