// Package retention removes what is old, so that a store under steady load stops
// growing. It knows nothing of what it removes.
//
// Whatever will one day go is noted as it is made. The notes are in order of age,
// so a sweep reads only those that are due, and a change of the setting counts for
// all that is already stored.
package retention

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	notes    = store.Log("retention")      // "time kind id"
	attached = store.Index("retention-of") // per record: the keys that go with it

	batch = 50
)

// Kind is a kind of thing that is removed in time. Its value is one word.
type Kind string

// Note has the kind's Remover called for id once it is old.
func (k Kind) Note(tx *store.Tx, id string) {
	notes.Append(tx, fmt.Sprintf("%d %s %s", tx.Now().UnixMilli(), k, id))
}

// Remover removes something that was noted before cutOff, or reports that it is
// still needed, and is then called again when the same time has passed once more.
// What it is called for may be gone already.
type Remover func(tx *store.Tx, id string, cutOff time.Time) (needed bool)

// Attach has the record key go when Delete takes the record parent.
func Attach(tx *store.Tx, parent, key string) { attached.Of(parent).Add(tx, key) }

// Delete removes a record, and those attached to it.
func Delete(tx *store.Tx, key string) {
	tx.Delete(key)
	for _, child := range attached.Of(key).Range(tx, store.Span{}).Members {
		tx.Delete(child)
		attached.Of(key).Remove(tx, child)
	}
}

// Step removes some of what is from before cutOff, and reports whether there may
// be more.
type Step func(tx *store.Tx, cutOff time.Time) (more bool)

// Sweep is the Step that follows the notes.
func Sweep(removers map[Kind]Remover) Step {
	return func(tx *store.Tx, cutOff time.Time) bool {
		due := notes.Peek(tx, store.Span{Limit: batch})
		for _, note := range due {
			stamp, rest, _ := strings.Cut(note.Value, " ")
			kind, id, _ := strings.Cut(rest, " ")
			if millis, _ := strconv.ParseInt(stamp, 10, 64); !time.UnixMilli(millis).Before(cutOff) {
				return false
			}
			notes.Remove(tx, note)
			// A kind that is unknown here is a newer replica's.
			if remove, known := removers[Kind(kind)]; !known || remove(tx, id, cutOff) {
				Kind(kind).Note(tx, id)
			}
		}
		return len(due) == batch
	}
}

// Run takes step for whatever is older than keep, until ctx ends. A keep of 0 is
// for ever.
func Run(ctx context.Context, st *store.Store, log *slog.Logger, keep time.Duration, step Step) {
	every := min(keep/4, time.Minute)
	for pause := every; keep > 0 && timers.Sleep(ctx, pause); {
		more, err := store.Change(ctx, st, func(tx *store.Tx) (bool, error) { return step(tx, tx.Now().Add(-keep)), nil })
		if err != nil && ctx.Err() == nil {
			log.Warn("old records could not be removed", "error", err)
		}
		if pause = every; more {
			pause = 0
		}
	}
}
