package api

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

type loginInput struct{ Body client.NewLogin }

func (s *server) loginRoutes() {
	route(s, op{"POST /api/logins", "start-login", "Start a login, to be confirmed in chat", http.StatusCreated}, s.startLogin)

	query(s, op{route: "GET /api/logins/{id}", id: "get-login", summary: "Say whether a login is confirmed"},
		func(tx *store.Tx, _ people.Caller, in *IDPath) (client.Login, error) {
			login, err := people.GetLogin(tx, people.ChangeID(in.ID))
			return client.Login{PeopleChange: changeView(login)}, err
		})

	change(s, op{"POST /api/tickets", "create-ticket", "Make a one-time ticket that signs a browser in", http.StatusCreated},
		func(tx *store.Tx, caller people.Caller, _ *struct{}) (client.Ticket, error) {
			ticket, until, err := people.IssueTicket(tx, caller)
			return client.Ticket{Ticket: ticket, ExpiresAt: until, PublicURL: s.PublicURL}, err
		})

	// Like start-login, it takes no Idempotency-Key.
	route(s, op{"POST /api/tickets/redeem", "redeem-ticket", "Spend a ticket on a browser's token", http.StatusCreated},
		func(ctx context.Context, _ call, in *struct{ Body client.Ticket }) (client.Token, error) {
			return store.Change(ctx, s.Store, func(tx *store.Tx) (client.Token, error) {
				return newTokenView(people.RedeemTicket(tx, in.Body.Ticket))
			})
		})

	exchange := op{"POST /api/me/login", "log-in", "Log in with a token, and get one that nobody else has seen", http.StatusCreated}
	route(s, exchange, func(ctx context.Context, c call, in *loginInput) (client.Token, error) {
		return commit(ctx, s, c, exchange, in, func(tx *store.Tx) (client.Token, error) {
			return newTokenView(s.Team.LogIn(tx, c.caller, people.Terminal{Machine: in.Body.Machine, Address: c.address}))
		})
	})
}

// startLogin takes no Idempotency-Key: with no token to seal the answer, anyone
// who guessed the key would get the secret.
func (s *server) startLogin(ctx context.Context, c call, in *loginInput) (client.Login, error) {
	if len(s.Chat.Platforms) == 0 {
		return client.Login{}, fault.New(fault.Conflict, "no_chat",
			"this gateway has no chat to confirm a login in; get a token from its admin, and run `coord login URL --token -`")
	}
	return store.Change(ctx, s.Store, func(tx *store.Tx) (client.Login, error) {
		login, code, secret, err := people.StartLogin(tx, people.Terminal{Machine: in.Body.Machine, Address: c.address})
		view := client.Login{PeopleChange: changeView(login), Code: code, Token: secret, TokenID: people.Token{Hash: login.Token}.ID()}
		commands := s.Chat.Commands("login " + code)
		for _, platform := range slices.Sorted(maps.Keys(commands)) {
			view.Commands = append(view.Commands, client.Invitation{Platform: platform, Command: commands[platform]})
		}
		return view, err
	})
}
