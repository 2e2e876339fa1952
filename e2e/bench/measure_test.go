//go:build bench

package bench_test

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// senders is how many calls are under way at once.
const senders = 64

// text is what each message says.
var text = strings.Repeat("The build is green. ", 10)

// pooled keeps a connection for each sender.
var pooled = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * senders}}

// samples are figures of one kind.
type samples []float64

func (s samples) percentile(p int) float64 {
	return slices.Sorted(slices.Values(s))[(len(s)*p+99)/100-1]
}

func (s samples) median() float64 { return s.percentile(50) }

// inTurn takes a sample of each in each round, and starts each round with another.
func inTurn(rounds int, each ...func(round int) float64) []samples {
	all := make([]samples, len(each))
	for round := range rounds {
		for turn := range each {
			i := (round + turn) % len(each)
			all[i] = append(all[i], each[i](round))
		}
	}
	return all
}

func msSince(began time.Time) float64 { return time.Since(began).Seconds() * 1000 }

// timed makes a sample, in milliseconds, of how long work takes.
func timed(b *testing.B, work func(round int) error) func(int) float64 {
	return func(round int) float64 {
		began := time.Now()
		must(b, work(round))
		return msSince(began)
	}
}

// together shares n pieces of work among the senders, and returns how many they did a second.
func together(b *testing.B, n int, work func(sender, i int) error) float64 {
	var (
		group errgroup.Group
		next  atomic.Int64
	)
	began := time.Now()
	for sender := range senders {
		group.Go(func() (err error) {
			for i := int(next.Add(1)); i <= n && err == nil; i = int(next.Add(1)) {
				err = work(sender, i-1)
			}
			return err
		})
	}
	must(b, group.Wait())
	return float64(n) / time.Since(began).Seconds()
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// only drops a call's result.
func only[T any](_ T, err error) error { return err }

// prepare sets up a gateway whose limits leave room for the load.
func prepare(b *testing.B, store rig.Store, transports ...rig.Transport) *rig.Gateway {
	return rig.Prepare(b, rig.Options{Store: store, Transports: transports, Settings: map[string]string{
		"COORD_MESSAGE_RATE": "off", "COORD_MAX_HOPS": "1000000", "COORD_INBOX_DEPTH": "1000000", "COORD_MAX_PENDING": "1000000", "COORD_MAX_WAITERS": "1000000",
	}})
}

func connect(g *rig.Gateway, token string) *client.Client {
	return rig.Must(client.New(client.Config{URL: g.URL, Token: token, HTTPClient: pooled}))(g.TB)
}

// newAgent registers an agent, and returns a client with its own token.
func newAgent(g *rig.Gateway, name string) (client.Agent, *client.Client) {
	agent := rig.Must(g.Client().CreateAgent(g.TB.Context(), client.NewAgent{Name: name, Namespace: "shop"}))(g.TB)
	return agent, connect(g, g.NewToken(client.NewToken{Agent: agent.ID}))
}

// park has a hundred agents leave n requests pending, for a person who has no chat.
func park(b *testing.B, g *rig.Gateway, n int) (ids []string) {
	g.Run("people", "add", "away")
	agents := make([]*client.Client, 100)
	for i := range agents {
		_, agents[i] = newAgent(g, fmt.Sprint("parked", i))
	}
	ids = make([]string, n)
	together(b, n, func(_, i int) error {
		r, err := agents[i%len(agents)].RequestApproval(b.Context(), client.ApprovalRequest{
			Title: "Migrate", Approvers: []string{"away"}, Scope: client.Scope{Action: fmt.Sprint("./migrate.sh ", i)},
		})
		ids[i] = r.ID
		return err
	})
	return ids
}

func build(b *testing.B, pkg string) string {
	program := filepath.Join(b.TempDir(), filepath.Base(pkg))
	must(b, rig.Build(program, pkg))
	return program
}

// floor is the least server that could do the job.
type floor struct {
	*rig.Process

	url string
}

// startFloor starts one on the gateway's Redis, or else on a file.
func startFloor(b *testing.B, g *rig.Gateway) floor {
	addr, store := rig.FreeAddr(b), filepath.Join(b.TempDir(), "floor.db")
	if g.Redis != nil {
		store = g.Redis.URL
	}
	p := rig.Spawn(b, g.Command(build(b, "./testdata/floor"), addr, store))
	p.Says("listening")
	return floor{p, "http://" + addr}
}

// waiting counts the long polls that it has ever been sent.
func (f floor) waiting(b *testing.B) (n int) {
	resp := rig.Must(pooled.Get(f.url + "/waiting"))(b) //nolint:bodyclose // on the next line
	defer resp.Body.Close()
	must(b, only(fmt.Fscan(resp.Body, &n)))
	return n
}

func (f floor) call(path, body string) error {
	return drain(pooled.Post(f.url+path, "application/json", strings.NewReader(body)))
}

func drain(resp *http.Response, err error) error {
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", resp.Request.URL.Path, resp.Status)
	}
	return only(io.Copy(io.Discard, resp.Body))
}
