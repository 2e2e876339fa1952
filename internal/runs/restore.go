package runs

import (
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// Restore drops the work that a restored backup still shows as running or waiting
// for a runner, since it may have been done, and tells each agent's owner. An agent
// that is parked on a pending request stays so.
func (s *Service) Restore(tx *store.Tx) {
	for _, r := range records.All(tx, open.Range(tx, store.Span{}).Members) {
		s.end(tx, r, Result{Error: "the gateway was restored from a backup, which does not say how it ended"})
	}
	for _, owner := range people.All(tx) {
		for _, id := range due.Of(string(owner.ID)).Range(tx, store.Span{}).Members {
			if agent, _ := relay.GetAgent(tx, relay.AgentID(id)); agent.Live() {
				s.dropWork(tx, agent)
			}
		}
	}
}

func (s *Service) dropWork(tx *store.Tx, agent relay.Agent) {
	held, _ := seats.Get(tx, agent.ID)
	var dropped []relay.Message
	for _, c := range held.Resumes {
		dropped = append(dropped, message(tx, c.Message))
	}
	for _, entry := range queue.Of(string(agent.ID)).Peek(tx, store.Span{}) {
		queue.Of(string(agent.ID)).Remove(tx, entry)
		if m := message(tx, relay.MessageID(entry.Value)); m.Wakes(tx, agent.Party()) {
			dropped = append(dropped, m)
		}
	}
	for _, m := range dropped {
		s.relay.MarkDelivered(tx, agent.Party(), string(m.ID))
		s.tell(tx, m, relay.Notice, relay.System(), relay.PartyOf(agent.Owner), agent.Party().String()+
			" will not be started for this: the gateway was restored from a backup, and it may have been started since. Write to it if there is still work to do.")
	}
	held.Resumes = nil
	s.settle(tx, agent, held)
}
