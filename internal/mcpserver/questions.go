package mcpserver

import (
	"context"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/safetext"
)

type personQuestion struct {
	Question string   `json:"question" jsonschema:"What you want to know, in a line that makes sense on a phone"`
	Detail   string   `json:"detail,omitempty" jsonschema:"What they need to know to answer"`
	Choices  []string `json:"choices,omitempty" jsonschema:"Up to 6 short answers to offer as buttons. They may type another"`
	To       []string `json:"to,omitempty" jsonschema:"Names of people or groups; the first to answer settles it. Default: your owner"`
	Expires  string   `json:"expires,omitempty" jsonschema:"How long the question stays open, such as 30m. Default: 24h"`
	Wait     *seconds `json:"wait_seconds,omitempty" jsonschema:"How long this call waits, from 0 to 110. Default: 45"`
}

func askPerson(ctx context.Context, c *call, in personQuestion) error {
	deadline := in.Wait.deadline()
	a, err := c.waiter().AskPerson(ctx, client.PersonQuestion{
		Question: in.Question, Detail: in.Detail, Choices: in.Choices, To: in.To, ExpiresIn: in.Expires,
	})
	if err != nil {
		return err
	}
	return c.await(ctx, a, deadline)
}

// questionView never has the status "approved", on which an agent is told to go ahead.
type questionView struct {
	ID         string    `json:"id"`
	Status     string    `json:"status"`
	Next       string    `json:"next"`
	Question   string    `json:"question"`
	Answer     string    `json:"answer,omitempty"`
	AnsweredBy string    `json:"answered_by,omitempty"`
	Note       string    `json:"note,omitempty"`
	ThreadID   string    `json:"thread_id"`
	ExpiresAt  time.Time `json:"expires_at"`
	Warnings   []string  `json:"warnings,omitempty"`
}

func viewOfQuestion(a client.Approval, parks bool) questionView {
	v := questionView{ID: a.ID, Status: string(a.Status), Question: a.Title, ThreadID: a.ThreadID, ExpiresAt: a.ExpiresAt, Warnings: a.Warnings}
	switch {
	case a.Status == client.Pending && parks:
		v.Next = "It is still pending. End your turn now: you will be resumed with the answer."
	case a.Status == client.Pending:
		v.Next = "It is still pending. Call approval_wait with this id, or do other work: the answer also comes to your inbox."
	case a.Status == client.Approved:
		v.Status, v.Answer, v.AnsweredBy = "answered", safetext.Prose(a.Answer), a.DecidedBy
		v.Next = "Go on from the answer. It approves no action: whatever needs approval still does."
	case a.Status == client.Denied:
		v.Status, v.Note, v.Next = "declined", safetext.Prose(a.Note), a.DecidedBy+" declined to answer. Do not ask the same again."
	default:
		v.Next = "There is no answer, and none will come. Do not assume one; ask again if you still need it."
	}
	return v
}
