package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/gate"
	"github.com/coordigent/coordigent/internal/handoff"
)

// waiting is a gate.Waiter that shows its progress on stderr.
type waiting struct {
	gate.Waiter

	app *app

	mu        sync.Mutex
	countdown bool // the terminal's last line is the time left
}

func (a *app) newWaiting(c *client.Client, isAgent bool) *waiting {
	w := &waiting{app: a}
	w.Waiter = gate.Waiter{Client: c, Say: w.say, IsAgent: isAgent}
	return w
}

func (w *waiting) say(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.clearCountdown()
	w.app.say(format, args...)
}

func (w *waiting) clearCountdown() {
	if w.countdown {
		fmt.Fprint(w.app.stderr, "\r\x1b[K")
		w.countdown = false
	}
}

// askAndWait makes a request and waits for it to end. A signal withdraws it,
// except that a request with the caller's own key is left for a later run unless
// the signal was Ctrl-C.
func (w *waiting) askAndWait(ctx context.Context, request client.ApprovalRequest) (client.Approval, error) {
	run, underRunner := handoff.RunOf(w.app.getenv)
	if underRunner && request.Key == "" { // so that the run which resumes this one finds the request
		request.Key = fmt.Sprintf("run-%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q", []string{run.Origin, w.app.getenv("COORD_AGENT"), request.Title}, request.Scope)))
	}
	approval, err := w.Ask(ctx, request)
	if err != nil {
		return approval, err
	}
	if underRunner && approval.Status == client.Pending {
		w.say("request %s is pending, so this run is parked: stop here. You will be started again with the decision; run the same command again then", approval.ID)
		return approval, exit(exitNoDecision)
	}
	approval, err = w.wait(ctx, approval)
	switch sig := signalOf(ctx); {
	case sig == nil:
		return approval, err
	case sig != os.Interrupt && request.Key != "":
		return approval, fmt.Errorf("%w; request %s stays open, and the same --key picks it up again", gate.ErrInterrupted, approval.ID)
	}
	if approval, err = w.Withdraw(ctx, approval); err == nil {
		w.say("request %s is withdrawn", approval.ID)
	}
	return approval, err
}

// wait shows what it waits for and how long is left, and then the outcome.
func (w *waiting) wait(ctx context.Context, approval client.Approval) (client.Approval, error) {
	if approval.Status == client.Pending {
		w.say("waiting for %s to decide request %s, %q; %s left",
			approval.AskedOf, approval.ID, approval.Title, span(time.Until(approval.ExpiresAt)))
		w.say("they can answer on its card, or with `coord approve %s` or `coord deny %[1]s`", approval.ID)
		defer w.countDown(approval)()
	}
	approval, err := w.Wait(ctx, approval)
	if err == nil {
		w.say("request %s: %s", approval.ID, approval.Ending)
		if approval.Note != "" {
			w.say("note: %s", approval.Note)
		}
	}
	return approval, err
}

// countDown shows the time left until the function it returns is called: in
// place on a terminal, and once an hour in a log.
func (w *waiting) countDown(approval client.Approval) (stop func()) {
	live, every := isTerminal(w.app.stderr) && w.app.getenv("TERM") != "dumb", time.Hour
	if live {
		every = time.Second
	}
	ticker, stopped := time.NewTicker(every), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			left := span(time.Until(approval.ExpiresAt))
			if !live {
				w.say("still waiting for request %s; %s left", approval.ID, left)
				continue
			}
			w.mu.Lock()
			fmt.Fprintf(w.app.stderr, "\r\x1b[Kcoord: %s left", left)
			w.countdown = true
			w.mu.Unlock()
		}
	})
	return func() {
		ticker.Stop()
		close(stopped)
		running.Wait()
		w.clearCountdown()
	}
}
