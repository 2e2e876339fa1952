package hooks

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	poll       = 30 * time.Second // one long poll
	maxBackoff = time.Second
	maxMail    = 3
)

// Why a hold ends without the call being cleared.
var (
	errRefused      = errors.New("a request ended without approval")
	errWrittenTo    = errors.New("a person wrote on a request's thread")
	errStillPending = errors.New("the wait ran out")
	errInterrupted  = errors.New("the hook was interrupted")
)

// held is a call that waits for people.
type held struct {
	tool      tool
	patience  time.Duration // for a call to the gateway that is under way when the wait ends
	agent     *agent
	approvals []client.Approval // those that it waits for, or that were spent on it
	ended     client.Approval   // with errRefused
	words     client.Mail       // with errWrittenTo
}

// hold returns no error only if the gateway has cleared the call.
func (h *hook) hold(ctx context.Context, call client.ToolCall) (*held, error) {
	// The signals stay caught until the process ends, so that it gets to answer.
	signals := make(chan os.Signal, 1)
	if !h.inRunner {
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	}
	ctx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	go func() {
		select {
		case <-signals:
			interrupt(errInterrupted)
		case <-ctx.Done():
		}
	}()

	held := &held{tool: h.tool, patience: max(h.Patience, grace)}
	var err error
	if held.agent, err = h.report(ctx, h.sessionEvent(), max(h.Patience, 2*grace)); err != nil {
		return held, err
	}
	waiting, cancel := context.WithTimeoutCause(ctx, h.Wait, errStillPending)
	defer cancel()
	call.Call, call.Title, call.Attempt = h.tool.id(), h.tool.title(), rand.Text()
	call.Tool, call.Kind, call.Paths = h.tool.Tool, string(h.tool.Kind), h.tool.Paths
	for {
		cleared, err := held.ask(waiting, call)
		switch {
		case cleared && ctx.Err() != nil:
			held.disown(ctx, call.Attempt)
			return held, errInterrupted
		case cleared || err != nil:
			return held, err
		case h.underRunner:
			return held, held.settled()
		}
		if err := held.await(waiting); err != nil {
			return held, err
		}
	}
}

// ask spends the approvals of the call as it now is, or asks for those it lacks.
func (h *held) ask(ctx context.Context, call client.ToolCall) (cleared bool, err error) {
	if call.Scope, err = h.tool.scope(); err != nil {
		return false, err
	}
	// Cutting a call short could spend a grant, or post a card, without our knowing.
	calling, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { timers.Sleep(calling, h.patience); cancel() })()
	clearance, err := persist(ctx, func() (client.Clearance, error) { return h.agent.gateway.ClearToolCall(calling, call) })
	switch {
	case errors.Is(err, context.Canceled):
		return false, errors.New("the gateway did not answer in time; try the same call again")
	case err != nil:
		return false, err
	}
	h.approvals = clearance.Approvals
	if !clearance.Cleared && !slices.ContainsFunc(h.approvals, func(a client.Approval) bool { return a.Status != client.Approved && a.ID != "" }) {
		return false, errors.New("the gateway neither cleared it nor asked anyone; check that COORD_URL names a gateway")
	}
	return clearance.Cleared, nil
}

func isPending(a client.Approval) bool { return a.Status == client.Pending }

// await returns no error once every request is approved.
func (h *held) await(ctx context.Context) error {
	type result struct {
		index    int
		approval client.Approval
		words    []client.Message
		err      error
	}
	following, cancel := context.WithCancel(ctx)
	defer cancel()
	results := make(chan result, len(h.approvals))
	for i, a := range h.approvals {
		go func() {
			a, words, err := h.follow(following, a)
			results <- result{i, a, words, err}
		}()
	}
	for range h.approvals {
		r := <-results
		h.approvals[r.index] = r.approval
		switch {
		case r.err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case r.err != nil:
			return r.err
		case len(r.words) > 0:
			h.words = client.Mail{Messages: r.words[:min(len(r.words), maxMail)], More: max(len(r.words)-maxMail, 0)}
			return errWrittenTo
		case r.approval.Status != client.Approved:
			h.ended = r.approval
			return errRefused
		}
	}
	return nil
}

// follow waits until a request ends, or a person writes to the agent about it.
func (h *held) follow(ctx context.Context, a client.Approval) (client.Approval, []client.Message, error) {
	for isPending(a) {
		if words := h.unread(ctx, a.ThreadID); len(words) > 0 {
			return a, words, nil
		}
		next, err := persist(ctx, func() (client.Approval, error) { return h.agent.gateway.WaitApproval(ctx, a.ID, poll, a.Revision) })
		if err != nil {
			return a, nil, err
		}
		a = next
	}
	return a, nil, nil
}

// unread returns what people have written on a thread and the agent has not had.
// What it fails to read is read after the next poll.
func (h *held) unread(ctx context.Context, threadID string) []client.Message {
	thread, _ := h.agent.gateway.Thread(ctx, threadID, client.Page{})
	return slices.DeleteFunc(thread.Messages, func(m client.Message) bool {
		return m.Kind != "text" || m.FromKind != "person" ||
			!slices.ContainsFunc(m.To, func(r client.Recipient) bool { return r.ID == h.agent.AgentID && r.Status == "queued" })
	})
}

// withdraw cancels the requests that are still pending. One that it cannot cancel
// ends with the session, or at its deadline.
func (h *held) withdraw(ctx context.Context, why string) {
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	for _, a := range h.approvals {
		if !isPending(a) {
			continue
		}
		if _, err := h.agent.gateway.CancelApproval(ctx, a.ID, why); err == nil {
			_, _ = h.agent.gateway.ReceiveOutcome(ctx, a.ID) // it is no news to the agent
		}
	}
}

// disown keeps the cards of a call that was cleared too late from saying that it runs.
func (h *held) disown(ctx context.Context, attempt string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	for _, a := range h.approvals {
		_, _ = h.agent.gateway.ReportRun(ctx, a.ID, client.Report{Run: client.Run{Error: errInterrupted.Error()}, Attempt: attempt})
	}
}

// persist repeats a call for as long as the gateway is unavailable and ctx is live.
func persist[T any](ctx context.Context, call func() (T, error)) (T, error) {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, maxBackoff) {
		result, err := call()
		if !errors.Is(err, client.ErrUnavailable) || !timers.Sleep(ctx, pause) {
			return result, err
		}
	}
}
