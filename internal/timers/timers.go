// Package timers runs work at a later time, across restarts. A timer is an
// index entry, set in the same commit as the change that needs it. The package
// also has the plain waits of loops, and lengths of time as people write them.
package timers

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

const (
	stampLen  = 12                    // hex digits of Unix milliseconds
	batchSize = 256                   // timers read at a time
	sweep     = 30 * time.Second      // the longest sleep, in case a hint was missed
	retry     = time.Second           // the pause after a failure
	settle    = 50 * time.Millisecond // lets a burst of new timers cost one read
)

// Queue is a set of timers of one kind. Its value is its name.
//
// Timers are never cancelled: the work rereads the state and may find nothing
// to do. So it must be harmless to run at any time, and more than once.
type Queue string

func (q Queue) index() store.Index { return store.Index("timers").Of(string(q)) }

// Set has the queue's work run for key, at or soon after the given time.
func (q Queue) Set(tx *store.Tx, at time.Time, key string) {
	q.index().Add(tx, fmt.Sprintf("%0*x%s", stampLen, at.UnixMilli()+1, key))
}

// Run does the work of each timer that comes due, until ctx ends. The work and
// the timer's removal are one commit.
func (q Queue) Run(ctx context.Context, st *store.Store, log *slog.Logger, work func(tx *store.Tx, key string)) {
	watcher := st.Watch(string(q.index()))
	defer watcher.Stop()
	for ctx.Err() == nil {
		wait, err := q.runDue(ctx, st, work)
		if err != nil && ctx.Err() == nil {
			log.Warn("a timer failed and will be retried", "queue", q, "error", err)
			Sleep(ctx, retry)
			continue
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		case <-watcher.C:
			Sleep(ctx, settle)
		}
	}
}

// runDue runs a batch of due timers, and says how long until the next.
func (q Queue) runDue(ctx context.Context, st *store.Store, work func(*store.Tx, string)) (time.Duration, error) {
	page, failure := store.Read(ctx, st, func(tx *store.Tx) (store.Page, error) {
		return q.index().Peek(tx, store.Span{Limit: batchSize}), nil
	})
	if len(page.Members) == 0 {
		return sweep, failure
	}
	for _, member := range page.Members {
		millis, _ := strconv.ParseInt(member[:stampLen], 16, 64) // a damaged stamp is due now
		if wait := time.Until(time.UnixMilli(millis)); wait > 0 {
			return min(wait, sweep), failure
		}
		err := st.Update(ctx, func(tx *store.Tx) error {
			q.index().Remove(tx, member)
			work(tx, member[stampLen:])
			return nil
		})
		if err != nil {
			failure = err // one bad record must not hold up the timers behind it
		}
	}
	return 0, failure
}
