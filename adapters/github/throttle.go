package github

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// throttle makes no call while a rate limit lasts, since GitHub may ban a client
// that does. go-github's own check lets calls through after a secondary limit that
// names no time.
type throttle struct {
	next http.RoundTripper

	mu      sync.Mutex
	until   time.Time
	strikes int // refusals in a row
}

func (t *throttle) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := t.held(); err != nil {
		return nil, err
	}
	response, err := t.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	refused := isLimit(response)
	t.note(response.Header, refused)
	if refused {
		response.Body.Close()
		return nil, t.trouble()
	}
	return response, nil
}

func (t *throttle) held() error {
	if trouble := t.trouble(); time.Now().Before(trouble.Until) {
		return trouble
	}
	return nil
}

func (t *throttle) trouble() *Trouble {
	t.mu.Lock()
	defer t.mu.Unlock()
	return &Trouble{
		Cause: "GitHub's rate limit holds until " + t.until.UTC().Format("15:04:05 UTC"), Until: t.until,
		Fix: "Wait. If it recurs, raise COORD_GITHUB_POLL_EVERY, or give the gateway a token of its own",
	}
}

// note follows GitHub's order: Retry-After, then the reset of a limit that is used
// up, then a minute that doubles.
func (t *throttle) note(h http.Header, refused bool) {
	const mostDoublings = 6
	t.mu.Lock()
	defer t.mu.Unlock()
	seconds, err := strconv.Atoi(h.Get("Retry-After"))
	reset, _ := strconv.ParseInt(h.Get("X-Ratelimit-Reset"), 10, 64)
	until := t.until
	switch now := time.Now(); {
	case refused && err == nil:
		until = now.Add(time.Duration(seconds) * time.Second)
	case h.Get("X-Ratelimit-Remaining") == "0" && time.Unix(reset, 0).After(now):
		until = time.Unix(reset, 0)
	case refused:
		until = now.Add(time.Minute << min(t.strikes, mostDoublings))
	}
	if until.After(t.until) {
		t.until = until
	}
	if t.strikes++; !refused {
		t.strikes = 0
	}
}

// isLimit tells a rate limit from a missing permission, which is a 403 too.
func isLimit(r *http.Response) bool {
	if r.StatusCode != http.StatusForbidden {
		return r.StatusCode == http.StatusTooManyRequests
	}
	body, _ := io.ReadAll(io.LimitReader(r.Body, 64<<10)) // the headers may be enough
	r.Body.Close()
	r.Body = io.NopCloser(bytes.NewReader(body))
	return r.Header.Get("Retry-After") != "" || r.Header.Get("X-Ratelimit-Remaining") == "0" || bytes.Contains(body, []byte("rate limit"))
}
