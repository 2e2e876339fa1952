package adapters

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/lease"
	"github.com/coordigent/coordigent/internal/outbox"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// Config is what a Hub is made of.
type Config struct {
	Store     *store.Store
	Team      *people.Team
	Relay     *relay.Relay
	Approvals *approvals.Service
	Runs      *runs.Service
	Platforms []Connection
	// Mirror lists the namespaces, or "*", whose threads go to the shared chats.
	Mirror []string
	Log    *slog.Logger
}

// Connection is a platform and how the gateway uses it.
type Connection struct {
	Platform Platform
	// SharedChat gets every card that has no channel. If empty, each approver's private chat does.
	SharedChat string
}

// Hub joins the platforms to the approvals and the relay.
type Hub struct {
	Config

	lines   []*line
	leading atomic.Pointer[leadership] // nil outside Lead
}

// leadership is what a Hub has only while its gateway leads.
type leadership struct {
	began      time.Time
	dispatcher *outbox.Dispatcher[work]
}

// New returns a hub that observes the relay and the approvals from now on.
func New(config Config) *Hub {
	h := &Hub{Config: config}
	for _, connection := range config.Platforms {
		h.lines = append(h.lines, &line{Connection: connection, hub: h, changed: make(chan struct{}, 1)})
	}
	h.Approvals.OnChange(h.requestChanged, func(r approvals.Request) string { return cardSets.Key(r.ID) })
	h.Approvals.HoldExpiryWhile(h.mayHaveUnreadReply)
	h.observeTeam()
	h.Relay.OnSent(h.messageSent)
	h.Relay.OnDelivered(messageDelivered)
	return h
}

// Receive takes the platforms' webhooks, as every gateway does, from now until
// ctx ends. wait returns once the last has been handled.
func (h *Hub) Receive(ctx context.Context) (wait func()) {
	var running sync.WaitGroup
	for _, l := range h.lines {
		running.Go(l.Platform.Receive(ctx, l))
	}
	return running.Wait
}

// Lead listens to the platforms and posts to them, as one gateway at a time may,
// until ctx ends. Each term starts as after a gap: not caught up.
func (h *Hub) Lead(ctx context.Context, term *lease.Term) {
	dispatcher := outbox.NewDispatcher(h.Store, term, sender{h}, h.Log)
	h.leading.Store(&leadership{time.Now(), dispatcher})
	defer h.leading.Store(nil)
	var running sync.WaitGroup
	for _, l := range h.lines {
		running.Go(func() {
			l.Platform.Listen(ctx, l)
			l.setState(lineState{})
		})
		running.Go(func() { l.shareState(ctx) })
	}
	running.Go(func() { dispatcher.Run(ctx) })
	running.Go(func() { h.runReviews(ctx) })
	running.Wait()
}

// lineOf returns the platform that serves a chat, or nil if none does now.
func (h *Hub) lineOf(chat chatKey) *line {
	for _, l := range h.lines {
		if l.chat(chat.id()) == chat {
			return l
		}
	}
	return nil
}

// privateChats returns a person's private chat on each platform in use.
func (h *Hub) privateChats(person people.Person) []chatKey {
	var chats []chatKey
	for _, l := range h.lines {
		chats = append(chats, l.privateChats(person)...)
	}
	return chats
}
