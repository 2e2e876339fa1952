package relay

import (
	"github.com/coordigent/coordigent/internal/events"
	"github.com/coordigent/coordigent/internal/store"
)

// Announce puts a private message on a thread for the gateway. No limit, rule or
// budget applies. Only Thread, Kind, From, To, Subject and Text of m are read. A
// recipient with a DeliveredAt knows already, and gets nothing in its inbox.
func (r *Relay) Announce(tx *store.Tx, m Message) Message {
	thread, _ := threads.Get(tx, m.Thread)
	return r.post(tx, thread, Message{Kind: m.Kind, From: m.From, To: m.To, Subject: m.Subject, Text: m.Text, Private: true})
}

// post stores a message that has passed every check.
func (r *Relay) post(tx *store.Tx, thread Thread, m Message) Message {
	m.ID, m.Thread, m.Ref, m.SentAt = MessageID(newID()), thread.ID, thread.Ref, tx.Now()
	messages.Put(tx, m.ID, m)
	oldMessages.Note(tx, string(m.ID))
	join(tx, thread, m.parties())
	threadLog.Of(string(thread.ID)).Append(tx, string(m.ID))
	for _, viewer := range m.viewers() {
		traffic.Of(viewer).Append(tx, string(m.ID))
	}
	if m.Kind != Question {
		for _, to := range m.To {
			if to.DeliveredAt.IsZero() {
				r.queue(tx, m, to.Party)
			}
		}
	}
	if !m.ExpiresAt.IsZero() {
		expiries.Set(tx, m.ExpiresAt, string(m.ID))
	}
	events.Publish(tx, events.MessageSent, string(m.ID))
	for _, observe := range r.onSent {
		observe(tx, m)
	}
	return m
}
