package slack

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"
	"golang.org/x/time/rate"
)

const callTimeout = 20 * time.Second

// webClient carries every call to the Web API.
type webClient struct {
	http   *http.Client
	apiURL string
	token  string
	// dials slows slack-go, which reopens a closed socket with no delay.
	dials *rate.Limiter
}

func newWebClient(cfg Config) *webClient {
	return &webClient{
		http: &http.Client{
			Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute},
			Timeout:   callTimeout,
			// A redirect would carry the form, and the token in it, to another host.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		apiURL: cfg.APIURL,
		token:  cfg.BotToken,
		dials:  rate.NewLimiter(rate.Every(2*time.Second), 4),
	}
}

// Do adds the token as a header, which Slack prefers to slack-go's form field.
func (c *webClient) Do(req *http.Request) (*http.Response, error) {
	if strings.HasSuffix(req.URL.Path, "/apps.connections.open") {
		if err := c.dials.Wait(req.Context()); err != nil {
			return nil, err
		}
	}
	if req.Header.Get("Authorization") == "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	return c.http.Do(req)
}

// page is one answer of conversations.history or conversations.replies.
type page struct {
	slackgo.SlackResponse
	Messages []message `json:"messages"`
}

// fetch reads a page without slack-go's message type, which drops app_id and
// is_share and fails on a block it does not know. Its errors are slack-go's.
func (c *webClient) fetch(ctx context.Context, q query) (page, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.apiURL+q.method(), strings.NewReader(q.args().Encode()))
	if err != nil {
		return page{}, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := c.Do(req)
	if err != nil {
		return page{}, err
	}
	defer resp.Body.Close()

	if wait, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil && resp.StatusCode == http.StatusTooManyRequests {
		return page{}, &slackgo.RateLimitedError{RetryAfter: time.Duration(wait) * time.Second}
	}
	if resp.StatusCode != http.StatusOK {
		return page{}, slackgo.StatusCodeError{Code: resp.StatusCode}
	}
	var p page
	if err := json.NewDecoder(resp.Body).Decode(&p); err != nil {
		return page{}, err
	}
	if !p.Ok && p.Error == "" {
		return page{}, errEmptyAnswer
	}
	return p, p.Err()
}
