package api

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

type waitByIDInput struct {
	IDPath
	Waiting
}

func (s *server) peopleRoutes() {
	query(s, op{route: "GET /api/me", id: "get-me", summary: "Say who the caller is"}, s.identityView)
	change(s, op{"POST /api/tokens", "create-token", "Make a token for a person or an agent", http.StatusCreated}, s.createToken)

	query(s, op{route: "GET /api/tokens", id: "list-tokens", summary: "List tokens"},
		func(tx *store.Tx, caller people.Caller, _ *struct{}) (client.List[client.Token], error) {
			tokens, err := people.Tokens(tx, caller)
			return client.List[client.Token]{Items: mapped(tokens, tokenView)}, err
		})

	change(s, op{route: "DELETE /api/tokens/{id}", id: "revoke-token", summary: "Revoke a token"},
		func(tx *store.Tx, caller people.Caller, in *IDPath) (client.Token, error) {
			token, err := people.RevokeToken(tx, caller, in.ID)
			return tokenView(token), err
		})

	offer := op{"POST /api/pairings", "create-pairing", "Make a one-time code that pairs a chat account", http.StatusCreated}
	route(s, offer, func(ctx context.Context, c call, in *struct{ Body *client.NewPairing }) (client.Pairing, error) {
		view, err := commit(ctx, s, c, offer, in, func(tx *store.Tx) (client.Pairing, error) { return s.offerPairing(tx, c.caller, in.Body) })
		if err != nil {
			return view, err
		}
		invitations := s.Chat.Invitations(ctx, view.Code)
		for _, platform := range slices.Sorted(maps.Keys(invitations)) {
			i := invitations[platform]
			view.Invitations = append(view.Invitations, client.Invitation{Platform: platform, Command: i.Command, Link: i.Link})
		}
		return view, nil
	})

	route(s, op{route: "GET /api/pairings/{id}", id: "get-pairing", summary: "Get a pairing, or wait for its code to be used"},
		func(ctx context.Context, c call, in *waitByIDInput) (client.Pairing, error) {
			id := people.PairingID(in.ID)
			return await(ctx, s, in.Waiting, []string{id.Key()}, func(tx *store.Tx) (client.Pairing, bool, error) {
				pairing, err := people.GetPairing(tx, c.caller, id)
				return pairingView(pairing), pairing.Account != nil || pairing.Change != "", err
			})
		})
}

func (s *server) identityView(tx *store.Tx, caller people.Caller, _ *struct{}) (client.Identity, error) {
	view := client.Identity{
		Person: caller.Person.Name, Admin: caller.Person.Admin && caller.Agent == "" && !caller.Machine,
		Accounts: mapped(caller.Person.Accounts, people.Account.String), MayDecide: s.Approvals.Hears(caller),
	}
	if agent, ok := relay.GetAgent(tx, relay.AgentID(caller.Agent)); ok {
		view.Agent = new(agentView(tx, caller, agent))
	}
	return view, nil
}

func (s *server) createToken(tx *store.Tx, caller people.Caller, in *struct{ Body *client.NewToken }) (client.Token, error) {
	want := cmp.Or(in.Body, &client.NewToken{})
	caller, err := s.Relay.ActAs(tx, caller, want.Agent)
	if err != nil {
		return client.Token{}, err
	}
	if _, err := relay.Self(tx, caller); err != nil {
		return client.Token{}, err
	}
	return newTokenView(s.Team.IssueToken(tx, caller, people.NewToken{Person: want.Person, Machine: want.Machine}))
}

// newTokenView is the one answer that holds a token's secret.
func newTokenView(token people.Token, secret string, err error) (client.Token, error) {
	view := tokenView(token)
	view.Token = secret
	return view, err
}

func (s *server) offerPairing(tx *store.Tx, caller people.Caller, want *client.NewPairing) (client.Pairing, error) {
	pairing, code, err := s.Team.OfferPairing(tx, caller, cmp.Or(want, &client.NewPairing{}).Person)
	if err == nil && len(s.Chat.Platforms) == 0 {
		err = fault.New(fault.Conflict, "no_chat", "this gateway has no chat to pair with; run `coord setup` first")
	}
	view := pairingView(pairing)
	view.Code = code
	return view, err
}

func tokenView(t people.Token) client.Token {
	return client.Token{ID: t.ID(), Person: t.Person.Name, AgentID: t.Agent, Label: t.Label, IssuedBy: t.IssuedBy, CreatedAt: t.CreatedAt, ExpiresAt: t.ExpiresAt}
}

func pairingView(p people.Pairing) client.Pairing {
	view := client.Pairing{ID: string(p.ID), Person: p.Name, ExpiresAt: p.ExpiresAt, ChangeID: string(p.Change)}
	if p.Account != nil {
		view.Account = p.Account.String()
	}
	return view
}
