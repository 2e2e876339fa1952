package api

import (
	"context"
	"math"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/discover"
	"github.com/coordigent/coordigent/internal/events"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/wire"
	"github.com/coordigent/coordigent/relay"
)

type candidateQuery struct {
	Dir string `query:"dir" required:"true" maxLength:"4096"`
}

func (s *server) discoveryRoutes() {
	route(s, op{route: "GET /api/mesh/discovery", id: "get-discovery", summary: "List what the last scan of the gateway's folders found"},
		func(ctx context.Context, c call, _ *struct{}) (client.Discovery, error) {
			scope, err := s.scopeFor(ctx, c.caller)
			if err != nil {
				return client.Discovery{}, err
			}
			return discoveryView(scope)
		})

	discoveryChange(s, op{route: "POST /api/mesh/discovery/scan", id: "scan-folders", summary: "Scan the gateway's folders again"},
		func(ctx context.Context, _ people.Caller, scope discover.Scope, _ *struct{}) (client.Discovery, error) {
			if err := scope.Scan(ctx); err != nil {
				return client.Discovery{}, err
			}
			return discoveryView(scope)
		})

	discoveryChange(s, op{route: "PUT /api/mesh/discovery/approval", id: "approve-candidate", summary: "Register a folder's agent as the last scan listed it"},
		func(ctx context.Context, caller people.Caller, scope discover.Scope, in *struct{ Body wire.CandidateApproval }) (client.Agent, error) {
			approved, err := scope.Approve(ctx, registrar{s, caller}, in.Body.Dir, in.Body.Digest)
			return approved.Agent, err
		})

	discoveryChange(s, op{route: "PUT /api/mesh/discovery/denial", id: "deny-candidate", summary: "Leave a folder out of later scans"},
		func(_ context.Context, _ people.Caller, scope discover.Scope, in *struct{ Body wire.CandidateDir }) (wire.CandidateDir, error) {
			dir, err := scope.Deny(in.Body.Dir)
			return wire.CandidateDir{Dir: dir}, err
		})

	discoveryChange(s, op{route: "DELETE /api/mesh/discovery/denial", id: "undo-denial", summary: "Take a folder's denial back"},
		func(_ context.Context, _ people.Caller, scope discover.Scope, in *candidateQuery) (wire.CandidateDir, error) {
			dir, err := scope.UndoDenial(in.Dir)
			return wire.CandidateDir{Dir: dir}, err
		})
}

// discoveryChange registers an operation that changes the findings. They are
// kept in a file, so the event that tells of it is a commit of its own.
func discoveryChange[I, O any](s *server, o op, handle func(context.Context, people.Caller, discover.Scope, *I) (O, error)) {
	route(s, o, func(ctx context.Context, c call, in *I) (out O, err error) {
		scope, err := s.scopeFor(ctx, c.caller)
		if err != nil {
			return out, err
		}
		if out, err = handle(ctx, c.caller, scope, in); err != nil {
			return out, err
		}
		return store.Change(context.WithoutCancel(ctx), s.Store, func(tx *store.Tx) (O, error) {
			events.Publish(tx, events.MeshChanged, "")
			return out, nil
		})
	})
}

// scopeFor gives the admin the gateway's folders, with the agents that there are now.
func (s *server) scopeFor(ctx context.Context, caller people.Caller) (discover.Scope, error) {
	scope := s.Discovery
	err := caller.RequireAdmin("see or decide which of the gateway's folders have an agent")
	if err != nil || len(scope.Roots) == 0 {
		return scope, err
	}
	scope.Machine.Residents, err = store.Read(ctx, s.Store, func(tx *store.Tx) ([]discover.Resident, error) {
		return mapped(relay.Agents(tx, relay.AgentFilter{}, relay.Page{Limit: math.MaxInt}).Items, func(a relay.Agent) discover.Resident {
			if a.Kind != relay.Resident || !a.Party().OpenTo(caller) {
				a.Dir = "" // it holds its name, but no folder here
			}
			return discover.Resident{Name: a.Name, Namespace: a.Namespace, Dir: a.Dir}
		}), nil
	})
	return scope, err
}

func discoveryView(scope discover.Scope) (client.Discovery, error) {
	candidates, denied, err := scope.Findings()
	return client.Discovery{
		Folders: append([]string{}, scope.Roots...), Denied: denied,
		Candidates: mapped(candidates, func(c discover.Candidate) client.Candidate {
			return client.Candidate{
				Name: c.Name, Namespace: c.Namespace, Client: c.Client, Dir: c.Dir, Status: string(c.Status),
				Problem: c.Problem, Persona: c.Persona, OwnNamespace: c.OwnNamespace, Digest: c.Digest(),
			}
		}),
	}, err
}

// registrar is a residence.Gateway that acts for one caller.
type registrar struct {
	s      *server
	caller people.Caller
}

func (r registrar) CreateAgent(ctx context.Context, spec client.NewAgent) (client.Agent, error) {
	return store.Change(ctx, r.s.Store, func(tx *store.Tx) (client.Agent, error) {
		agent, err := relay.CreateAgent(tx, r.caller, relay.NewAgent(spec))
		return agentView(tx, r.caller, agent), err
	})
}

func (r registrar) RemoveAgent(ctx context.Context, id string) (client.Agent, error) {
	return store.Change(ctx, r.s.Store, func(tx *store.Tx) (client.Agent, error) {
		agent, err := r.s.Relay.RemoveAgent(tx, r.caller, id)
		return agentView(tx, r.caller, agent), err
	})
}
