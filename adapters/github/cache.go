package github

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
)

const (
	pageSize  = 100      // the most that GitHub gives
	maxAnswer = 32 << 20 // bytes
	cacheSize = 32 << 20 // bytes in each generation
)

// cache makes every call conditional, since a 304 costs none of the rate limit.
// It never answers without asking.
type cache struct {
	next http.RoundTripper

	mu         sync.Mutex
	young, old map[string]page // by URL; what is not used for a generation goes
	size       int             // of young
}

type page struct {
	etag, link string
	body       []byte
}

func (c *cache) RoundTrip(r *http.Request) (*http.Response, error) {
	key := r.URL.String()
	known, found := c.get(key)
	if found {
		r = r.Clone(r.Context())
		r.Header.Set("If-None-Match", known.etag)
	}
	response, err := c.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	switch body := response.Body; {
	case response.StatusCode == http.StatusNotModified && found:
		body.Close()
		response.StatusCode = http.StatusOK
		response.Header.Set("Link", known.link)
	case response.StatusCode == http.StatusOK:
		defer body.Close()
		known = page{etag: response.Header.Get("Etag"), link: response.Header.Get("Link")}
		if known.body, err = io.ReadAll(io.LimitReader(body, maxAnswer)); err != nil {
			return nil, err
		}
		if known.etag == "" || known.mayGainNext() {
			c.forget(key)
			response.Body = io.NopCloser(bytes.NewReader(known.body))
			return response, nil
		}
	default:
		return response, nil
	}
	c.put(key, known)
	response.Body = io.NopCloser(bytes.NewReader(known.body))
	return response, nil
}

// mayGainNext reports whether the page is a list's last, and full. The next item
// would not change it, so a 304 would hide the new page.
func (p page) mayGainNext() bool {
	var items []struct{}
	return !strings.Contains(p.link, `rel="next"`) && json.Unmarshal(p.body, &items) == nil && len(items) >= pageSize
}

func (c *cache) get(key string) (page, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p, found := c.young[key]
	if !found {
		p, found = c.old[key]
	}
	return p, found
}

func (c *cache) put(key string, p page) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || c.size > cacheSize {
		c.young, c.old, c.size = map[string]page{}, c.young, 0
	}
	if before, found := c.young[key]; found {
		c.size -= len(key) + len(before.body)
	}
	c.young[key], c.size = p, c.size+len(key)+len(p.body)
}

func (c *cache) forget(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.young, key)
	delete(c.old, key)
}
