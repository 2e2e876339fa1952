//go:build bench

package bench_test

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/e2e/rig"
)

// BenchmarkWaiters compares resident memory with 10,000 long polls open, each on a
// request of its own. Both servers start afresh for it.
func BenchmarkWaiters(b *testing.B) {
	onEachStore(b, func(b *testing.B, store rig.Store) {
		g := prepare(b, store)
		g.Serve()
		ids := park(b, g, 10_000 / *shrink)
		g.Stop()
		g.Serve()
		bare, token := startFloor(b, g), g.Token()

		holding := func(p *rig.Process, url, path string, waiting func() int) float64 {
			for i, id := range ids {
				conn := rig.Must(net.Dial("tcp", strings.TrimPrefix(url, "http://")))(b)
				defer conn.Close()
				must(b, only(fmt.Fprintf(conn, "GET "+path+" HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n\r\n", id, token)))
				if (i+1)%100 == 0 { // agents do not all ask in the same second
					rig.Until(b, "they wait", func() bool { return waiting() > i })
				}
			}
			return residentMB(b, p)
		}
		ours := holding(g.Process, g.URL, "/api/approvals/%s?wait=10m", func() int { return int(g.Metric("coord_waiters")) })
		theirs := holding(bare.Process, bare.url, "/wait/%s", func() int { return bare.waiting(b) })
		report("10,000 waiters, resident memory", store, ours, theirs, "MB", atMost(1.3))
	})
}

// BenchmarkParked compares a gateway through which 100,000 requests were parked with
// an empty one, both idle over the same half minute.
func BenchmarkParked(b *testing.B) {
	onEachStore(b, func(b *testing.B, store rig.Store) {
		full, empty := prepare(b, store), prepare(b, store)
		full.Serve()
		empty.Serve()
		var cost onRedis
		cost.add(b, full, func() {
			park(b, full, 100_000 / *shrink)
			rig.Must(full.Client().AuditHead(b.Context()))(b) // which returns once the trail is sealed
		})
		cost.report(b, 100_000 / *shrink, "request")
		pooled.CloseIdleConnections()
		report("100,000 parked, live heap", store, liveHeapMB(b, full), liveHeapMB(b, empty), "MB", atMost(1.5))

		const seconds = 30
		var used [2]samples
		for range seconds / 5 {
			before := [2]float64{cpuMS(b, full.Process), cpuMS(b, empty.Process)}
			<-time.After(5 * time.Second)
			for i, g := range []*rig.Gateway{full, empty} {
				used[i] = append(used[i], (cpuMS(b, g.Process)-before[i])/5)
			}
		}
		// At about a millisecond a second, 1.2 is as near to "the same" as it can be told.
		report("100,000 parked, idle processor", store, used[0].median(), used[1].median(), "ms/s", atMost(1.2))
	})
}

// liveHeapMB makes garbage until the collector has run a few times, which also empties
// the pools, and returns what it last found alive.
func liveHeapMB(b *testing.B, g *rig.Gateway) float64 {
	const cycles = "go_gc_cycles_total"
	c := connect(g, g.Token())
	for goal := g.Metric(cycles) + 3; g.Metric(cycles) < goal; {
		for range 100 {
			must(b, only(c.Me(b.Context())))
		}
	}
	return g.Metric("go_gc_heap_live_bytes") / 1e6
}
