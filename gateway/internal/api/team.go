package api

import (
	"context"
	"net/http"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// PersonPath is the part of a request that names a person.
type PersonPath struct {
	Person string `path:"person"`
}

type wakerInput struct {
	AgentPath
	PersonPath
}

// teamRoutes serves who is on the team, and who may wake whose agents.
func (s *server) teamRoutes() {
	query(s, op{route: "GET /api/people", id: "list-people", summary: "List people"},
		func(tx *store.Tx, caller people.Caller, _ *struct{}) (client.List[client.Person], error) {
			list, err := people.List(tx, caller)
			return client.List[client.Person]{Items: mapped(list, personView)}, err
		})

	change(s, op{"POST /api/people", "add-person", "Add a person, or have that confirmed in chat", http.StatusCreated},
		func(tx *store.Tx, caller people.Caller, in *struct{ Body client.NewPerson }) (client.PeopleChange, error) {
			c, err := s.Team.Add(tx, caller, in.Body.Name, in.Body.Accounts)
			return changeView(c), err
		})

	change(s, op{route: "DELETE /api/people/{person}", id: "remove-person", summary: "Remove a person, or have that confirmed in chat"},
		func(tx *store.Tx, caller people.Caller, in *PersonPath) (client.PeopleChange, error) {
			c, err := s.Team.Remove(tx, caller, in.Person)
			return changeView(c), err
		})

	route(s, op{route: "GET /api/people-changes/{id}", id: "get-people-change", summary: "Get a change of people, or wait for its confirmation"},
		func(ctx context.Context, c call, in *waitByIDInput) (client.PeopleChange, error) {
			id := people.ChangeID(in.ID)
			return await(ctx, s, in.Waiting, []string{id.Key()}, func(tx *store.Tx) (client.PeopleChange, bool, error) {
				found, err := people.GetChange(tx, c.caller, id)
				return changeView(found), found.Status != people.Pending, err
			})
		})

	query(s, op{route: "GET /api/agents/{agent}/wakers", id: "list-wakers", summary: "List who else can wake an agent of the caller's, or all"},
		func(tx *store.Tx, caller people.Caller, in *AgentPath) (client.Wakers, error) {
			names, err := s.Relay.Wakers(tx, caller, in.Agent)
			return client.Wakers{People: names}, err
		})

	setWaker := func(may bool) func(*store.Tx, people.Caller, *wakerInput) (client.Wakers, error) {
		return func(tx *store.Tx, caller people.Caller, in *wakerInput) (client.Wakers, error) {
			names, err := s.Relay.SetWaker(tx, caller, in.Agent, in.Person, may)
			return client.Wakers{People: names}, err
		}
	}
	change(s, op{route: "PUT /api/agents/{agent}/wakers/{person}", id: "add-waker", summary: "Let a person wake an agent, or all"}, setWaker(true))
	change(s, op{route: "DELETE /api/agents/{agent}/wakers/{person}", id: "remove-waker", summary: "Take that back"}, setWaker(false))
}

func personView(p people.Person) client.Person {
	return client.Person{Name: p.Name, Admin: p.Admin, Accounts: mapped(p.Accounts, people.Account.String), Source: string(p.Source), LoggedIn: p.LoggedIn}
}

func changeView(c people.Change) client.PeopleChange {
	return client.PeopleChange{ID: string(c.ID), Person: c.Name, Status: string(c.Status), ExpiresAt: c.ExpiresAt}
}
