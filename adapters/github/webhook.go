package github

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	gh "github.com/google/go-github/v93/github"
)

// maxDelivery is far above any of the events that are read. GitHub's own limit of
// 25 MB is for pushes.
const maxDelivery = 5 << 20

// Webhook receives GitHub's deliveries.
type Webhook struct {
	Secret string
	// Receive returns once a report is stored. GitHub waits ten seconds.
	Receive func(context.Context, Report) error
	Log     *slog.Logger

	mu   sync.Mutex
	seen Deliveries
}

// Deliveries is what a Webhook has seen since it was made.
type Deliveries struct {
	Accepted, Refused time.Time // the last of each
	Why               string    // it was refused
}

// Deliveries returns what the webhook has seen.
func (h *Webhook) Deliveries() Deliveries {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.seen
}

func (h *Webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, why := h.take(w, r)
	h.mu.Lock()
	if status == http.StatusOK {
		h.seen.Accepted = time.Now()
	} else {
		h.seen.Refused, h.seen.Why = time.Now(), why
	}
	h.mu.Unlock()
	http.Error(w, why, status) // GitHub shows it under Recent Deliveries
}

func (h *Webhook) take(w http.ResponseWriter, r *http.Request) (status int, why string) {
	const unsigned = "the signature does not match; the webhook's secret must be that in COORD_GITHUB_WEBHOOK_SECRET"
	signature := r.Header.Get(gh.SHA256SignatureHeader)
	if !strings.HasPrefix(signature, "sha256=") {
		return http.StatusUnauthorized, unsigned
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxDelivery))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, "the payload is over the limit of 5 MiB; subscribe only to the events that docs/github.md lists"
	} else if err != nil {
		return http.StatusBadRequest, "the payload was cut short; redeliver it"
	}
	if gh.ValidateSignature(signature, body, []byte(h.Secret)) != nil {
		return http.StatusUnauthorized, unsigned
	}
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind == "application/x-www-form-urlencoded" {
		if form, _ := url.ParseQuery(string(body)); form.Has("payload") {
			body = []byte(form.Get("payload"))
		}
	}
	report, err := readEvent(gh.WebHookType(r), body)
	if err != nil {
		return http.StatusBadRequest, "the payload is not the JSON of the event that X-GitHub-Event names"
	}
	// GitHub never tries again by itself, so the work goes on if it hangs up.
	if err := h.Receive(context.WithoutCancel(r.Context()), report); err != nil {
		h.Log.Warn("a delivery from GitHub could not be stored", "delivery", gh.DeliveryID(r), "error", err)
		return http.StatusServiceUnavailable, "it could not be stored; redeliver it"
	}
	return http.StatusOK, "ok"
}
