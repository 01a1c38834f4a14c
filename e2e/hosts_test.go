//go:build e2e || system

package e2e

import (
	"fmt"
	"net/http"
	"strings"

	"seance/internal/lab"
)

// startGateway runs `gateway run` on a terminal, and returns a way to chat with it.
func startGateway(l *lab.Lab, hermes string) (gateway *lab.Terminal, chat func(prompt string)) {
	const key = "a-key-of-sixteen-characters"
	port := l.FreePort()
	gateway = l.Serve(port, "API_SERVER_ENABLED=true", "API_SERVER_PORT="+port, "API_SERVER_KEY="+key, hermes, "gateway", "run")
	return gateway, func(prompt string) {
		body := fmt.Sprintf(`{"model": "scripted", "messages": [{"role": "user", "content": %q}]}`, prompt)
		request, _ := http.NewRequest(http.MethodPost, "http://127.0.0.1:"+port+"/v1/chat/completions", strings.NewReader(body))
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
spec = importlib.util.spec_from_file_location("seance", os.path.expanduser("~/.hermes/plugins/seance/__init__.py"))
plugin = sys.modules["seance"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(plugin)
hooks = {}
plugin.register(types.SimpleNamespace(register_hook=hooks.__setitem__))

def fire(hook, **given):
    worker = threading.Thread(target=contextvars.copy_context().run, args=(lambda: hooks[hook](**given),))
    worker.start()
    worker.join()

def begin(session, turn, platform="cli"):
    context = types.SimpleNamespace(closed=False)
    current.set(context)
    fire("pre_llm_call", session_id=session, turn_id=turn, platform=platform)
    return context

def until(name):
    while not os.path.exists(name):
        time.sleep(0.01)
`
