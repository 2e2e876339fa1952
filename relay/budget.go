package relay

import (
	"fmt"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// handing is the last message put in an agent's inbox. It counts from then and
// not from its delivery, since an agent can read its mail without saying so.
type handing struct {
	Message MessageID `json:"message"`
	Hop     int       `json:"hop,omitempty"`
	LastHop int       `json:"last_hop,omitempty"`
	At      time.Time `json:"at"`
}

// These are written without being read, so that many can write to one agent at
// once. Their versions tell which came last.
const (
	handed      = store.Table[string, handing]("handed")        // per agent, and per party and thread
	freshStarts = store.Table[string, time.Time]("fresh-start") // per agent: when a person last acted
	deadLetters = store.Log("dead-letters")                     // per owner
)

func onThread(party string, thread ThreadID) string { return party + "/" + string(thread) }

func noteHanded(tx *store.Tx, m Message, to Party) {
	if m.From.Kind == SystemParty {
		return // a notice neither lengthens a chain nor ends it
	}
	h := handing{m.ID, m.Hop, m.LastHop, m.SentAt}
	handed.Put(tx, onThread(to.ID, m.Thread), h)
	if to.Kind != AgentParty {
		return
	}
	handed.Put(tx, to.ID, h)
	if m.From.Kind == PersonParty {
		freshStarts.Put(tx, to.ID, m.SentAt)
	}
}

func lastHanded(tx *store.Tx, to Party, thread ThreadID) Message {
	h, ok := handed.Get(tx, onThread(to.ID, thread))
	if !ok {
		return Message{}
	}
	m, _ := messages.Get(tx, h.Message)
	return m
}

// spendHop places a message between agents in its chain. The chain is the longer
// of the one on its thread and the one the sender was last handed, unless a
// person has acted since.
func (r *Relay) spendHop(tx *store.Tx, s sending, m *Message) error {
	// In a coding client's shell, it is not the owner who types --as.
	if s.caller.OnBehalf && s.caller.Shell == "" {
		freshStarts.Put(tx, s.from.ID, tx.Now())
		m.Hop, m.LastHop = 1, s.MaxHops
		return nil
	}
	m.Hop, m.LastHop = r.chainOf(tx, s)
	if s.MaxHops > 0 {
		m.LastHop = lower(m.LastHop, m.Hop+s.MaxHops)
	}
	m.Hop++
	limit := lower(r.config.MaxHops, m.LastHop)
	if m.Hop <= limit {
		m.ExpiresAt = tx.Now().Add(r.config.TTL)
		return nil
	}

	m.ID, m.SentAt = MessageID(newID()), tx.Now()
	if s.Thread != "" {
		m.Thread = s.thread.ID
	}
	m.Refusal = fmt.Sprintf("it would be hop %d of a chain of agents, and the limit is %d", m.Hop, limit)
	messages.Put(tx, m.ID, *m)
	oldMessages.Note(tx, string(m.ID))
	deadLetters.Of(string(s.from.Owner)).Append(tx, string(m.ID))
	tx.KeepOnError()
	return fault.New(fault.Forbidden, "hop_limit",
		"the message was not sent: %s. It is kept as a dead letter (`coord message dead`). Write to your owner (--to owner): a person's message starts a fresh budget",
		m.Refusal)
}

// chainOf returns how long the sender's chain is, and where it must end.
func (r *Relay) chainOf(tx *store.Tx, s sending) (hop, last int) {
	// A run that answers a question has been handed nothing else.
	if s.caller.Question != "" {
		question, _ := messages.Get(tx, MessageID(s.caller.Question))
		return question.Hop, question.LastHop
	}
	sender, keys := s.from.ID, []string{s.from.ID}
	if s.Thread != "" {
		keys = append(keys, onThread(sender, s.thread.ID))
	}
	tx.Prefetch(freshStarts.Key(sender), handed.Key(sender), handed.Key(keys[len(keys)-1]))
	for _, key := range keys {
		h, _ := handed.Get(tx, key)
		lapsed := key == sender && tx.Now().Sub(h.At) >= r.config.TTL
		if !lapsed && handed.Version(tx, key) > freshStarts.Version(tx, sender) {
			hop, last = max(hop, h.Hop), lower(last, h.LastHop)
		}
	}
	return hop, last
}

// lower returns the lower of two limits, where 0 is none.
func lower(a, b int) int {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// DeadLetters lists the refused messages of the caller's agents, newest first.
func DeadLetters(tx *store.Tx, caller people.Caller, page Page) List[Message] {
	return newestVisible(tx, caller, deadLetters.Of(string(caller.Person.ID)), page)
}

// Prompted records that a person has prompted an agent, which starts a fresh
// hop budget.
func Prompted(tx *store.Tx, id AgentID) { freshStarts.Put(tx, string(id), tx.Now()) }

// LastPrompted is when a person last prompted an agent or wrote to it.
func LastPrompted(tx *store.Tx, id AgentID) time.Time {
	at, _ := freshStarts.Get(tx, string(id))
	return at
}
