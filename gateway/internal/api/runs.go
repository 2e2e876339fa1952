package api

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/wire"
	"github.com/coordigent/coordigent/relay"
)

type offersInput struct {
	Waiting

	After string `query:"after" doc:"The version last seen. With wait, the answer is held back until it differs"`
}

type leaseInput struct {
	IDPath
	Waiting
}

type resultInput struct {
	IDPath

	Body wire.RunResult
}

type hostingInput struct {
	AgentPath

	Body wire.Hosting
}

func (s *server) runRoutes() {
	route(s, op{route: "POST /api/chat/turn", id: "ask", summary: "Put a question to an agent, and wait for its answer"}, s.ask)
	route(s, op{route: "GET /api/runs/offers", id: "list-offers", summary: "List the work that waits for the caller's agents"}, s.offers)
	change(s, op{route: "POST /api/runs", id: "claim-run", summary: "Claim an offer"}, s.claim)

	route(s, op{route: "POST /api/runs/{id}/lease", id: "renew-run", summary: "Renew a run's lease, and wait for it to be stopped"},
		func(ctx context.Context, c call, in *leaseInput) (wire.RunState, error) {
			r, err := store.Change(ctx, s.Store, func(tx *store.Tx) (runs.Run, error) { return runs.Renew(tx, c.caller, runs.ID(in.ID)) })
			if err != nil {
				return wire.RunState{}, err
			}
			in.uncounted = true // or a crowd of waiters would cost a run its lease
			return await(ctx, s, in.Waiting, []string{r.ID.Key()}, func(tx *store.Tx) (wire.RunState, bool, error) {
				r, _ := runs.Load(tx, r.ID)
				return runState(r), r.Over(), nil
			})
		})

	change(s, op{route: "POST /api/runs/{id}/result", id: "finish-run", summary: "Say how a run ended"},
		func(tx *store.Tx, caller people.Caller, in *resultInput) (wire.RunState, error) {
			r, err := s.Runs.Finish(tx, caller, runs.ID(in.ID), runs.Result(in.Body))
			return runState(r), err
		})

	change(s, op{route: "PUT /api/agents/{agent}/client", id: "host-agent", summary: "Say that a runner starts a resident"},
		func(tx *store.Tx, caller people.Caller, in *hostingInput) (client.Agent, error) {
			agent, err := s.Relay.SetClient(tx, caller, in.Agent, in.Body.Client)
			return agentView(tx, caller, agent), err
		})

	change(s, op{route: "POST /api/agents/{agent}/pause", id: "pause-agent", summary: "End the runs of an agent, or of all, and refuse its tool calls"},
		func(tx *store.Tx, caller people.Caller, in *AgentPath) (client.Paused, error) {
			whom, err := s.Relay.Pause(tx, caller, in.Agent)
			return client.Paused{Agents: whom, Paused: true}, err
		})

	change(s, op{route: "POST /api/agents/{agent}/resume", id: "resume-agent", summary: "Undo a pause"},
		func(tx *store.Tx, caller people.Caller, in *AgentPath) (client.Paused, error) {
			whom, err := s.Relay.Resume(tx, caller, in.Agent)
			return client.Paused{Agents: whom}, err
		})
}

func runState(r runs.Run) wire.RunState {
	return wire.RunState{Status: string(r.Status), Error: r.Error}
}

func (s *server) offers(ctx context.Context, c call, in *offersInput) (wire.Offers, error) {
	return await(ctx, s, in.Waiting, runs.OfferKeys(c.caller), func(tx *store.Tx) (wire.Offers, bool, error) {
		offers := runs.Offers(tx, c.caller)
		view := wire.Offers{
			Version: fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, offers))),
			Items: mapped(offers, func(o runs.Offer) wire.Offer {
				return wire.Offer{AgentID: string(o.Agent), Question: string(o.Question)}
			}),
		}
		return view, view.Version != in.After, nil
	})
}

func (s *server) claim(tx *store.Tx, caller people.Caller, in *struct{ Body wire.Claim }) (client.Assignment, error) {
	offer := runs.Offer{Agent: relay.AgentID(in.Body.AgentID), Question: runs.ID(in.Body.Question)}
	r, claimed, err := s.Runs.Claim(tx, caller, offer, in.Body.Secret)
	if !claimed {
		return client.Assignment{}, err
	}
	agent, _ := relay.GetAgent(tx, offer.Agent)
	m, err := relay.GetMessage(tx, caller, r.Message)
	request, _ := approvals.Load(tx, r.Resumes)
	view := client.Assignment{
		ID: string(r.ID), Agent: agentView(tx, caller, agent), Message: messageView(tx)(m), StartedAt: r.StartedAt,
		Question: r.Question, Nested: r.Nested, Origin: string(r.Origin), Resumes: string(r.Resumes), ToolCall: request.Call.Key != "",
	}
	for _, origin := range relay.LoadMessages(tx, string(r.Origin)) {
		if origin.MaxRuntime > 0 {
			view.MaxRuntime = origin.MaxRuntime.String()
		}
	}
	return view, err
}

func (s *server) ask(ctx context.Context, c call, in *struct{ Body wire.Question }) (client.Answer, error) {
	patience, err := parseDuration("timeout", in.Body.Timeout)
	if err != nil {
		return client.Answer{}, err
	}
	id, err := commit(ctx, s, c, op{id: "ask"}, in, func(tx *store.Tx) (runs.ID, error) {
		r, _, err := s.Runs.Ask(tx, c.caller, runs.Question{Target: in.Body.Target, Text: in.Body.Message, Patience: patience})
		return r.ID, err
	})
	if err != nil {
		return client.Answer{}, err
	}
	var over bool
	answer, err := await(ctx, s, Waiting{Wait: runs.MaxPatience.String()}, []string{id.Key()}, func(tx *store.Tx) (m relay.Message, _ bool, err error) {
		m, over, err = runs.Answer(tx, c.caller, id)
		return m, over, err
	})
	if over {
		return client.Answer{Reply: answer.Text, ThreadID: string(answer.Thread), From: answer.From.String()}, err
	}
	if c.key == "" { // with a key, the asker may come back for the answer
		leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = s.Store.Update(leaving, func(tx *store.Tx) error { s.Runs.Abandon(tx, id); return nil }) // or its deadline ends it
	}
	if err == nil {
		err = fmt.Errorf("%w: the wait for an answer was cut short", store.ErrUnavailable)
	}
	return client.Answer{}, err
}
