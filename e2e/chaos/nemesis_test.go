//go:build chaos

package chaos

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/coordigent/coordigent/e2e/chaos/history"
)

// A fault breaks something, and returns once that has taken effect and is mended.
type fault struct {
	kind   string
	target target
	inject func(*run, context.Context, *rand.Rand) error
}

// target is what a fault breaks. Faults with one target take turns, and those with
// different ones overlap.
type target int

const (
	gateways target = iota
	redis
	traffic
	targets
)

// nemesis spreads the faults of each target evenly over the requests.
type nemesis struct {
	run     *run
	lanes   [targets]lane
	running sync.WaitGroup
}

type lane struct {
	faults  []fault // in the seed's order
	spacing int     // requests from the start of one to the start of the next
	started int
	busy    atomic.Bool
}

func newNemesis(r *run, faults []fault, size size) *nemesis {
	n := &nemesis{run: r}
	for round := range size.rounds {
		for _, i := range dice("round", round).Perm(len(faults)) {
			l := &n.lanes[faults[i].target]
			l.faults = append(l.faults, faults[i])
			l.spacing = size.requests / (len(l.faults) + 1)
		}
	}
	return n
}

// strike starts the faults that are due by the given request.
func (n *nemesis) strike(ctx context.Context, request int) {
	for i := range n.lanes {
		l := &n.lanes[i]
		if l.started == len(l.faults) || request < (l.started+1)*l.spacing || !l.busy.CompareAndSwap(false, true) {
			continue
		}
		f := l.faults[l.started]
		rng := dice(f.kind, l.started)
		l.started++
		n.running.Go(func() {
			defer l.busy.Store(false)
			n.inject(ctx, f, rng)
		})
	}
}

func (n *nemesis) inject(ctx context.Context, f fault, rng *rand.Rand) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	from := n.run.now()
	if err := f.inject(n.run, ctx, rng); err != nil {
		n.run.trouble("%s, since %s: %v", f.kind, from, err)
		return
	}
	n.run.record(func(h *history.History) {
		h.Faults = append(h.Faults, history.Fault{Kind: f.kind, From: from, Till: n.run.now()})
	})
}

func (n *nemesis) done() bool {
	for i := range n.lanes {
		if l := &n.lanes[i]; l.started < len(l.faults) || l.busy.Load() {
			return false
		}
	}
	return true
}

// only returns the faults of the given kinds.
func only(kinds ...string) []fault {
	return slices.DeleteFunc(slices.Clone(faults), func(f fault) bool { return !slices.Contains(kinds, f.kind) })
}
