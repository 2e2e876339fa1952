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
