package runs

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// How long a question may take.
const (
	defaultPatience = 5 * time.Minute
	MaxPatience     = 10 * time.Minute
)

const (
	// pickUp is how long a question waits to be claimed. A runner claims one even
	// when it is busy, so that silence means there is none.
	pickUp    = 15 * time.Second
	unclaimed = store.Index("runs-unclaimed") // per owner
)

// Question is what someone wants to know of an agent.
type Question struct {
	Target, Text string
	Patience     time.Duration // 0 for defaultPatience
}

// Ask queues a question for a run of its own. An asker in chat is sent the answer;
// any other waits for the run, and then calls Answer.
func (s *Service) Ask(tx *store.Tx, caller people.Caller, q Question) (Run, relay.Message, error) {
	if q.Patience > MaxPatience {
		return Run{}, relay.Message{}, fault.New(fault.Invalid, "invalid_duration", "a question can take at most %s; for longer work, send a message", MaxPatience)
	}
	m, err := s.relay.Ask(tx, caller, q.Target, q.Text)
	if err != nil {
		return Run{}, m, err
	}
	r := Run{
		ID: ID(uuid.NewString()), Agent: m.To[0].Party, Message: m.ID, Origin: m.ID, Status: Queued,
		Question: true, Nested: caller.Run != "", ToChat: caller.InChat(),
		Deadline: tx.Now().Add(cmp.Or(q.Patience, defaultPatience)), LeaseUntil: tx.Now().Add(pickUp),
	}
	records.Put(tx, r.ID, r)
	open.Add(tx, string(r.ID))
	unclaimed.Of(string(r.Agent.Owner)).Add(tx, string(r.ID))
	checks.Set(tx, r.LeaseUntil, string(r.ID))
	checks.Set(tx, r.Deadline, string(r.ID))
	return r, m, nil
}

func claimQuestion(tx *store.Tx, agent relay.Agent, id ID) (Run, bool) {
	r, _ := Load(tx, id)
	if r.Status != Queued || r.agentID() != agent.ID {
		return Run{}, false
	}
	unclaimed.Of(string(r.Agent.Owner)).Remove(tx, string(id))
	return r, true
}

func (s *Service) endQuestion(tx *store.Tx, r Run, agent relay.Agent, answer string) Run {
	unclaimed.Of(string(r.Agent.Owner)).Remove(tx, string(r.ID))
	question := message(tx, r.Message)
	if r.Error == "" && answer != "" {
		r.Answer = s.relay.Conclude(tx, agent, question, answer, r.ToChat).ID
		return s.close(tx, r, Done)
	}
	r.Error = cmp.Or(r.Error, "it ended without a word")
	s.relay.Announce(tx, relay.Message{
		Thread: question.Thread, Kind: relay.Notice, From: relay.System(), To: question.Asker(tx, r.ToChat),
		Subject: question.Subject, Text: r.failure(question.From.Owner == r.Agent.Owner),
	})
	return s.close(tx, r, Failed)
}

// Answer returns the answer to a question that the caller has asked, once its run
// is over.
func Answer(tx *store.Tx, caller people.Caller, id ID) (answer relay.Message, over bool, err error) {
	r, _ := Load(tx, id)
	if r.Status == Failed {
		return answer, true, fault.New(fault.Conflict, "no_answer", "%s", r.failure(caller.Person.ID == r.Agent.Owner))
	}
	return message(tx, r.Answer), r.Over(), nil
}

// Abandon ends a question whose asker no longer waits.
func (s *Service) Abandon(tx *store.Tx, id ID) {
	if r, found := Load(tx, id); found && !r.Over() {
		s.end(tx, r, Result{Error: "the asker stopped waiting"})
	}
}
