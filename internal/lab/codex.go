package lab

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// codexBin returns the folder with real Codex, from its makers' package on npm.
var codexBin = sync.OnceValues(func() (string, error) {
	const name = "openai/codex@0.177.4"
	dir, err := installedOnce(name, func(dir string) [][]string {
		return [][]string{{"npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", dir, "@" + name}}
	})
	return filepath.Join(dir, "node_modules", ".bin"), err
})

const codexConfig = `model = "scripted"
model_provider = "lab"
check_for_update_on_startup = false
approval_policy = "on-request"
sandbox_mode = "read-only"
analytics.enabled = false
model_providers.lab = {name = "lab", base_url = "%s/v1", wire_api = "responses"}
projects.%q.trust_level = "trusted"
`

// Codex puts real Codex on PATH, with a model of its own. Given the prompt `run COMMAND`, that
// asks to run it outside the sandbox. It ends no turn until release is called.
func (l *Lab) Codex() (release func()) {
	l.T.Helper()
	model := codexModel{released: make(chan struct{})}
	server := httptest.NewServer(model)
	l.T.Cleanup(func() {
		server.CloseClientConnections()
		server.Listener.Close()
	})
	l.SetPath(l.Bin, l.must(codexBin()), filepath.Dir(l.must(exec.LookPath("node"))))
	l.Env["HTTPS_PROXY"], l.Env["NO_PROXY"] = server.URL, "127.0.0.1,localhost" // It refuses all.
	l.Write(".codex/config.toml", fmt.Sprintf(codexConfig, server.URL, l.Home))
	return func() { close(model.released) }
}

// codexModel speaks as much of OpenAI's Responses API as a turn needs.
type codexModel struct{ released chan struct{} }

func (m codexModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Input []struct {
			Type string
			Message
		}
	}
	if r.URL.Path != "/v1/responses" || json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r)
		return
	}
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "finished"}}}
	command, toRun := "", false
	for _, last := range slices.Backward(request.Input) {
		if last.Role == "user" || last.Type == "function_call_output" {
			command, toRun = strings.CutPrefix(last.Text(), "run ")
			break
		}
	}
	if toRun {
		arguments := object{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "May it?"}
		item = object{"type": "function_call", "name": "exec_command", "call_id": "call", "arguments": encoded(arguments)}
	} else {
		select {
		case <-m.released:
		case <-r.Context().Done():
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "response.created", "response": object{"id": "response"}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "response"}},
	} {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], encoded(event))
	}
}
