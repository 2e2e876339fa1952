// Package telegramsim is a Telegram Bot API on loopback, with one bot and any
// number of people, for the demo and the tests.
//
// It enforces Telegram's documented limits, but repeats webhooks after
// milliseconds where Telegram takes seconds. Methods that act for people panic
// when given a user, chat or button that does not exist. It is not for use
// outside this module.
package telegramsim

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coordigent/coordigent/internal/standin"
)

// Options says how a Server is used.
type Options struct {
	// Webhook makes Settings ask for a webhook instead of long polling.
	Webhook bool
	// Speedup lets the bot call that many times as often as Telegram does. 0 is 1.
	Speedup int
}

// Server is the Bot API and the chats behind it.
type Server struct {
	standin.Faults

	url        string
	secret     string        // for Settings; "" to poll
	speedup    time.Duration // what the spans of the rates are divided by
	http       *http.Server
	client     *http.Client
	transcript standin.Transcript
	stop       context.CancelFunc
	tasks      sync.WaitGroup

	mu      sync.Mutex
	changed chan struct{} // closed and replaced when a poll or a delivery may have work
	down    bool
	serial  int64 // the last number given to a user, a group, a bot or a tap
	bot     *bot
	users   map[string]user
	chats   map[string]*chat
}

// bot is all that Telegram keeps for one token.
type bot struct {
	user
	token   string
	queue   []*pending
	last    *pending // what Redeliver repeats
	nextID  int64
	allowed []string
	polls   int // how many have come; only the latest may go on
	webhook webhook
	taps    map[string]*tap
	shown   window // calls that count towards the overall rate
}

var _ standin.Server = (*Server)(nil)

// New starts a server on a free loopback port.
func New(options Options) (*Server, error) {
	ctx, stop := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		stop()
		return nil, fmt.Errorf("start the simulated Telegram: %w", err)
	}
	s := &Server{
		url: "http://" + listener.Addr().String(),
		client: &http.Client{
			Transport:     &http.Transport{},
			Timeout:       time.Minute,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		speedup: time.Duration(max(options.Speedup, 1)),
		stop:    stop,
		changed: make(chan struct{}),
		users:   map[string]user{},
		chats:   map[string]*chat{},
	}
	if options.Webhook {
		s.secret = rand.Text()
	}
	s.bot = s.newBot()
	s.http = &http.Server{
		Handler:           http.HandlerFunc(s.serve),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	s.tasks.Go(func() { _ = s.http.Serve(listener) }) // it ends only by Close
	s.tasks.Go(func() { s.pushUpdates(ctx) })
	return s, nil
}

func (s *Server) newBot() *bot {
	s.serial++
	id := 7_000_000_000 + s.serial
	return &bot{
		user:   user{ID: id, IsBot: true, FirstName: "Coordigent", Username: fmt.Sprintf("coord%d_bot", s.serial)},
		token:  fmt.Sprintf("%d:%s", id, rand.Text()),
		nextID: 500_000_000,
		taps:   map[string]*tap{},
	}
}

// Close stops the server and drops its connections.
func (s *Server) Close() {
	s.stop()
	_ = s.http.Close() // nothing is left to do about a listener that will not close
	s.tasks.Wait()
	s.client.CloseIdleConnections()
}

// Platform implements [standin.Server].
func (s *Server) Platform() string { return "telegram" }

// Transcript implements [standin.Server].
func (s *Server) Transcript() *standin.Transcript { return &s.transcript }

// URL is the API's base address.
func (s *Server) URL() string { return s.url }

// Token is the current bot's token.
func (s *Server) Token() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bot.token
}

// Settings implements [standin.Server]. Webhooks go wherever the bot then sets
// them, so long as that is on loopback.
func (s *Server) Settings(gatewayURL string) map[string]string {
	settings := map[string]string{"COORD_TELEGRAM_TOKEN": s.Token(), "COORD_TELEGRAM_API_URL": s.url}
	if s.secret != "" {
		settings["COORD_TELEGRAM_WEBHOOK_SECRET"] = s.secret
		settings["COORD_PUBLIC_URL"] = gatewayURL
	}
	return settings
}

// SetDown implements [standin.Server]. It also cuts a waiting poll, and holds
// webhooks back.
func (s *Server) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
	s.signal()
}

// SwapBot revokes the token and puts a new bot, with a new id, into every chat.
// A private chat belongs to one bot, so its message ids start again from 1.
func (s *Server) SwapBot() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bot = s.newBot()
	for _, c := range s.chats {
		if c.private() {
			c.messages = nil
		}
		c.rate = chatRate{}
	}
	s.signal()
}

func (s *Server) signal() {
	close(s.changed)
	s.changed = make(chan struct{})
}
