// Package approvals owns requests for a person's approval: who must agree, their
// one outcome, their deadline, and the grant that an approval gives. It ends a
// request by sending a relay message in the same commit, and knows nothing of chat
// or HTTP.
//
// Its operations are functions of a transaction, so that a caller can make a
// decision and spend the event that brought it in one commit. One that refuses
// has written nothing but its audit entry, unless it says otherwise.
//
// It is not for use outside this module.
package approvals

import (
	"fmt"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/events"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// Config holds the settings of approvals.
type Config struct {
	// DefaultApprovers decide a request that names nobody: "owner", "everyone",
	// or the names of people and groups.
	DefaultApprovers []string
	// Groups holds the names of each group's members. A group hides a person of its name.
	Groups map[string][]string
	// Channels holds the chats that cards can be sent to, by name. One that has a
	// namespace's name gets its cards.
	Channels map[string][]Chat
	// These three are the defaults of a Requirement. With no EscalateAfter, a request
	// escalates halfway to its deadline.
	RemindEvery, EscalateAfter time.Duration
	EscalateTo                 []string
	// MaxPending bounds an agent's pending requests, and those that a person makes with
	// no agent. 0 is no bound.
	MaxPending int
	// Home is the folder whose policy binds every request, if any.
	Home       string
	DecideFrom people.DecideFrom
	// AwayAfter is how long a client's own prompt waits in its terminal before
	// its request is shown to the approvers.
	AwayAfter time.Duration
}

// Chat is a shared chat, by its platform's own id.
type Chat struct{ Platform, ID string }

// Chats returns the chats of a request's channels.
func (s *Service) Chats(r Request) (chats []Chat) {
	for _, name := range r.Channels {
		chats = append(chats, s.config.Channels[name]...)
	}
	return chats
}

// Service applies the rules. Register observers before it is used; each runs
// inside the transaction that it reports.
type Service struct {
	config   Config
	relay    *relay.Relay
	onChange []func(tx *store.Tx, before, after Request)
	reads    []func(Request) string
	mayHold  []func(*store.Tx, Request) bool
	started  time.Time
	rules    rulebook
}

// New returns a service that sends its outcomes through r.
func New(config Config, r *relay.Relay) *Service {
	s := &Service{config: config, relay: r, started: time.Now()}
	r.OnSent(s.messageSent)
	r.OnDelivered(s.messageDelivered)
	r.OnEnded(s.WithdrawAll)
	r.AddKeeper(keeper)
	return s
}

// OnChange has fn told of each change to a request. For a new one, before is zero.
// reads name records that fn reads when a request ends, so that all come in one trip.
func (s *Service) OnChange(fn func(tx *store.Tx, before, after Request), reads ...func(Request) string) {
	s.onChange, s.reads = append(s.onChange, fn), append(s.reads, reads...)
}

const (
	requests    = store.Table[ID, Request]("approval")
	byStatus    = store.Index("approvals")              // per status, and "all": by time
	pendings    = store.Index("approvals-pending")      // per agent: ids
	unspent     = store.Index("approvals-unspent")      // per agent: ids
	pendingJobs = store.Index("approvals-pending-jobs") // per owner: ids of those with OwnAgent
)

// Key is the name to watch for changes to a request.
func (id ID) Key() string { return requests.Key(id) }

// save is the one way in which a request changes.
func (s *Service) save(tx *store.Tx, after Request) Request {
	before, _ := requests.Get(tx, after.ID)
	write(tx, after)
	if before.Status != after.Status {
		if before.Status == "" {
			byStatus.Of("all").Add(tx, after.listKey())
		} else {
			byStatus.Of(string(before.Status)).Remove(tx, after.listKey())
		}
		byStatus.Of(string(after.Status)).Add(tx, after.listKey())
	}
	track(tx, pendings.Of(after.Agent.ID), after, before.Status == Pending, after.Status == Pending)
	if after.OwnAgent {
		track(tx, pendingJobs.Of(string(after.Owner.ID)), after, before.Status == Pending, after.Status == Pending)
	}
	track(tx, unspent.Of(after.Agent.ID), after, before.Grant.Open(), after.Grant.Open())
	track(tx, allowances.Of(after.Agent.ID), after, before.Allowance.Open(), after.Allowance.Open())
	auditChange(tx, before, after)
	for _, observe := range s.onChange {
		observe(tx, before, after)
	}
	if after.OwnAgent && after.finished() {
		s.relay.End(tx, after.AgentID())
	}
	after, _ = requests.Get(tx, after.ID)
	return after
}

func write(tx *store.Tx, r Request) {
	r.Revision++
	requests.Put(tx, r.ID, r)
	events.Publish(tx, events.ApprovalChanged, string(r.ID))
}

func track(tx *store.Tx, index store.Index, r Request, was, is bool) {
	switch {
	case is && !was:
		index.Add(tx, string(r.ID))
	case was && !is:
		index.Remove(tx, string(r.ID))
	}
}

func (r Request) listKey() string {
	return fmt.Sprintf("%0*x%s", listStampLen, r.CreatedAt.UnixMicro(), r.ID)
}

// Warn replaces what a request's waiter is told about trouble in reaching its
// approvers. Observers are not told.
func Warn(tx *store.Tx, id ID, warnings []string) {
	if r, ok := requests.Get(tx, id); ok && r.Status == Pending && !slices.Equal(r.Warnings, warnings) {
		r.Warnings = warnings
		write(tx, r)
	}
}

// TookEffect records what the gateway itself did about a request's outcome. It is
// for an observer of that outcome, so observers are not told again.
func TookEffect(tx *store.Tx, id ID, effect string) {
	if r, ok := requests.Get(tx, id); ok {
		r.Outcome.Effect = effect
		write(tx, r)
	}
}

// messageSent wakes a request's waiter when someone writes to it on the thread.
func (s *Service) messageSent(tx *store.Tx, m relay.Message) {
	if r, ok := About(tx, m.Ref); ok && r.Status == Pending && m.Kind == relay.Text {
		write(tx, r)
	}
}

// messageDelivered records that the agent has a request's outcome.
func (s *Service) messageDelivered(tx *store.Tx, m relay.Message) {
	if r, ok := About(tx, m.Ref); ok && r.Outcome.Message == m.ID && r.Outcome.DeliveredAt.IsZero() {
		r.Outcome.DeliveredAt = tx.Now()
		s.save(tx, r)
	}
}

// WithdrawAll takes from an agent its requests, grants and allowances, as when it ends.
func (s *Service) WithdrawAll(tx *store.Tx, agent relay.Agent) {
	for _, index := range []store.Index{pendings, unspent} {
		for _, r := range requests.All(tx, index.Of(string(agent.ID)).Range(tx, store.Span{}).Members) {
			if r.Status == Pending {
				s.end(tx, r, Cancelled, Outcome{Note: "the agent has ended"})
			} else if r.Grant.Open() {
				s.void(tx, r, "the agent ended before it used the approval")
			}
		}
	}
	for _, r := range requests.All(tx, allowances.Of(string(agent.ID)).Range(tx, store.Span{}).Members) {
		if r.Allowance.Open() {
			r.Allowance.Ended = "ended with the session"
			s.save(tx, r)
		}
	}
	passes.Delete(tx, string(agent.ID))
}
