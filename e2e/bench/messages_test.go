//go:build bench

package bench_test

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// BenchmarkSend has 64 agents each write to an agent of its own, a new thread each time.
// The baseline is the floor's one durable write of as many bytes.
func BenchmarkSend(b *testing.B) {
	onEachStore(b, func(b *testing.B, store rig.Store) {
		g := prepare(b, store)
		g.Serve()
		bare, from, to := startFloor(b, g), make([]*client.Client, senders), make([]client.Agent, senders)
		for i := range senders {
			_, from[i] = newAgent(g, fmt.Sprint("from", i))
			to[i], _ = newAgent(g, fmt.Sprint("to", i))
		}
		const rounds = 5
		n, used := 10_000 / *shrink, cpuMS(b, g.Process)
		var cost onRedis
		rates := inTurn(rounds, func(int) (rate float64) {
			cost.add(b, g, func() {
				rate = together(b, n, func(s, _ int) error {
					return only(from[s].Send(b.Context(), client.NewMessage{To: to[s].ID, Text: text}))
				})
			})
			return rate
		}, func(int) float64 {
			return together(b, n, func(int, int) error { return bare.call("/write", text) })
		})
		b.ReportMetric(1000*(cpuMS(b, g.Process)-used)/float64(rounds*n), "gateway-cpu-µs/message")
		b.ReportMetric(1000*cpuMS(b, bare.Process)/float64(rounds*n), "floor-cpu-µs/message")
		cost.report(b, rounds*n, "message")
		report("Messages sent by 64", store, rates[0].median(), rates[1].median(), "/s", atLeast(0.5))
	})
}

// BenchmarkDeliver sends messages to an agent that follows the event stream and
// acknowledges what has come. The baseline is asynq on the same Redis, from Enqueue to
// its handler, with no HTTP between. The rate is of 64 senders until the last
// acknowledgement; the latency is of one message at a time.
func BenchmarkDeliver(b *testing.B) {
	peer := filepath.Join(b.TempDir(), "asynq")
	if out, err := exec.Command("go", "build", "-C", "asynq", "-o", peer).CombinedOutput(); err != nil {
		b.Fatalf("building the asynq peer: %v\n%s", err, out)
	}
	for b.Loop() {
		g := prepare(b, rig.Redis)
		g.Serve()
		from := make([]*client.Client, senders)
		for i := range from {
			_, from[i] = newAgent(g, fmt.Sprint("from", i))
		}
		agent, reader := newAgent(g, "reader")
		send := func(sender, _ int) error {
			return only(from[sender].Send(b.Context(), client.NewMessage{To: agent.ID, Text: text}))
		}
		asynq := func(mode string, n int) func(int) float64 {
			return func(int) float64 {
				out := rig.Spawn(b, g.Command(peer, g.Redis.URL, mode, strconv.Itoa(n), text)).Expect(0).Stdout.String()
				return rig.Must(strconv.ParseFloat(strings.TrimSpace(out), 64))(b)
			}
		}

		n := 10_000 / *shrink
		rates := inTurn(3, func(int) float64 {
			_, acknowledged := receive(b, reader, n)
			return 1000 * float64(n) / until(b, acknowledged, func() { together(b, n, send) })
		}, asynq("rate", n))
		report("Messages sent, delivered and acknowledged", rig.Redis, rates[0].median(), rates[1].median(), "/s", atLeast(2))

		const alone = 100
		took := inTurn(3, func(int) float64 {
			return inTurn(alone, func(int) float64 {
				arrived, acknowledged := receive(b, reader, 1)
				defer until(b, acknowledged, func() {})
				return until(b, arrived, func() { must(b, send(0, 0)) })
			})[0].median()
		}, asynq("latency", alone))
		report("A message from sender to handler, p50", rig.Redis, took[0].median(), took[1].median(), "ms", atMost(0.33))
	}
}

// receive has an agent take n messages from its event stream. It reports when the last
// has arrived, and when all are acknowledged.
func receive(b *testing.B, reader *client.Client, n int) (arrived, acknowledged <-chan time.Time) {
	ids, ready := make(chan string, n), make(chan struct{})
	arrived = ends(func() error {
		defer close(ids)
		left := n
		for e, err := range reader.Events(b.Context(), "") {
			switch {
			case err != nil:
				return err
			case e.Type == "ready":
				close(ready)
			case e.Type == "message.sent":
				ids <- e.Message.MessageID
				if left--; left == 0 {
					return nil
				}
			}
		}
		return context.Canceled
	})
	acknowledged = ends(func() error {
		for id := range ids {
			batch := []string{id}
			for len(ids) > 0 && len(batch) < 1000 {
				batch = append(batch, <-ids)
			}
			if done, err := reader.MarkDelivered(b.Context(), "me", batch...); err != nil || done.Marked != len(batch) {
				b.Errorf("%d of %d were acknowledged: %v", done.Marked, len(batch), err)
			}
		}
		return nil
	})
	select {
	case <-ready:
	case <-time.After(rig.Patience):
		b.Fatal("the event stream never opened")
	}
	return arrived, acknowledged
}
