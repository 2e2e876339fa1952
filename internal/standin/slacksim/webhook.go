package slacksim

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

// byHTTP returns a function that makes one try at delivering e.
func (s *Server) byHTTP(e *envelope) func() {
	gatewayURL, try := s.gatewayURL, *e
	return func() {
		body, reason := s.post(gatewayURL, try)
		s.mu.Lock()
		defer s.mu.Unlock()
		if reason != "" {
			s.failed(e, reason)
		} else {
			s.acknowledged(e, body)
		}
	}
}

// post returns the gateway's answer, or Slack's name for what went wrong. It
// runs without s.mu.
func (s *Server) post(gatewayURL string, e envelope) (answer []byte, reason string) {
	path, contentType, body := e.asRequest()
	req, err := http.NewRequestWithContext(s.ctx, http.MethodPost, gatewayURL+path, strings.NewReader(body))
	if err != nil {
		return nil, "connection_failed"
	}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, []byte(s.signingSecret))
	mac.Write([]byte("v0:" + now + ":" + body))
	req.Header.Set("Content-Type", contentType)
	req.Header.Set("X-Slack-Request-Timestamp", now)
	req.Header.Set("X-Slack-Signature", "v0="+hex.EncodeToString(mac.Sum(nil)))
	if e.retry > 0 && e.kind == kindEvent {
		req.Header.Set("X-Slack-Retry-Num", strconv.Itoa(e.retry))
		req.Header.Set("X-Slack-Retry-Reason", strings.Replace(e.reason, "timeout", "http_timeout", 1))
	}

	resp, err := s.webhook.Do(req)
	if os.IsTimeout(err) {
		return nil, "timeout"
	} else if err != nil {
		return nil, "connection_failed"
	}
	defer resp.Body.Close()
	if answer, err = io.ReadAll(resp.Body); err != nil || resp.StatusCode/100 != 2 {
		return nil, "http_error"
	}
	return answer, ""
}

func (e *envelope) asRequest() (path, contentType, body string) {
	const formType = "application/x-www-form-urlencoded"
	switch e.kind {
	case kindClick:
		return "/slack/interactions", formType, url.Values{"payload": {string(e.payload)}}.Encode()
	case kindCommand:
		form := url.Values{}
		for name, value := range e.fields {
			form.Set(name, value)
		}
		return "/slack/commands", formType, form.Encode()
	}
	return "/slack/events", "application/json", string(e.payload)
}
