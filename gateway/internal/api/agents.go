package api

import (
	"net/http"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// AgentPath is the part of a request that names an agent.
type AgentPath struct {
	Agent string `path:"agent" doc:"An id, a prefix of it, a name, a username, a subject, or namespace%2Fname"`
}

type listAgentsInput struct {
	Paging

	Namespace string `query:"namespace"`
	Ended     bool   `query:"ended" doc:"List those that have ended instead"`
}

type checkoutInput struct {
	AgentPath

	Body client.Checkout
}

func (s *server) agentRoutes() {
	query(s, op{route: "GET /api/agents", id: "list-agents", summary: "List agents"},
		func(tx *store.Tx, caller people.Caller, in *listAgentsInput) (client.List[client.Agent], error) {
			list := relay.Agents(tx, relay.AgentFilter{Namespace: in.Namespace, Ended: in.Ended}, in.page())
			return listOf(list, func(a relay.Agent) client.Agent { return agentView(tx, caller, a) }), nil
		})

	change(s, op{"POST /api/agents", "create-agent", "Register an agent", http.StatusCreated},
		func(tx *store.Tx, caller people.Caller, in *struct{ Body client.NewAgent }) (client.Agent, error) {
			agent, err := relay.CreateAgent(tx, caller, relay.NewAgent(in.Body))
			return agentView(tx, caller, agent), err
		})

	query(s, op{route: "GET /api/agents/{agent}", id: "get-agent", summary: "Get an agent"},
		func(tx *store.Tx, caller people.Caller, in *AgentPath) (client.Agent, error) {
			agent, err := s.Relay.FindAgent(tx, in.Agent)
			return agentView(tx, caller, agent), err
		})

	change(s, op{route: "PUT /api/agents/{agent}/checkout", id: "set-checkout", summary: "Say which branch an agent works on"},
		func(tx *store.Tx, caller people.Caller, in *checkoutInput) (client.Agent, error) {
			agent, err := s.Relay.SetBranch(tx, caller, in.Agent, in.Body.Remote, in.Body.Branch)
			return agentView(tx, caller, agent), err
		})

	change(s, op{route: "DELETE /api/agents/{agent}", id: "remove-agent", summary: "End an agent"},
		func(tx *store.Tx, caller people.Caller, in *AgentPath) (client.Agent, error) {
			agent, err := s.Relay.RemoveAgent(tx, caller, in.Agent)
			return agentView(tx, caller, agent), err
		})

	change(s, op{route: "PUT /api/mesh/topology/access", id: "set-access", summary: "Allow or deny one namespace reaching another"},
		func(tx *store.Tx, caller people.Caller, in *struct{ Body client.Access }) (client.Access, error) {
			rule, err := relay.SetRule(tx, caller, relay.Rule{
				Source: in.Body.Source, Target: in.Body.Target, Allow: in.Body.Action == "allow", AskOnly: in.Body.Action == "ask",
			})
			return accessView(rule).Access, err
		})

	query(s, op{route: "GET /api/mesh/topology", id: "get-topology", summary: "List namespaces, and who among them may reach whom"},
		func(tx *store.Tx, _ people.Caller, in *Paging) (client.Topology, error) {
			const most = 50 // the links grow with its square
			list := relay.Namespaces(tx, relay.Page{Cursor: in.Cursor, Limit: min(in.Limit, most)})
			return client.Topology{
				Namespaces: mapped(list.Items, func(n relay.Namespace) client.Namespace { return client.Namespace(n) }),
				Links:      mapped(relay.Links(tx, list.Items), func(r relay.Rule) client.Access { return accessView(r).Access }), Next: list.Next,
			}, nil
		})

	query(s, op{route: "GET /api/mesh/topology/access", id: "list-access", summary: "List the access rules, highest priority first"},
		func(tx *store.Tx, _ people.Caller, _ *struct{}) (client.List[client.AccessRule], error) {
			return client.List[client.AccessRule]{Items: mapped(relay.Rules(tx), accessView)}, nil
		})
}

func agentView(tx *store.Tx, caller people.Caller, a relay.Agent) client.Agent {
	if a.ID == "" {
		return client.Agent{}
	}
	view := client.Agent{
		ID: string(a.ID), ShortID: relay.ShortID(tx, a.ID), Name: a.Name, Username: a.Username, Namespace: a.Namespace,
		Subject: a.Party().Address(), Kind: string(a.Kind), State: string(a.State), Owner: a.Owner.Name, CreatedAt: a.CreatedAt,
		Client: a.Client, Branch: a.Branch, Task: a.Task,
	}
	if a.Live() && approvals.Awaiting(tx, a.ID) {
		view.State = string(relay.Waiting)
	}
	_, view.Paused = relay.Paused(tx, a.Party())
	if a.Party().OpenTo(caller) {
		view.Dir, view.Remote = a.Dir, a.Remote
		view.Waiting, view.WaitingSince = relay.Backlog(tx, a.Party())
	}
	return view
}

func accessView(rule relay.Rule) client.AccessRule {
	access := client.Access{Source: rule.Source, Target: rule.Target, Action: rule.Action()}
	return client.AccessRule{Access: access, Priority: rule.Priority(), Note: rule.Note(), BuiltIn: rule.BuiltIn()}
}
