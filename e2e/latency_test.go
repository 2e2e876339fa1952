package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	bolt "go.etcd.io/bbolt"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/gate"
	"github.com/coordigent/coordigent/internal/standin"
)

// latencySamples is also the number of people: a chat takes one post a second.
// Slack allows only 50 edits a minute, and so gets fewer.
const latencySamples, latencySlackSamples = 200, 50

// BenchmarkReplyToResume times "approved", from the moment that a stand-in
// platform has it, through the real gateway, to the waiter of coord gate.
// "resume" ends when the waiter has the outcome, and "grant" when it has also
// spent the grant, which is a second request and a second durable write.
//
// Each sample is followed by a "bare" one: an HTTP request, one durable write to
// the same kind of store, and the answer to a long poll. The target is 5 x-bare.
//
// A sample waits for its card's edit, so that the bare one runs undisturbed.
func BenchmarkReplyToResume(b *testing.B) {
	for _, store := range rig.Stores {
		for _, transport := range rig.Transports {
			b.Run(fmt.Sprint(store, "/", transport), func(b *testing.B) {
				times := latencies{}
				for b.Loop() {
					times.measure(b, store, transport)
				}
				b.ReportMetric(0, "ns/op")
				for name := range times {
					b.ReportMetric(times.percentile(name, 50), name+"-p50-ms")
					b.ReportMetric(times.percentile(name, 99), name+"-p99-ms")
				}
				b.ReportMetric(times.percentile("resume", 50)/times.percentile("bare", 50), "x-bare")
			})
		}
	}
}

// latencies holds samples by what they measure.
type latencies map[string][]time.Duration

// percentile is in milliseconds.
func (l latencies) percentile(name string, p int) float64 {
	sorted := slices.Sorted(slices.Values(l[name]))
	return sorted[(len(sorted)*p+99)/100-1].Seconds() * 1000
}

// await adds the time from began to the moment that a waiter reports.
func (l latencies) await(b *testing.B, name string, began time.Time, moment <-chan time.Time) {
	select {
	case at := <-moment:
		l[name] = append(l[name], at.Sub(began))
	case <-time.After(rig.Patience):
		b.Fatalf("a waiter never came to %q", name)
	}
}

func (l latencies) measure(b *testing.B, store rig.Store, transport rig.Transport) {
	g := rig.Prepare(b, rig.Options{Store: store, Transports: []rig.Transport{transport}})
	chat, users := g.Chats[0], make([]string, latencySamples)
	if chat.Platform() == "slack" {
		users = users[:latencySlackSamples]
	}
	for i := range users {
		users[i] = chat.NewUser(fmt.Sprint("p", i))
		g.Settings["COORD_PEOPLE"] += fmt.Sprintf(",p%d=%s:%s", i, chat.Platform(), users[i])
	}
	g.Serve()
	bare := latencyBareServer(b, g)

	var (
		moments [latencySamples]chan time.Time
		cards   [latencySamples]standin.Message
	)
	for i := range users {
		moments[i] = make(chan time.Time, 2)
		latencyPark(b, g, fmt.Sprint("p", i), moments[i])
		go func() {
			if latencyGet(b, fmt.Sprint(bare, "/wait/", i)) {
				moments[i] <- time.Now()
			}
		}()
		cards[i] = g.Card(fmt.Sprint("p", i, " decides"))
	}
	for i, user := range users {
		began := time.Now()
		chat.Reply(user, cards[i], "approved")
		l.await(b, "resume", began, moments[i])
		l.await(b, "grant", began, moments[i])
		chat.Await(func(m standin.Message) bool { return m.Chat == cards[i].Chat && strings.HasPrefix(m.Text, "✅") })

		began = time.Now()
		latencyGet(b, fmt.Sprint(bare, "/answer/", i))
		l.await(b, "bare", began, moments[i])
	}
	g.Kill()
}

// latencyPark makes a request, and reports when its waiter has the outcome and
// when it has the grant.
func latencyPark(b *testing.B, g *rig.Gateway, approver string, moments chan<- time.Time) {
	ctx, command := b.Context(), gate.Command{Argv: []string{"true"}, Dir: g.Dir}
	w := gate.Waiter{Client: g.Client(), Say: func(string, ...any) {}}
	r := rig.Must(w.Ask(ctx, client.ApprovalRequest{
		Title: approver + " decides", Approvers: []string{approver}, Scope: rig.Must(command.Scope())(b),
	}))(b)
	go func() {
		r, err := w.Wait(ctx, r)
		if err != nil {
			return
		}
		moments <- time.Now()
		if _, err := w.Spend(ctx, r, command); err == nil {
			moments <- time.Now()
		}
	}()
}

func latencyGet(b *testing.B, url string) bool {
	req, err := http.NewRequestWithContext(b.Context(), http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	resp, err := http.DefaultClient.Do(req)
	return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
}

// latencyBareServer is the least that could do the job, and returns its URL.
func latencyBareServer(b *testing.B, g *rig.Gateway) string {
	var write func(key string) error
	if g.Redis != nil {
		c := redis.NewClient(rig.Must(redis.ParseURL(g.Redis.URL))(b))
		b.Cleanup(func() { c.Close() })
		write = func(key string) error { return c.Set(b.Context(), "bare:"+key, "approved", 0).Err() }
	} else {
		db := rig.Must(bolt.Open(filepath.Join(b.TempDir(), "bare.db"), 0o600, nil))(b)
		b.Cleanup(func() { db.Close() })
		write = func(key string) error {
			return db.Update(func(tx *bolt.Tx) error {
				bucket, err := tx.CreateBucketIfNotExists([]byte("bare"))
				if err != nil {
					return err
				}
				return bucket.Put([]byte(key), []byte("approved"))
			})
		}
	}

	answered, mux := make([]chan struct{}, latencySamples), http.NewServeMux()
	for i := range answered {
		answered[i] = make(chan struct{})
		key := strconv.Itoa(i)
		mux.HandleFunc("/answer/"+key, func(http.ResponseWriter, *http.Request) {
			if err := write(key); err != nil {
				b.Error(err)
			}
			close(answered[i])
		})
		mux.HandleFunc("/wait/"+key, func(_ http.ResponseWriter, r *http.Request) {
			select {
			case <-answered[i]:
			case <-r.Context().Done():
			}
		})
	}
	server := httptest.NewServer(mux)
	b.Cleanup(server.Close)
	return server.URL
}
