package approvals

import (
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// WithdrawPrompts withdraws an agent's requests that stand for a prompt in its
// terminal, since that has been answered: for one call, or all if key is empty.
func (s *Service) WithdrawPrompts(tx *store.Tx, agent relay.AgentID, key string) {
	for _, r := range requests.All(tx, pendings.Of(string(agent)).Peek(tx, store.Span{}).Members) {
		if r.Status == Pending && r.Call.Prompt && (key == "" || key == r.Call.Key) {
			s.end(tx, r, Cancelled, Outcome{Note: "answered in the terminal", DeliveredAt: tx.Now()}) // it is no news to the agent
		}
	}
}

// DetachPrompts leaves an agent's prompts to chat alone, since its terminal has closed.
func (s *Service) DetachPrompts(tx *store.Tx, agent relay.AgentID) {
	for _, r := range requests.All(tx, pendings.Of(string(agent)).Peek(tx, store.Span{}).Members) {
		if r.Status == Pending && r.Call.Prompt {
			r.Call.Prompt, r.ShowAt = false, time.Time{}
			s.save(tx, r)
		}
	}
}
