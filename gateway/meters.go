package gateway

import (
	"context"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/outbox"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// meters are the gateway's Prometheus metrics.
type meters struct {
	registry *prometheus.Registry
	calls    *prometheus.HistogramVec
}

func newMeters(st *store.Store, mail *relay.Relay, requests *approvals.Service, hub *adapters.Hub) meters {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)

	statuses := add.NewCounterVec(prometheus.CounterOpts{Name: "coord_approvals_total", Help: "Requests that entered each status."}, []string{"status"})
	requests.OnChange(func(tx *store.Tx, before, after approvals.Request) {
		if before.Status != after.Status {
			tx.OnCommit(func() { statuses.WithLabelValues(string(after.Status)).Inc() })
		}
	})
	messages := add.NewCounterVec(prometheus.CounterOpts{Name: "coord_messages_total", Help: "Messages sent, by kind."}, []string{"kind"})
	mail.OnSent(func(tx *store.Tx, m relay.Message) {
		tx.OnCommit(func() { messages.WithLabelValues(string(m.Kind)).Inc() })
	})

	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "coord_approvals_pending", Help: "Requests that wait for a decision."}, counted(st, approvals.PendingCount))
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "coord_outbox_jobs", Help: "Posts and edits that wait to go to chat."}, counted(st, func(tx *store.Tx) (n int) {
		for _, chat := range outbox.Chats(tx) {
			n += outbox.Queued(tx, chat)
		}
		return n
	}))
	for platform := range hub.Connected() {
		add.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "coord_chat_connected", Help: "1 while a platform's events are arriving.", ConstLabels: prometheus.Labels{"platform": platform},
		}, func() float64 {
			if hub.Connected()[platform] {
				return 1
			}
			return 0
		})
	}
	return meters{registry, add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "coord_http_request_duration_seconds", Help: "API calls, long polls included.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
	}, []string{"operation", "status"})}
}

// counted reads a gauge from the store. It is NaN while the store is down.
func counted(st *store.Store, count func(*store.Tx) int) func() float64 {
	return func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		n, err := store.Read(ctx, st, func(tx *store.Tx) (int, error) { return count(tx), nil })
		if err != nil {
			return math.NaN()
		}
		return float64(n)
	}
}

func (m meters) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

func (m meters) observe(operation string, status int, took time.Duration) {
	m.calls.WithLabelValues(operation, strconv.Itoa(status)).Observe(took.Seconds())
}

// logOutcomes logs each step of each request. Titles, commands and notes stay
// out of the log, since they can hold secrets.
func logOutcomes(requests *approvals.Service, log *slog.Logger) {
	requests.OnChange(func(tx *store.Tx, before, after approvals.Request) {
		say := func(what string, args ...any) {
			tx.OnCommit(func() { log.Info(what, append([]any{"request", after.ID, "agent", after.Agent.String()}, args...)...) })
		}
		switch {
		case before.Status == "":
			say("approval requested")
		case before.Status != after.Status:
			say("request "+string(after.Status), "by", after.Outcome.By.Name, "via", after.Outcome.Via)
		case !before.Grant.SpentAt.Equal(after.Grant.SpentAt):
			say("grant spent")
		case !before.Run.EndedAt.Equal(after.Run.EndedAt):
			say("command ended", "exit_code", after.Run.ExitCode)
		}
	})
}
