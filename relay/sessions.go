package relay

import (
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/internal/names"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// StartSession registers a live coding client as an agent, named after the
// client and the start of its id.
func StartSession(tx *store.Tx, owner people.Person, client, namespace string) (Agent, error) {
	client, namespace = names.Slug(client), names.Slug(namespace)
	for {
		id := uuid.NewString()
		name := client[:min(len(client), 40)] + "-" + id[:minShortID]
		if !agentNames.Has(tx, namespace+"/"+name) {
			return register(tx, Agent{ID: AgentID(id), Kind: Session, Client: client}, owner, NewAgent{Name: name, Namespace: namespace})
		}
	}
}

// Revive brings an ended session back with its id and its mail, for a client
// that resumes. It fails if another agent has taken its name.
func Revive(tx *store.Tx, id AgentID) (Agent, bool) {
	agent, _ := GetAgent(tx, id)
	if agent.Kind != Session || agent.Live() || agentNames.Has(tx, agent.Party().String()) {
		return Agent{}, false
	}
	agent.State, agent.EndedAt = Idle, time.Time{}
	pastAgents.Remove(tx, string(id))
	enlist(tx, agent)
	return agent, true
}

// Activity is what an agent is doing, and where.
type Activity struct {
	State  State // not Ended
	Dir    string
	Branch string
	Remote string
	Task   string
}

// Activity returns what the agent is doing.
func (a Agent) Activity() Activity { return Activity{a.State, a.Dir, a.Branch, a.Remote, a.Task} }

// SetActivity records what a live agent is doing. If that is no news, it writes
// nothing.
func SetActivity(tx *store.Tx, id AgentID, now Activity) Agent {
	agent, _ := GetAgent(tx, id)
	now.Task = strings.Join(strings.Fields(now.Task), " ")
	if agent.Live() && agent.Activity() != now {
		agent.State, agent.Dir, agent.Branch, agent.Remote, agent.Task = now.State, now.Dir, now.Branch, now.Remote, now.Task
		saveAgent(tx, agent)
	}
	return agent
}
