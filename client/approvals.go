package client

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/coordigent/coordigent/internal/wire"
)

// ApprovalStatus is where a request stands. It leaves Pending once.
type ApprovalStatus string

// The statuses of a request.
const (
	Pending   ApprovalStatus = "pending"
	Approved  ApprovalStatus = "approved"
	Denied    ApprovalStatus = "denied"
	Expired   ApprovalStatus = "expired"
	Cancelled ApprovalStatus = "cancelled"
)

// Scope is exactly what an approval covers.
type Scope struct {
	Action  string   `json:"action,omitempty" doc:"The command line, or any exact description of what will be done"`
	Dir     string   `json:"dir,omitempty" doc:"The folder it is done in"`
	Scripts []Script `json:"scripts,omitempty" doc:"Files whose content is part of the action"`
}

// Script is a file whose content is part of an action.
type Script struct {
	Path   string `json:"path" maxLength:"4096"`
	SHA256 string `json:"sha256" pattern:"^[0-9a-f]{64}$"`
}

// Escalation is what happens while nobody decides. What is left out is as the
// gateway's settings have it.
type Escalation struct {
	RemindEvery   string   `json:"remind_every,omitempty" example:"4h" doc:"How often the approvers are reminded, three times at most; or off"`
	EscalateAfter string   `json:"escalate_after,omitempty" example:"1h" doc:"When further people are asked; or off"`
	EscalateTo    []string `json:"escalate_to,omitempty" maxItems:"100" doc:"Those people, named as approvers are"`
}

// ApprovalRequest asks for an approval.
type ApprovalRequest struct {
	Scope
	Escalation

	Agent     string   `json:"agent,omitempty" doc:"Who asks. Default: the calling agent, or a job made for the occasion"`
	Namespace string   `json:"namespace,omitempty" doc:"The namespace of such a job"`
	Title     string   `json:"title"`
	Detail    string   `json:"detail,omitempty" doc:"Why"`
	ExpiresIn string   `json:"expires_in,omitempty" example:"90s" doc:"Default: 24h"`
	Approvers []string `json:"approvers,omitempty" maxItems:"100" doc:"Names of people or groups, owner or everyone. The gateway's policy may add to them"`
	Quorum    int      `json:"quorum,omitempty" doc:"How many of them must approve. Default: 1"`
	NotOwner  bool     `json:"not_owner,omitempty" doc:"The agent's owner is not one of them"`
	Key       string   `json:"key,omitempty" doc:"Asking again with the same key returns the same request. Default: the Idempotency-Key"`
}

// Approval is a request and all that has come of it.
type Approval struct {
	Scope

	ID        string         `json:"id"`
	Status    ApprovalStatus `json:"status" enum:"pending,approved,denied,expired,cancelled"`
	Revision  int            `json:"revision" doc:"Grows with each change"`
	Agent     string         `json:"agent" doc:"The name of the agent that asks"`
	AgentID   string         `json:"agent_id"`
	Namespace string         `json:"namespace"`
	Owner     string         `json:"owner"`
	ThreadID  string         `json:"thread_id"`
	Title     string         `json:"title"`
	Detail    string         `json:"detail,omitempty"`
	Question  bool           `json:"question,omitempty" doc:"The action is a question, which is approved with its answer as the note"`
	Choices   []string       `json:"choices,omitempty"`
	Approvers []string       `json:"approvers" nullable:"false" doc:"All who may vote now"`
	Awaiting  []string       `json:"awaiting" nullable:"false" doc:"Those of them who have not, while it is pending"`
	Key       string         `json:"key,omitempty"`
	CreatedAt time.Time      `json:"created_at"`
	ExpiresAt time.Time      `json:"expires_at"`
	Warnings  []string       `json:"warnings,omitempty" doc:"Why its card may not have reached an approver"`

	Needs       []Need   `json:"needs" nullable:"false" doc:"All must be met"`
	Quorum      int      `json:"quorum" doc:"The highest quorum among the needs"`
	Votes       []Vote   `json:"votes" nullable:"false" doc:"The approvals so far, one to a person"`
	Rule        string   `json:"rule,omitempty" doc:"Why the gateway's policy holds it"`
	Reminders   int      `json:"reminders,omitempty" doc:"How many were sent"`
	EscalatedTo []string `json:"escalated_to,omitempty" doc:"Who was asked as well, since it had waited so long"`
	Repeatable  bool     `json:"repeatable,omitempty" doc:"It can be approved for a session"`
	Answer      string   `json:"answer,omitempty" doc:"To a question"`

	DecidedBy   string     `json:"decided_by" doc:"Who gave the last vote, or denied. Empty if no person ended it"`
	DecidedVia  string     `json:"decided_via,omitempty" doc:"api, or the name of a chat platform: slack, telegram"`
	DecidedAt   time.Time  `json:"decided_at,omitzero" doc:"When it stopped being pending"`
	Note        string     `json:"note"`
	DeliveredAt time.Time  `json:"delivered_at,omitzero" doc:"When the agent picked the outcome up"`
	Grant       *Grant     `json:"grant,omitempty"`
	Allowance   *Allowance `json:"allowance,omitempty"`
	Run         *Run       `json:"run,omitempty"`

	AskedOf  string `json:"asked_of" doc:"Who must agree, in words for people"`
	Tally    string `json:"tally,omitempty" doc:"How many have, in words for people, if it takes several"`
	Ending   string `json:"ending,omitempty" doc:"How it ended, in words for people"`
	Progress string `json:"progress,omitempty" doc:"What has come of the outcome, in words for people"`
}

// Need is a number of people who must approve.
type Need struct {
	Approvers []string `json:"approvers" nullable:"false"`
	Quorum    int      `json:"quorum"`
	NotOwner  bool     `json:"not_owner,omitempty"`
	Votes     int      `json:"votes" doc:"How many count for it so far"`
}

// Vote is one person's approval.
type Vote struct {
	By   string    `json:"by"`
	Via  string    `json:"via,omitempty" doc:"api, or the name of a chat platform: slack, telegram"`
	At   time.Time `json:"at"`
	Note string    `json:"note,omitempty"`
}

// Grant is the right, given by an approval, to do its action once.
type Grant struct {
	LapsesAt time.Time `json:"lapses_at"`
	SpentAt  time.Time `json:"spent_at,omitzero"`
	Void     string    `json:"void,omitempty" doc:"Why it can no longer be spent"`
}

// Run is how an approved action went.
type Run struct {
	ExitCode int    `json:"exit_code"`
	Signal   string `json:"signal,omitempty" maxLength:"40"`
	Error    string `json:"error,omitempty" maxLength:"5000" doc:"Why it could not start"`
}

// RequestApproval stores a request and has its card posted. It does not wait.
func (c *Client) RequestApproval(ctx context.Context, r ApprovalRequest) (Approval, error) {
	return post[Approval](ctx, c, "/api/approvals", r)
}

// Approvals lists requests, newest first. An empty status means all.
func (c *Client) Approvals(ctx context.Context, status ApprovalStatus, page Page) (List[Approval], error) {
	return get[List[Approval]](ctx, c, "/api/approvals", page.query("status", string(status)))
}

// Approval returns a request as it stands.
func (c *Client) Approval(ctx context.Context, id string) (Approval, error) {
	return get[Approval](ctx, c, path("/api/approvals/%s", id), nil)
}

// WaitApproval returns a request once it is no longer pending, or when wait has
// passed. If seen is not 0, it also returns once the Revision differs from it.
func (c *Client) WaitApproval(ctx context.Context, id string, wait time.Duration, seen int) (Approval, error) {
	query := Page{}.query("wait", wait.String(), "seen", strconv.Itoa(seen))
	return call[Approval](ctx, c, request{method: http.MethodGet, path: path("/api/approvals/%s", id), query: query, wait: wait})
}

// Approve gives the caller's vote, which an agent never has. The request stays
// pending until it has enough. For a question, the note is the answer.
func (c *Client) Approve(ctx context.Context, id, note string) (Approval, error) {
	return post[Approval](ctx, c, path("/api/approvals/%s/decision", id), wire.Decision{Decision: "approve", Note: note})
}

// Deny denies a request. An agent never can.
func (c *Client) Deny(ctx context.Context, id, note string) (Approval, error) {
	return post[Approval](ctx, c, path("/api/approvals/%s/decision", id), wire.Decision{Decision: "deny", Note: note})
}

// CancelApproval withdraws a pending request.
func (c *Client) CancelApproval(ctx context.Context, id, note string) (Approval, error) {
	return post[Approval](ctx, c, path("/api/approvals/%s/cancel", id), wire.Cancellation{Note: note})
}

// ReceiveOutcome records that the agent has learnt how its request ended.
// SpendGrant does that too.
func (c *Client) ReceiveOutcome(ctx context.Context, id string) (Approval, error) {
	return post[Approval](ctx, c, path("/api/approvals/%s/receipt", id), nil)
}

// Spending claims a grant.
type Spending struct {
	Scope

	// Attempt is a random secret of 16 or more characters that lives only in
	// the process that will act. The same Attempt can safely ask again; any
	// other is refused.
	Attempt string `json:"attempt" maxLength:"200" doc:"A random secret of 16 or more characters, known only to the process that will act"`
}

// SpendGrant claims the one run that an approval allows. Act only if it
// succeeds. A Scope that differs from the approved one voids the grant.
func (c *Client) SpendGrant(ctx context.Context, id string, s Spending) (Approval, error) {
	return post[Approval](ctx, c, path("/api/approvals/%s/grant", id), s)
}

// Report says how an action went.
type Report struct {
	Run

	Attempt string `json:"attempt" maxLength:"200" doc:"The attempt that spent the grant"`
}

// ReportRun puts an action's result on the request's card and thread.
func (c *Client) ReportRun(ctx context.Context, id string, r Report) (Approval, error) {
	return post[Approval](ctx, c, path("/api/approvals/%s/run", id), r)
}
