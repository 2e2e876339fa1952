package rig

import (
	"maps"
	"strings"
	"syscall"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/standin"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

// Store is a kind of store.
type Store string

// The stores.
const (
	Embedded Store = "embedded"
	Redis    Store = "redis"
)

// Stores lists them all.
var Stores = []Store{Embedded, Redis}

// Options choose a gateway. The zero value is the embedded store and no chat.
type Options struct {
	Store      Store
	Transports []Transport // at most one of each platform
	// Shared gives each platform a shared chat for cards, in place of private ones.
	Shared bool
	// Settings are more COORD_* variables, or overrides.
	Settings map[string]string
}

// Gateway is a running coord serve. It knows alice, who is the admin, and bob.
// Its Shell is alice's, on the gateway's machine.
type Gateway struct {
	Shell

	URL      string
	Settings map[string]string // of the next start
	Args     []string          // likewise, after "serve"
	Chats    []*Chat           // in the order of Options.Transports
	Redis    *storetest.Redis  // nil on the embedded store
	Process  *Process
}

// Start starts a gateway, and returns once it has connected to its platforms.
func Start(tb testing.TB, options Options) *Gateway {
	tb.Helper()
	g := Prepare(tb, options)
	g.Serve()
	for _, chat := range g.Chats {
		g.Process.Says(`"msg":"connected","platform":"` + chat.Platform() + `"`)
	}
	return g
}

// Prepare sets everything up for Serve.
func Prepare(tb testing.TB, options Options) *Gateway {
	tb.Helper()
	addr := FreeAddr(tb)
	g := &Gateway{Shell: NewShell(tb).With("COORD_LISTEN", addr), URL: "http://" + addr, Settings: map[string]string{}}
	if options.Store == Redis {
		g.Redis = storetest.StartRedis(tb)
		g.Settings["COORD_REDIS_URL"] = g.Redis.URL
	}
	var alice, bob []string
	for _, transport := range options.Transports {
		chat := NewChat(tb, transport)
		g.Chats = append(g.Chats, chat)
		maps.Copy(g.Settings, chat.Settings(g.URL))
		alice, bob = append(alice, chat.Platform()+":"+chat.Alice), append(bob, chat.Platform()+":"+chat.Bob)
		if options.Shared {
			g.Settings[chat.sharedSetting()], chat.Cards = chat.Group, chat.Group
		}
	}
	g.Settings["COORD_PEOPLE"] = "alice=" + strings.Join(alice, "+") + ",bob=" + strings.Join(bob, "+")
	maps.Copy(g.Settings, options.Settings)
	return g
}

// Serve starts the gateway, again if need be, and returns once it listens.
func (g *Gateway) Serve() {
	g.TB.Helper()
	shell := g.With()
	maps.Copy(shell.Env, g.Settings)
	g.Process = shell.Start(append([]string{"serve"}, g.Args...)...)
	g.Process.Says(`"msg":"listening"`)
}

// Kill is kill -9.
func (g *Gateway) Kill() { g.Process.Kill() }

// Stop shuts the gateway down, which must go cleanly.
func (g *Gateway) Stop() {
	g.TB.Helper()
	g.Process.Signal(syscall.SIGTERM)
	g.Process.Expect(0)
}

// Token returns alice's token.
func (g *Gateway) Token() string {
	return strings.TrimSpace(Shell{Dir: g.Env["COORD_HOME"]}.Read("token"))
}

// Client returns a client of alice's.
func (g *Gateway) Client() *client.Client { return g.ClientWith(g.Token()) }

// ClientWith returns a client with the given token.
func (g *Gateway) ClientWith(token string) *client.Client {
	return Must(client.New(client.Config{URL: g.URL, Token: token}))(g.TB)
}

// NewToken has alice make a token.
func (g *Gateway) NewToken(want client.NewToken) string {
	g.TB.Helper()
	return Must(g.Client().CreateToken(Context(g.TB), want))(g.TB).Token
}

// Card waits for the card with the given title on the first platform.
func (g *Gateway) Card(title string) standin.Message {
	g.TB.Helper()
	return g.Chats[0].Card(title)
}
