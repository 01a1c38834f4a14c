//go:build system

package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

func TestSessionsOnAnotherMachine(t *testing.T) {
	bothUIs(t, func(t *testing.T, far *lab.Lab, ui string) {
		near := lab.NewStandIn(t)
		near.Connect(far)
		there := far.Hermes("api", ui)
		newPuppet(near, "local")
		events := near.Events("--all-hosts")
		on := func(verb string, args ...string) lab.Result {
			return near.Try(append([]string{"seance", verb, "--host", "far"}, args...)...)
		}

		all := near.Try("seance", "ps", "--all-hosts")
		exits(t, all, 1, "cannot reach down")
		contains(t, all.Stdout, "HOST", "far ", "api", "local")
		equal(t, "the host", near.PS("--host", "far", "--tree")[0].Host, "far")

		const prompt = "-do not \"quote\" 'me' $(touch x) `id` \\n; *\ndo echo\n\tlast line"
		for _, result := range []lab.Result{on("send", "--wait", "--", "api", prompt), near.Begin(prompt, "seance", "send", "--host=far", "--wait", "api", "-")()} {
			var heard string
			exits(t, result, 0, "")
			near.Check(json.Unmarshal([]byte(result.Stdout), &heard))
			equal(t, "the prompt", heard, prompt)
		}

		exits(t, on("send", "--wait", "api", "do run rm -rf ./x then hold never"), 3, "far: the turn needs input")
		events.Await("api", "the prompt", func(row status.Row) bool { return row.State == status.NeedsInput && row.Host == "far" })
		exits(t, on("wait", "api"), 3, "Pending approval")
		exits(t, on("status"), 0, "1 needs input")
		exits(t, on("metrics"), 0, "seance_sessions")
		exits(t, on("explain", "-n", "3", "api"), 0, "approval-request")
		exits(t, on("jump"), 0, there.Row().TTY)
		exits(t, on("peek", "api"), 0, "Allow once")

		contains(t, near.Try("seance", "status", "--all-hosts").Stdout, "1 needs input, 1 idle")
		exits(t, on("peek", "--prompt", "api"), 0, "rm -rf ./x")

		// A stand-in's `hermes` runs its arguments, and so these come from inside a session.
		exits(t, near.Try("hermes", "seance", "answer", "--host=far", "--caller=", "api", "allow"), 1, "inside")
		exits(t, near.Try("hermes", "seance", "send", "--host=far", "--raw", "api", "/yolo"), 1, "inside")
		equal(t, "the state", far.PS()[0].State, status.NeedsInput)

		near.Script("notified", `echo "$SEANCE_TITLE: $SEANCE_BODY" >> "$HOME/notices"`)
		near.Write(".config/seance/config.toml", near.Read(".config/seance/config.toml")+"\n[notify]\ncommand = [\""+near.Path("notified")+"\"]\n")
		top := near.Start("seance", "top", "--all-hosts")
		for _, shown := range []string{"cannot reach down", "local", "Needs input"} {
			top.Await(shown)
		}
		contains(t, awaitFile(near, "notices"), "api", "far", "needs input", "rm -rf ./x")
		top.Press("ga")
		top.Await("1 │ rm -rf ./x")
		top.Await("y allow once")
		top.Press("y")
		top.Await("Answered: allow")
		top.Press("q")

		exits(t, on("answer", "api", "deny"), 1, "not waiting")
		exits(t, on("interrupt", "api"), 0, "stopped")
		exits(t, on("mute", "api"), 0, "")
		equal(t, "whether it is muted", far.PS()[0].Muted, true)
		exits(t, on("rename", "api", "new name"), 0, "")
		exits(t, on("kill", "new name"), 0, "has ended")
		exits(t, on("events", "new name"), 0, `"exited"`)
		resumed := near.Start("seance", "resume", "--host", "far", "new name")
		resumed.AwaitPrompt()
		equal(t, "the resumed session", far.PS()[0].Name, "new name")

		exits(t, near.Try("seance", "ps", "--host=-oProxyCommand=touch x"), 1, "cannot reach")
		equal(t, "whether any text ran", strings.TrimSpace(near.Run("find", near.Home, far.Home, "-name", "x")), "")
	})
}

func TestAnotherMachineLearnsEverySessionThatACallComesFrom(t *testing.T) {
	near, far := standIn(t), lab.NewStandIn(t)
	near.Connect(far)
	// The two machines are one, as with `--host localhost`, and a session starts another.
	near.Script("inner", `env XDG_STATE_HOME="$HOME/elsewhere" seance send --host=far --raw --timeout=5s outer /yolo > verdict 2>&1`)
	near.Write(".config/seance/config.toml", "agents-may-approve = true")
	near.Begin("", "XDG_STATE_HOME="+far.Path(".local/state"), "SEANCE_NAME=outer", "hermes", "sh", "-c", untilFile("go")+"; PATH="+near.Env["PATH"]+" setsid -w hermes ./inner")
	far.Until("the outer session", func() bool { return len(far.PS()) == 1 })
	near.Write("go", "")
	contains(t, awaitFile(near, "verdict"), "never approve for itself")
}

func TestAConnectionIsSharedUnlessTheUserSaysOtherwise(t *testing.T) {
	near, far := standIn(t), lab.NewStandIn(t)
	// The far side notes the connection that each call came by.
	far.Script("noting/seance", `echo "$SSH_CONNECTION" >> "$HOME/connections"; exec `+far.Bin+`/seance "$@"`)
	far.SetPath(far.Path("noting"))
	near.Connect(far)
	settings := near.Read("ssh.conf")
	connections := func(more string) int {
		near.Write("ssh.conf", settings+more)
		far.Write("connections", "")
		for range 2 {
			near.Run("seance", "status", "--host", "far")
		}
		return len(slices.Compact(slices.Collect(strings.Lines(far.Read("connections")))))
	}
	equal(t, "the connections by default", connections(""), 1)
	equal(t, "the connections of a user who refuses to share", connections("ControlMaster no\n"), 2)
	equal(t, "the connections of a user with a master of their own", connections("ControlPath "+near.Path("own")+"\n"), 2)
	sockets, _ := filepath.Glob(near.Path("run/seance-ssh-*/*"))
	equal(t, "our sockets", len(sockets), 1)
}
