//go:build e2e || system

package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"seance/internal/lab"
	"seance/internal/view"
	"seance/status"
)

// startGateway runs `gateway run` on a terminal, and returns a way to chat with it.
func startGateway(l *lab.Lab, hermes string) (gateway *lab.Terminal, chat func(prompt string)) {
	return startGatewayAt(l, hermes, "chat/completions", `{"model": "scripted", "messages": [{"role": "user", "content": %q}]}`)
}

func startGatewayAt(l *lab.Lab, hermes, endpoint, form string) (gateway *lab.Terminal, chat func(prompt string)) {
	const key = "a-key-of-sixteen-characters"
	port := l.FreePort()
	gateway = l.Serve(port, "API_SERVER_ENABLED=true", "API_SERVER_PORT="+port, "API_SERVER_KEY="+key, hermes, "gateway", "run")
	return gateway, func(prompt string) {
		body := fmt.Sprintf(form, prompt)
		request, _ := http.NewRequest(http.MethodPost, "http://127.0.0.1:"+port+"/v1/"+endpoint, strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+key)
		if response, err := http.DefaultClient.Do(request); err == nil {
			response.Body.Close()
		}
	}
}

// pluginHost loads the installed plugin as newer Hermes does: with a context object for each
// turn, and each hook on a worker thread. That Hermes is not on PyPI.
const pluginHost = `
import contextvars, importlib.util, os, sys, threading, time, types

current = contextvars.ContextVar("turn", default=None)
sys.modules["agent.relay_runtime"] = types.SimpleNamespace(current_turn=current.get)
sys.modules["hermes_cli"] = None
hooks = {}

def load(name):
    spec = importlib.util.spec_from_file_location(name, os.path.expanduser("~/.hermes/plugins/seance/__init__.py"))
    plugin = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(plugin)
    plugin.register(types.SimpleNamespace(register_hook=hooks.__setitem__))

load("seance")

def fire(hook, **given):
    worker = threading.Thread(target=contextvars.copy_context().run, args=(lambda: hooks[hook](**given),))
    worker.start()
    worker.join()

def begin(session, turn, platform="cli", **given):
    context = types.SimpleNamespace(closed=False)
    current.set(context)
    fire("pre_llm_call", session_id=session, turn_id=turn, platform=platform, **given)
    return context

def until(name):
    while not os.path.exists(name):
        time.sleep(0.01)
`

// rowOf returns the row with this name, as `seance ps` gives it now.
func rowOf(l *lab.Lab, name string) status.Row {
	l.T.Helper()
	for _, entry := range l.PS() {
		if entry.Name == name {
			return entry.Row
		}
	}
	l.T.Fatalf("no session is named %s", name)
	return status.Row{}
}

// startBackend gives Hermes 0.19 the shape of the shared daemon: one process runs the turns, hooks
// and tools of every TUI that starts afterwards.
func startBackend(l *lab.Lab) {
	const token = "a-token-of-the-backend"
	l.Run("seance", "install", "--no-modify-path")
	port := l.FreePort()
	l.Serve(port, "HERMES_DASHBOARD_SESSION_TOKEN="+token, l.HermesBin+"/hermes", "serve", "--host", "127.0.0.1", "--port", port)
	bundles, _ := filepath.Glob(l.HermesBin + "/../lib/*/site-packages/hermes_cli/tui_dist/entry.js")
	// Newer TUIs note the conversation's id, where this one notes an id of its own.
	l.Write("tui/dist/entry.js", strings.Replace(l.Read(bundles[0]),
		"writeActiveSessionFile(r.session_id)", "writeActiveSessionFile(r.stored_session_id || r.session_id)", 1))
	l.Write("tui/package.json", `{"type": "module"}`)
	l.Env["HERMES_TUI_DIR"], l.Env["HERMES_TUI_GATEWAY_URL"] = l.Path("tui"), "ws://127.0.0.1:"+port+"/api/ws?token="+token
}

func hasProcess(entry view.Entry, command string) bool {
	for _, member := range entry.Processes {
		if strings.Contains(member.Command, command) {
			return true
		}
	}
	return false
}
