// Package client is the Go client of a Coordigent gateway, and the types that
// its HTTP API speaks. The coord command is built on it.
//
// A call that the gateway refuses returns an [*Error]. One that gets no answer
// returns an error that matches [ErrUnavailable], and may have taken effect;
// [Client.WithIdempotencyKey] makes it safe to repeat.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// callTimeout bounds a call, beyond any time it asked the gateway to wait.
const callTimeout = 15 * time.Second

// Config says which gateway to call, and as whom.
type Config struct {
	URL   string // such as http://127.0.0.1:4242
	Token string
	// Agent, if set, is the agent that this program is. Its calls have that
	// agent's rights and no more, whatever the token could do.
	Agent string
	// Shell names the coding client whose shell this program runs in, if any.
	// The gateway then takes no decision from it.
	Shell string
	// HTTPClient is optional. It should have no Timeout, or waits are cut short.
	// Unless it has a CheckRedirect, no redirect is followed.
	HTTPClient *http.Client
}

// Client calls a gateway. It is safe for concurrent use.
type Client struct {
	config Config
	as     string
	key    string
}

// New returns a client. It makes no call.
func New(config Config) (*Client, error) {
	config.URL = strings.TrimRight(strings.TrimSpace(config.URL), "/")
	config.Token = strings.TrimSpace(config.Token)
	if u, err := url.Parse(config.URL); err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the gateway's URL must look like http://127.0.0.1:4242, with no password in it")
	}
	if strings.ContainsFunc(config.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the token holds a space or an unusual character; copy it again")
	}
	web := *cmp.Or(config.HTTPClient, &http.Client{})
	if web.CheckRedirect == nil {
		// A redirect turns a POST into a GET, whose answer would pass for success.
		web.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	config.HTTPClient = &web
	return &Client{config: config}, nil
}

// URL returns the gateway's address.
func (c *Client) URL() string { return c.config.URL }

// As returns a client with which a person acts by hand as one of their own agents.
// A program that is the agent uses [Client.Being].
func (c *Client) As(agent string) *Client {
	copied := *c
	copied.as = agent
	return &copied
}

// Being returns a client that is the given agent, as with Config.Agent.
func (c *Client) Being(agent string) *Client {
	copied := *c
	copied.config.Agent = agent
	return &copied
}

// WithIdempotencyKey returns a client for one change: however often that call
// is made within a day, it takes effect once and gives the same answer.
func (c *Client) WithIdempotencyKey(key string) *Client {
	copied := *c
	copied.key = key
	return &copied
}

// ErrUnavailable matches the error of a call that got no answer from the
// gateway, or was told to try again later.
var ErrUnavailable = errors.New("the gateway is unavailable")

// Error is a refusal, in the form of RFC 9457.
type Error struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Code   string `json:"code" doc:"Stable name of the refusal, for programs"`
	Detail string `json:"detail" doc:"The cause and the fix, for people"`
	// RetryAfter is the seconds to wait, with status 429.
	RetryAfter int `json:"retry_after,omitempty" doc:"Seconds to wait, with status 429"`
}

func (e *Error) Error() string { return e.Detail }

// Is makes a server's failure match [ErrUnavailable], and so too a wait that there
// was no room for: whoever rides out the one then gets the outcome despite the other.
func (e *Error) Is(target error) bool {
	return target == ErrUnavailable && (e.Status >= http.StatusInternalServerError || e.Code == "too_many_waiters")
}

// List is one page of a list.
type List[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next" doc:"The cursor of the next page; empty on the last"`
}

// Page selects a page. The zero Page is the first, at the default size.
type Page struct {
	Cursor string
	Limit  int
}

// query returns the page's parameters, and those of the given name and value
// pairs that have a value.
func (p Page) query(pairs ...string) url.Values {
	if p.Limit > 0 {
		pairs = append(pairs, "limit", strconv.Itoa(p.Limit))
	}
	pairs = append(pairs, "cursor", p.Cursor)
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return values
}

type request struct {
	method, path string
	query        url.Values
	body         any
	wait         time.Duration
}

// path fills a segment of a route. Dots are escaped too, or ".." would name
// another route.
func path(format string, segment string) string {
	return fmt.Sprintf(format, strings.ReplaceAll(url.PathEscape(segment), ".", "%2E"))
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	return call[T](ctx, c, request{method: http.MethodGet, path: path, query: query})
}

func post[T any](ctx context.Context, c *Client, path string, body any) (T, error) {
	return call[T](ctx, c, request{method: http.MethodPost, path: path, body: body})
}

func call[T any](ctx context.Context, c *Client, r request) (result T, err error) {
	bounded, cancel := context.WithTimeout(ctx, r.wait+callTimeout)
	defer cancel()
	body, err := c.open(bounded, r)
	if err == nil {
		defer body.Close()
		if err = json.NewDecoder(body).Decode(&result); err != nil {
			err = c.unavailable(err)
		}
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return result, err
}

// open makes a request and returns the body of its successful answer.
func (c *Client) open(ctx context.Context, r request) (io.ReadCloser, error) {
	req, err := c.newRequest(ctx, r)
	if err != nil {
		return nil, err
	}
	resp, err := c.config.HTTPClient.Do(req)
	if err != nil {
		return nil, c.unavailable(err)
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	var refusal Error
	if json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&refusal) != nil || refusal.Code == "" {
		return nil, c.unavailable(fmt.Errorf("something other than a gateway answered %s", resp.Status))
	}
	refusal.Status = resp.StatusCode
	return nil, &refusal
}

func (c *Client) newRequest(ctx context.Context, r request) (*http.Request, error) {
	if strings.Contains(r.path+"/", "//") {
		return nil, errors.New("the name or id is empty; give one, and check any variable that should hold it")
	}
	var body bytes.Buffer
	if r.body != nil {
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(r.body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, r.method, c.config.URL+r.path, &body)
	if err != nil {
		return nil, err
	}
	query := Page{}.query("as", c.as)
	maps.Copy(query, r.query)
	req.URL.RawQuery = query.Encode()
	req.Header.Set("Authorization", "Bearer "+c.config.Token)
	req.Header.Set("Content-Type", "application/json")
	for name, value := range map[string]string{"Coord-Agent": c.config.Agent, "Coord-Shell": c.config.Shell, "Idempotency-Key": c.key} {
		if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r == 0x7f }) {
			return nil, fmt.Errorf("%s cannot hold a control character", name)
		}
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	return req, nil
}

func (c *Client) unavailable(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	return fmt.Errorf("%w at %s: %w", ErrUnavailable, c.config.URL, err)
}
