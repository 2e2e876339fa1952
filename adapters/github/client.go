package github

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/coordigent/coordigent/internal/lazyre"
)

const callLimit = 30 * time.Second

// Client reads from the REST API of one GitHub. It never writes.
type Client struct {
	api   *gh.Client
	files *http.Client // has no token
	host  string       // of the repositories
	local bool
}

// NewClient returns a client. It uses no network.
func NewClient(apiURL, token string) (*Client, error) {
	u, err := url.Parse(apiURL)
	if err != nil {
		u = &url.URL{}
	}
	host := strings.ToLower(u.Hostname())
	local := host == "localhost" || net.ParseIP(host).IsLoopback()
	switch {
	case host == "" || u.User != nil || u.RawQuery+u.Fragment != "" || u.Scheme != "https" && (u.Scheme != "http" || !local):
		return nil, errors.New("COORD_GITHUB_API_URL must be an https URL, such as https://api.github.com or https://github.example.com/api/v3")
	case host == "github.com":
		return nil, errors.New("COORD_GITHUB_API_URL must be the API's address, which for github.com is https://api.github.com")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("COORD_GITHUB_TOKEN must be the token alone, with no spaces")
	}
	if strings.Trim(u.Path, "/") == "" && !local {
		var apart bool // github.com and ghe.com have a host for the API, and Enterprise Server a path
		if host, apart = strings.CutPrefix(host, "api."); !apart {
			u.Path = "/api/v3/"
		}
	}
	transport := &authorized{api: u, token: token, next: &throttle{next: &cache{next: http.DefaultTransport}}}
	api, err := gh.NewClient(gh.WithURLs(new(u.String()), nil), gh.WithTransport(transport), gh.WithTimeout(callLimit),
		gh.WithUserAgent("coordigent"), gh.WithDisableRateLimitCheck(), gh.WithRateLimitRedirectionalEndpoints())
	return &Client{api: api, files: &http.Client{Timeout: callLimit}, host: host, local: local}, err
}

// Host is that of the repositories which the client serves.
func (c *Client) Host() string { return c.host }

var fullName = lazyre.New(`^[\w-]+/\.*[\w-][\w.-]*$`)

// Serves reports whether a repository is on the client's GitHub, and has a name
// that is safe in a URL. An API on this machine is taken for a proxy of github.com.
func (c *Client) Serves(r Repo) bool {
	return (r.Host() == c.host || c.local && r.Host() == "github.com") && fullName().MatchString(r.FullName())
}

func (r Repo) split() (owner, name string) {
	owner, name, _ = strings.Cut(r.FullName(), "/")
	return owner, name
}

// Verify reports whether GitHub accepts the token. It costs none of the limit.
func (c *Client) Verify(ctx context.Context) error {
	_, response, err := c.api.RateLimit.Get(ctx)
	if response != nil && response.StatusCode == http.StatusNotFound && response.Header.Get("X-GitHub-Enterprise-Version") != "" {
		return nil // its limits are off
	}
	return explain("the rate limit", err)
}

// authorized adds the token, and keeps every call, redirected or not, on the API's host.
type authorized struct {
	api   *url.URL
	token string
	next  http.RoundTripper
}

func (a *authorized) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != a.api.Scheme || !strings.EqualFold(r.URL.Host, a.api.Host) {
		return nil, fmt.Errorf("it redirects to %s, where the token may not go", r.URL.Host)
	}
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+a.token)
	return a.next.RoundTrip(r)
}
