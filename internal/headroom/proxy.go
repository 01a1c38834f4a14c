package headroom

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"seance/internal/mask"
)

const (
	// callTime leaves the plugin room to report within 15 s.
	callTime = 12 * time.Second
	// replyLimit is far above any tool output that Hermes passes to a model.
	replyLimit = 64 << 20

	rerun = "Run the original command again; do not retry this tool."
)

// Proxy is the URL of a Headroom proxy.
type Proxy string

var errExpired = errors.New("has expired, or the proxy never had it")

// Retrieve returns the original that has this hash. Its errors are for the model to read.
func (p Proxy) Retrieve(ctx context.Context, hash string) (string, error) {
	original, err := p.retrieve(ctx, hash)
	if err != nil {
		return "", fmt.Errorf("%w. %s", err, rerun)
	}
	return original, nil
}

// CheckRetrieval asks for a made-up hash. A proxy that refuses to retrieve still answers /livez.
func (p Proxy) CheckRetrieval(ctx context.Context) error {
	if _, err := p.retrieve(ctx, strings.Repeat("0", 24)); !errors.Is(err, errExpired) {
		return err
	}
	return nil
}

func (p Proxy) retrieve(ctx context.Context, hash string) (string, error) {
	request, _ := json.Marshal(map[string]string{"hash": hash})
	var reply struct {
		Original *string `json:"original_content"`
		Detail   any     `json:"detail"`
	}
	code, err := p.call(ctx, http.MethodPost, "v1/retrieve", request, &reply)
	detail := mask.Prose(fmt.Sprint(reply.Detail), 200)
	switch {
	case err != nil:
		return "", err
	case code == http.StatusOK && reply.Original != nil:
		return *reply.Original, nil
	case code == http.StatusNotFound && strings.HasPrefix(detail, "Entry "):
		return "", fmt.Errorf("the content for hash %.64s %w", hash, errExpired)
	case code == http.StatusNotFound:
		return "", fmt.Errorf("%s does not offer retrieval at this address. Headroom retrieves only when it is addressed as 127.0.0.1 or localhost and sees "+
			"the caller on loopback, which a proxy in a container behind a published port never does. "+
			"The user must run it on the host's network, or correct HEADROOM_PROXY_URL or [headroom] url", p)
	case reply.Detail != nil:
		return "", fmt.Errorf("the Headroom proxy at %s answered HTTP %d: %s", p, code, detail)
	}
	return "", fmt.Errorf("%s answered HTTP %d, but not as a Headroom proxy does", p, code)
}

// TokensSaved checks that the proxy is up, and returns what it has saved all its clients.
func (p Proxy) TokensSaved(ctx context.Context) (int64, error) {
	var stats struct{ Tokens struct{ Saved int64 } }
	// Not /readyz, which fails whenever Anthropic is out of reach.
	for _, path := range []string{"livez", "stats"} {
		if code, err := p.call(ctx, http.MethodGet, path, nil, &stats); err != nil {
			return 0, err
		} else if code != http.StatusOK {
			return 0, fmt.Errorf("%s answered HTTP %d for /%s, which a Headroom proxy would not", p, code, path)
		}
	}
	return stats.Tokens.Saved, nil
}

// String returns the address, less any password in it.
func (p Proxy) String() string { return mask.Prose(string(p), 200) }

// call decodes as much of the reply as makes sense, and leaves judging it to the caller.
func (p Proxy) call(ctx context.Context, method, path string, body []byte, reply any) (int, error) {
	// People paste the model's base URL, which ends in /v1.
	base, err := url.Parse(strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(string(p)), "/"), "/v1"))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return 0, fmt.Errorf("the Headroom address %q is not a URL such as http://127.0.0.1:8787; correct HEADROOM_PROXY_URL or [headroom] url", p)
	}
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, base.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request) // It uses no HTTP_PROXY for loopback.
	if err != nil {
		return 0, fmt.Errorf("the Headroom proxy at %s is unreachable: %w", p, errors.Unwrap(err))
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, replyLimit+1))
	if err != nil {
		return 0, fmt.Errorf("the Headroom proxy at %s broke off its reply: %w", p, err)
	} else if len(content) > replyLimit {
		return 0, errors.New("the Headroom proxy's reply is over the limit of 64 MiB")
	}
	_ = json.Unmarshal(content, reply)
	return response.StatusCode, nil
}
