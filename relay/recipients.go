package relay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// recipients returns one person, or one or more live agents.
func (r *Relay) recipients(tx *store.Tx, s sending) ([]Recipient, error) {
	namespace, handle := splitAddress(s.To)
	switch {
	case handle == "everyone" || handle == "project":
		return broadcast(tx, s, namespace)
	case s.To != "":
		to, err := r.findParty(tx, s.caller, s.To)
		if err != nil {
			return nil, err
		}
		return one(tx, s.from, to)
	case s.Thread == "":
		return nil, fault.New(fault.Invalid, "recipient_required", "say whom the message is for (--to), or which thread it is on (--thread)")
	}
	// A person speaks to the whole thread, unless they were taken aside.
	answering := s.named || s.question.Aside || s.from.Kind == AgentParty && s.question.ID != ""
	if to := s.question.answerGoesTo(); answering && to.Kind != SystemParty && to.ID != s.from.ID {
		return one(tx, s.from, to)
	}
	return restOfThread(tx, s)
}

// findParty resolves an address that names one agent or one person.
func (r *Relay) findParty(tx *store.Tx, caller people.Caller, address string) (Party, error) {
	if strings.EqualFold(address, "owner") {
		return PartyOf(caller.Person.Ref()), nil
	}
	if strings.HasPrefix(address, "@") {
		person, err := people.Find(tx, address)
		return PartyOf(person.Ref()), err
	}
	if person, ok := people.Named(tx, address); ok {
		// Between a person and an agent of one name, only an agent has a choice.
		found := slices.DeleteFunc(r.candidates(tx, address), func(a Agent) bool { return !a.Live() })
		if len(found) == 0 {
			return PartyOf(person.Ref()), nil
		}
		if caller.Agent != "" {
			return Party{}, ambiguous(tx, address, found, "the person @"+person.Name)
		}
	}
	agent, err := r.FindAgent(tx, address)
	return agent.Party(), err
}

func one(tx *store.Tx, from, to Party) ([]Recipient, error) {
	switch {
	case to.ID == from.ID:
		return nil, fault.New(fault.Invalid, "self_message", "%s cannot send a message to itself; name someone else", from)
	case to.Kind == PersonParty && from.Kind == PersonParty:
		return nil, fault.New(fault.Invalid, "not_an_agent", "%s is a person, and people write only to agents here; `coord agent list` shows them", to)
	}
	return []Recipient{{Party: to}}, requireReachable(tx, to)
}

// requireReachable refuses an agent that has ended.
func requireReachable(tx *store.Tx, p Party) error {
	if p.Kind != AgentParty {
		return nil
	}
	agent, _ := GetAgent(tx, AgentID(p.ID))
	return agent.RequireLive()
}

// broadcast reaches a namespace. Jobs are left out, since they read no mail but
// their own request's.
func broadcast(tx *store.Tx, s sending, namespace string) ([]Recipient, error) {
	if err := s.caller.RequireLogin("write to everyone"); err != nil {
		return nil, err
	}
	namespace = cmp.Or(namespace, s.from.Namespace, strings.ToLower(s.Namespace))
	if namespace == "" {
		return nil, fault.New(fault.Invalid, "namespace_required", "it is not clear whom \"everyone\" means here; write NAMESPACE/everyone")
	}
	if err := MayWrite(tx, s.from, Party{Kind: AgentParty, Name: "everyone", Namespace: namespace}); err != nil {
		return nil, err
	}
	var list []Recipient
	for _, agent := range agents.All(tx, liveIn.Of(namespace).Peek(tx, store.Span{}).Members) {
		if agent.Live() && agent.Kind != Job && string(agent.ID) != s.from.ID {
			list = append(list, Recipient{Party: agent.Party()})
		}
	}
	if len(list) == 0 {
		return nil, fault.New(fault.NotFound, "nobody_there",
			"namespace %.64q has no live agent to receive this; `coord agent list` shows who is where", namespace)
	}
	slices.SortFunc(list, func(a, b Recipient) int { return strings.Compare(a.Name, b.Name) })
	return list, nil
}

// restOfThread is the thread's other live agents or, for an agent that has the
// thread to itself, the person on it.
func restOfThread(tx *store.Tx, s sending) ([]Recipient, error) {
	var list []Recipient
	for _, member := range s.thread.Members {
		if agent, _ := GetAgent(tx, AgentID(member.ID)); agent.Live() && member.ID != s.from.ID {
			list = append(list, Recipient{Party: member})
		}
	}
	if len(list) > 0 {
		return list, nil
	}
	if i := slices.IndexFunc(s.thread.Members, func(p Party) bool { return p.Kind == PersonParty }); i >= 0 && s.from.Kind == AgentParty {
		return []Recipient{{Party: s.thread.Members[i]}}, nil
	}
	return nil, fault.New(fault.Conflict, "nobody_there", "no agent on this thread is still live to read this; name a recipient instead")
}
