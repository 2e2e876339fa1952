package relay

import (
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// PartyKind is what sort of thing sends or receives a message.
type PartyKind string

// The kinds of party.
const (
	AgentParty  PartyKind = "agent"
	PersonParty PartyKind = "person"
	SystemParty PartyKind = "system"
)

// Party is a sender or a recipient, as it was named at the time.
type Party struct {
	Kind      PartyKind `json:"kind"`
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Namespace string    `json:"namespace,omitempty"`
	Owner     people.ID `json:"owner,omitempty"` // a person is their own
}

// System is the gateway, when it speaks for itself.
func System() Party { return Party{Kind: SystemParty, ID: "system", Name: "coordigent"} }

// PartyOf returns a person as a party.
func PartyOf(p people.Ref) Party {
	return Party{Kind: PersonParty, ID: string(p.ID), Name: p.Name, Owner: p.ID}
}

// String is how to name the party in an address.
func (p Party) String() string {
	if p.Kind == AgentParty {
		return p.Namespace + "/" + p.Name
	}
	return p.Name
}

// Address names the party beyond doubt: an agent's subject, or "@" and a name.
func (p Party) Address() string {
	if p.Kind == AgentParty {
		return subjectPrefix + p.Namespace + "." + p.ID
	}
	return "@" + p.Name
}

// OpenTo reports whether the caller may see and handle what is p's: an agent
// only its own, and a person their own and their agents'.
func (p Party) OpenTo(caller people.Caller) bool {
	if caller.Agent != "" {
		return p.ID == caller.Agent
	}
	return p.Owner != "" && p.Owner == caller.Person.ID
}

// Self returns the party that the caller speaks as.
func Self(tx *store.Tx, caller people.Caller) (Party, error) {
	if caller.Agent == "" {
		return PartyOf(caller.Person.Ref()), nil
	}
	agent, _ := GetAgent(tx, AgentID(caller.Agent))
	return agent.Party(), agent.RequireLive()
}
