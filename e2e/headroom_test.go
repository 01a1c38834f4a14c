//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"regexp"
	"strings"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

const retrieveMarker = `tool headroom_retrieve {"hash": "MARKER"}`

// retrieves has the model cat a file and then take the step, and checks what it was sent each time.
func retrieves(t *testing.T, l *lab.Lab, name, original, steps string) (marker string) {
	t.Helper()
	l.Write(name, original)
	l.Run("seance", "send", "--wait", "api", "do run cat "+name+" then "+steps+" then say "+name)
	var compressed string
	for _, request := range l.Model.Requests() {
		if request.Step == strings.Split(steps, " then ")[0] {
			compressed = request.Last("tool")
		} else if request.Step == "say "+name {
			if got := request.Last("tool"); got != original {
				t.Fatalf("the model got %d bytes for %d: %.300q", len(got), len(original), got)
			}
		}
	}
	equal(t, "the turns that finished", l.Model.Count("say "+name), 1)
	lacks(t, compressed, original)
	return regexp.MustCompile(`<<ccr:[^>]+>>`).FindString(compressed)
}

func TestTheModelReadsBackWhatHeadroomCompressed(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Configure("", "tool_output: {max_bytes: 100000}\n")
		url, proxy := l.Headroom()
		exits(t, l.Try("seance", "doctor"), 1, "lacks seance's tool")
		l.Configure("", "known_plugin_toolsets: {cli: [headroom]}\nplatform_toolsets: {cli: [terminal]}\nagent: {api_max_retries: 1}\n")
		l.Run("seance", "install", "--headroom", "--no-modify-path")
		l.Env["HTTP_PROXY"] = l.Model.URL // It would answer 404.
		s := l.Hermes("api", ui)

		numbers := lab.Lines(400, "n")
		marker := retrieves(t, l, "numbers", numbers, retrieveMarker)
		equal(t, "the command's output", l.Run("NO_PROXY=", "seance", "retrieve", strings.ToUpper(marker)), numbers)
		retrieves(t, l, "unicode", lab.Lines(300, "日本語 é 🎉"), retrieveMarker)
		retrieves(t, l, "large", lab.Lines(5000, "large")[:50_000], retrieveMarker)
		if doctor := l.Run("seance", "doctor"); !regexp.MustCompile(`is up; [1-9]\d* tokens saved`).MatchString(doctor) {
			t.Fatal(doctor)
		}
		l.Run("seance", "send", "--wait", "api", `do tool headroom_retrieve {"hash": "abc123"}`)
		contains(t, lastToolResult(l), "expired", "do not retry")

		l.Check(proxy.Command.Process.Kill())
		proxy.Wait()
		exits(t, l.Try("seance", "doctor"), 1, "unreachable")
		l.Run("seance", "send", "api", "do say lost")
		s.AwaitState(status.Idle, "Failed: cannot reach the Headroom proxy at "+strings.TrimPrefix(url, "http://"))
	})
}

func TestTheToolWorksThroughTheDeferredBridge(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Configure("", "tools: {tool_search: {enabled: 'on'}}\n")
		l.Headroom()
		l.Run("seance", "install", "--headroom", "--no-modify-path")
		l.Hermes("api", ui)
		retrieves(t, l, "numbers", lab.Lines(400, "n"),
			`tool tool_search {"query": "headroom marker"} then tool tool_call {"name": "headroom_retrieve", "arguments": {"hash": "MARKER"}}`)
	})
}

func TestTheModelIsToldWhatToDoWhenRetrievalFails(t *testing.T) {
	l := withHermes(t)
	url, _ := l.Headroom("HEADROOM_CCR_TTL_SECONDS=2")
	l.Run("seance", "install", "--headroom", "--no-modify-path")
	hermes := l.HermesBin + "/hermes" // The tool needs no wrapper.
	l.Run(hermes, "-z", "do run seq 400")
	hash := regexp.MustCompile(`ccr:(\w+)`).FindStringSubmatch(lastToolResult(l))[1]
	l.Until("the entry to expire", func() bool { return l.Try("seance", "retrieve", hash).Code == 1 })

	told := func(argument string, variables ...string) string {
		l.Run(append(variables, hermes, "-z", fmt.Sprintf(`do tool headroom_retrieve {"hash": %q}`, argument))...)
		var result struct{ Error string }
		l.Check(json.NewDecoder(strings.NewReader(lastToolResult(l))).Decode(&result))
		return result.Error
	}
	contains(t, told(hash), "expired", "Run the original command again; do not retry")
	contains(t, told(hash, "HEADROOM_PROXY_URL=http://127.0.0.1:"+l.FreePort()), "unreachable", "Run the original command again; do not retry")
	contains(t, told("/tmp/output.txt"), "no hash")

	wrongPath := l.Try("HEADROOM_PROXY_URL="+l.Model.URL, "seance", "retrieve", hash)
	exits(t, wrongPath, 1, "does not offer retrieval")
	lacks(t, wrongPath.Stderr, "expired")

	// As behind a container's published port, the proxy answers but does not take us for loopback.
	published := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = "http", strings.TrimPrefix(url, "http://"), "headroom:8787"
	}})
	defer published.Close()
	contains(t, l.Try("HEADROOM_PROXY_URL="+published.URL, "seance", "doctor").Stdout, "does not offer retrieval", "container")

	l.Write(".config/seance/config.toml", fmt.Sprintf("headroom.url = %q", url+"/v1/"))
	exits(t, l.Try("HEADROOM_PROXY_URL=", "seance", "retrieve", hash), 1, "expired")
}

func TestAProxyThatMisbehavesIsCutOff(t *testing.T) {
	l := standIn(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for range 80 {
			if strings.HasPrefix(r.URL.Path, "/huge") {
				_, _ = w.Write(make([]byte, 1<<20))
			}
		}
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer server.Listener.Close()
	exits(t, l.Try("HEADROOM_PROXY_URL="+server.URL+"/huge", "seance", "retrieve", "ab"), 1, "64 MiB")
	exits(t, l.Try("HEADROOM_PROXY_URL="+server.URL, "seance", "retrieve", "ab"), 1, "deadline")
	exits(t, l.Try("HEADROOM_PROXY_URL=127.0.0.1:1", "seance", "retrieve", "ab"), 1, "not a URL")
}
