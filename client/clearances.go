package client

import (
	"context"
	"time"

	"github.com/coordigent/coordigent/internal/wire"
)

// Requirement is one approval that a tool call needs.
type Requirement struct {
	Escalation

	Approvers []string `json:"approvers,omitempty" maxItems:"100" doc:"Names of people or groups. Default: the gateway's approvers"`
	Quorum    int      `json:"quorum,omitempty" doc:"How many of them must approve. Default: 1"`
	NotOwner  bool     `json:"not_owner,omitempty" doc:"The agent's owner is not one of them"`
	Channel   string   `json:"channel,omitempty" doc:"Where the card goes: a name in the gateway's COORD_CHANNELS"`
	ExpiresIn string   `json:"expires_in,omitempty" doc:"Default: 24h"`
	Reason    string   `json:"reason,omitempty" doc:"Why it is needed"`
}

// ToolCall is a call that the calling agent must not make without approval.
type ToolCall struct {
	Spending

	Call  string `json:"call" maxLength:"200" doc:"As in the session's events"`
	Title string `json:"title"`
	// Tool, Kind and Paths describe the call to the gateway's policy.
	Tool  string   `json:"tool,omitempty" maxLength:"500" doc:"The client's name for the tool"`
	Kind  string   `json:"kind,omitempty" enum:"shell,read,edit,other" doc:"Default: shell, for which the action is the command line"`
	Paths []string `json:"paths,omitempty" maxItems:"2000" doc:"The files that a tool other than a shell touches"`
	// Requirements must all be met, and those of the gateway's policy. With none of
	// either, there is one of the defaults.
	Requirements []Requirement `json:"requirements,omitempty" maxItems:"20"`
	// Prompt says that the coding client is itself asking in its terminal. The
	// card waits for COORD_AWAY_AFTER, and is withdrawn if the session moves on.
	// A call that a policy's card has just cleared needs no second one.
	Prompt bool `json:"prompt,omitempty" doc:"The client is itself asking, in its terminal"`
	// Unshown says that the terminal cannot answer the prompt meanwhile, so its card
	// does not wait.
	Unshown bool `json:"unshown,omitempty" doc:"The terminal cannot answer the prompt meanwhile, so the card goes out at once"`
	// Question says that Action is a question. Its answer is the approval's note.
	Question bool     `json:"question,omitempty" doc:"The action is a question, and the answer is the note"`
	Choices  []string `json:"choices,omitempty" maxItems:"6" doc:"Answers to offer as buttons"`
	// NoteByMail is for a caller that cannot show the agent an approver's note.
	NoteByMail bool `json:"note_by_mail,omitempty" doc:"Send an approver's note to the agent as a message"`
}

// Clearance is the answer to a ToolCall.
type Clearance struct {
	// Cleared says that the call may go ahead, once. Approvals then holds what
	// was spent on it, and otherwise the pending requests to wait for.
	Cleared   bool       `json:"cleared"`
	Approvals []Approval `json:"approvals" nullable:"false"`
}

// ClearToolCall spends the approvals that a call needs, if the agent holds them
// all. Otherwise it spends nothing, and asks for those that are missing and not
// yet asked for. Wait for them, and then call again with the same Attempt.
func (c *Client) ClearToolCall(ctx context.Context, call ToolCall) (Clearance, error) {
	return post[Clearance](ctx, c, "/api/session/clearances", call)
}

// ApproveForSession approves a tool call, and lets its agent repeat that exact
// call for an hour, or until it ends.
func (c *Client) ApproveForSession(ctx context.Context, id, note string) (Approval, error) {
	return post[Approval](ctx, c, path("/api/approvals/%s/allowance", id), wire.Allowing{Note: note})
}

// Allowance is what ApproveForSession gave.
type Allowance struct {
	Until   time.Time `json:"until"`
	Open    bool      `json:"open" doc:"It has not run out or been revoked"`
	Repeats int       `json:"repeats"`
	Summary string    `json:"summary" doc:"The same, in words for people"`
}

// RevokeAllowance ends what ApproveForSession began.
func (c *Client) RevokeAllowance(ctx context.Context, id string) (Approval, error) {
	return post[Approval](ctx, c, path("/api/approvals/%s/revoke", id), nil)
}
