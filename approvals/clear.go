package approvals

import (
	"cmp"
	"slices"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// Call is what marks a request as being about a coding agent's tool call.
type Call struct {
	Key string `json:"key"` // the same in all of a client's events about the call
	// Prompt says that the client is asking the same in its terminal.
	Prompt bool `json:"prompt,omitempty"`
	// Unshown says that its terminal cannot answer while the request is pending.
	Unshown bool `json:"unshown,omitempty"`
	// Question says that the action is a question, and the note its answer.
	Question bool     `json:"question,omitempty"`
	Choices  []string `json:"choices,omitempty"`

	// These are for the gateway's policy. With no Kind, the action is a command line.
	Tool  string      `json:"tool,omitempty"`
	Kind  policy.Kind `json:"kind,omitempty"`
	Paths []string    `json:"paths,omitempty"`
}

// Attempt is an agent's try at a tool call that needs approval.
type Attempt struct {
	Call         Call
	Title        string
	Action       Action
	Secret       string // as in Spend
	Requirements []Requirement
	// NoteByMail says that the client has no way to show an approver's note
	// with the clearance.
	NoteByMail bool
	// Resumes is the request whose outcome the agent was started for. If that
	// refused this very action, it is the answer, and nobody is asked again.
	Resumes ID
}

// Clear lets a tool call go ahead if the agent holds an approval for each of its
// requirements and the gateway's, and returns those it spent. Otherwise it spends nothing, asks
// for what has not been asked for, and returns the requests to wait for.
//
// An approval counts by who gave it, and not by whom its request named, so
// asking ahead with lax approvers gains nothing.
func (s *Service) Clear(tx *store.Tx, caller people.Caller, a Attempt) (cleared bool, _ []Request, err error) {
	switch {
	case caller.Agent == "":
		return false, nil, fault.New(fault.Invalid, "agent_required", "only an agent makes tool calls; call as one")
	case a.Action.Text == "" || a.Call.Key == "":
		return false, nil, fault.New(fault.Invalid, "no_action", "a tool call needs an action and a call key")
	}
	if err := checkAttempt(a.Secret); err != nil {
		return false, nil, err
	}
	agent, _ := relay.GetAgent(tx, relay.AgentID(caller.Agent))
	if err := relay.RequireUnpaused(tx, agent.Party()); err != nil {
		return false, nil, err
	}
	if spent, ok := usePass(tx, caller.Agent, a); ok {
		return true, spent, nil
	}
	demands, err := s.demandsOf(tx, caller, a)
	if err != nil {
		return false, nil, err
	}

	known := sameCall(tx, caller.Agent, a)
	if r, _ := Load(tx, a.Resumes); r.Agent.ID == caller.Agent && r.Status != Approved && r.Action.Digest() == a.Action.Digest() {
		return false, append(slices.DeleteFunc(known, func(r Request) bool { return r.Status != Pending }), r), nil
	}
	asked := a.Call
	asked.Prompt = asked.Prompt && caller.Run == "" // a run has no terminal to answer in
	var held, awaited []Request
	for _, d := range demands {
		if i := slices.IndexFunc(known, func(r Request) bool { return d.heldIn(tx, r) }); i >= 0 {
			held = include(held, known[i])
			continue
		}
		i := slices.IndexFunc(known, func(r Request) bool { return d.askedBy(tx, r, asked) })
		if i < 0 {
			spec := Spec{Title: a.Title, Detail: d.asked.Reason, Action: a.Action, call: asked}
			if err := spec.check(); err != nil {
				return false, nil, err
			}
			r, err := s.open(tx, caller, spec, d)
			if err != nil {
				return false, nil, err
			}
			i, known = len(known), append(known, r)
		}
		awaited = include(awaited, known[i])
	}
	if len(awaited) > 0 {
		return false, awaited, nil
	}
	for i, r := range held {
		if r.Grant.Open() {
			held[i] = s.spend(tx, r, a.Secret)
			if a.NoteByMail && r.Outcome.DeliveredAt.IsZero() {
				s.mailNote(tx, r)
			}
		} else {
			r.Allowance.Repeats++
			held[i] = s.save(tx, r)
		}
	}
	issuePass(tx, caller.Agent, a, held)
	return true, held, nil
}

// mailNote passes on an approver's note. The decision's own message would not do,
// since it tells the agent to make the call.
func (s *Service) mailNote(tx *store.Tx, r Request) {
	if r.Outcome.Note != "" && !r.Call.Question {
		s.relay.Announce(tx, relay.Message{
			Thread: r.Thread, Kind: relay.Notice, From: relay.PartyOf(r.Outcome.By), To: []relay.Recipient{{Party: r.Agent}},
			Subject: "Note on: " + r.Title, Text: "The call was approved and has gone ahead, with this note:\n\n" + r.Outcome.Note,
		})
	}
}

// demandsOf returns what an attempt needs, by its own account and by the gateway's policy.
func (s *Service) demandsOf(tx *store.Tx, caller people.Caller, a Attempt) ([]demand, error) {
	rules, err := s.ruling(tx, caller, a.Action, a.Call)
	if err != nil {
		return nil, Spec{Title: a.Title, Action: a.Action}.refused(tx, caller, err)
	}
	all := slices.Clone(rules)
	if len(a.Requirements) == 0 && len(all) == 0 {
		a.Requirements = []Requirement{{}}
	}
	for _, asked := range a.Requirements {
		if a.Call.Question {
			asked.Quorum, asked.EscalateAfter = 1, policy.Off // it has one answer
		}
		if err := checkTerms(asked); err != nil {
			return nil, err
		}
		all = policy.Require(all, asked)
	}
	for i, rule := range rules { // or a caller's early deadline would bring the halfway point forward
		all[i].EscalateAfter = s.escalateAfter(rule)
	}
	return s.demands(tx, caller.Person, all)
}

// heldIn reports whether r is an approval that can be used for d now. A grant
// lasts no longer than it would have, had it been asked for on d's terms.
func (d demand) heldIn(tx *store.Tx, r Request) bool {
	now := tx.Now()
	fresh := now.Before(r.CreatedAt.Add(cmp.Or(d.asked.Expires, DefaultLife))) || now.Before(r.Outcome.At.Add(minGrantLife))
	if usable := r.Grant.Open() && now.Before(r.Grant.LapsesAt) && fresh || r.Allowance.Open() && now.Before(r.Allowance.Until); !usable {
		return false
	}
	r = r.recounted(tx)
	return r.agreed() && d.metBy(r)
}

// askedBy reports whether r is pending, and its approval would meet d.
func (d demand) askedBy(tx *store.Tx, r Request, call Call) bool {
	meets := slices.ContainsFunc(r.AllNeeds(), func(n Need) bool { return n.implies(d.Need) })
	return meets && r.Status == Pending && tx.Now().Before(r.ExpiresAt) && r.Call.Prompt == call.Prompt
}

// sameCall returns an agent's open requests for an attempt, grants first: those
// made for that call, and those made ahead for its action. The words alone are
// not enough, since a plan or a question can be worded like a command.
func sameCall(tx *store.Tx, agent string, a Attempt) []Request {
	var ids []string
	for _, index := range []store.Index{unspent, allowances, pendings} {
		ids = append(ids, index.Of(agent).Range(tx, store.Span{}).Members...)
	}
	digest := a.Action.Digest()
	return slices.DeleteFunc(requests.All(tx, ids), func(r Request) bool {
		return r.Action.Digest() != digest || r.Call.Question != a.Call.Question || r.Call.Key != "" && r.Call.Key != a.Call.Key
	})
}

func include(list []Request, r Request) []Request {
	if slices.ContainsFunc(list, func(other Request) bool { return other.ID == r.ID }) {
		return list
	}
	return append(list, r)
}
