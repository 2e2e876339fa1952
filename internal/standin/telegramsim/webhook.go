package telegramsim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/lazyre"
)

// Telegram retries at once, then after 2 s, doubling to a minute or two.
const (
	firstDelay = 20 * time.Millisecond
	maxDelay   = 640 * time.Millisecond
)

var secretShape = lazyre.New(`^[A-Za-z0-9_-]{0,256}$`)

type webhook struct {
	url, secret string
	lastError   string
	errorDate   int64
}

// setWebhook takes plain HTTP and any port, as a local Bot API server does, but
// only loopback, so that a simulation never calls out.
func (s *Server) setWebhook(c *call) (any, *refusal) {
	next := webhook{url: c.params.Get("url"), secret: c.params.Get("secret_token")}
	switch {
	case next.url != "" && !onLoopback(next.url):
		return nil, invalid("bad webhook: the simulated Telegram calls only loopback addresses")
	case !secretShape().MatchString(next.secret):
		return nil, invalid("secret token contains unallowed characters")
	case !c.decode("allowed_updates", &s.bot.allowed):
		return nil, invalid("can't parse allowed_updates")
	}
	if old := s.bot.webhook; next.url != old.url || next.secret != old.secret {
		s.bot.webhook = next
	}
	if c.params.Get("drop_pending_updates") == "true" {
		s.bot.queue = nil
	}
	s.signal()
	return true, nil
}

func onLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") &&
		(u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

func (s *Server) deleteWebhook(c *call) (any, *refusal) {
	c.params.Del("url")
	return s.setWebhook(c)
}

func (s *Server) getWebhookInfo(*call) (any, *refusal) {
	hook := s.bot.webhook
	return struct {
		URL         string `json:"url"`
		Certificate bool   `json:"has_custom_certificate"`
		Pending     int    `json:"pending_update_count"`
		ErrorDate   int64  `json:"last_error_date,omitempty"`
		Error       string `json:"last_error_message,omitempty"`
	}{URL: hook.url, Pending: len(s.bot.waiting()), ErrorDate: hook.errorDate, Error: hook.lastError}, nil
}

// lane names the queue that an update waits in. Each is served in order, so a
// failure holds up a chat, while a tap can overtake.
func (u update) lane() string {
	switch {
	case u.Callback != nil:
		return "tap " + formatID(u.Callback.From.ID)
	case u.Member != nil:
		return "member " + formatID(u.Member.Chat.ID)
	}
	return formatID(cmp.Or(u.Message, u.Edited).Chat.ID)
}

// pushUpdates delivers by webhook until ctx ends.
func (s *Server) pushUpdates(ctx context.Context) {
	for ctx.Err() == nil {
		s.mu.Lock()
		wait, changed := s.startDeliveries(ctx), s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

// startDeliveries sends the head of each lane that is due, and returns how long
// it is until the next one is.
func (s *Server) startDeliveries(ctx context.Context) time.Duration {
	b, hook, wait := s.bot, s.bot.webhook, time.Hour
	if s.down || hook.url == "" {
		return wait
	}
	taken := map[string]bool{}
	for _, p := range b.waiting() {
		behind := taken[p.lane()]
		taken[p.lane()] = true
		if behind || p.sending {
			continue
		}
		if rest := time.Until(p.due); rest > 0 {
			wait = min(wait, rest)
			continue
		}
		p.sending = true
		s.tasks.Go(func() { s.settle(b, p, s.push(ctx, hook, p.update)) })
	}
	return wait
}

func (s *Server) push(ctx context.Context, hook webhook, u update) error {
	body, err := json.Marshal(u)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if hook.secret != "" {
		req.Header.Set("X-Telegram-Bot-Api-Secret-Token", hook.secret)
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return errors.New("Connection failed") //nolint:staticcheck // Telegram's wording
	}
	_ = resp.Body.Close() // only the status counts
	if resp.StatusCode/100 != 2 {
		return errors.New("Wrong response from the webhook: " + resp.Status)
	}
	return nil
}

func (s *Server) settle(b *bot, p *pending, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.signal()
	if err == nil {
		b.queue = slices.DeleteFunc(b.queue, func(q *pending) bool { return q == p })
		return
	}
	b.webhook.lastError, b.webhook.errorDate = err.Error(), time.Now().Unix()
	p.sending, p.due = false, time.Now().Add(p.delay)
	p.delay = min(max(2*p.delay, firstDelay), maxDelay)
}
