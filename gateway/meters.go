package gateway

import (
	"context"
	"math"
	"runtime"
	runtimemetrics "runtime/metrics"
	"strconv"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/gateway/internal/api"
	"github.com/coordigent/coordigent/internal/lease"
	"github.com/coordigent/coordigent/internal/metrics"
	"github.com/coordigent/coordigent/internal/outbox"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// readLimit bounds a gauge's read of the store.
const readLimit = 2 * time.Second

// meters are the gateway's Prometheus metrics.
type meters struct {
	page  *metrics.Set
	calls func(metrics.Labels, float64)
}

func newMeters(st *store.Store, leader *lease.Lease, mail *relay.Relay, requests *approvals.Service, hub *adapters.Hub, waiters *api.Waiters) meters {
	page, started := new(metrics.Set), time.Now()
	page.Gauge("process_start_time_seconds", "When the gateway started, in Unix time.", func() float64 { return float64(started.Unix()) })
	page.Gauge("go_goroutines", "Goroutines that exist.", func() float64 { return float64(runtime.NumGoroutine()) })
	page.Gauge("go_gc_heap_live_bytes", "Heap that the last collection found in use.", func() float64 { return float64(ofRuntime("/gc/heap/live:bytes")()) })
	page.Total("go_gc_cycles_total", "Collections.", ofRuntime("/gc/cycles/total:gc-cycles"))
	page.Total("coord_store_reads_total", "Calls to the store that write nothing.", st.Counts().Reads.Load)
	page.Total("coord_store_commits_total", "Commits tried.", st.Counts().Commits.Load)
	page.Total("coord_store_conflicts_total", "Commits that had to be tried again.", st.Counts().Conflicts.Load)
	page.Gauge("coord_waiters", "Long polls and event streams held open.", func() float64 { return float64(waiters.Count()) })

	countStatus := page.Counter("coord_approvals_total", "Requests that entered each status.")
	requests.OnChange(func(tx *store.Tx, before, after approvals.Request) {
		if before.Status != after.Status {
			tx.OnCommit(func() { countStatus(metrics.Label("status", string(after.Status))) })
		}
	})
	countMessage := page.Counter("coord_messages_total", "Messages sent, by kind.")
	mail.OnSent(func(tx *store.Tx, m relay.Message) {
		tx.OnCommit(func() { countMessage(metrics.Label("kind", string(m.Kind))) })
	})

	page.Gauge("coord_approvals_pending", "Requests that wait for a decision.", counted(st, approvals.PendingCount))
	page.Gauge("coord_outbox_jobs", "Posts and edits that wait to go to chat.", counted(st, func(tx *store.Tx) (n int) {
		for _, chat := range outbox.Chats(tx) {
			n += outbox.Queued(tx, chat)
		}
		return n
	}))
	page.Gauge("coord_leader", "1 on the gateway that posts to chat and runs the timers.", func() float64 {
		if leader.Held() {
			return 1
		}
		return 0
	})
	page.Gauge("coord_undelivered_card_age_seconds", "Age of the oldest pending request whose card is in no chat; 0 if none.",
		counted(st, func(tx *store.Tx) int { return int(adapters.UndeliveredFor(tx).Seconds()) }))
	page.Gauge("coord_outbox_age_seconds", "Age of the oldest post or edit that waits to go to chat; 0 if none.",
		counted(st, func(tx *store.Tx) int { return int(hub.QueuedFor(tx).Seconds()) }))
	page.Gauges("coord_chat_connected", "1 while a platform's events are arriving.", func() map[metrics.Labels]float64 {
		ctx, cancel := context.WithTimeout(context.Background(), readLimit)
		defer cancel()
		series := map[metrics.Labels]float64{}
		for platform, connected := range hub.Connected(ctx) {
			label := metrics.Label("platform", platform)
			if series[label] = 0; connected {
				series[label] = 1
			}
		}
		return series
	})
	return meters{page, page.Histogram("coord_http_request_duration_seconds", "API calls. A GET is timed only until it starts to wait.",
		0.001, 0.004, 0.016, 0.064, 0.256, 1.024, 4.096, 16.384, 65.536)}
}

func ofRuntime(name string) func() uint64 {
	return func() uint64 {
		sample := []runtimemetrics.Sample{{Name: name}}
		runtimemetrics.Read(sample)
		return sample[0].Value.Uint64()
	}
}

// counted reads a gauge from the store. It is NaN while the store is down.
func counted(st *store.Store, count func(*store.Tx) int) func() float64 {
	return func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), readLimit)
		defer cancel()
		n, err := store.Read(ctx, st, func(tx *store.Tx) (int, error) { return count(tx), nil })
		if err != nil {
			return math.NaN()
		}
		return float64(n)
	}
}

func (m meters) observe(operation string, status int, took time.Duration) {
	m.calls(metrics.Label("operation", operation).And("status", strconv.Itoa(status)), took.Seconds())
}
