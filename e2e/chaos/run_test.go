//go:build chaos

package chaos

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/chaos/cluster"
	"github.com/coordigent/coordigent/e2e/chaos/history"
	"github.com/coordigent/coordigent/e2e/rig"
)

const (
	gatewayCount = 3
	// agents is how many requests are under way at once.
	agents = 48
	// maxExtra bounds the requests that are added to keep the last faults under load.
	maxExtra = 50_000
	// patience bounds one request, one fault, or one step of the ending.
	patience = 3 * time.Minute
)

// size is how much a run does.
type size struct{ requests, rounds int }

// run is one chaos run.
type run struct {
	binary   string
	redis    *cluster.Redis
	gateways []*cluster.Gateway
	api      *balancer
	team     *team
	screens  *screens
	admin    string // the token of the agents' owner, who approves nothing
	agents   []agent
	began    time.Time

	mu      sync.Mutex // guards history, and the Ops of its requests
	history history.History
	tickets []*ticket
}

// agent is a resident, and its token.
type agent struct{ id, token string }

// play makes a run on a coord with the given patches, and returns its history.
func play(t *testing.T, size size, faults []fault, patches ...cluster.Patch) *history.History {
	logs := t.ArtifactDir()
	r := &run{binary: cluster.Build(t, slices.Concat(fasterPace, patches)...), admin: rand.Text() + rand.Text(), began: time.Now()}
	r.history.Seed = *seed
	r.redis, r.team = cluster.StartRedis(t, logs), newTeam(t)
	r.screens = watchScreens(r)

	settings := r.team.settings()
	maps.Copy(settings, map[string]string{
		"COORD_REDIS_URL": r.redis.URL(), "COORD_ADMIN_TOKEN": r.admin, "COORD_MESSAGE_RATE": "off", "GOGC": "400",
	})
	r.gateways = cluster.StartGateways(t, logs, r.binary, gatewayCount, settings)
	r.api = newBalancer(t, r.gateways)
	for _, p := range r.team.members {
		p.token = r.newToken(t, client.NewToken{Person: p.name})
	}
	for i := range agents {
		r.agents = append(r.agents, r.newAgent(t, fmt.Sprint("agent-", i)))
	}

	streams := r.openStreams(t)
	r.load(t, size, faults, streams)
	t.Logf("the load ended after %s", r.now().Round(time.Second))
	r.finish(t, streams)

	r.mu.Lock()
	defer r.mu.Unlock()
	if err := os.WriteFile(filepath.Join(logs, "history.json"), rig.Must(json.Marshal(&r.history))(t), 0o600); err != nil {
		t.Fatal(err)
	}
	return &r.history
}

// load makes the requests and sends the messages, in step with the faults.
func (r *run) load(t *testing.T, size size, faults []fault, streams []*stream) {
	var (
		ctx     = t.Context()
		next    = make(chan int)
		nemesis = newNemesis(r, faults, size)
		working sync.WaitGroup
	)
	for _, a := range r.agents {
		working.Go(func() {
			for n := range next {
				r.request(ctx, a, n)
			}
		})
	}
	for _, s := range streams {
		working.Go(func() { s.flow(ctx) })
	}
	// Some faults need traffic to take effect, so it goes on until the last has.
	for n := 0; (n < size.requests || !nemesis.done() && n < size.requests+maxExtra) && !r.troubled(); n++ {
		nemesis.strike(ctx, n)
		streams[n%len(streams)].prompt(n / len(streams))
		next <- n
		if n > 0 && n%1000 == 0 {
			t.Logf("%d requests after %s", n, r.now().Round(time.Second))
		}
	}
	close(next)
	for _, s := range streams {
		close(s.due)
	}
	working.Wait()
	if nemesis.running.Wait(); !nemesis.done() && !r.troubled() {
		r.trouble("the requests ran out before the faults")
	}
}

func (r *run) newToken(t *testing.T, want client.NewToken) string {
	return rig.Must(change(rig.Context(t), r.api, r.admin, func(ctx context.Context, c *client.Client) (client.Token, error) {
		return c.CreateToken(ctx, want)
	}))(t).Token
}

func (r *run) newAgent(t *testing.T, name string) agent {
	id := rig.Must(change(rig.Context(t), r.api, r.admin, func(ctx context.Context, c *client.Client) (client.Agent, error) {
		return c.CreateAgent(ctx, client.NewAgent{Name: name})
	}))(t).ID
	return agent{id, r.newToken(t, client.NewToken{Agent: id})}
}

// dice returns the random numbers of one part of the run, which depend only on the seed.
func dice(part string, n int) *mathrand.Rand {
	var key [32]byte
	copy(key[:], fmt.Sprintf("%x %x %s", *seed, n, part))
	return mathrand.New(mathrand.NewChaCha8(key))
}

func pick[T any](rng *mathrand.Rand, among ...T) T { return among[rng.IntN(len(among))] }

func (r *run) now() time.Duration { return time.Since(r.began) }

func (r *run) record(change func(*history.History)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.history)
}

// trouble fails the run, and ends its load.
func (r *run) trouble(format string, args ...any) {
	text := fmt.Sprintf("at %s: ", r.now().Round(time.Millisecond)) + fmt.Sprintf(format, args...)
	r.record(func(h *history.History) { h.Trouble = append(h.Trouble, text) })
}

func (r *run) troubled() (is bool) {
	r.record(func(h *history.History) { is = len(h.Trouble) > 0 })
	return is
}
