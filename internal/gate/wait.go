package gate

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	poll       = 30 * time.Second // one long poll
	maxBackoff = time.Second
	// askPatience is how long to repeat a request that may have been stored.
	askPatience = 10 * time.Second
	// grace is how long an interruption waits for a call that changes something.
	grace = 3 * time.Second
)

// Waiter waits for one request, and rides out gateway restarts.
type Waiter struct {
	Client *client.Client
	// Say shows a line of progress.
	Say func(format string, args ...any)
	// IsAgent says that this process is the agent that asked, so that what it
	// reads counts as delivered.
	IsAgent bool
}

// Ask makes a request. It fails at once if there is no gateway, but repeats a
// call whose answer was lost: the key makes that safe.
func (w Waiter) Ask(ctx context.Context, request client.ApprovalRequest) (client.Approval, error) {
	request.Key = cmp.Or(request.Key, "once-"+rand.Text())
	return w.place(ctx, func(ctx context.Context) (client.Approval, error) { return w.Client.RequestApproval(ctx, request) })
}

// AskPerson is Ask for a question.
func (w Waiter) AskPerson(ctx context.Context, q client.PersonQuestion) (client.Approval, error) {
	q.Key = cmp.Or(q.Key, "once-"+rand.Text())
	return w.place(ctx, func(ctx context.Context) (client.Approval, error) { return w.Client.AskPerson(ctx, q) })
}

func (w Waiter) place(ctx context.Context, call func(context.Context) (client.Approval, error)) (client.Approval, error) {
	// An interruption should not leave a card that this process never heard of.
	ctx, cancel := withGrace(ctx)
	defer cancel()
	limit := time.Now().Add(askPatience)
	ask := func() (client.Approval, error) { return call(ctx) }
	a, err := ask()
	cause, _ := errors.AsType[*net.OpError](err)
	if errors.Is(err, client.ErrUnavailable) && (cause == nil || cause.Op != "dial") && time.Now().Before(limit) {
		a, err = w.persist(ctx, limit, ask)
	}
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%w before the gateway answered; `coord approval list` shows whether it has the request", ErrInterrupted)
	}
	return a, err
}

// withGrace returns a context that ends a little after ctx does.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { timers.Sleep(later, grace); cancel() })
	return later, func() { stop(); cancel() }
}

// Wait returns the request once it has ended.
func (w Waiter) Wait(ctx context.Context, a client.Approval) (client.Approval, error) {
	said := map[string]bool{}
	var tally, escalated string
	for a.Status == client.Pending {
		if a.Tally != tally && (tally != "" || len(a.Votes) > 0) {
			w.Say("request %s has %s", a.ID, a.Tally)
			tally = a.Tally
		}
		if now := strings.Join(a.EscalatedTo, ", "); now != escalated {
			w.Say("request %s has escalated to %s", a.ID, now)
			escalated = now
		}
		for _, warning := range a.Warnings {
			if !said[warning] {
				said[warning] = true
				w.Say("warning: %s", warning)
			}
		}
		if a.Revision > 1 && w.IsAgent {
			w.readThread(ctx, a, said)
		}
		next, err := w.persist(ctx, giveUpAt(a), func() (client.Approval, error) {
			return w.Client.WaitApproval(ctx, a.ID, poll, a.Revision)
		})
		if err != nil {
			return a, err
		}
		a = next
	}
	return a, nil
}

// giveUpAt is when to stop waiting for a gateway that is down. An answer typed
// in time counts when the gateway is back, so that is well after the deadline:
// as long again as the request had, within bounds.
func giveUpAt(a client.Approval) time.Time {
	return a.ExpiresAt.Add(min(max(a.ExpiresAt.Sub(a.CreatedAt), 30*time.Second), time.Hour))
}

// readThread shows what people have written to the agent on the request's
// thread. It is a courtesy: whatever fails stays in the inbox.
func (w Waiter) readThread(ctx context.Context, a client.Approval, said map[string]bool) {
	thread, _ := w.Client.Thread(ctx, a.ThreadID, client.Page{})
	for _, m := range thread.Messages {
		if m.Kind == "text" && m.FromKind == "person" && !said[m.MessageID] {
			said[m.MessageID] = true
			w.Say("%s writes: %s", m.From, m.Text)
			_, _ = w.Client.MarkDelivered(ctx, a.AgentID, m.MessageID)
		}
	}
}

// Receive records that the agent has learnt the outcome. If that fails, the
// card only goes on saying that it has not.
func (w Waiter) Receive(ctx context.Context, a client.Approval) client.Approval {
	if w.IsAgent {
		if received, err := w.Client.ReceiveOutcome(ctx, a.ID); err == nil {
			return received
		}
	}
	return a
}

// Withdraw cancels a request whose waiter was interrupted.
func (w Waiter) Withdraw(ctx context.Context, a client.Approval) (client.Approval, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	withdrawn, err := w.persist(ctx, giveUpAt(a), func() (client.Approval, error) {
		return w.Client.CancelApproval(ctx, a.ID, "the waiting command was interrupted")
	})
	if refusal, ok := errors.AsType[*client.Error](err); ok && !errors.Is(err, client.ErrUnavailable) {
		return a, fmt.Errorf("%w, and nothing was run; %w", ErrInterrupted, refusal)
	} else if err != nil {
		return a, fmt.Errorf("%w, and nothing was run; the gateway did not answer, so withdraw the card later with `coord approval cancel %s`", ErrInterrupted, a.ID)
	}
	return withdrawn, nil
}

// persist repeats a call for as long as the gateway is unavailable, until limit.
func (w Waiter) persist(ctx context.Context, limit time.Time, call func() (client.Approval, error)) (client.Approval, error) {
	var lastFailure time.Time
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, maxBackoff) {
		a, err := call()
		if !errors.Is(err, client.ErrUnavailable) || time.Now().After(limit) {
			return a, err
		}
		if time.Since(lastFailure) > poll {
			w.Say("%v; still trying", err)
		}
		if lastFailure = time.Now(); !timers.Sleep(ctx, pause) {
			return a, ctx.Err()
		}
	}
}
