package relay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

const (
	subjectPrefix = "relay.agent."
	minShortID    = 4
	maxCandidates = 200
)

// FindAgent returns the one agent that an address names. An address is a UUID,
// a prefix of it, a name, a username, {org}-{username}, any of those behind
// "namespace/", or a subject. An ended agent matches only if no live one does.
func (r *Relay) FindAgent(tx *store.Tx, address string) (Agent, error) {
	switch found := r.candidates(tx, address); len(found) {
	case 0:
		return Agent{}, fault.New(fault.NotFound, "agent_not_found",
			"no agent is called %.100q; `coord agent list` shows who is there", address)
	case 1:
		return found[0], nil
	default:
		return Agent{}, ambiguous(tx, address, found)
	}
}

func (r *Relay) candidates(tx *store.Tx, address string) []Agent {
	namespace, handle := splitAddress(address)
	if agent, ok := GetAgent(tx, AgentID(handle)); ok && (namespace == "" || namespace == agent.Namespace) {
		return []Agent{agent}
	}
	// A full name is unique, so no username or id can make it ambiguous.
	if id, ok := agentNames.Get(tx, namespace+"/"+handle); ok {
		return agents.All(tx, []string{string(id)})
	}
	ids := withHandle(tx, handle)
	if username, ok := strings.CutPrefix(handle, strings.ToLower(r.config.Org)+"-"); ok {
		ids = append(ids, withHandle(tx, username)...)
	}
	ids = append(ids, withPrefix(tx, liveAgents, handle)...)

	inNamespace := func(ids []string) []Agent {
		slices.Sort(ids)
		return slices.DeleteFunc(agents.All(tx, slices.Compact(ids)), func(a Agent) bool {
			return namespace != "" && a.Namespace != namespace
		})
	}
	if live := slices.DeleteFunc(inNamespace(slices.Clone(ids)), func(a Agent) bool { return !a.Live() }); len(live) > 0 {
		return live
	}
	ended := inNamespace(append(ids, withPrefix(tx, pastAgents, handle)...))
	if len(ended) == 0 {
		return nil
	}
	return []Agent{slices.MaxFunc(ended, func(a, b Agent) int { return a.EndedAt.Compare(b.EndedAt) })}
}

// splitAddress returns an address's namespace, if it has one, and the rest.
func splitAddress(address string) (namespace, handle string) {
	address, separator := strings.ToLower(strings.TrimSpace(address)), "/"
	if rest, ok := strings.CutPrefix(address, subjectPrefix); ok {
		address, separator = rest, "."
	}
	if namespace, handle, ok := strings.Cut(address, separator); ok {
		return namespace, handle
	}
	return "", address
}

func withHandle(tx *store.Tx, handle string) []string {
	members := handles.Peek(tx, store.Span{Prefix: handle + " "}).Members
	for i, member := range members {
		members[i] = member[len(handle)+1:]
	}
	return members
}

func withPrefix(tx *store.Tx, index store.Index, prefix string) []string {
	if len(prefix) < minShortID || strings.Trim(prefix, "0123456789abcdef-") != "" {
		return nil
	}
	return index.Peek(tx, store.Span{Prefix: prefix, Limit: maxCandidates}).Members
}

// ShortID is the first four characters of an agent's id, or as many as tell it
// from every live agent.
func ShortID(tx *store.Tx, id AgentID) string {
	n := minShortID
	for _, other := range withPrefix(tx, liveAgents, string(id[:n])) {
		for other != string(id) && other[:n] == string(id[:n]) {
			n++
		}
	}
	return string(id[:n])
}

func ambiguous(tx *store.Tx, address string, found []Agent, others ...string) error {
	const shown = 10
	for _, agent := range found[:min(len(found), shown)] {
		others = append(others, fmt.Sprintf("%s (%s)", agent.Party(), ShortID(tx, agent.ID)))
	}
	if len(found) > shown {
		others = append(others, fmt.Sprintf("%d more", len(found)-shown))
	}
	return fault.New(fault.Conflict, "ambiguous_agent", "%.100q could mean %s; use one of those", address, strings.Join(others, ", "))
}

// ActAs returns the caller acting as one of their agents, by hand. An empty
// address changes nothing. An agent can name only itself.
func (r *Relay) ActAs(tx *store.Tx, caller people.Caller, address string) (people.Caller, error) {
	if address == "" {
		return caller, nil
	}
	agent, err := r.FindAgent(tx, address)
	switch {
	case err != nil:
		return caller, err
	case caller.Agent == string(agent.ID):
		return caller, nil
	case caller.Agent != "":
		return caller, caller.RequirePerson("act as another agent")
	case agent.Owner.ID != caller.Person.ID:
		return caller, notOwner(agent, "act as it")
	}
	caller.Agent, caller.OnBehalf = string(agent.ID), true
	return caller, nil
}

// Become returns the caller as the agent whose shell it runs in, with no more
// than that agent's rights.
func (r *Relay) Become(tx *store.Tx, caller people.Caller, address string) (people.Caller, error) {
	caller, err := r.ActAs(tx, caller, address)
	caller.OnBehalf = false
	return caller, err
}
