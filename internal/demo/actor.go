package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"path"
	"slices"
	"strconv"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
)

const (
	maxQuoted = 80
	// renewEvery is how many turns pass between claims on a role's files, which lapse.
	renewEvery = 600
)

// actor plays a role, and reports what a coding client's hooks would.
type actor struct {
	role

	gateway *client.Client // with its own token
	id      string
	turns   int

	round   int // how many calls it has had an outcome for
	askAt   int // the turn of its next call
	call    client.ToolCall
	request string // the id of the request that call waits for, if any
}

// hire registers a role with no client, or its mail would queue up for a runner
// that never comes.
func hire(ctx context.Context, admin *client.Client, r role, dir string) (*actor, error) {
	agent, err := admin.CreateAgent(ctx, client.NewAgent{Name: r.name, Namespace: r.namespace, Dir: dir, Branch: r.branch})
	if err != nil {
		return nil, err
	}
	token, err := admin.CreateToken(ctx, client.NewToken{Agent: agent.ID})
	if err != nil {
		return nil, err
	}
	a := &actor{role: r, id: agent.ID}
	if a.gateway, err = client.New(client.Config{URL: admin.URL(), Token: token.Token}); err != nil {
		return nil, err
	}
	_, err = a.gateway.SetTask(ctx, r.task)
	return a, errors.Join(err, a.resume(ctx))
}

func (a *actor) report(ctx context.Context, event client.SessionEventType, call string) error {
	_, err := a.gateway.ReportSession(ctx, client.SessionEvent{Type: event, Client: "script", SessionID: a.id, Call: call})
	return err
}

// resume puts the agent in its role's usual state.
func (a *actor) resume(ctx context.Context) error {
	if a.idle {
		return a.report(ctx, client.SessionStop, "")
	}
	return a.report(ctx, client.SessionContinue, "")
}

// turn does whatever is due.
func (a *actor) turn(ctx context.Context) error {
	self, err := a.gateway.Agent(ctx, a.id)
	if err != nil || self.Paused {
		return err
	}
	if a.turns%renewEvery == 0 && len(a.files) > 0 {
		_, err = a.gateway.ClaimFiles(ctx, client.NewFileClaim{Paths: a.files})
	}
	a.turns++
	if self.Waiting > 0 {
		err = errors.Join(err, a.readMail(ctx))
	}
	switch {
	case a.request != "":
		return errors.Join(err, a.follow(ctx))
	case a.gated != nil && a.turns >= a.askAt:
		return errors.Join(err, a.ask(ctx))
	}
	return err
}

// begin opens an exchange. Its prompt gives the chain a fresh budget of hops.
func (a *actor) begin(ctx context.Context, e exchange) error {
	if err := a.report(ctx, client.SessionPrompt, ""); err != nil {
		return err
	}
	_, err := a.gateway.Send(ctx, client.NewMessage{To: e.to, Subject: e.subject, Text: e.text})
	return err
}

// readMail takes and answers what waits. Only a person wakes an idle role.
func (a *actor) readMail(ctx context.Context) error {
	inbox, err := a.gateway.Inbox(ctx, a.id, true, client.Page{})
	if err != nil || a.idle && !slices.ContainsFunc(inbox.Messages, func(m client.Stub) bool { return m.FromKind == "person" }) {
		return err
	}
	for _, stub := range inbox.Messages {
		m, err := a.gateway.Message(ctx, stub.MessageID)
		if err == nil {
			_, err = a.gateway.MarkDelivered(ctx, a.id, m.MessageID)
		}
		if text := a.answer(m); err == nil && text != "" {
			_, err = a.gateway.Send(ctx, client.NewMessage{ReplyTo: m.MessageID, Text: text})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// answer is "" for what needs none, such as another role's answer.
func (a *actor) answer(m client.Message) string {
	switch {
	case m.Kind == "task" && m.Text == smokeTask.Prompt:
		return smokeReport
	case m.FromKind == "person" && m.Kind != "decision":
		return "I have read " + quoted(m.Text) + ". " + a.status
	}
	if i := slices.IndexFunc(exchanges, func(e exchange) bool { return e.text == m.Text }); i >= 0 {
		return exchanges[i].answer
	}
	return ""
}

func quoted(text string) string { return safetext.Span(richtext.Cut(text, maxQuoted)) }

func (a *actor) ask(ctx context.Context) error {
	a.call, a.askAt = a.gated.call(a.round), a.turns+askAgainAfter
	a.call.Call, a.call.Attempt = strconv.Itoa(a.round), rand.Text()
	a.call.Dir = path.Join("/home/alice", a.namespace, a.name) // made up, like the call
	return a.attempt(ctx)
}

// attempt goes through with the call if that is cleared, and otherwise notes
// what it waits for. To go through with it is only to say so.
func (a *actor) attempt(ctx context.Context) error {
	clearance, err := a.gateway.ClearToolCall(ctx, a.call)
	if a.request = ""; err != nil || len(clearance.Approvals) == 0 {
		return err
	}
	if !clearance.Cleared {
		a.request = clearance.Approvals[0].ID
		return nil
	}
	return errors.Join(a.report(ctx, client.SessionToolDone, a.call.Call), a.conclude(ctx, clearance.Approvals[0], a.gated.done))
}

// follow acts on the outcome of the request, once it has one.
func (a *actor) follow(ctx context.Context) error {
	request, err := a.gateway.Approval(ctx, a.request)
	switch {
	case err != nil:
		a.request = "" // it may have outlasted its retention during a pause
		return err
	case request.Status == client.Pending:
		return nil
	case request.Status == client.Approved:
		return a.attempt(ctx)
	}
	words := "Nobody decided, so I have left it for now."
	if request.Status == client.Denied {
		words = a.gated.dropped
	}
	_, err = a.gateway.ReceiveOutcome(ctx, request.ID)
	return errors.Join(err, a.conclude(ctx, request, words))
}

// conclude tells the owner what came of a request, and takes a break from asking.
func (a *actor) conclude(ctx context.Context, request client.Approval, words string) error {
	a.request, a.round, a.askAt = "", a.round+1, a.turns+askAgainAfter
	if request.Note != "" {
		words += " I have your note: " + quoted(request.Note) + "."
	}
	_, err := a.gateway.Send(ctx, client.NewMessage{To: "owner", ThreadID: request.ThreadID, Text: words})
	return err
}
