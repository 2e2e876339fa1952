package adapters

import (
	"context"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

const reviewHint = "chat-review"

// askForReview has the pending cards looked over, by whichever gateway leads.
func askForReview(tx *store.Tx) { tx.Hint(reviewHint) }

// runReviews places all pending requests anew at the start, and after whatever
// can change where cards belong: a pairing, a chat that moved or got stuck.
func (h *Hub) runReviews(ctx context.Context) {
	asked := h.Store.Watch(reviewHint)
	defer asked.Stop()
	for {
		page := relay.Page{Limit: 50}
		for {
			next, err := store.Change(ctx, h.Store, func(tx *store.Tx) (string, error) {
				list := approvals.AllPending(tx, page)
				for _, r := range list.Items {
					h.place(tx, r)
				}
				return list.Next, nil
			})
			if err != nil && timers.Sleep(ctx, time.Second) {
				continue
			}
			if page.Cursor = next; next == "" {
				break
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-asked.C:
		}
	}
}
