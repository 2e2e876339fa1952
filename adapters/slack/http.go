package slack

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	slackgo "github.com/slack-go/slack"
)

// The paths that ServeHTTP answers.
const (
	pathEvents       = "/slack/events"
	pathCommands     = "/slack/commands"
	pathInteractions = "/slack/interactions"
)

const maxBodyBytes = 1 << 20

// ServeHTTP takes Slack's signed requests at /slack/events, /slack/commands and
// /slack/interactions. It answers 200 only for what has taken effect, so that
// Slack sends any other event again.
func (b *Bot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	if b.cfg.SigningSecret == "" || (path != pathEvents && path != pathCommands && path != pathInteractions) {
		http.NotFound(w, r)
		return
	}
	body, ok := b.signedBody(w, r)
	if !ok {
		return
	}
	var c callback
	if path == pathEvents && json.Unmarshal(body, &c) == nil && c.Type == "url_verification" {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, c.Challenge)
		return
	}

	l := b.listener.Load()
	if l == nil {
		http.Error(w, "the gateway is starting or stopping: send this again", http.StatusServiceUnavailable)
		return
	}
	d, err := l.readRequest(path, body)
	if err != nil {
		http.Error(w, "the body is "+err.Error(), http.StatusBadRequest)
		return
	}
	l.answer(w, d)
}

// signedBody returns the body of a request that Slack signed within the last
// five minutes, and refuses any other.
func (b *Bot) signedBody(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "use POST", http.StatusMethodNotAllowed)
		return nil, false
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "the body is over 1 MiB", http.StatusRequestEntityTooLarge)
		return nil, false
	} else if err != nil {
		http.Error(w, "the body could not be read", http.StatusBadRequest)
		return nil, false
	}
	if !signed(r.Header, body, b.cfg.SigningSecret) {
		http.Error(w, "bad or stale signature: check COORD_SLACK_SIGNING_SECRET and the gateway's clock", http.StatusUnauthorized)
		return nil, false
	}
	return body, true
}

func signed(header http.Header, body []byte, secret string) bool {
	verifier, err := slackgo.NewSecretsVerifier(header, secret)
	if err != nil {
		return false
	}
	_, err = verifier.Write(body)
	return err == nil && verifier.Ensure() == nil
}

func (l *listener) readRequest(path string, body []byte) (delivery, error) {
	if path == pathEvents {
		return l.readEvent(body)
	}
	form, err := url.ParseQuery(string(body))
	switch {
	case err != nil:
		return delivery{}, errMalformed
	case form.Has("ssl_check"): // Slack testing the certificate
		return ignored, nil
	case path == pathInteractions:
		return l.readInteraction([]byte(form.Get("payload")))
	}
	return l.readCommand(command{
		TriggerID: form.Get("trigger_id"), UserID: form.Get("user_id"),
		ChannelID: form.Get("channel_id"), Text: form.Get("text"),
	})
}

// answer handles a delivery to the end even if Slack hangs up first.
func (l *listener) answer(w http.ResponseWriter, d delivery) {
	var r receipt
	handled := make(chan bool, 1)
	started := l.spawn(func() {
		var ok bool
		r, ok = l.apply(d)
		handled <- ok
	})
	if !started || !<-handled {
		http.Error(w, "the gateway could not store this: send it again", http.StatusServiceUnavailable)
		return
	}
	if r.body != nil {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(r.body)
	}
	l.followUp(r)
}
