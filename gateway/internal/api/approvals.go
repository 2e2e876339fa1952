package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/wire"
)

// ApprovalPath is the part of a request that names an approval.
type ApprovalPath struct {
	ID string `path:"id"`
}

func (p ApprovalPath) id() approvals.ID { return approvals.ParseID(p.ID) }

type onApproval[B any] struct {
	ApprovalPath

	Body B
}

func (s *server) approvalRoutes() {
	route(s, op{"POST /api/approvals", "request-approval", "Ask for an approval", http.StatusCreated}, s.requestApproval)
	route(s, op{"POST /api/questions", "ask-person", "Put a question to a person", http.StatusCreated}, s.askPerson)
	route(s, op{route: "GET /api/approvals/{id}", id: "get-approval", summary: "Get a request, or wait for its outcome"}, s.getApproval)

	query(s, op{route: "GET /api/approvals", id: "list-approvals", summary: "List requests, newest first"},
		func(tx *store.Tx, caller people.Caller, in *struct {
			Paging
			Status string `query:"status" enum:"pending,approved,denied,expired,cancelled"`
		},
		) (client.List[client.Approval], error) {
			return listOf(approvals.List(tx, caller, approvals.Status(in.Status), in.page()), approvalViews(tx)), nil
		})

	change(s, op{route: "POST /api/approvals/{id}/decision", id: "decide-approval", summary: "Approve or deny a request"},
		func(tx *store.Tx, caller people.Caller, in *onApproval[wire.Decision]) (client.Approval, error) {
			decision := approvals.Decision{Approve: in.Body.Decision == "approve", Note: in.Body.Note}
			return viewed(tx)(s.Approvals.Confirm(tx, caller, in.id(), decision))
		})

	change(s, op{route: "POST /api/approvals/{id}/cancel", id: "cancel-approval", summary: "Withdraw a request"},
		func(tx *store.Tx, caller people.Caller, in *onApproval[*wire.Cancellation]) (client.Approval, error) {
			return viewed(tx)(s.Approvals.Cancel(tx, caller, in.id(), cmp.Or(in.Body, &wire.Cancellation{}).Note))
		})

	change(s, op{route: "POST /api/approvals/{id}/receipt", id: "receive-outcome", summary: "Record that the agent has the outcome"},
		func(tx *store.Tx, caller people.Caller, in *ApprovalPath) (client.Approval, error) {
			return viewed(tx)(s.Approvals.Receive(tx, caller, in.id()))
		})

	change(s, op{route: "POST /api/approvals/{id}/grant", id: "spend-grant", summary: "Claim the one run that an approval allows"},
		func(tx *store.Tx, caller people.Caller, in *onApproval[client.Spending]) (client.Approval, error) {
			return viewed(tx)(s.Approvals.Spend(tx, caller, in.id(), actionOf(in.Body.Scope), in.Body.Attempt))
		})

	change(s, op{route: "POST /api/approvals/{id}/run", id: "report-run", summary: "Say how the action went"},
		func(tx *store.Tx, caller people.Caller, in *onApproval[client.Report]) (client.Approval, error) {
			run := approvals.Run{ExitCode: in.Body.ExitCode, Signal: in.Body.Signal, Error: in.Body.Error}
			return viewed(tx)(s.Approvals.Report(tx, caller, in.id(), in.Body.Attempt, run))
		})
}

// requestApproval takes an Idempotency-Key for the request's own key, so that a
// repeat gets the request as it stands now, and not a stored answer.
func (s *server) requestApproval(ctx context.Context, c call, in *struct{ Body client.ApprovalRequest }) (client.Approval, error) {
	body := in.Body
	asked, err := requirementOf(client.Requirement{ExpiresIn: body.ExpiresIn, Escalation: body.Escalation})
	if err != nil {
		return client.Approval{}, err
	}
	return store.Change(ctx, s.Store, func(tx *store.Tx) (client.Approval, error) {
		caller, err := s.Relay.ActAs(tx, c.caller, body.Agent)
		if err != nil {
			return client.Approval{}, err
		}
		return viewed(tx)(s.Approvals.Create(tx, caller, approvals.Spec{
			Title: body.Title, Detail: body.Detail, Action: actionOf(body.Scope), Life: asked.Expires,
			Approvers: body.Approvers, Quorum: body.Quorum, NotOwner: body.NotOwner,
			RemindEvery: asked.RemindEvery, EscalateAfter: asked.EscalateAfter, EscalateTo: asked.EscalateTo,
			Key: cmp.Or(body.Key, c.key), Namespace: body.Namespace,
		}))
	})
}

// askPerson takes a key as requestApproval does.
func (s *server) askPerson(ctx context.Context, c call, in *struct{ Body client.PersonQuestion }) (client.Approval, error) {
	body := in.Body
	life, err := parseLife(body.ExpiresIn)
	if err != nil {
		return client.Approval{}, err
	}
	return store.Change(ctx, s.Store, func(tx *store.Tx) (client.Approval, error) {
		caller, err := s.Relay.ActAs(tx, c.caller, body.Agent)
		if err != nil {
			return client.Approval{}, err
		}
		return viewed(tx)(s.Approvals.Ask(tx, caller, approvals.Question{
			Text: body.Question, Detail: body.Detail, Choices: body.Choices, To: body.To, Life: life,
			Key: cmp.Or(body.Key, c.key), Namespace: body.Namespace,
		}))
	})
}

func parseLife(text string) (time.Duration, error) {
	life, err := parseDuration("expires_in", text)
	if err == nil && text != "" && life == 0 {
		return 0, fault.New(fault.Invalid, "invalid_expiry", "a request that expires at once cannot be answered; give it time, such as 24h")
	}
	return life, err
}

func requirementOf(r client.Requirement) (asked approvals.Requirement, err error) {
	asked = approvals.Requirement{Approvers: r.Approvers, Quorum: r.Quorum, NotOwner: r.NotOwner, EscalateTo: r.EscalateTo, Channel: r.Channel, Reason: r.Reason}
	if asked.RemindEvery, err = policy.ParseInterval(r.RemindEvery); err != nil {
		return asked, fault.New(fault.Invalid, "invalid_duration", "remind_every is %.40q; %v", r.RemindEvery, err)
	}
	if asked.EscalateAfter, err = policy.ParseInterval(r.EscalateAfter); err != nil {
		return asked, fault.New(fault.Invalid, "invalid_duration", "escalate_after is %.40q; %v", r.EscalateAfter, err)
	}
	asked.Expires, err = parseLife(r.ExpiresIn)
	return asked, err
}

type getApprovalInput struct {
	ApprovalPath
	Waiting

	Seen int `query:"seen" doc:"With wait: also answer as soon as the revision differs from this"`
}

func (s *server) getApproval(ctx context.Context, c call, in *getApprovalInput) (client.Approval, error) {
	return await(ctx, s, in.Waiting, []string{in.id().Key()}, func(tx *store.Tx) (client.Approval, bool, error) {
		r, err := approvals.Get(tx, c.caller, in.id())
		return approvalView(tx, r), r.Status != approvals.Pending || in.Seen != 0 && in.Seen != r.Revision, err
	})
}

func actionOf(scope client.Scope) approvals.Action {
	scripts := mapped(scope.Scripts, func(s client.Script) approvals.Script { return approvals.Script(s) })
	return approvals.Action{Text: scope.Action, Dir: scope.Dir, Scripts: scripts}
}

func viewed(tx *store.Tx) func(approvals.Request, error) (client.Approval, error) {
	return func(r approvals.Request, err error) (client.Approval, error) { return approvalView(tx, r), err }
}

func approvalViews(tx *store.Tx) func(approvals.Request) client.Approval {
	return func(r approvals.Request) client.Approval { return approvalView(tx, r) }
}

func approvalView(tx *store.Tx, r approvals.Request) client.Approval {
	view := client.Approval{
		ID: string(r.ID), Status: client.ApprovalStatus(r.Status), Revision: r.Revision,
		Agent: r.Agent.Name, AgentID: r.Agent.ID, Namespace: r.Agent.Namespace, Owner: r.Owner.Name, ThreadID: string(r.Thread),
		Title: r.Title, Detail: r.Detail, Approvers: r.Approvers.Names(), Awaiting: r.Awaited(tx), Key: r.Key,
		Scope: client.Scope{
			Action: r.Action.Text, Dir: r.Action.Dir,
			Scripts: mapped(r.Action.Scripts, func(s approvals.Script) client.Script { return client.Script(s) }),
		},
		CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt, Warnings: r.Warnings,
		DecidedBy: r.Outcome.By.Name, DecidedVia: r.Outcome.Via, DecidedAt: r.Outcome.At, Note: r.Outcome.Note,
		DeliveredAt: r.Outcome.DeliveredAt, Progress: r.Progress(), Question: r.Call.Question, Choices: r.Call.Choices, Repeatable: r.Repeatable(),
		Rule: r.Rule, AskedOf: r.AskedOf(), Tally: r.Tally(), Reminders: r.Reminders.Sent, EscalatedTo: r.Escalated.Names(),
		Votes: mapped(r.Votes, func(v approvals.Vote) client.Vote {
			return client.Vote{By: v.By.Name, Via: v.Via, At: v.At, Note: v.Note}
		}),
	}
	for _, n := range r.AllNeeds() {
		view.Needs = append(view.Needs, client.Need{Approvers: n.Approvers.Names(), Quorum: n.Quorum, NotOwner: n.NotOwner, Votes: n.Count(r)})
		view.Quorum = max(view.Quorum, n.Quorum)
	}
	if r.Call.Question && r.Status == approvals.Approved {
		view.Answer = r.Outcome.Note
	}
	if r.Status != approvals.Pending {
		view.Ending = r.Ending()
	}
	if !r.Grant.LapsesAt.IsZero() {
		view.Grant = &client.Grant{LapsesAt: r.Grant.LapsesAt, SpentAt: r.Grant.SpentAt, Void: r.Grant.Void}
	}
	if a := r.Allowance; !a.Until.IsZero() {
		view.Allowance = &client.Allowance{Until: a.Until, Open: a.Open(), Repeats: a.Repeats, Summary: a.String()}
	}
	if !r.Run.EndedAt.IsZero() {
		view.Run = &client.Run{ExitCode: r.Run.ExitCode, Signal: r.Run.Signal, Error: r.Run.Error}
	}
	return view
}

func (s *server) checkRules(ctx context.Context) ([]client.Check, error) {
	return store.Read(ctx, s.Store, func(tx *store.Tx) ([]client.Check, error) {
		return mapped(s.Approvals.Check(tx), func(t approvals.Trouble) client.Check {
			level := adapters.LevelWarning
			if t.Stops {
				level = adapters.LevelProblem
			}
			return client.Check{Level: string(level), Text: t.Text, Fix: t.Fix}
		}), nil
	})
}
