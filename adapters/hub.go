package adapters

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/outbox"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// Config is what a Hub is made of.
type Config struct {
	Store     *store.Store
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
	// SharedChat gets every card. If empty, each approver's private chat does.
	SharedChat string
}

// Hub joins the platforms to the approvals and the relay.
type Hub struct {
	Config

	started    time.Time
	lines      []*line
	dispatcher *outbox.Dispatcher[work]
	review     chan struct{} // asks for the pending cards to be looked over
}

// New returns a hub that observes the relay and the approvals from now on.
func New(config Config) *Hub {
	h := &Hub{Config: config, started: time.Now(), review: make(chan struct{}, 1)}
	for _, connection := range config.Platforms {
		h.lines = append(h.lines, &line{Connection: connection, hub: h})
	}
	h.dispatcher = outbox.NewDispatcher(h.Store, sender{h}, h.Log)
	h.Approvals.OnChange(h.requestChanged)
	h.Approvals.HoldExpiryWhile(h.mayHaveUnreadReply)
	h.Relay.OnSent(h.messageSent)
	h.Relay.OnDelivered(messageDelivered)
	return h
}

// Run listens to the platforms and posts to them, until ctx ends.
func (h *Hub) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, l := range h.lines {
		running.Go(func() { l.Platform.Listen(ctx, l) })
	}
	running.Go(func() { h.dispatcher.Run(ctx) })
	running.Go(func() { h.runReviews(ctx) })
	running.Wait()
}

// chatKey names a chat among those of all platforms: "platform/account/id".
type chatKey string

func (k chatKey) id() string { return string(k[strings.LastIndexByte(string(k), '/')+1:]) }

// message names one message of the chat.
func (k chatKey) message(id MessageID) string { return string(k) + "/" + string(id) }

// String names the chat for people.
func (k chatKey) String() string {
	platform, _, _ := strings.Cut(string(k), "/")
	return title(platform) + " chat " + k.id()
}

func title(platform string) string { return strings.ToUpper(platform[:1]) + platform[1:] }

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
