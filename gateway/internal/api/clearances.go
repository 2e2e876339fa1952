package api

import (
	"cmp"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/wire"
)

func (s *server) clearanceRoutes() {
	change(s, op{route: "POST /api/session/clearances", id: "clear-tool-call", summary: "Spend the approvals that a tool call needs, or ask for them"}, s.clear)

	change(s, op{route: "POST /api/approvals/{id}/allowance", id: "approve-for-session", summary: "Approve a tool call, and its repeats for an hour"},
		func(tx *store.Tx, caller people.Caller, in *onApproval[*wire.Allowing]) (client.Approval, error) {
			decision := approvals.Decision{Approve: true, ForSession: true, Note: cmp.Or(in.Body, &wire.Allowing{}).Note}
			return viewed(tx)(s.Approvals.Decide(tx, caller, in.id(), decision))
		})

	change(s, op{route: "POST /api/approvals/{id}/revoke", id: "revoke-allowance", summary: "End an approval for a session"},
		func(tx *store.Tx, caller people.Caller, in *ApprovalPath) (client.Approval, error) {
			return viewed(tx)(s.Approvals.Revoke(tx, caller, in.id()))
		})
}

func (s *server) clear(tx *store.Tx, caller people.Caller, in *struct{ Body client.ToolCall }) (client.Clearance, error) {
	body := in.Body
	attempt := approvals.Attempt{
		Call: approvals.Call{
			Key: body.Call, Prompt: body.Prompt, Unshown: body.Unshown, Question: body.Question, Choices: body.Choices,
			Tool: body.Tool, Kind: policy.Kind(body.Kind), Paths: body.Paths,
		},
		Title: body.Title, Action: actionOf(body.Scope), Secret: body.Attempt, NoteByMail: body.NoteByMail,
	}
	if run, ok := runs.Load(tx, runs.ID(caller.Run)); ok {
		attempt.Resumes = run.Resumes
	}
	for _, r := range body.Requirements {
		asked, err := requirementOf(r)
		if err != nil {
			return client.Clearance{}, err
		}
		attempt.Requirements = append(attempt.Requirements, asked)
	}
	cleared, requests, err := s.Approvals.Clear(tx, caller, attempt)
	return client.Clearance{Cleared: cleared, Approvals: mapped(requests, approvalViews(tx))}, err
}
