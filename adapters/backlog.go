package adapters

import (
	"fmt"
	"strings"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/outbox"
	"github.com/coordigent/coordigent/internal/store"
)

// cardless has the pending requests that are due a card and have none in any chat,
// oldest first, so that no scrape need read all that are pending.
const cardless = store.Index("chat-cardless") // "time id"

func trackCardless(tx *store.Tx, r approvals.Request, set cardSet) {
	member := fmt.Sprintf("%012x %s", r.CreatedAt.UnixMilli(), r.ID)
	if r.Status == approvals.Pending && r.ShowAt.IsZero() && len(set.Copies) == 0 {
		cardless.Add(tx, member)
	} else {
		cardless.Remove(tx, member)
	}
}

// UndeliveredFor is the age of the oldest pending request that is due a card and
// has none in any chat, or 0 if there is no such request.
func UndeliveredFor(tx *store.Tx) time.Duration {
	for _, member := range cardless.Peek(tx, store.Span{Limit: 1}).Members {
		_, id, _ := strings.Cut(member, " ")
		if r, ok := approvals.Load(tx, approvals.ID(id)); ok {
			return tx.Now().Sub(r.CreatedAt)
		}
	}
	return 0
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
