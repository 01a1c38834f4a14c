//go:build system

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/godbus/dbus/v5"

	"seance/internal/lab"
	"seance/status"
)

// transcriptOf is what a server has been told, in order.
type transcriptOf struct {
	lock  sync.Mutex
	lines []string
}

func (r *transcriptOf) add(format string, args ...any) int {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
	return len(r.lines)
}

func (r *transcriptOf) String() string {
	r.lock.Lock()
	defer r.lock.Unlock()
	return strings.Join(r.lines, "\n")
}

// expect waits for these lines to be the whole transcript.
func (r *transcriptOf) expect(l *lab.Lab, lines ...string) {
	l.T.Helper()
	l.Until(strings.Join(lines, "\n")+"\nbut got:", func() bool { return r.String() == strings.Join(lines, "\n") }, r.String)
}

// desktop is a notification server, whose ids are line numbers. It offers no buttons.
type desktop struct{ transcriptOf }

// gist leaves out what depends on timing: the conversation's title and the time left.
func gist(title, body string) (string, string) {
	title, _, _ = strings.Cut(title, " · ")
	return title, regexp.MustCompile(`(\n| · )\(\w+ left, until [0-9:]+\)$`).ReplaceAllString(body, "")
}

func (d *desktop) GetCapabilities() ([]string, *dbus.Error) {
	return []string{"body", "body-markup"}, nil
}

func (d *desktop) Notify(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
	title, body = gist(title, body)
	return uint32(d.add("%s | %s", title, body)), nil
}

func (d *desktop) CloseNotification(id uint32) *dbus.Error {
	d.add("close %d", id)
	return nil
}

// startBus starts the lab's session bus, and joins it.
func startBus(l *lab.Lab) *dbus.Conn {
	address := "unix:path=" + l.Path("run/bus")
	l.Write("bus.conf", `<busconfig><listen>`+address+`</listen><policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>`)
	l.Start("dbus-daemon", "--config-file=bus.conf", "--print-address").Await("guid=")
	conn, err := dbus.Connect(address)
	l.Check(err)
	l.T.Cleanup(func() { conn.Close() })
	return conn
}

func startDesktop(l *lab.Lab) *desktop {
	server := &desktop{}
	serveNotifications(l, startBus(l), server)
	return server
}

func serveNotifications(l *lab.Lab, conn *dbus.Conn, server any) {
	l.Check(conn.Export(server, "/org/freedesktop/Notifications", "org.freedesktop.Notifications"))
	_, err := conn.RequestName("org.freedesktop.Notifications", 0)
	l.Check(err)
}

func TestEachOccasionIsAnnouncedOnceOnTheDesktop(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		server := startDesktop(l)
		l.Write(".config/seance/config.toml", `notify.command = ["sh", "-c", "cat >> rows; sleep 600"]`)
		l.Configure("", "memory: {nudge_interval: 2}\n")
		s := l.Hermes("api", ui)
		var said []string
		expect := func(lines ...string) {
			t.Helper()
			said = append(said, lines...)
			server.expect(l, said...)
		}
		send := func(prompt string) { l.Run("seance", "send", "--queue", "api", prompt) }

		send("do run rm -rf ./a --token=hunter2hunter2&&b<c>d then ask Which? then say <b>Done</b>")
		expect("api needs input | Pending approval: rm -rf ./a --token=***&amp;&amp;b&lt;c&gt;d")
		l.Run("seance", "answer", "api", "deny")
		expect("close 1", "api needs input | Waiting for user input: Which?")
		l.Run("seance", "answer", "api", "red")
		expect("close 3", "api finished | &lt;b&gt;Done&lt;/b&gt;")

		// The silent cases come first, so that a notice for any of them would be in the way of the next.
		send("do hold never")
		awaitCall(s, "hold never")
		l.Run("seance", "interrupt", "api")
		l.Configure("mode: manual", "mode: smart")
		l.Model.Shut(lab.VerdictGate)
		send("do run rm -rf ./junk then http 401")
		awaitCall(s, lab.VerdictGate)
		equal(t, "a piped run", l.Run("hermes", "-z", "do say piped"), "piped\n")
		l.Model.Open(lab.VerdictGate)
		expect("close 5", "api failed | Failed: HTTP 401")

		send("do delegate think 2 then say delegated")
		expect("close 7", "api finished | finished")
		awaitCall(s, lab.ReviewGate)

		send(`do tool terminal {"command": "` + untilFile("job") + `", "background": true} then say Begun`)
		expect("close 9", "api is still working in the background | 1 background job\nBegun")
		l.Until("the command's six rows", func() bool { return strings.Count(l.Read("rows"), `"name":"api"`) == 6 })
		expect()
	})
}

func TestAGatewaysChatsAreNotAnnounced(t *testing.T) {
	l := withHermes(t)
	server, events := startDesktop(l), l.Events()
	_, chat := startGateway(l, "hermes")
	chat("do say hello")
	events.Await("", "the chat's end", func(row status.Row) bool { return row.Outcome == status.Completed })
	// Its notice falls due after any that the chat would get.
	newPuppet(l, "later").hook("approval-request", "")
	server.expect(l, "later needs input | Pending approval")
}

func TestAUserWhoIsThereIsOnlyReminded(t *testing.T) {
	l := standIn(t)
	server := startDesktop(l)
	typing, looking, away := newPuppet(l, "typing"), newPuppet(l, "looking"), newPuppet(l, "away")
	finishing := newPuppet(l, "finishing")
	looking.Press("\x1b[I")
	finishing.Press("\x1b[I")
	away.Press("\x1b[I\x1b[O\x1b[12;1R") // A reply of the terminal's is no typing.
	finishing.hook("prompt-submit", "")
	finishing.hook("llm-complete", "")
	typing.Press("x")
	typing.hook("approval-request", "")
	looking.hook("approval-request", "")
	away.hook("approval-request", "")
	server.expect(l, "away needs input | Pending approval")

	looking.hook("approval-response", "")
	server.expect(l, "away needs input | Pending approval", "typing needs input | Pending approval")
	l.Run("seance", "kill", "away")
	server.expect(l, "away needs input | Pending approval", "typing needs input | Pending approval", "close 1")
}

func TestSharedNamesMutedSessionsAndOtherAgents(t *testing.T) {
	l := standIn(t)
	server := startDesktop(l)
	muted := newPuppet(l, "api")
	muted.hook("approval-request", "")
	said := []string{"api needs input | Pending approval"}
	server.expect(l, said...)
	l.Run("seance", "mute", "api")
	said = append(said, "close 1")
	server.expect(l, said...)
	muted.hook("llm-complete", "")

	other := l.Start("SEANCE_NAME=api", "seance", "run", "--", "sh", "-c",
		`printf '\033]7501;state=working:app=coder\033\\\033]7501;state=blocked:app=coder:kind=permission:msg=bWFrZQ==\033\\'; `+
			untilFile("go")+`; printf '\033]7501;state=done:app=coder\033\\'; sleep 600`)
	said = append(said, "api:2 needs input | Pending approval: make")
	server.expect(l, said...)
	l.Write("go", "")
	said = append(said, "close 3", "api:2 finished | coder is idle")
	server.expect(l, said...)
	other.Press("x")
	server.expect(l, append(said, "close 5")...)
}

func TestWithNoDesktopTheTerminalIsTold(t *testing.T) {
	t.Parallel()
	for terminal, want := range map[string]string{
		"TERM=xterm-kitty":   "\x1b]99;i=seance:p=body:e=1;UGVuZGluZyBhcHByb3ZhbDogYTvin6hVKzAwMULin6lcYg==\x1b\\",
		"LC_TERMINAL=iTerm2": "\x1b]9;p needs input: Pending approval: a,⟨U+001B⟩\\b\x1b\\",
		"TERM=foot":          "\x1b]777;notify;p needs input;Pending approval: a,⟨U+001B⟩\\b\x1b\\",
		"TERM=vt100":         "\a",
	} {
		t.Run(terminal, func(t *testing.T) {
			l := standIn(t)
			server := startDesktop(l)
			l.Write(".config/seance/config.toml", `notify.command = ["touch", "due"]`)
			l.Script("agent", `printf '\033[3'; printf '%s' '{"command": "a;\u001b\\b"}' | seance ctl hermes-hook approval-request > /dev/null
`+untilFile("due")+`; printf '1m\342\234'; sleep 0.3; printf '\223'; exec sleep 600`)
			s := l.Watch("p", terminal, "SSH_CONNECTION=127.0.0.1 1 127.0.0.1 22", "hermes", "./agent")
			l.Until("the notification", func() bool { return strings.HasSuffix(s.Output(), want) }, s.Output)
			contains(t, s.Output(), "\x1b[31m✓")
			equal(t, "what the desktop was told", server.String(), "")
		})
	}
}

func TestTheTerminalIsToldThroughTmux(t *testing.T) {
	l := standIn(t)
	l.Write(".tmux.conf", "set -g allow-passthrough on\n")
	outer := l.Start("TERM=rxvt-unicode-256color", "SEANCE_NAME=p", "tmux", "new", "hermes sh -c 'seance ctl hermes-hook approval-request < /dev/null; sleep 600'")
	l.Until("the notification", func() bool {
		return strings.Contains(outer.Output(), "\x1b]777;notify;p needs input;Pending approval\x1b\\")
	}, outer.Text)
}

// On macOS, only the bell has osascript beside it.
func TestTmuxGetsTheBellWhereItWouldDropTheSequence(t *testing.T) {
	t.Parallel()
	for place, commands := range map[string]string{
		"detached":            "switch-client -t shown",
		"in another window":   "new-window -t asking cat",
		"behind a zoom":       "split-window -Z -t asking cat",
		"in copy mode":        "copy-mode -t asking",
		"in another terminal": "",
	} {
		t.Run(place, func(t *testing.T) {
			l := standIn(t)
			l.Write(".tmux.conf", "set -g allow-passthrough on\n")
			l.Script("agent", untilFile("go")+"; seance ctl hermes-hook approval-request < /dev/null; sleep 600")
			command := "hermes ./agent"
			if commands == "" {
				command = "TERM_PROGRAM=vscode " + command
			}
			l.Run("tmux", "new", "-d", "-s", "shown", "cat", ";", "new", "-d", "-s", "asking", command, ";", "pipe-pane", "cat > $HOME/printed")
			l.Start("TERM=rxvt-unicode-256color", "tmux", "attach", "-t", "asking")
			l.Until("the client", func() bool { return l.Run("tmux", "list-clients") != "" })
			if commands != "" {
				l.Run(strings.Fields("tmux " + commands)...)
			}
			l.Write("go", "")
			l.Until("the notification", func() bool { return strings.ContainsAny(l.Read("printed"), "\a\\") })
			lacks(t, l.Read("printed"), "777")
		})
	}
}

func TestNotificationsCanBeTurnedOff(t *testing.T) {
	l := standIn(t)
	server := startDesktop(l)
	l.Write(".config/seance/config.toml", "notify.command = ['sh', '-c', 'echo \"$SEANCE_TITLE: $SEANCE_BODY\" >> told']\n[behavior]\ndesktop-notifications = false\n")
	p := newPuppet(l, "p")
	p.hook("approval-request", `{"command": "$(touch x)"}`)
	equal(t, "what the command was told", awaitFile(l, "told"), "p needs input: Pending approval: $(touch x)")
	p.hook("llm-complete", "")
	l.Until("the second notice", func() bool { return strings.Contains(l.Read("told"), "p finished") })
	equal(t, "what the desktop was told", server.String(), "")
	lacks(t, p.Output(), "\a")
}

// startApp speaks the Séance app's protocol. The app itself is a GTK program that has no package.
func startApp(l *lab.Lab, answers bool) *transcriptOf {
	l.Env["SEANCE_SOCKET_PATH"], l.Env["SEANCE_WORKSPACE_ID"], l.Env["SEANCE_SURFACE_ID"] = l.Path("run/app"), "3", "7"
	listener, err := net.Listen("unix", l.Path("run/app"))
	l.Check(err)
	l.T.Cleanup(func() { listener.Close() })
	told := &transcriptOf{}
	go func() {
		for conn, err := listener.Accept(); err == nil && answers; conn, err = listener.Accept() {
			var call struct {
				Method string
				Params map[string]any
			}
			line, _ := bufio.NewReader(conn).ReadBytes('\n')
			if json.Unmarshal(line, &call) == nil && call.Method != "system.identify" {
				if title, notifies := call.Params["title"].(string); notifies {
					call.Params["title"], call.Params["body"] = gist(title, fmt.Sprint(call.Params["body"]))
				}
				told.add("%s %v", call.Method, call.Params)
			}
			fmt.Fprintln(conn, `{"ok": true, "result": {"workspace_id": 4}}`)
			conn.Close()
		}
	}()
	return told
}

func TestInsideTheSeanceApp(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		app, server := startApp(l, true), startDesktop(l)
		s := l.Hermes("api", ui)
		l.Run("seance", "send", "api", "do run rm -rf ./x then delegate hold child")
		l.Until("the notification", func() bool { return strings.Contains(app.String(), "notification.create") }, app.String)
		l.Run("seance", "answer", "api", "allow")
		s.AwaitState(status.Running, "1 subagent")
		l.Model.Open("child")
		l.Until("the second", func() bool { return strings.Contains(app.String(), "api finished") }, app.String)
		l.Run("seance", "kill", "api")

		shows := func(value string, priority int) string {
			return fmt.Sprintf("workspace.set_status map[display_name:Hermes is_agent:true key:hermes-7 priority:%d value:%s workspace_id:3]", priority, value)
		}
		notice := "notification.create map[body:%s read:false surface_id:7 title:api %s workspace_id:3]"
		counts := "workspace.set_subagent_counts map[background:0 subagents:%d workspace_id:3]"
		app.expect(l, shows("Idle", 5), shows("Running", 10), shows("Pending approval: rm -rf ./x", 10),
			fmt.Sprintf(notice, "Pending approval: rm -rf ./x", "needs input"), shows("Running", 10), fmt.Sprintf(counts, 1), fmt.Sprintf(counts, 0),
			shows("Idle", 5), fmt.Sprintf(notice, "finished", "finished"), "workspace.clear_status map[key:hermes-7 workspace_id:3]")
		equal(t, "what the desktop was told", server.String(), "")
	})
}

func TestAnAppThatHangsOrIsAbsentCostsNothing(t *testing.T) {
	l := standIn(t)
	startApp(l, false)
	for _, socket := range []string{l.Path("run/app"), l.Path("run/absent")} {
		l.Env["SEANCE_SOCKET_PATH"] = socket
		p := newPuppet(l, "p")
		for _, event := range slices.Repeat([]string{"prompt-submit", "approval-request", "llm-complete"}, 20) {
			p.hook(event, "")
		}
		l.Run("seance", "kill", "p")
		p.Wait()
		equal(t, "the states seen", len(p.Events.Of("p")) >= 60, true)
	}
}

func TestOtherCtlCommandsGoToTheApp(t *testing.T) {
	l := standIn(t)
	exits(t, l.Try("seance", "ctl", "claude-hook", "stop"), 1, "no other seance")
	l.Script("bin/seance", `echo "app got $*"; cat; exit 9`)
	exits(t, l.Begin("{}", "seance", "ctl", "--workspace", "1", "claude-hook", "--help")(), 9, "app got ctl --workspace 1 claude-hook --help\n{}")
}
