package mcpserver

import (
	"context"
	"sync"
	"time"
)

// lastWordLimit bounds a call to the gateway that no client is waiting for.
const lastWordLimit = 3 * time.Second

// receipt is what an agent has been handed once a tool's result is written.
type receipt struct {
	// wanted ends if the client cancels the call, after which it ignores the result.
	wanted   context.Context
	self     agent
	messages []string
	outcome  string // the id of a request
}

// writeThenRecord writes results, and then records those that the client still
// wanted. Whatever is not recorded stays waiting, so a failure can repeat a
// message and never loses one.
func writeThenRecord(receipts []receipt, write func() error) error {
	var wanted []receipt
	for _, r := range receipts {
		if r.wanted.Err() == nil { // asked first, since a client may hang up as soon as it has read
			wanted = append(wanted, r)
		}
	}
	if err := write(); err != nil {
		return err
	}
	for _, r := range wanted {
		r.record()
	}
	return nil
}

func (r receipt) record() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.wanted), lastWordLimit)
	defer cancel()
	if len(r.messages) > 0 {
		_, _ = r.self.gateway.MarkDelivered(ctx, r.self.ID, r.messages...)
	}
	if r.outcome != "" {
		_, _ = r.self.gateway.ReceiveOutcome(ctx, r.outcome)
	}
}

// turns lets one result at a time carry an agent's mail, so that calls made
// together, or in quick succession, do not both get the same message.
type turns struct {
	mu    sync.Mutex
	taken map[string]<-chan struct{} // by agent: closed when the turn ends
}

// take waits for the agent's turn, and keeps it until ctx ends.
func (t *turns) take(ctx context.Context, agentID string) error {
	for {
		t.mu.Lock()
		over, busy := t.taken[agentID]
		if !busy {
			t.begin(ctx, agentID)
		}
		t.mu.Unlock()
		if !busy {
			return nil
		}
		select {
		case <-over:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (t *turns) begin(ctx context.Context, agentID string) {
	if t.taken == nil {
		t.taken = map[string]<-chan struct{}{}
	}
	over := make(chan struct{})
	t.taken[agentID] = over
	context.AfterFunc(ctx, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.taken, agentID)
		close(over)
	})
}
