// Package slacksim is a stand-in for Slack on loopback: the Web API, and events
// by Socket Mode or signed HTTP. It is for this module's demo and tests, not
// for outside use.
//
// It follows Slack's documentation, and shares no code with the adapter, so
// that one's mistake is not the other's. Delays between retries are shortened.
package slacksim

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/coordigent/coordigent/internal/standin"
)

// BotUser is the user id of the bot.
const BotUser = "U0BOT"

const (
	botID  = "B0BOT"
	appID  = "A0APP"
	teamID = "T0TEAM"
)

// Options says how the app is set up.
type Options struct {
	HTTP bool // send events as signed requests, and not by Socket Mode
	// Speedup lets the bot call that many times as often as Slack does. 0 is 1.
	Speedup int
}

// Server is one workspace with one app installed.
type Server struct {
	standin.Faults
	transcript standin.Transcript

	options                           Options
	url                               string
	botToken, appToken, signingSecret string

	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	http    *http.Server
	webhook *http.Client
	running sync.WaitGroup
	wake    chan struct{} // tells the delivery loop to look again

	mu         sync.Mutex
	down       bool
	serial     int
	lastTS     int64               // in microseconds
	users      map[string]string   // id to name
	channels   map[string]*channel // by id, and a direct chat also by its user's
	uploads    map[string]*upload
	limits     map[string]*rate.Limiter
	notBefore  map[string]time.Time // the end of an injected Retry-After
	gatewayURL string
	tickets    map[string]bool
	sockets    []*socket
	queue      []*envelope
	last       *envelope // for Redeliver
}

var _ standin.Server = (*Server)(nil)

// New starts a server on a free loopback port.
func New(options Options) (*Server, error) {
	ctx, cancel := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		cancel()
		return nil, fmt.Errorf("start the Slack stand-in: %w", err)
	}
	s := &Server{
		options: options, url: "http://" + listener.Addr().String(),
		botToken: "xoxb-" + rand.Text(), appToken: "xapp-" + rand.Text(), signingSecret: rand.Text(),
		ctx: ctx, cancel: cancel,
		webhook:   &http.Client{Timeout: ackWindow, Transport: &http.Transport{DisableKeepAlives: true}},
		wake:      make(chan struct{}, 1),
		users:     map[string]string{BotUser: "coordigent"},
		channels:  map[string]*channel{},
		uploads:   map[string]*upload{},
		limits:    map[string]*rate.Limiter{},
		notBefore: map[string]time.Time{},
		tickets:   map[string]bool{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serveAPI)
	mux.HandleFunc("POST /upload/{file}", s.serveUpload)
	mux.HandleFunc("GET /link", s.serveSocket)
	s.http = &http.Server{Handler: s.unlessDown(mux), ReadHeaderTimeout: 10 * time.Second}
	s.running.Go(func() { _ = s.http.Serve(listener) })
	s.running.Go(s.deliverLoop)
	return s, nil
}

// URL is the base of the Web API, with its trailing slash.
func (s *Server) URL() string { return s.url + "/api/" }

// BotToken is the only bot token that the server accepts.
func (s *Server) BotToken() string { return s.botToken }

// AppToken is the only app-level token that the server accepts.
func (s *Server) AppToken() string { return s.appToken }

// SigningSecret is what the server signs its requests with.
func (s *Server) SigningSecret() string { return s.signingSecret }

// Settings implements [standin.Server].
func (s *Server) Settings(gatewayURL string) map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gatewayURL = strings.TrimRight(gatewayURL, "/")
	settings := map[string]string{"COORD_SLACK_API_URL": s.URL(), "COORD_SLACK_BOT_TOKEN": s.botToken}
	if s.options.HTTP {
		settings["COORD_SLACK_SIGNING_SECRET"] = s.signingSecret
	} else {
		settings["COORD_SLACK_APP_TOKEN"] = s.appToken
	}
	return settings
}

// Platform implements [standin.Server].
func (*Server) Platform() string { return "slack" }

// Transcript implements [standin.Server].
func (s *Server) Transcript() *standin.Transcript { return &s.transcript }

// SetDown implements [standin.Server].
func (s *Server) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
	if down {
		s.dropSockets()
	}
	s.nudge()
}

// Close implements [standin.Server].
func (s *Server) Close() {
	s.cancel()
	s.SetDown(true)
	_ = s.http.Close()
	s.running.Wait()
}

func (s *Server) unlessDown(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		down := s.down
		s.mu.Unlock()
		if down {
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	})
}

// newID and the other unexported methods need s.mu, unless they serve a request
// or say otherwise.
func (s *Server) newID(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s%08d", prefix, s.serial)
}

// newTS returns the time as a ts that is later than every other.
func (s *Server) newTS() string {
	s.lastTS = max(s.lastTS+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.lastTS/1e6, s.lastTS%1e6)
}
