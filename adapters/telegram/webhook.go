package telegram

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"io"
	"net/http"
)

const (
	secretHeader = "X-Telegram-Bot-Api-Secret-Token"
	maxUpdate    = 1 << 20
)

// ServeHTTP receives Telegram's webhook. It answers 200 only for an update that
// has had its effect or never can; Telegram repeats any other.
func (b *Bot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case b.config.WebhookSecret == "":
		http.Error(w, "this bot polls; set COORD_TELEGRAM_WEBHOOK_SECRET to use a webhook", http.StatusNotFound)
		return
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "send updates with POST", http.StatusMethodNotAllowed)
		return
	case !sameSecret(r.Header.Get(secretHeader), b.config.WebhookSecret):
		http.Error(w, secretHeader+" is missing or wrong", http.StatusUnauthorized)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxUpdate))
	if _, tooBig := errors.AsType[*http.MaxBytesError](err); tooBig {
		http.Error(w, "the body is over 1 MiB", http.StatusRequestEntityTooLarge)
		return
	}
	if _, ok := updateID(body); err != nil || !ok {
		http.Error(w, "the body is not a Telegram update: send a JSON object with an update_id", http.StatusBadRequest)
		return
	}

	l := b.joinListener()
	if l == nil {
		http.Error(w, "the gateway is starting or stopping; try again", http.StatusServiceUnavailable)
		return
	}
	defer l.tasks.Done()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(l.ctx, cancel)()
	if err := l.deliver(ctx, body); err != nil {
		b.log.Warn("an update is left for Telegram to send again", "cause", err)
		http.Error(w, "the update could not be handled; try again", http.StatusServiceUnavailable)
	}
}

// joinListener returns the running listener, if any, which will not end before
// a call of its tasks.Done.
func (b *Bot) joinListener() *listener {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.listener != nil {
		b.listener.tasks.Add(1)
	}
	return b.listener
}

// sameSecret compares digests, so that not even the length shows in the timing.
func sameSecret(got, want string) bool {
	a, b := sha256.Sum256([]byte(got)), sha256.Sum256([]byte(want))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
