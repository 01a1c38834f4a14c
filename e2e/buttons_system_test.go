//go:build system

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"seance/internal/lab"
	"seance/status"
)

// dunst is the real notification server, on a display of the lab's own.
type dunst struct {
	*lab.Terminal
	bus *dbus.Conn
}

func startDunst(l *lab.Lab) dunst {
	startDisplay(l)
	bus := startBus(l)
	l.Env["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=" + l.Path("run/bus")
	// dunst offers buttons through a menu program, which here picks the line that the test names.
	l.Script("menu", `cd; cat > lines; grep -F -m 1 -f wanted lines; mv lines offered`)
	l.Write("dunstrc", "[global]\nmarkup = full\norigin = top-left\noffset = 0x0\nmouse_left_click = do_action\ndmenu = "+l.Path("menu")+
		"\n[urgency_normal]\ntimeout = 600\n")
	d := dunst{l.Start("dunst", "-conf", "dunstrc", "-print"), bus}
	l.Until("dunst", func() bool { return l.Try("dunstctl", "count").Code == 0 }, d.Output)
	return d
}

// showing waits until this many notifications are up, of which the latest has these words, and
// returns dunst's account of that one.
func (d dunst) showing(count int, words string) (latest string) {
	d.Lab.T.Helper()
	d.Lab.Until(fmt.Sprintf("%d notifications, the last with %q", count, words), func() bool {
		all := strings.Split(strings.ReplaceAll(d.Output(), "\r", ""), "\tappname:")
		latest = all[len(all)-1]
		return strings.Contains(latest, words) && strings.Contains(latest, "\n}\n") &&
			strings.TrimSpace(d.Lab.Run("dunstctl", "count", "displayed")) == strconv.Itoa(count)
	}, d.Output, func() string { return d.Lab.Run("dunstctl", "count") })
	return latest
}

func idOf(account string) (id uint32) {
	_, rest, _ := strings.Cut(account, "\tid: ")
	_, _ = fmt.Sscan(rest, &id)
	return id
}

// press picks the button whose line in the menu has these words, and returns the labels on offer.
func (d dunst) press(words string) map[string]bool {
	d.Lab.T.Helper()
	_ = os.Remove(d.Lab.Path("offered"))
	d.Lab.Write("wanted", words)
	d.Lab.Run("dunstctl", "context")
	d.Lab.Until("the menu", func() bool { return d.Lab.Exists("offered") }, d.Output)
	labels := map[string]bool{}
	for _, found := range regexp.MustCompile(`(?m)^#(.*?) \(`).FindAllStringSubmatch(d.Lab.Read("offered"), -1) {
		labels[found[1]] = true
	}
	return labels
}

func (d dunst) click() { d.Lab.Run("xdotool", "mousemove", "100", "20", "click", "1") }

// clients returns the bus's connections, other than the test's own.
func (d dunst) clients() (names []string) {
	var all []string
	d.Lab.Check(d.bus.BusObject().Call("org.freedesktop.DBus.ListNames", 0).Store(&all))
	for _, name := range all {
		if name[0] == ':' && name != d.bus.Names()[0] {
			names = append(names, name)
		}
	}
	return names
}

func TestANotificationsButtonsAnswerItsPrompt(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		d := startDunst(l)
		l.Write(".config/seance/config.toml", `jump.command = ["sh", "-c", "echo $SEANCE_TTY >> jumped"]`)
		s := l.Hermes("api", ui)
		offers := func(t *testing.T, got map[string]bool, want string) {
			t.Helper()
			equal(t, "the buttons", strings.ReplaceAll(fmt.Sprint(got), ":true", ""), "map["+want+"]")
		}
		l.Write("first/file", "")
		l.Write("second/file", "")
		l.Run("seance", "send", "api", "do run rm -rf ./first && echo '<b>' then run rm -rf ./second --token=hunter2hunter2 then ask Which? then say Chosen")

		step(t, l, "the notice has the title, the command and the deadline, and stays", func(t *testing.T) {
			contains(t, d.showing(1, "./first"), "summary: 'api needs input · do run rm",
				"Pending approval: rm -rf ./first &amp;&amp; echo '&lt;b&gt;'\n(9m5", "s left, until ", "timeout: 0\n")
		})
		step(t, l, "only the server can press a button", func(t *testing.T) {
			id := idOf(d.showing(1, "./first"))
			for _, name := range d.clients() {
				forged := &dbus.Message{Type: dbus.TypeSignal, Body: []any{id, "deny"}, Headers: map[dbus.HeaderField]dbus.Variant{
					dbus.FieldDestination: dbus.MakeVariant(name), dbus.FieldPath: dbus.MakeVariant(dbus.ObjectPath("/org/freedesktop/Notifications")),
					dbus.FieldInterface: dbus.MakeVariant("org.freedesktop.Notifications"), dbus.FieldMember: dbus.MakeVariant("ActionInvoked"),
					dbus.FieldSignature: dbus.MakeVariant(dbus.SignatureOf(uint32(0), "")),
				}}
				l.Check(d.bus.Send(forged, nil).Err)
			}
			d.clients() // The bus has passed those on once it answers this, and so they come before the click.
			d.click()
			equal(t, "where the click went", awaitFile(l, "jumped"), s.Row().TTY)
			contains(t, rowOf(l, "api").Detail, "./first")
		})
		step(t, l, "Allow runs the command", func(t *testing.T) {
			offers(t, d.press("#Allow"), "Allow Deny Show")
			l.Until("the command", func() bool { return !l.Exists("first") }, d.Output)
		})
		step(t, l, "a masked command can only be denied", func(t *testing.T) {
			lacks(t, d.showing(1, "approval: rm -rf ./second"), "hunter2")
			offers(t, d.press("#Deny"), "Deny Show")
			d.showing(1, "input: Which?")
			equal(t, "whether the folder is there", l.Exists("second/file"), true)
		})
		step(t, l, "a question has its choices", func(t *testing.T) {
			offers(t, d.press("#blue"), "Show blue red")
			d.showing(1, "body: 'Chosen'")
			contains(t, lastToolResult(l), `"blue"`)
		})
		step(t, l, "a click on a reply jumps, which reads it and leaves nothing on the bus", func(*testing.T) {
			s.AwaitRow("it to be unread", status.Row.Done)
			d.click()
			s.AwaitRow("it to be read", func(row status.Row) bool { return !row.Unread })
			d.showing(0, "")
			l.Until("only dunst to be connected", func() bool { return len(d.clients()) == 1 })
		})
		if ui == lab.TUI { // There a side conversation asks nobody.
			return
		}
		step(t, l, "each of two prompts has its own buttons", func(t *testing.T) {
			l.Write("first/file", "")
			l.Run("seance", "send", "--raw", "api", "/btw do run "+untilFile("go")+" then run rm -rf ./first")
			awaitCall(s, "run "+untilFile("go"))
			l.Run("seance", "send", "api", "do run rm -rf ./second")
			d.showing(1, "approval: rm -rf ./second")
			l.Write("go", "")
			id := idOf(d.showing(2, "approval: rm -rf ./first"))
			d.press(fmt.Sprintf("[%d,allow]", id))
			l.Until("the command", func() bool { return !l.Exists("first") }, d.Output)
			d.showing(1, "")
			equal(t, "what is still asked", rowOf(l, "api").Detail, "Pending approval: rm -rf ./second")
		})
	})
}

// lateDesktop is a server on which the user presses Allow just as the notification is withdrawn.
type lateDesktop struct {
	desktop
	bus *dbus.Conn
}

func (*lateDesktop) GetCapabilities() ([]string, *dbus.Error) {
	return []string{"actions", "body"}, nil
}

func (d *lateDesktop) CloseNotification(id uint32) *dbus.Error {
	_ = d.bus.Emit("/org/freedesktop/Notifications", "org.freedesktop.Notifications.ActionInvoked", id, "allow")
	return nil
}

func TestAButtonThatComesLateReachesNoOtherPromptAndSaysSo(t *testing.T) {
	l := withHermes(t)
	server := &lateDesktop{bus: startBus(l)}
	serveNotifications(l, server.bus, server)
	l.Configure("timeout: 600", "timeout: 4")
	l.Hermes("api", lab.Classic)
	l.Write("work/file", "")
	l.Run("seance", "send", "api", "do run rm -rf ./work then run rm -rf ./work/file then say Sorry")
	l.Until("a word for each button, and the turn's end", func() bool {
		told := server.String()
		return strings.Count(told, "api did not take “Allow” | that prompt is no longer open") == 2 &&
			strings.Contains(told, "api got no answer | Missed 2 prompts, the last: rm -rf ./work/file\nSorry")
	}, server.String)
	equal(t, "whether the file is there", l.Exists("work/file"), true)
}

func TestTopOffersButtonsForAnotherMachinesPrompt(t *testing.T) {
	far, near := withHermes(t), lab.NewStandIn(t)
	near.Connect(far)
	d := startDunst(near)
	far.Hermes("api", lab.Classic)
	far.Write("work/file", "")
	top := near.Start("seance", "top", "--all-hosts")
	far.Run("seance", "send", "api", "do run rm -rf ./work then ask Which?")
	contains(t, d.showing(1, "Pending approval: rm -rf ./work\n(9m"), "api on far needs input · do run")
	d.press("#Allow")
	d.showing(1, "input: Which?")
	equal(t, "whether the folder is there", far.Exists("work"), false)
	d.click()
	contains(t, d.showing(2, "Where api on far is"), rowOf(far, "api").TTY)
	top.Press("q")
	top.Wait()
	d.showing(1, "Where api on far is") // The question has gone, and this one expires by itself.
}
