package relay

import (
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/store"
)

// wakers holds whom an owner has named: by agent, or by owner for all their agents.
const wakers = store.Table[string, []people.ID]("wakers")

// mayWake reports whether from can have an agent started, and so put a prompt to
// a client with its owner's permissions. To name a person is to name their agents.
func mayWake(tx *store.Tx, from, agent Party) bool {
	if from.Kind == SystemParty || from.Owner == agent.Owner {
		return true
	}
	named := slices.Concat(wakers.All(tx, []string{agent.ID, string(agent.Owner)})...)
	if !slices.Contains(named, from.Owner) {
		return false
	}
	_, known := people.Get(tx, from.Owner)
	return known
}

// RequireWaker refuses work that is of no use unless it starts the agent.
func RequireWaker(tx *store.Tx, from Party, agent Agent) error {
	if mayWake(tx, from, agent.Party()) {
		return nil
	}
	person, _ := people.Get(tx, from.Owner)
	return fault.New(fault.Forbidden, "not_waker",
		"%s is %s's agent, and only they and people they name can wake it; ask them to run `coord agent share %[1]s %[3]s`",
		agent.Party(), agent.Owner.Name, person.Name)
}

// Wakes reports whether m is reason to start an agent that has not picked it up.
func (m Message) Wakes(tx *store.Tx, agent Party) bool {
	return (m.Kind == Text || m.Kind == Task || m.Urgent) && m.StatusFor(agent, tx.Now()) == Queued && m.fromWaker(tx, agent)
}

// fromWaker reports whether the sender could wake a recipient then, and still can.
func (m Message) fromWaker(tx *store.Tx, agent Party) bool {
	i := m.recipient(agent.ID)
	return i >= 0 && !m.To[i].Quiet && mayWake(tx, m.From, m.To[i].meant())
}

// meant is whom the sender addressed.
func (r Recipient) meant() Party {
	if r.For != nil {
		return *r.For
	}
	return r.Party
}

// markQuiet notes whom the sender cannot wake. That is no news of a mailbox, which
// nothing wakes.
func (m *Message) markQuiet(tx *store.Tx) {
	for i, to := range m.To {
		if m.To[i].Quiet = to.Kind == AgentParty && !mayWake(tx, m.From, to.meant()); m.To[i].Quiet {
			if agent, _ := GetAgent(tx, AgentID(to.ID)); agent.Client != "" {
				m.unwoken = append(m.unwoken, to.String())
			}
		}
	}
}

// Caveat is what the sender must be told of how the message fares, or "".
func (m Message) Caveat() string {
	var caveats []string
	if len(m.unwoken) > 0 {
		caveats = append(caveats, "It will not wake "+strings.Join(m.unwoken, ", ")+
			", and waits for the next turn: only an agent's owner and people they name (`coord agent share`) can wake it.")
	}
	if len(m.full) > 0 {
		caveats = append(caveats, "It did not go to "+strings.Join(m.full, ", ")+", whose inbox is at the limit (COORD_INBOX_DEPTH).")
	}
	return strings.Join(caveats, " ")
}

// Wakers names who can wake an agent of the caller's, or All of them, beside the caller.
func (r *Relay) Wakers(tx *store.Tx, caller people.Caller, address string) ([]string, error) {
	agent, err := r.sharedAgent(tx, caller, address)
	if err != nil {
		return nil, err
	}
	return wakerNames(tx, agent), nil
}

// SetWaker names a person who can wake an agent of the caller's, or All of them,
// or takes that back. It returns what Wakers would.
func (r *Relay) SetWaker(tx *store.Tx, caller people.Caller, address, name string, may bool) ([]string, error) {
	agent, err := r.sharedAgent(tx, caller, address)
	if err != nil {
		return nil, err
	}
	person, err := people.Find(tx, name)
	if err != nil {
		return nil, err
	}
	if person.ID == caller.Person.ID {
		return nil, fault.New(fault.Invalid, "is_owner", "you can always wake your own agents; name someone else")
	}
	scope, kind := string(agent.ID), "agent.unshared"
	forAll, _ := wakers.Get(tx, string(caller.Person.ID))
	if agent.ID == "" {
		scope = string(caller.Person.ID)
	} else if !may && slices.Contains(forAll, person.ID) {
		return nil, fault.New(fault.Conflict, "shared_all", "%s can wake all your agents; first run `coord agent unshare all %[1]s`", person.Name)
	}
	named, had := wakers.Get(tx, scope)
	if slices.Contains(named, person.ID) == may {
		return wakerNames(tx, agent), nil
	}
	if named = slices.DeleteFunc(named, func(id people.ID) bool { return id == person.ID }); may {
		named, kind = append(named, person.ID), "agent.shared"
	}
	wakers.Put(tx, scope, named)
	if !had && agent.ID != "" {
		retention.Attach(tx, agent.ID.Key(), wakers.Key(scope))
	}
	caller.Audit(tx, audit.Entry{Kind: kind, Agent: string(agent.ID), OwnerID: string(caller.Person.ID),
		Detail: map[string]string{"agents": describeScope(scope, agent), "person": person.Name}})
	return wakerNames(tx, agent), nil
}

// sharedAgent returns, for All, an agent that has only an owner.
func (r *Relay) sharedAgent(tx *store.Tx, caller people.Caller, address string) (Agent, error) {
	if err := caller.RequirePerson("say who can wake an agent"); err != nil || strings.EqualFold(address, All) {
		return Agent{Owner: caller.Person.Ref()}, err
	}
	agent, err := r.FindTarget(tx, address)
	if err == nil && agent.Owner.ID != caller.Person.ID {
		err = notOwner(agent, "say who can wake it")
	}
	return agent, err
}

func wakerNames(tx *store.Tx, agent Agent) []string {
	names := []string{}
	for _, id := range slices.Concat(wakers.All(tx, []string{string(agent.ID), string(agent.Owner.ID)})...) {
		if person, known := people.Get(tx, id); known {
			names = append(names, person.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
