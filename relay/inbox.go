package relay

import (
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/events"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// Per recipient, in the order sent.
const (
	inboxLog   = store.Log("inbox")
	waitingLog = store.Log("inbox-waiting") // those not yet delivered
)

// queue puts a message into a recipient's inbox.
func (r *Relay) queue(tx *store.Tx, m Message, to Party) {
	inboxLog.Of(to.ID).Append(tx, string(m.ID))
	waitingLog.Of(to.ID).Append(tx, string(m.ID))
	noteHanded(tx, m, to)
	r.tellQueued(tx, m, to)
}

func (r *Relay) tellQueued(tx *store.Tx, m Message, to Party) {
	for _, observe := range r.onQueued {
		observe(tx, m, to)
	}
}

// Mailbox returns the party whose inbox an address names, if the caller may open
// it. The address "me" is the caller's own.
func (r *Relay) Mailbox(tx *store.Tx, caller people.Caller, address string) (Party, error) {
	if strings.EqualFold(address, "me") {
		if caller.Agent == "" {
			return PartyOf(caller.Person.Ref()), nil
		}
		address = caller.Agent
	}
	agent, err := r.FindAgent(tx, address)
	if err != nil {
		return Party{}, err
	}
	if !agent.Party().OpenTo(caller) {
		return Party{}, notOwner(agent, "open its inbox")
	}
	return agent.Party(), nil
}

// Inbox returns a party's latest messages, or only those still waiting, oldest
// first. Next leads to earlier ones. It marks nothing delivered.
func Inbox(tx *store.Tx, of Party, onlyWaiting bool, page Page) List[Message] {
	log := inboxLog
	if onlyWaiting {
		log = waitingLog
	}
	ids, next := newest(tx, log.Of(of.ID), page)
	slices.Reverse(ids)
	return List[Message]{messages.All(tx, ids), next}
}

// WaitingCount counts the messages that a party has not picked up.
func WaitingCount(tx *store.Tx, of Party) int { return waitingLog.Of(of.ID).Len(tx) }

// Backlog counts the messages that a party has not picked up, and says when the
// oldest of them was sent.
func Backlog(tx *store.Tx, of Party) (count int, since time.Time) {
	if count = WaitingCount(tx, of); count > 0 {
		for _, m := range messages.All(tx, store.Values(waitingLog.Of(of.ID).Peek(tx, store.Span{Limit: 1}))) {
			since = m.SentAt
		}
	}
	return count, since
}

// MarkDelivered records that a party has the given messages, and returns how
// many of them were waiting. Messages that are not for it are left alone.
func (r *Relay) MarkDelivered(tx *store.Tx, to Party, ids ...string) int {
	count, marked := 0, map[string]bool{}
	for _, m := range messages.All(tx, ids) {
		i := m.recipient(to.ID)
		if i < 0 || !m.To[i].DeliveredAt.IsZero() || m.Refusal != "" || marked[string(m.ID)] {
			continue
		}
		m.To[i].DeliveredAt = tx.Now()
		messages.Put(tx, m.ID, m)
		if count++; m.Kind != Question { // which is in no inbox
			marked[string(m.ID)] = true
		}
		events.Publish(tx, events.MessageDelivered, string(m.ID))
		for _, observe := range r.onDelivered {
			observe(tx, m)
		}
	}
	dequeue(tx, waitingLog.Of(to.ID), marked)
	return count
}

// dequeue removes the given values from a log. They are nearly always at its head.
func dequeue(tx *store.Tx, log store.Log, values map[string]bool) {
	span := store.Span{Limit: len(values) + 32}
	for left := len(values); left > 0; span.Limit *= 2 {
		entries := log.Peek(tx, span)
		if len(entries) == 0 {
			return
		}
		for _, entry := range entries {
			if values[entry.Value] {
				log.Remove(tx, entry)
				left--
			}
		}
		span.After = entries[len(entries)-1].Position
	}
}
