package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/gate"
	"github.com/coordigent/coordigent/internal/safetext"
)

// seconds is how long a tool call waits for an outcome.
type seconds int

const (
	// usualWait is under the minute after which most MCP libraries give up.
	usualWait seconds = 45
	// longestWait is under the two minutes of the least patient coding client.
	longestWait seconds = 110
)

func (s *seconds) deadline() time.Time {
	wait := usualWait
	if s != nil {
		wait = min(*s, longestWait)
	}
	return time.Now().Add(time.Duration(wait) * time.Second)
}

type newRequest struct {
	Title     string   `json:"title" jsonschema:"What you want to do, in one line that makes sense on a phone"`
	Detail    string   `json:"detail,omitempty" jsonschema:"Why, what it changes, and whether it can be undone"`
	Command   string   `json:"command,omitempty" jsonschema:"The shell command, exactly as you will run it. This tool does not run it"`
	Dir       string   `json:"dir,omitempty" jsonschema:"The folder you will run the command in. Default: your session's"`
	Approvers []string `json:"approvers,omitempty" jsonschema:"Names of people or groups, owner or everyone. Default: the gateway's approvers. Its policy may add more"`
	Quorum    count    `json:"quorum,omitempty" jsonschema:"How many of them must approve. Default: 1"`
	NotOwner  bool     `json:"not_owner,omitempty" jsonschema:"Keep your owner from being one of them"`
	Expires   string   `json:"expires,omitempty" jsonschema:"How long the request stays open, such as 30m. Default: 24h"`
	Wait      *seconds `json:"wait_seconds,omitempty" jsonschema:"How long this call waits, from 0 to 110. Default: 45"`
}

func approvalRequest(ctx context.Context, c *call, in newRequest) (err error) {
	deadline := in.Wait.deadline()
	request := client.ApprovalRequest{Title: in.Title, Detail: in.Detail, Approvers: in.Approvers, Quorum: int(in.Quorum), NotOwner: in.NotOwner, ExpiresIn: in.Expires}
	if strings.TrimSpace(in.Command) != "" {
		if request.Scope, err = c.link.scope(c.self, in.Command, in.Dir); err != nil {
			return err
		}
	}
	a, err := c.waiter().Ask(ctx, request)
	if err != nil {
		return err
	}
	return c.await(ctx, a, deadline)
}

// waiter makes a request so that a lost answer cannot make it twice. A tool has
// nowhere to show its progress.
func (c *call) waiter() gate.Waiter {
	return gate.Waiter{Client: c.self.gateway, Say: func(string, ...any) {}}
}

type waitQuery struct {
	ID   string   `json:"id" jsonschema:"The request's id"`
	Wait *seconds `json:"wait_seconds,omitempty" jsonschema:"How long this call waits, from 0 to 110. Default: 45"`
}

func approvalWait(ctx context.Context, c *call, in waitQuery) error {
	deadline := in.Wait.deadline()
	if err := require("id", in.ID); err != nil {
		return err
	}
	a, err := c.self.gateway.Approval(ctx, in.ID)
	if err != nil {
		return err
	}
	if a.AgentID != c.self.ID {
		return fmt.Errorf("request %s is another agent's, so its outcome allows you nothing; make your own with approval_request", a.ID)
	}
	return c.await(ctx, a, deadline)
}

type withdrawal struct {
	ID   string `json:"id" jsonschema:"The request's id"`
	Note string `json:"note,omitempty" jsonschema:"Why, for the card"`
}

func approvalCancel(ctx context.Context, c *call, in withdrawal) error {
	if err := require("id", in.ID); err != nil {
		return err
	}
	a, err := c.self.gateway.CancelApproval(ctx, in.ID, in.Note)
	if err != nil {
		return err
	}
	return c.report(ctx, a)
}

// await reports a request once it has ended or the deadline has come. It also
// stops for a message on the request's thread, since an approver who has asked
// a question will not decide without the answer.
func (c *call) await(ctx context.Context, a client.Approval, deadline time.Time) error {
	for seen := 0; a.Status == client.Pending && a.Revision != seen; {
		if seen = a.Revision; seen > 1 && len(c.questions(ctx, a).Messages) > 0 {
			return c.reportWithQuestions(ctx, a)
		}
		wait := time.Until(deadline).Round(time.Millisecond)
		if wait <= 0 || c.self.parks {
			break
		}
		next, err := c.self.gateway.WaitApproval(ctx, a.ID, wait, seen)
		if errors.Is(err, client.ErrUnavailable) {
			return fmt.Errorf("request %s is stored, but its outcome is not known; do not go ahead, and call approval_wait later: %w", a.ID, err)
		} else if err != nil {
			return err
		}
		a = next
	}
	return c.report(ctx, a)
}

// questions returns what people have written on a request's thread and the agent
// has not picked up. If that fails, it all stays in the inbox.
func (c *call) questions(ctx context.Context, a client.Approval) client.Mail {
	thread, _ := c.self.gateway.Thread(ctx, a.ThreadID, client.Page{})
	waiting := slices.DeleteFunc(thread.Messages, func(m client.Message) bool { return m.Kind != "text" || m.FromKind != "person" || !c.awaits(m) })
	shown := min(len(waiting), 3)
	return client.Mail{Messages: waiting[:shown], More: len(waiting) - shown}
}

func (c *call) reportWithQuestions(ctx context.Context, a client.Approval) error {
	if err := errors.Join(c.takeTurn(ctx), c.report(ctx, a)); err != nil {
		return err
	}
	c.hand(c.questions(ctx, a)) // read again, now that no other result can be carrying them
	return nil
}

type approvalView struct {
	ID        string                `json:"id"`
	Status    client.ApprovalStatus `json:"status"`
	Next      string                `json:"next"`
	Title     string                `json:"title"`
	Command   string                `json:"command,omitempty"`
	Dir       string                `json:"dir,omitempty"`
	Approvers []string              `json:"approvers"`
	Votes     string                `json:"votes,omitempty"`
	DecidedBy string                `json:"decided_by,omitempty"`
	Note      string                `json:"note,omitempty"`
	ThreadID  string                `json:"thread_id"`
	ExpiresAt time.Time             `json:"expires_at"`
	Warnings  []string              `json:"warnings,omitempty"`
}

func (c *call) report(ctx context.Context, a client.Approval) error {
	if a.Status != client.Pending && a.AgentID == c.self.ID {
		if err := c.takeTurn(ctx); err != nil {
			return err
		}
		c.receipt.outcome, c.decided = a.ID, a.ThreadID
	}
	if a.Question {
		return c.show(viewOfQuestion(a, c.self.parks))
	}
	next := nextStep(a, time.Now())
	if a.Status == client.Pending && c.self.parks {
		next = "It is still pending, so do not go ahead. End your turn now: you will be resumed with the decision."
	}
	return c.show(approvalView{
		ID: a.ID, Status: a.Status, Next: next, Title: a.Title, Command: a.Action, Dir: a.Dir, Approvers: a.Approvers,
		Votes: a.Tally, DecidedBy: a.DecidedBy, Note: safetext.Prose(a.Note), ThreadID: a.ThreadID, ExpiresAt: a.ExpiresAt, Warnings: a.Warnings,
	})
}

// nextStep tells the agent what a request's state allows.
func nextStep(a client.Approval, now time.Time) string {
	const askAgain = " Do not go ahead; make a new request if it is still needed."
	switch {
	case a.Status == client.Pending:
		return "It is still pending, so do not go ahead. Call approval_wait with this id, or do other work: the decision also comes to your inbox."
	case a.Status == client.Denied:
		return "Do not do it, by this or any other means. The note, if there is one, is the approver's reason."
	case a.Status == client.Expired:
		return "Nobody answered in time." + askAgain
	case a.Status != client.Approved:
		return "It was withdrawn." + askAgain
	case a.Action == "": // it has no grant
		return "Go ahead with what you described, once. Heed the note, if there is one."
	case a.Grant != nil && !a.Grant.SpentAt.IsZero():
		return "This approval has been used, and covers no second time." + askAgain
	case a.Grant == nil || a.Grant.Void != "" || now.After(a.Grant.LapsesAt):
		return "This approval no longer holds." + askAgain
	}
	return "Run that command once, exactly as given, in that folder. Heed the note, if there is one."
}
