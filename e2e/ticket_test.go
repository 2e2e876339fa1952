package e2e_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// ticketBrowser signs a browser in as whoever c is.
func ticketBrowser(t *testing.T, g *rig.Gateway, c *client.Client) *client.Client {
	t.Helper()
	ticket := rig.Must(c.CreateTicket(t.Context()))(t)
	return g.ClientWith(rig.Must(g.ClientWith("").RedeemTicket(t.Context(), ticket.Ticket))(t).Token)
}

func TestATicketSignsOneBrowserIn(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g, ctx := rig.Start(t, rig.Options{Store: store}), t.Context()
		ticket := rig.Must(g.ClientWith(g.NewToken(client.NewToken{Person: "bob"})).CreateTicket(ctx))(t).Ticket
		_, err := g.ClientWith(ticket).Me(ctx)
		wantCode(t, err, "invalid_token")

		var browsers sync.WaitGroup
		var winner atomic.Pointer[client.Token]
		for range 8 {
			browsers.Go(func() {
				if token, err := g.ClientWith("").RedeemTicket(ctx, ticket); err != nil {
					wantCode(t, err, "invalid_ticket")
				} else if winner.Swap(&token) != nil {
					t.Error("two browsers were signed in")
				}
			})
		}
		browsers.Wait()
		token := winner.Load()
		if token == nil {
			t.Fatal("no browser was signed in")
		}
		if strings.Contains(g.Process.Stderr.String(), ticket) {
			t.Error("the ticket is in the log")
		}

		g.Kill()
		g.Serve()
		_, err = g.ClientWith("").RedeemTicket(ctx, ticket)
		wantCode(t, err, "invalid_ticket")
		if me := rig.Must(g.ClientWith(token.Token).Me(ctx))(t); me.Person != "bob" || me.Admin || !me.MayDecide {
			t.Errorf("the browser is %+v", me)
		}
		relayHas(t, g.Run("token", "list"), token.ID, "a browser, until ")
	})
}

func TestOnlyAPersonGetsATicketOrMayDecide(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := relayStart(t, rig.Options{Store: store}, "app/api")
		for name, c := range map[string]*client.Client{
			"an agent's token":  g.ClientWith(g.NewToken(client.NewToken{Agent: "api"})),
			"an agent's header": g.Client().Being("api"),
			"an agent, by hand": g.Client().As("api"),
			"a client's shell":  rig.Must(client.New(client.Config{URL: g.URL, Token: g.Token(), Shell: "claude"}))(t),
			"a machine":         g.ClientWith(g.NewToken(client.NewToken{Machine: "laptop"})),
			"a machine's agent": g.ClientWith(g.NewToken(client.NewToken{Machine: "laptop"})).Being("api"),
		} {
			if _, err := c.CreateTicket(t.Context()); err == nil || !strings.HasSuffix(codeOf(err), "_required") {
				t.Errorf("%s asked for a ticket, and got %v", name, err)
			}
			relayEqual(t, name+" may decide", rig.Must(c.Me(t.Context()))(t).MayDecide, false)
		}
	})
}

func TestABrowserMayNotDecideWhatOnlyChatMay(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}, Settings: map[string]string{"COORD_DECIDE_FROM": "chat"}})
	browser, ctx := ticketBrowser(t, g, g.Client()), rig.Context(t)
	relayEqual(t, "may_decide", rig.Must(browser.Me(ctx))(t).MayDecide, false)
	_, err := browser.Approve(ctx, rig.Must(g.Client().RequestApproval(ctx, client.ApprovalRequest{Title: "Ship"}))(t).ID, "")
	wantCode(t, err, "chat_only")
}

func TestABrowserIsSignedOutWithWhatSignedItIn(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g, ctx := rig.Start(t, rig.Options{Store: store}), t.Context()
		admin := g.Client()
		for name, end := range map[string]func(token client.Token){
			"removed":   func(token client.Token) { rig.Must(admin.RemovePerson(ctx, token.Person))(t) },
			"revoked":   func(token client.Token) { rig.Must(admin.RevokeToken(ctx, token.ID))(t) },
			"logged-in": func(token client.Token) { rig.Must(g.ClientWith(token.Token).LogIn(ctx, client.NewLogin{}))(t) },
		} {
			rig.Must(admin.AddPerson(ctx, client.NewPerson{Name: name}))(t)
			invitation := rig.Must(admin.CreateToken(ctx, client.NewToken{Person: name}))(t)
			terminal := g.ClientWith(invitation.Token)
			browser, unspent := ticketBrowser(t, g, terminal), rig.Must(terminal.CreateTicket(ctx))(t)

			streaming := rig.Context(t)
			for event, err := range browser.Events(streaming, "") {
				if err == nil && event.Type == "ready" {
					end(invitation)
				}
			}
			if streaming.Err() != nil {
				t.Errorf("%s: the browser's stream stayed open", name)
			}
			_, err := browser.Me(ctx)
			wantCode(t, err, "invalid_token")
			_, err = g.ClientWith("").RedeemTicket(ctx, unspent.Ticket)
			wantCode(t, err, "invalid_ticket")
		}
	})
}
