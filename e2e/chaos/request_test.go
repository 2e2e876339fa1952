//go:build chaos

package chaos

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/chaos/history"
	"github.com/coordigent/coordigent/internal/standin"
)

// ticket is a request under way.
type ticket struct {
	*history.Request

	run    *run
	agent  agent
	title  string
	scope  client.Scope
	thread string
}

// request plays request n out, from the asking to the spending of its grant.
func (r *run) request(ctx context.Context, a agent, n int) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	p := r.team.plan(n, a)
	t, err := r.ask(ctx, a, fmt.Sprint(n), p)
	if err == nil {
		err = t.playOut(ctx, p)
	}
	if err != nil {
		r.trouble("request %d: %v", n, err)
	}
}

func (r *run) ask(ctx context.Context, a agent, name string, p plan) (*ticket, error) {
	t := &ticket{Request: new(history.Request), run: r, agent: a, title: "Change " + name, scope: client.Scope{Action: "./deploy.sh " + name}}
	for _, approver := range p.approvers {
		t.Approvers, t.Chats = append(t.Approvers, approver.name), append(t.Chats, approver.chats()...)
	}
	want := client.ApprovalRequest{Title: t.title, Scope: t.scope, Approvers: t.Approvers}
	if t.Joint = p.joint; p.joint {
		want.Quorum = 2
	}
	if p.life > 0 {
		t.Deadline, want.ExpiresIn = r.now()+p.life, p.life.String()
	}
	made, err := change(ctx, r.api, a.token, func(ctx context.Context, c *client.Client) (client.Approval, error) {
		return c.RequestApproval(ctx, want)
	})
	if err != nil {
		return nil, fmt.Errorf("asking: %w", err)
	}
	t.ID, t.thread = made.ID, made.ThreadID
	r.record(func(h *history.History) { h.Requests, r.tickets = append(h.Requests, t.Request), append(r.tickets, t) })
	return t, nil
}

func (t *ticket) playOut(ctx context.Context, p plan) error {
	var (
		racing   sync.WaitGroup
		outcome  client.Approval
		err      error
		attempts = []string{rand.Text(), rand.Text(), rand.Text()}[:p.spenders]
	)
	defer racing.Wait()
	pending, ended := context.WithCancel(ctx)
	waited := make(chan struct{})
	go func() {
		defer close(waited)
		defer ended()
		outcome, err = t.await(ctx)
	}()
	if p.spendEarly {
		_, _ = t.do(history.Op{Kind: history.Spend, Attempt: attempts[0]}, func() (client.Approval, error) {
			return try(ctx, t.run.api, t.agent.token, t.spending(attempts[0]))
		})
	}

	// Nobody starts before all can, or the API would win every race.
	all := slices.Concat(p.intrusions, p.answers)
	cards := make([]standin.Message, len(all))
	for i, a := range all {
		if a.way == byTap || a.way == byReply {
			cards[i], _ = t.run.screens.awaitCard(pending, t, a.from)
		}
	}
	for i, a := range all {
		switch {
		case a.way != byAPI:
			t.answerInChat(a, cards[i])
			if i >= len(p.intrusions) && p.hangsOn(a) {
				racing.Go(func() { t.insist(pending, a, cards[i]) })
			}
		case i < len(p.intrusions):
			t.answerByAPI(ctx, a)
		default:
			racing.Go(func() { t.answerByAPI(ctx, a) })
		}
	}
	if p.withdraw {
		racing.Go(func() { t.withdraw(ctx) })
	}

	if <-waited; err != nil {
		return fmt.Errorf("waiting for %s: %w", t.ID, err)
	}
	if outcome.Status != client.Approved {
		_, err = retry(ctx, t.run.api, t.agent.token, func(ctx context.Context, c *client.Client) (client.Approval, error) {
			return c.ReceiveOutcome(ctx, t.ID)
		})
		return err
	}
	for _, attempt := range attempts {
		racing.Go(func() { t.spend(ctx, attempt, p.reportRun) })
	}
	return nil
}

// do makes a call, and records it as op.
func (t *ticket) do(op history.Op, call func() (client.Approval, error)) (client.Approval, error) {
	op.Call = t.run.now()
	a, err := call()
	op.Return, op.Result = t.run.now(), history.OK
	if op.Seen = outcomeOf(a); err != nil {
		op.Seen, op.Result = history.Outcome{}, cmp.Or(refusal(err), history.Unknown)
	}
	t.add(op)
	return a, err
}

// settle is do for a call that is repeated until it is answered.
func (t *ticket) settle(ctx context.Context, op history.Op, token string, c call[client.Approval]) (client.Approval, error) {
	a, err := t.do(op, func() (client.Approval, error) { return retry(ctx, t.run.api, token, c) })
	if err != nil && refusal(err) == "" {
		t.run.trouble("%s of %s: %v", op.Kind, t.ID, err)
	}
	return a, err
}

func (t *ticket) add(op history.Op) {
	t.run.record(func(*history.History) { t.Ops = append(t.Ops, op) })
}

func outcomeOf(a client.Approval) history.Outcome {
	return newOutcome(string(a.Status), a.DecidedBy, a.DecidedVia)
}

func newOutcome(status, by, via string) history.Outcome {
	if by == "" {
		via = ""
	}
	return history.Outcome{Status: status, By: by, Via: via}
}

func (t *ticket) await(ctx context.Context) (a client.Approval, err error) {
	for a.Status = client.Pending; err == nil && a.Status == client.Pending; {
		a, err = t.settle(ctx, history.Op{Kind: history.Read}, t.agent.token, func(ctx context.Context, c *client.Client) (client.Approval, error) {
			return c.WaitApproval(ctx, t.ID, tryTimeout/2, 0)
		})
	}
	return a, err
}

func (t *ticket) withdraw(ctx context.Context) {
	op := history.Op{Kind: history.Withdraw, Want: history.Outcome{Status: history.Cancelled}}
	_, _ = t.settle(ctx, op, t.agent.token, func(ctx context.Context, c *client.Client) (client.Approval, error) {
		return c.CancelApproval(ctx, t.ID, "")
	})
}

func (t *ticket) spending(attempt string) call[client.Approval] {
	return func(ctx context.Context, c *client.Client) (client.Approval, error) {
		return c.SpendGrant(ctx, t.ID, client.Spending{Scope: t.scope, Attempt: attempt})
	}
}

func (t *ticket) spend(ctx context.Context, attempt string, reportRun bool) {
	if _, err := t.settle(ctx, history.Op{Kind: history.Spend, Attempt: attempt}, t.agent.token, t.spending(attempt)); err != nil || !reportRun {
		return
	}
	_, _ = t.settle(ctx, history.Op{Kind: history.Finish, Attempt: attempt}, t.agent.token, func(ctx context.Context, c *client.Client) (client.Approval, error) {
		return c.ReportRun(ctx, t.ID, client.Report{Attempt: attempt})
	})
}
