package runs

import (
	"slices"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// seat is the work that an agent is in the middle of. It exists from the start of
// a turn until a turn ends with nothing to wait for.
type seat struct {
	Running ID              `json:"running,omitempty"`
	Origin  relay.MessageID `json:"origin,omitempty"`
	Waits   []approvals.ID  `json:"waits,omitempty"`   // its pending requests
	Resumes []cue           `json:"resumes,omitempty"` // what it has yet to hear of them
}

// cue is an outcome, or a person's words about a request.
type cue struct {
	Message relay.MessageID `json:"message"`
	// Read says that it had been picked up before the turn began, as by the agent's
	// owner, so that being delivered does not show that the turn has heard it.
	Read    bool `json:"read,omitempty"`
	Retries int  `json:"retries,omitempty"`
}

const (
	seats = store.Table[relay.AgentID, seat]("run-seat")
	// queue holds, per agent, the messages that may each start a turn. One that
	// was picked up or has expired is dropped when its turn comes.
	queue = store.Log("run-queue")
	// due holds, per owner, the agents with a queue or a seat.
	due = store.Index("runs-due")
)

func (s seat) parked() bool { return len(s.Waits)+len(s.Resumes) > 0 }

func saveSeat(tx *store.Tx, agent relay.Party, s seat) {
	seats.Put(tx, relay.AgentID(agent.ID), s)
	due.Of(string(agent.Owner)).Add(tx, agent.ID)
}

// release ends an agent's work, so that its queue moves on.
func release(tx *store.Tx, agent relay.Party) {
	seats.Delete(tx, relay.AgentID(agent.ID))
	if queue.Of(agent.ID).Empty(tx) {
		due.Of(string(agent.Owner)).Remove(tx, agent.ID)
	} else {
		due.Of(string(agent.Owner)).Add(tx, agent.ID) // which wakes its runner
	}
}

// vacate forgets an agent's seat and its queue.
func vacate(tx *store.Tx, agent relay.Party) {
	seats.Delete(tx, relay.AgentID(agent.ID))
	for _, entry := range queue.Of(agent.ID).Peek(tx, store.Span{}) {
		queue.Of(agent.ID).Remove(tx, entry)
	}
	due.Of(string(agent.Owner)).Remove(tx, agent.ID)
}

func messageQueued(tx *store.Tx, m relay.Message, to relay.Party) {
	if to.Kind != relay.AgentParty || !m.Wakes(tx, to) {
		return
	}
	id := relay.AgentID(to.ID)
	if request, about := approvals.About(tx, m.Ref); about {
		if s, _ := seats.Get(tx, id); slices.Contains(s.Waits, request.ID) {
			s.Resumes = append(s.Resumes, cue{Message: m.ID})
			saveSeat(tx, to, s)
			return
		}
	}
	if agent, _ := relay.GetAgent(tx, id); agent.Wakeable() {
		queue.Of(to.ID).Append(tx, string(m.ID))
		due.Of(string(to.Owner)).Add(tx, to.ID)
	}
}

// requestChanged follows the requests that are made during a turn.
func requestChanged(tx *store.Tx, before, after approvals.Request) {
	if after.OwnAgent || before.Status == after.Status {
		return
	}
	s, _ := seats.Get(tx, after.AgentID())
	switch i := slices.Index(s.Waits, after.ID); {
	case before.Status == "" && s.Running != "":
		s.Waits = append(s.Waits, after.ID)
	case i >= 0:
		s.Waits = slices.Delete(s.Waits, i, i+1)
		if ownDoing := after.Status == approvals.Cancelled && after.Outcome.By.ID == "" && s.Running != ""; !ownDoing {
			s.Resumes = append(s.Resumes, cue{Message: after.Outcome.Message})
		}
	default:
		return
	}
	saveSeat(tx, after.Agent, s)
}

func (c cue) delivered(tx *store.Tx, agent relay.Party) bool {
	return message(tx, c.Message).StatusFor(agent, tx.Now()) == relay.Delivered
}

// request returns the request whose outcome the cue is, if it is one.
func (c cue) request(tx *store.Tx) (r approvals.Request) {
	if m := message(tx, c.Message); m.Kind == relay.Decision {
		r, _ = approvals.About(tx, m.Ref)
	}
	return r
}

// owed returns the cues that still call for a turn when r ends: those that it has
// not heard and, if it was cut off, the approvals that it has not used. Trying
// those again is safe, for a grant is spent once.
func owed(tx *store.Tx, r Run, cues []cue, cutOff bool) (left []cue) {
	for i, c := range append([]cue{{Message: r.Message, Retries: r.Retries}}, cues...) {
		grant := c.request(tx).Grant
		switch heard := i == 0 || !c.Read && c.delivered(tx, r.Agent); {
		case !heard && grant.SpentAt.IsZero():
			left = append(left, c)
		case cutOff && grant.Open() && c.Retries < maxRetries:
			c.Retries++
			left = append(left, c)
		}
	}
	return left
}

func message(tx *store.Tx, id relay.MessageID) (m relay.Message) {
	if found := relay.LoadMessages(tx, string(id)); len(found) > 0 {
		m = found[0]
	}
	return m
}

// Open reports whether a message that starts work still waits, is being run, or
// has left its agent parked.
func Open(tx *store.Tx, id relay.MessageID) bool {
	m := message(tx, id)
	return slices.ContainsFunc(m.To, func(to relay.Recipient) bool {
		agent, _ := relay.GetAgent(tx, relay.AgentID(to.ID))
		s, _ := seats.Get(tx, agent.ID)
		return agent.Live() && (s.Origin == id || m.Wakes(tx, to.Party))
	})
}

// Keep parks a session whose client has gone, if it has a request pending, and
// reports whether it did. Its outcome then resumes the session for one more turn.
// So does a decision that came before the client was missed.
func Keep(tx *store.Tx, session relay.Agent) bool {
	s := seat{Waits: approvals.PendingOf(tx, session.ID)}
	decided := func(m relay.Message) bool { return m.Kind == relay.Decision && m.From.Kind == relay.PersonParty }
	for _, m := range relay.NextMailWhere(tx, session.ID, decided).Messages {
		s.Resumes = append(s.Resumes, cue{Message: m.ID})
	}
	if s.parked() {
		saveSeat(tx, session.Party(), s)
	}
	return s.parked()
}

// Kept reports whether an agent is a session that Keep has parked.
func Kept(tx *store.Tx, agent relay.Agent) bool {
	return agent.Kind == relay.Session && seats.Has(tx, agent.ID)
}

// Reclaim undoes Keep for a session that its person has taken up again.
func (s *Service) Reclaim(tx *store.Tx, session relay.Agent) {
	held, _ := seats.Get(tx, session.ID)
	vacate(tx, session.Party())
	if r, running := Load(tx, held.Running); running {
		r.Error = "its session was resumed in a terminal"
		s.close(tx, r, Failed)
	}
}

// Mail returns what a turn should be handed while it runs: what will start no
// turn of its own, and the messages that have come since it began, unless they want
// an answer that its last words would not give.
func Mail(tx *store.Tx, id ID) relay.Mail {
	r, _ := Load(tx, id)
	if r.Question || r.Status != Running {
		return relay.Mail{}
	}
	origin := message(tx, r.Origin)
	return relay.NextMailWhere(tx, r.agentID(), func(m relay.Message) bool {
		followsUp := origin.Kind == relay.Text && m.From.ID == origin.From.ID && m.ReplyTo == nil && origin.ReplyTo == nil
		return !m.Wakes(tx, r.Agent) || m.Kind == relay.Text && m.SentAt.After(r.StartedAt) && (followsUp || !m.WantsAnswer())
	})
}
