//go:build chaos

package chaos

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/coordigent/coordigent/e2e/chaos/cluster"
	"github.com/coordigent/coordigent/internal/standin"
)

// The kinds of fault that a mutant needs.
const (
	strandedPrimary = "Redis: cut the replicas off, then kill the primary"
	cutCalls        = "clients: cut connections after a call"
)

var faults = []fault{
	{"gateway: kill the leader", gateways, func(r *run, ctx context.Context, rng *rand.Rand) error { return r.killGateway(ctx, rng, true) }},
	{"gateway: kill another", gateways, func(r *run, ctx context.Context, rng *rand.Rand) error { return r.killGateway(ctx, rng, false) }},
	{"gateway: pause the leader until it is replaced", gateways, (*run).pauseLeader},
	{"gateway: pause any", gateways, (*run).pauseGateway},

	{"Redis: kill the primary", redis, (*run).killPrimary},
	{"Redis: pause the primary until it is replaced", redis, (*run).pausePrimary},
	{strandedPrimary, redis, (*run).strandPrimary},
	{"Redis: kill a replica", redis, (*run).killReplica},
	{"Redis: cut connections after a commit", redis, (*run).cutCommits},

	{cutCalls, traffic, (*run).cutCalls},
	{"platforms: answer 429", traffic, platformFault(standin.Fault{RetryAfter: 2 * time.Second})},
	{"platforms: answer 502", traffic, platformFault(standin.Fault{ServerError: true})},
	{"platforms: lose answers", traffic, platformFault(standin.Fault{LoseAnswer: true})},
	{"platforms: delay answers", traffic, (*run).delayAnswers},
	{"platforms: go down, and delay events", traffic, (*run).platformDown},
}

// last is the length of a fault, between one and three seconds.
func last(rng *rand.Rand) { time.Sleep(time.Second + time.Duration(rng.Int64N(int64(2*time.Second)))) }

// awaitLeader returns one of the given gateways once it leads.
func awaitLeader(ctx context.Context, among []*cluster.Gateway) (*cluster.Gateway, error) {
	var i int
	if err := cluster.Until(ctx, func() bool {
		i = slices.IndexFunc(among, func(g *cluster.Gateway) bool { return g.Leads(ctx) })
		return i >= 0
	}); err != nil {
		return nil, fmt.Errorf("no gateway took the lead: %w", err)
	}
	return among[i], nil
}

func (r *run) gatewaysBut(one *cluster.Gateway) []*cluster.Gateway {
	return slices.DeleteFunc(slices.Clone(r.gateways), func(g *cluster.Gateway) bool { return g == one })
}

func (r *run) killGateway(ctx context.Context, rng *rand.Rand, leader bool) error {
	g, err := awaitLeader(ctx, r.gateways)
	if err != nil {
		return err
	}
	if !leader {
		g = pick(rng, r.gatewaysBut(g)...)
	}
	if !g.Running() {
		return fmt.Errorf("%s has ended by itself", g.Name)
	}
	g.Kill()
	last(rng)
	return g.Serve(ctx)
}

// pauseLeader leaves a gateway to wake up in the middle of work that is no longer its own.
func (r *run) pauseLeader(ctx context.Context, _ *rand.Rand) error {
	g, err := awaitLeader(ctx, r.gateways)
	if err != nil {
		return err
	}
	g.Pause()
	defer g.Resume()
	_, err = awaitLeader(ctx, r.gatewaysBut(g))
	time.Sleep(time.Second)
	return err
}

func (r *run) pauseGateway(_ context.Context, rng *rand.Rand) error {
	g := pick(rng, r.gateways...)
	g.Pause()
	defer g.Resume()
	last(rng)
	return nil
}

// onRedis starts from a whole Redis, and waits for it to be whole again.
func (r *run) onRedis(ctx context.Context, inject func(primary *cluster.Server) error) error {
	primary, err := r.redis.AwaitWhole(ctx)
	if err == nil {
		err = inject(primary)
	}
	if err == nil {
		_, err = r.redis.AwaitWhole(ctx)
	}
	return err
}

// killPrimary brings it back as a primary, which it stays until Sentinel notices.
func (r *run) killPrimary(ctx context.Context, _ *rand.Rand) error {
	return r.onRedis(ctx, func(primary *cluster.Server) error {
		primary.Kill()
		return cmp.Or(r.redis.AwaitFailover(ctx, primary), primary.Start())
	})
}

func (r *run) pausePrimary(ctx context.Context, _ *rand.Rand) error {
	return r.onRedis(ctx, func(primary *cluster.Server) error {
		primary.Pause()
		defer primary.Resume()
		return r.redis.AwaitFailover(ctx, primary)
	})
}

// strandPrimary has the failover lose all that the primary took in its last second.
func (r *run) strandPrimary(ctx context.Context, _ *rand.Rand) error {
	return r.onRedis(ctx, func(primary *cluster.Server) error {
		for _, replica := range r.redis.Others(primary) {
			replica.Pause()
		}
		err := primary.DropReplicas(ctx)
		time.Sleep(time.Second)
		primary.Kill()
		for _, replica := range r.redis.Others(primary) {
			replica.Resume()
		}
		return cmp.Or(err, r.redis.AwaitFailover(ctx, primary), primary.Start())
	})
}

func (r *run) killReplica(ctx context.Context, rng *rand.Rand) error {
	return r.onRedis(ctx, func(primary *cluster.Server) error {
		replica := pick(rng, r.redis.Others(primary)...)
		replica.Kill()
		last(rng)
		return replica.Start()
	})
}

func (r *run) cutCommits(ctx context.Context, _ *rand.Rand) error {
	const commits = 10
	hit := 0
	return cluster.Until(ctx, func() bool {
		if primary := r.redis.Primary(ctx); primary != nil {
			hit += primary.CutGateways(ctx)
		}
		return hit >= commits
	})
}

func (r *run) cutCalls(ctx context.Context, _ *rand.Rand) error {
	r.api.cuts.Store(100)
	return cluster.Until(ctx, func() bool { return r.api.cuts.Load() == 0 })
}

// platformFault has five posts and five edits on each platform meet f.
func platformFault(f standin.Fault) func(*run, context.Context, *rand.Rand) error {
	return func(r *run, ctx context.Context, _ *rand.Rand) error {
		for _, p := range r.team.platforms() {
			for _, call := range []standin.Call{standin.CallPost, standin.CallEdit} {
				f := f
				f.Call, f.Times = call, 5
				p.Inject(f)
			}
		}
		return cluster.Until(ctx, func() bool { return r.team.slack.Unmet()+r.team.telegram.Unmet() == 0 })
	}
}

func (r *run) delayAnswers(ctx context.Context, rng *rand.Rand) error {
	release := make(chan struct{})
	defer close(release)
	err := platformFault(standin.Fault{HoldAnswer: release})(r, ctx, rng)
	last(rng)
	return err
}

func (r *run) platformDown(_ context.Context, rng *rand.Rand) error {
	p := pick(rng, r.team.platforms()...)
	p.SetDown(true)
	defer p.SetDown(false)
	last(rng)
	return nil
}
