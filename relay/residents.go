package relay

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/names"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// wakeable lists the ids of the agents for which Wakeable holds.
const wakeable = store.Index("agents-wakeable")

// Wakeable reports whether the agent is a resident that a runner starts, and not
// only a mailbox.
func (a Agent) Wakeable() bool { return a.Live() && a.Kind == Resident && a.Client != "" }

// SetClient says what runs a resident. Mail that already waits for it is queued
// for that too.
func (r *Relay) SetClient(tx *store.Tx, caller people.Caller, address, client string) (Agent, error) {
	agent, err := r.FindAgent(tx, address)
	switch err = cmp.Or(err, agent.RequireLive()); {
	case err != nil:
		return Agent{}, err
	case !agent.Party().OpenTo(caller):
		return Agent{}, notOwner(agent, "run it")
	case agent.Kind != Resident:
		return Agent{}, fault.New(fault.Invalid, "not_resident", "%s is a %s; make an agent that stays with `coord agent create`", agent.Party(), agent.Kind)
	}
	was := agent.Wakeable()
	agent.Client = names.Slug(client)
	saveAgent(tx, agent)
	if log := waitingLog.Of(string(agent.ID)); !was && !log.Empty(tx) {
		for _, m := range messages.All(tx, store.Values(log.Peek(tx, store.Span{}))) {
			r.tellQueued(tx, m, agent.Party())
		}
	}
	return agent, nil
}

// Assign queues a task's prompt on a thread of its own. It is exempt from rate
// and length, and begins a chain. limit, if not 0, bounds the run that it starts.
func (r *Relay) Assign(tx *store.Tx, from Party, to, subject, text string, limit time.Duration) (Message, error) {
	agent, err := r.FindTarget(tx, to)
	if err = cmp.Or(err, requireReachable(tx, from), MayWrite(tx, from, agent.Party())); err != nil {
		return Message{}, err
	}
	if err := RequireWaker(tx, from, agent); err != nil {
		return Message{}, err
	}
	thread := newThread(tx, subject)
	thread.Private = true
	m := Message{
		Kind: Task, From: from, To: routeToSessions(tx, thread, from, []Recipient{{Party: agent.Party()}}),
		Subject: subject, Text: text, Private: true, MaxRuntime: limit,
	}
	if from.Kind == AgentParty {
		m.Hop, m.ExpiresAt = 1, tx.Now().Add(r.config.TTL)
	}
	return r.post(tx, thread, m), nil
}

// FindTarget is FindAgent for whom to give work: it finds only live agents, also
// takes project/SLUG, and names the near ones when it finds none.
func (r *Relay) FindTarget(tx *store.Tx, address string) (Agent, error) {
	agent, err := r.FindAgent(tx, address)
	namespace, handle := splitAddress(address)
	if fault.Code(err) != "agent_not_found" {
		return agent, cmp.Or(err, agent.RequireLive())
	}
	residents := agents.All(tx, wakeable.Peek(tx, store.Span{}).Members)
	if namespace == "project" {
		if found := ofProject(residents, names.Slug(handle)); len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return Agent{}, ambiguous(tx, address, found)
		}
	}
	if len(residents) == 0 {
		return Agent{}, fault.New(fault.NotFound, "agent_not_found",
			"no agent is called %.100q, and none is set up to be woken; `coord agent create NAME --client claude --dir FOLDER` makes one", address)
	}
	return Agent{}, fault.New(fault.NotFound, "agent_not_found", "no agent is called %.100q; the nearest are %s", address, nearest(residents, handle))
}

func (a Agent) folderName() string {
	if a.Dir == "" {
		return ""
	}
	return names.Slug(path.Base(strings.ReplaceAll(a.Dir, `\`, "/")))
}

// ofProject returns the residents of the folders with a name, or else those of
// the namespace, less any whose folder lies inside another's.
func ofProject(residents []Agent, slug string) []Agent {
	found := slices.DeleteFunc(slices.Clone(residents), func(a Agent) bool { return a.folderName() != slug })
	if len(found) > 0 {
		return found
	}
	found = slices.DeleteFunc(slices.Clone(residents), func(a Agent) bool { return a.Namespace != slug || a.Dir == "" })
	return slices.DeleteFunc(slices.Clone(found), func(a Agent) bool {
		return slices.ContainsFunc(found, func(outer Agent) bool { return strings.HasPrefix(a.Dir, outer.Dir+"/") })
	})
}

func nearest(residents []Agent, handle string) string {
	const shown = 5
	handle = handle[:min(len(handle), 100)]
	distance := func(a Agent) int {
		return min(levenshtein.ComputeDistance(handle, a.Name), levenshtein.ComputeDistance(handle, a.Username), levenshtein.ComputeDistance(handle, a.Namespace)+1)
	}
	slices.SortFunc(residents, func(a, b Agent) int { return cmp.Or(distance(a)-distance(b), strings.Compare(a.Name, b.Name)) })
	var list []string
	for _, a := range residents[:min(len(residents), shown)] {
		list = append(list, a.Party().String())
	}
	return strings.Join(list, ", ")
}
