package api

import (
	"context"
	"sync"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/timers"
)

// Waiters counts, for each token, the waits and streams that this gateway holds open.
type Waiters struct {
	mu   sync.Mutex
	open map[string]int // by the token's hash
}

// enter takes one of a token's places, until leave is called.
func (w *Waiters) enter(token string, limit int) (leave func(), err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open[token] >= limit {
		refusal := fault.New(fault.RateLimited, "too_many_waiters",
			"this token has %d waits and event streams open, which is the limit (COORD_MAX_WAITERS); close some, or use another token", limit)
		refusal.RetryAfter = time.Second
		return nil, refusal
	}
	if w.open == nil {
		w.open = map[string]int{}
	}
	w.open[token]++
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.open[token]--; w.open[token] == 0 {
			delete(w.open, token)
		}
	}, nil
}

// Drain returns once none is open, or ctx ends. The HTTP server's own shutdown does not
// wait for those that are detached from it.
func (w *Waiters) Drain(ctx context.Context) {
	for w.Count() > 0 && timers.Sleep(ctx, 5*time.Millisecond) {
		continue
	}
}

// Count returns how many are open, of all tokens.
func (w *Waiters) Count() (n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, open := range w.open {
		n += open
	}
	return n
}
