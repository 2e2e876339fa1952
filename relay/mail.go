package relay

import (
	"slices"

	"github.com/coordigent/coordigent/internal/store"
)

// handAtOnce is the most messages that an agent is handed at a time, so that
// mail never floods its context.
const handAtOnce = 3

// Mail is what an agent should be handed next.
type Mail struct {
	Messages []Message // the oldest that wait
	More     int
}

// NextMail returns an agent's oldest waiting messages. It marks nothing delivered.
func NextMail(tx *store.Tx, id AgentID) Mail {
	log := waitingLog.Of(string(id))
	ids := store.Values(log.Peek(tx, store.Span{Limit: handAtOnce}))
	mail := Mail{Messages: messages.All(tx, ids)}
	if len(ids) == handAtOnce {
		mail.More = max(0, log.Len(tx)-handAtOnce)
	}
	return mail
}

// NextMailWhere is NextMail among the messages that keep accepts.
func NextMailWhere(tx *store.Tx, id AgentID, keep func(Message) bool) Mail {
	const lookAhead = 200
	waiting := messages.All(tx, store.Values(waitingLog.Of(string(id)).Peek(tx, store.Span{Limit: lookAhead})))
	waiting = slices.DeleteFunc(waiting, func(m Message) bool { return !keep(m) })
	n := min(len(waiting), handAtOnce)
	return Mail{Messages: waiting[:n], More: len(waiting) - n}
}

// HasWakingMail reports whether a decision waits for a session, or the message of a
// person who may wake it, or mail that would have woken the resident of its folder.
// Other messages wait for its next turn.
func HasWakingMail(tx *store.Tx, id AgentID) bool {
	latest := waitingLog.Of(string(id)).Peek(tx, store.Span{Reverse: true, Limit: 100})
	return slices.ContainsFunc(messages.All(tx, store.Values(latest)), func(m Message) bool {
		i := m.recipient(string(id))
		return m.Kind == Decision || i >= 0 && (m.From.Kind == PersonParty && m.fromWaker(tx, m.To[i].Party) || m.To[i].For != nil && m.Wakes(tx, m.To[i].Party))
	})
}

// WatchKeys are the names to watch for changes to an agent and to its waiting mail.
func (id AgentID) WatchKeys() []string {
	return []string{agents.Key(id), string(waitingLog.Of(string(id)))}
}
