package audit

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	entries = store.Table[string, Entry]("audit")
	extents = store.Table[string, Extent]("audit-extent")

	batch = 500
	// sealEvery lets a burst of entries cost one commit.
	sealEvery = 250 * time.Millisecond
	sweep     = 30 * time.Second // in case a hint was missed
)

// Extent says which entries the trail has.
type Extent struct {
	Trimmed uint64 `json:"trimmed"` // those up to here are gone
	Last    Anchor `json:"last"`
}

// ExtentOf returns the trail's, not counting what has yet to be sealed.
func ExtentOf(tx *store.Tx) Extent {
	extent, _ := extents.Get(tx, "all")
	return extent
}

func key(seq uint64) string { return fmt.Sprintf("%016x", seq) }

// Seal chains all that has been recorded so far. Sealers may run side by side.
func Seal(ctx context.Context, st *store.Store) error {
	for {
		if n, err := store.Change(ctx, st, sealSome); n < batch {
			return err
		}
	}
}

func sealSome(tx *store.Tx) (int, error) {
	extent := ExtentOf(tx) // first, so that whoever seals meanwhile causes a conflict
	waiting := unsealed.Peek(tx, store.Span{Limit: batch})
	drafts.All(tx, store.Values(waiting))
	for _, draft := range waiting {
		e, found := drafts.Get(tx, draft.Value)
		if !found {
			e = Entry{At: tx.Now(), Kind: "audit.lost"} // someone has been at the store
		}
		e.Seq, e.Prev = extent.Last.Seq+1, extent.Last.Hash
		e.Hash = e.digest()
		extent.Last = Anchor{e.Seq, e.Hash}
		entries.Put(tx, key(e.Seq), e)
		extents.Put(tx, "all", extent)
		drafts.Delete(tx, draft.Value)
		unsealed.Remove(tx, draft)
	}
	return len(waiting), nil
}

// RunSealer seals entries soon after they are recorded, until ctx ends.
func RunSealer(ctx context.Context, st *store.Store, log *slog.Logger) {
	watcher := st.Watch(string(unsealed))
	defer watcher.Stop()
	for live := true; live; live = timers.Sleep(ctx, sealEvery) {
		if err := Seal(ctx, st); err != nil && ctx.Err() == nil {
			log.Warn("audit entries could not be sealed yet", "error", err)
		}
		timers.Await(ctx, watcher.C, sweep)
	}
}

// Trim removes some of the entries from before a time, says so in the trail, and
// reports whether there may be more.
func Trim(tx *store.Tx, before time.Time) (more bool) {
	extent := ExtentOf(tx)
	from, news := extent.Trimmed, false
	for _, e := range span(tx, from+1, min(from+batch, extent.Last.Seq)) {
		// One that is missing stays missed.
		if e.Seq != extent.Trimmed+1 || !e.At.Before(before) {
			break
		}
		extent.Trimmed, news = e.Seq, news || e.Kind != kindTrimmed
	}
	if !news && extent.Trimmed-from < batch { // or a quiet trail would go on trimming its own notes
		return false
	}
	for seq := from + 1; seq <= extent.Trimmed; seq++ {
		entries.Delete(tx, key(seq))
	}
	extents.Put(tx, "all", extent)
	Record(tx, Entry{Kind: kindTrimmed, Detail: map[string]string{"through": strconv.FormatUint(extent.Trimmed, 10)}})
	return extent.Trimmed-from == batch
}

// span returns those of the entries from first to last that there are.
func span(tx *store.Tx, first, last uint64) []Entry {
	var keys []string
	for seq := first; seq <= last; seq++ {
		keys = append(keys, key(seq))
	}
	return entries.All(tx, keys)
}
