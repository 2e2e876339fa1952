// Package relay carries messages between agents and people. It owns agents and
// their addresses, threads, inboxes, access rules, limits and budgets, and knows
// nothing of approvals, chat or HTTP.
//
// Its operations are functions of a transaction, so that a caller can make a
// message part of a larger commit. One that refuses has written nothing, unless
// it says otherwise.
//
// It is not for use outside this module.
package relay

import (
	"time"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// Config holds the relay's settings.
type Config struct {
	Org        string // the {org} in {org}-{username}
	MaxChars   int
	Rate       Rate
	MaxHops    int
	InboxDepth int           // the most messages that may wait for an agent; 0 is no limit
	TTL        time.Duration // how long an agent's message is valid
}

// Relay applies the rules. Register observers before it is used; each runs
// inside the transaction that it reports.
type Relay struct {
	config      Config
	onSent      []func(*store.Tx, Message)
	onDelivered []func(*store.Tx, Message)
	onEnded     []func(*store.Tx, Agent)
	onQueued    []func(*store.Tx, Message, Party)
	onPaused    []func(*store.Tx)
	keepers     []Keeper
}

// New returns a relay.
func New(config Config) *Relay { return &Relay{config: config} }

// OnSent has fn told of each new message.
func (r *Relay) OnSent(fn func(*store.Tx, Message)) { r.onSent = append(r.onSent, fn) }

// OnQueued has fn told of each message that starts to wait in an inbox.
func (r *Relay) OnQueued(fn func(*store.Tx, Message, Party)) { r.onQueued = append(r.onQueued, fn) }

// OnDelivered has fn told each time a recipient picks a message up.
func (r *Relay) OnDelivered(fn func(*store.Tx, Message)) { r.onDelivered = append(r.onDelivered, fn) }

// OnEnded has fn told of each agent that ends.
func (r *Relay) OnEnded(fn func(*store.Tx, Agent)) { r.onEnded = append(r.onEnded, fn) }

// PartyKind is what sort of thing sends or receives a message.
type PartyKind string

// The kinds of party.
const (
	AgentParty  PartyKind = "agent"
	PersonParty PartyKind = "person"
	SystemParty PartyKind = "system"
)

// Party is a sender or a recipient, as it was named at the time.
type Party struct {
	Kind      PartyKind `json:"kind"`
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Namespace string    `json:"namespace,omitempty"`
	Owner     people.ID `json:"owner,omitempty"` // a person is their own
}

// System is the gateway, when it speaks for itself.
func System() Party { return Party{Kind: SystemParty, ID: "system", Name: "coordigent"} }

// PartyOf returns a person as a party.
func PartyOf(p people.Ref) Party {
	return Party{Kind: PersonParty, ID: string(p.ID), Name: p.Name, Owner: p.ID}
}

// String is how to name the party in an address.
func (p Party) String() string {
	if p.Kind == AgentParty {
		return p.Namespace + "/" + p.Name
	}
	return p.Name
}

// Address names the party beyond doubt: an agent's subject, or "@" and a name.
func (p Party) Address() string {
	if p.Kind == AgentParty {
		return subjectPrefix + p.Namespace + "." + p.ID
	}
	return "@" + p.Name
}

// OpenTo reports whether the caller may see and handle what is p's: an agent
// only its own, and a person their own and their agents'.
func (p Party) OpenTo(caller people.Caller) bool {
	if caller.Agent != "" {
		return p.ID == caller.Agent
	}
	return p.Owner != "" && p.Owner == caller.Person.ID
}

// Self returns the party that the caller speaks as.
func Self(tx *store.Tx, caller people.Caller) (Party, error) {
	if caller.Agent == "" {
		return PartyOf(caller.Person.Ref()), nil
	}
	agent, _ := GetAgent(tx, AgentID(caller.Agent))
	return agent.Party(), agent.RequireLive()
}

// Page asks for part of a list.
type Page struct {
	Cursor string // the Next of the part before
	Limit  int
}

// List is part of a list. Next is empty on the last part.
type List[T any] struct {
	Items []T
	Next  string
}

// newest reads a page of a log, from its end backwards.
func newest(tx *store.Tx, log store.Log, page Page) (values []string, next string) {
	entries := log.Peek(tx, store.Span{Reverse: true, After: page.Cursor, Limit: page.Limit + 1})
	if len(entries) > page.Limit {
		entries = entries[:page.Limit]
		next = entries[len(entries)-1].Position
	}
	return store.Values(entries), next
}
