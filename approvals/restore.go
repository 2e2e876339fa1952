package approvals

import (
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// restored is why a grant is void that may have been spent after its backup was made.
const restored = "the gateway was restored from a backup, and cannot tell whether the approval was used"

const restorations = store.Table[string, time.Time]("approvals-restored")

// RestoredAt returns when the store was last restored from a backup, or zero. An
// answer from before then may already have been acted on, and must decide nothing.
func RestoredAt(tx *store.Tx) time.Time {
	at, _ := restorations.Get(tx, "last")
	return at
}

// Restore takes away, from a page of the requests with the given status, whatever
// may have been used since their backup was made. It returns the next page's cursor.
func (s *Service) Restore(tx *store.Tx, at time.Time, status Status, cursor string) string {
	restorations.Put(tx, "last", at)
	page := list(tx, status, relay.Page{Cursor: cursor, Limit: 100}, func(Request) bool { return true })
	for _, r := range page.Items {
		if r.Status != Pending && !r.Grant.Open() && !r.Allowance.Open() {
			continue
		}
		if r.Restored = r.Status == Pending; r.Restored {
			r.Votes = nil // they may have counted for a run already
		}
		if r.Grant.Open() {
			r.Grant.Void = restored
		}
		if r.Allowance.Open() {
			r.Allowance.Ended = "ended with a restore"
		}
		s.save(tx, r)
	}
	return page.Next
}
