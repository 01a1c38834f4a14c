package headroom

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyAProxyThatMissesAMadeUpHashCanRetrieve(t *testing.T) {
	// The second is what Headroom tells a caller that it does not see on loopback.
	for detail, want := range map[string]string{"Entry not found (CCR TTL: 1800 seconds)": "", "Not Found": "container"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusNotFound)
			_, _ = io.WriteString(w, `{"detail": "`+detail+`"}`)
		}))
		err := Proxy(server.URL).CheckRetrieval(t.Context())
		server.Close()
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", detail, err)
		}
	}
}

func TestAnAddressIsShownWithoutItsPassword(t *testing.T) {
	if got := Proxy("http://me:hunter2@127.0.0.1:8787/v1").String(); got != "http://me:***@127.0.0.1:8787/v1" {
		t.Errorf("got %q", got)
	}
}
