// Package runs decides when an agent that is not running should be, and keeps
// account of each run. It never says what to run: a runner that is offered work
// looks that up on its own machine.
//
// A turn handles one message, and an agent takes one at a time. A turn that ends
// with a request pending leaves the agent parked, with no process, until the
// outcome resumes it. A question is answered by a run of its own, beside any turn.
package runs

import (
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// ID names a run.
type ID string

// Status is where a run stands.
type Status string

// The statuses of a run. Only a question is ever Queued.
const (
	Queued  Status = "queued"
	Running Status = "running"
	Done    Status = "done"
	Parked  Status = "parked"
	Failed  Status = "failed"
)

// Run is one start of an agent.
type Run struct {
	ID      ID              `json:"id"`
	Agent   relay.Party     `json:"agent"`
	Message relay.MessageID `json:"message"` // what it is started with
	// Origin is the message that began the work, which differs after parking.
	Origin  relay.MessageID `json:"origin"`
	Resumes approvals.ID    `json:"resumes,omitempty"` // the request whose outcome Message is
	Retries int             `json:"retries,omitempty"` // of that outcome, after runs that were cut off

	Question bool      `json:"question,omitempty"`
	Nested   bool      `json:"nested,omitempty"`  // another run waits for its answer
	ToChat   bool      `json:"to_chat,omitempty"` // nobody waits, so the answer is sent
	Deadline time.Time `json:"deadline,omitzero"`

	Status     Status    `json:"status"`
	Token      string    `json:"token,omitempty"` // the hash of the one it was lent
	StartedAt  time.Time `json:"started_at,omitzero"`
	LeaseUntil time.Time `json:"lease_until,omitzero"`

	Answer  relay.MessageID `json:"answer,omitempty"`
	Summary string          `json:"summary,omitempty"` // how its last words begin
	Error   string          `json:"error,omitempty"`   // why it failed
	Output  string          `json:"output,omitempty"`  // what it printed then; for its owner alone
}

// Over reports whether the run has ended.
func (r Run) Over() bool { return r.Status != Queued && r.Status != Running }

func (r Run) agentID() relay.AgentID { return relay.AgentID(r.Agent.ID) }

const (
	records = store.Table[ID, Run]("run")
	open    = store.Index("runs-open")
)

// Key is the name to watch for changes to a run.
func (id ID) Key() string { return records.Key(id) }

// Load returns a run with no regard to who asks.
func Load(tx *store.Tx, id ID) (Run, bool) { return records.Get(tx, id) }

// Service applies the rules. Register observers before it is used; each runs
// inside the transaction that it reports.
type Service struct {
	relay   *relay.Relay
	onEnded []func(*store.Tx, Run)
}

// New returns a service that observes the relay and the approvals from now on.
func New(r *relay.Relay, a *approvals.Service) *Service {
	s := &Service{relay: r}
	r.OnQueued(messageQueued)
	r.OnPaused(s.endPaused)
	r.OnEnded(s.agentEnded)
	r.AddKeeper(relay.Keeper{NeedsMessage: func(tx *store.Tx, m relay.Message) bool { return Open(tx, m.ID) }})
	a.OnChange(requestChanged)
	return s
}

// OnEnded has fn told of each run that ends.
func (s *Service) OnEnded(fn func(*store.Tx, Run)) { s.onEnded = append(s.onEnded, fn) }

// requireRunner refuses a caller who may not run the agent. A run cannot start
// or end another.
func requireRunner(caller people.Caller, agent relay.Party) error {
	if caller.Run != "" || !agent.OpenTo(caller) {
		return fault.New(fault.Forbidden, "not_runner", "only an agent's owner, or a program with its token, can run it")
	}
	return nil
}

func (s *Service) endPaused(tx *store.Tx) {
	for _, r := range records.All(tx, open.Range(tx, store.Span{}).Members) {
		if brake, paused := relay.Paused(tx, r.Agent); paused && !r.Over() {
			s.end(tx, r, Result{Error: brake.By + " paused the agent", CutOff: true})
		}
	}
}

func (s *Service) agentEnded(tx *store.Tx, agent relay.Agent) {
	if agent.Kind != relay.Resident && !Kept(tx, agent) {
		return
	}
	for _, r := range records.All(tx, open.Range(tx, store.Span{}).Members) {
		if r.agentID() == agent.ID && !r.Over() {
			s.end(tx, r, Result{Error: "the agent was removed"})
		}
	}
	vacate(tx, agent.Party())
}
