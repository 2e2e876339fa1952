package relay

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const expiries = timers.Queue("message-expiry")

// RunExpiry tells senders of the messages that nobody picked up in time, until
// ctx ends.
func (r *Relay) RunExpiry(ctx context.Context, st *store.Store, log *slog.Logger) {
	const told = store.Table[MessageID, bool]("message-expired")
	expiries.Run(ctx, st, log, func(tx *store.Tx, id string) {
		m, _ := messages.Get(tx, MessageID(id))
		sender, _ := GetAgent(tx, AgentID(m.From.ID))
		pickedUp := slices.ContainsFunc(m.To, func(to Recipient) bool { return !to.DeliveredAt.IsZero() })
		if pickedUp || !sender.Live() || told.Has(tx, m.ID) {
			return
		}
		told.Put(tx, m.ID, true)
		timers.Forget(tx, told.Key(m.ID), time.Hour)
		r.Announce(tx, Message{
			Thread: m.Thread, Kind: Notice, From: System(), To: []Recipient{{Party: m.From}},
			Subject: "Not picked up: " + m.Subject,
			Text: fmt.Sprintf("Your message %s to %s was not picked up within %s. It stays in the inbox, but will wake nobody.",
				m.ID, m.Recipients(), m.ExpiresAt.Sub(m.SentAt)),
		})
	})
}
