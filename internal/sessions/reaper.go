package sessions

import (
	"context"
	"log/slog"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

const (
	reapEvery = 2 * time.Second
	// maxSilence ends a session whose process cannot be seen from here. It is
	// long, since a laptop that sleeps should keep its cards.
	maxSilence = 48 * time.Hour
)

func (s session) dead(now time.Time) bool {
	return s.Live && (s.Process.Gone() || !s.Process.Visible() && now.Sub(s.SeenAt) > maxSilence)
}

// RunReaper ends the sessions whose clients have died, until ctx ends.
func (t *Tracker) RunReaper(ctx context.Context, st *store.Store, log *slog.Logger) {
	for timers.Sleep(ctx, reapEvery) {
		// While the store is down there is nothing to do but look again.
		all, _ := store.Read(ctx, st, func(tx *store.Tx) ([]session, error) {
			return sessions.All(tx, live.Peek(tx, store.Span{}).Members), nil
		})
		for _, s := range all {
			if !s.dead(time.Now()) {
				continue
			}
			err := st.Update(ctx, func(tx *store.Tx) error {
				if s, _ := sessions.Get(tx, s.Agent); s.dead(tx.Now()) {
					agent, _ := relay.GetAgent(tx, s.Agent)
					t.finish(tx, agent, s.Keep)
					tx.OnCommit(func() { log.Info("a session's client is gone", "agent", agent.Party().String()) })
				}
				return nil
			})
			if err != nil && ctx.Err() == nil {
				log.Warn("a dead session could not be ended", "error", err)
			}
		}
	}
}
