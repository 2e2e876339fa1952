package claims

import (
	"context"
	"log/slog"
	"strings"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// RunLapses removes the claims whose time is over, until ctx ends.
func RunLapses(ctx context.Context, st *store.Store, log *slog.Logger) {
	lapses.Run(ctx, st, log, func(tx *store.Tx, key string) {
		id, path, _ := strings.Cut(key, " ")
		agent, _ := relay.GetAgent(tx, relay.AgentID(id))
		if c, ok := find(tx, agent.Namespace, agent.ID, path); ok && c.lapsed(tx) {
			drop(tx, agent, c)
			changed(tx, agent)
		} else if ok {
			lapses.Set(tx, c.Until, key)
		}
	})
}
