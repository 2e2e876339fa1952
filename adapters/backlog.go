package adapters

import (
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/outbox"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// UndeliveredFor is the age of the oldest pending request that is due a card and
// has none in any chat, or 0 if there is no such request.
func UndeliveredFor(tx *store.Tx) (age time.Duration) {
	for page := (relay.Page{Limit: 1000}); ; {
		list := approvals.AllPending(tx, page)
		keys := make([]string, len(list.Items))
		for i, r := range list.Items {
			keys[i] = cardSets.Key(r.ID)
		}
		tx.Prefetch(keys...)
		for _, r := range list.Items {
			if set, _ := cardSets.Get(tx, r.ID); r.ShowAt.IsZero() && len(set.Copies) == 0 {
				age = max(age, tx.Now().Sub(r.CreatedAt))
			}
		}
		if page.Cursor = list.Next; list.Next == "" {
			return age
		}
	}
}

// QueuedFor is how long the oldest post or edit has waited, or 0 if none does.
// Those of a bot that is no longer set up do not count, since they never leave.
func (h *Hub) QueuedFor(tx *store.Tx) (age time.Duration) {
	for _, chat := range outbox.Chats(tx) {
		if h.lineOf(chatKey(chat)) != nil {
			age = max(age, outbox.Age[work](tx, chat))
		}
	}
	return age
}
