package runs

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

const minSecret = 24

// Offer is work that a runner may claim: a question, or else an agent's next turn.
type Offer struct {
	Agent    relay.AgentID
	Question ID
	// Next changes when the work does, so that a runner can tell one turn's offer
	// from the next.
	Next relay.MessageID
}

// OfferKeys are the names to watch for a change in what Offers returns.
func OfferKeys(caller people.Caller) []string {
	owner := string(caller.Person.ID)
	return []string{string(due.Of(owner)), string(unclaimed.Of(owner)), relay.PauseKey}
}

// Offers lists the work of the caller's agents: the questions, and then the turns
// by how long they have waited.
func Offers(tx *store.Tx, caller people.Caller) []Offer {
	owner := string(caller.Person.ID)
	var questions, turns []Offer
	for _, r := range records.All(tx, unclaimed.Of(owner).Peek(tx, store.Span{}).Members) {
		if r.Status == Queued && requireRunner(caller, r.Agent) == nil {
			questions = append(questions, Offer{r.agentID(), r.ID, r.Message})
		}
	}
	for _, id := range due.Of(owner).Peek(tx, store.Span{}).Members {
		agent := relay.Party{ID: id, Owner: caller.Person.ID}
		if next := nextOf(tx, agent); next != "" && requireRunner(caller, agent) == nil {
			turns = append(turns, Offer{Agent: relay.AgentID(id), Next: next})
		}
	}
	slices.SortFunc(turns, func(a, b Offer) int { return cmp.Compare(a.Next, b.Next) }) // ids sort by time
	return append(questions, turns...)
}

// nextOf returns the message that an agent may be started with now, if any. One
// that is parked takes only what is about its requests.
func nextOf(tx *store.Tx, agent relay.Party) relay.MessageID {
	s, _ := seats.Get(tx, relay.AgentID(agent.ID))
	if _, paused := relay.Paused(tx, agent); paused || s.Running != "" {
		return ""
	}
	if len(s.Resumes) > 0 {
		return s.Resumes[0].Message
	}
	if head := queue.Of(agent.ID).Peek(tx, store.Span{Limit: 1}); len(head) > 0 && !s.parked() {
		return relay.MessageID(head[0].Value)
	}
	return ""
}

// Claim starts the run that an offer stands for, and hands it its message. Of two
// claims one gets it, and the other no run. The secret becomes the run's token,
// and claiming again with it returns the same run.
func (s *Service) Claim(tx *store.Tx, caller people.Caller, offer Offer, secret string) (r Run, claimed bool, err error) {
	agent, _ := relay.GetAgent(tx, offer.Agent)
	if err := requireRunner(caller, agent.Party()); err != nil {
		return Run{}, false, err
	}
	token, taken := people.TokenWith(tx, secret)
	switch {
	case taken && token.Run != "" && token.Agent == string(agent.ID):
		r, claimed = Load(tx, ID(token.Run))
		return r, claimed, nil
	case taken || len(secret) < minSecret:
		return Run{}, false, fault.New(fault.Invalid, "invalid_secret", "the secret must be new, random and at least %d characters long", minSecret)
	case offer.Question != "":
		r, claimed = claimQuestion(tx, agent, offer.Question)
	default:
		r, claimed = s.claimTurn(tx, agent)
	}
	if !claimed {
		return Run{}, false, nil
	}
	token = people.Token{Person: agent.Owner, Agent: string(agent.ID), Run: string(r.ID)}
	if r.Question {
		token.Question = string(r.Message)
	}
	r.Status, r.StartedAt, r.Token = Running, tx.Now(), people.LendToken(tx, secret, token).Hash
	s.relay.MarkDelivered(tx, r.Agent, string(r.Message))
	open.Add(tx, string(r.ID))
	r = extendLease(tx, r)
	checks.Set(tx, r.LeaseUntil, string(r.ID))
	return r, true, nil
}

func (s *Service) claimTurn(tx *store.Tx, agent relay.Agent) (Run, bool) {
	if !agent.Live() || nextOf(tx, agent.Party()) == "" {
		return Run{}, false
	}
	held, _ := seats.Get(tx, agent.ID)
	r := Run{ID: ID(uuid.NewString()), Agent: agent.Party()}
	if len(held.Resumes) > 0 {
		first := held.Resumes[0]
		r.Message, r.Retries, r.Resumes, held.Resumes = first.Message, first.Retries, first.request(tx).ID, held.Resumes[1:]
		for i, c := range held.Resumes {
			held.Resumes[i].Read = c.delivered(tx, r.Agent)
		}
	} else if !held.parked() {
		r.Message = takeFromQueue(tx, r.Agent)
		held.Origin = r.Message
	}
	if r.Message == "" {
		s.settle(tx, agent, held)
		return Run{}, false
	}
	r.Origin, held.Running = held.Origin, r.ID
	saveSeat(tx, r.Agent, held)
	setState(tx, agent, relay.Working)
	return r, true
}

// takeFromQueue returns the oldest message that still wakes the agent, if there is
// one near the head.
func takeFromQueue(tx *store.Tx, agent relay.Party) relay.MessageID {
	for _, entry := range queue.Of(agent.ID).Peek(tx, store.Span{Limit: 100}) {
		queue.Of(agent.ID).Remove(tx, entry)
		if m := message(tx, relay.MessageID(entry.Value)); m.Wakes(tx, agent) {
			return m.ID
		}
	}
	return ""
}

// settle stores the seat of an agent that is not running. A kept session ends
// once it waits for nothing.
func (s *Service) settle(tx *store.Tx, agent relay.Agent, held seat) {
	held.Running = ""
	setState(tx, agent, relay.Idle)
	if held.parked() {
		saveSeat(tx, agent.Party(), held)
		return
	}
	release(tx, agent.Party())
	if agent.Kind == relay.Session {
		s.relay.End(tx, agent.ID)
	}
}

func setState(tx *store.Tx, agent relay.Agent, state relay.State) {
	activity := agent.Activity()
	activity.State = state
	relay.SetActivity(tx, agent.ID, activity)
}
