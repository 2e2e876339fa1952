package timers

import (
	"context"
	"log/slog"
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

const forgotten = Queue("forget")

// Forget deletes the record with the given key once keep has passed. It stands
// in for Redis's own expiry, which would make the record a target for eviction.
func Forget(tx *store.Tx, key string, keep time.Duration) {
	forgotten.Set(tx, tx.Now().Add(keep), key)
}

// RunForgetting does what Forget promised, until ctx ends.
func RunForgetting(ctx context.Context, st *store.Store, log *slog.Logger) {
	forgotten.Run(ctx, st, log, (*store.Tx).Delete)
}
