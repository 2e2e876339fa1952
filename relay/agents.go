package relay

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/internal/events"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/names"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// AgentID is an agent's UUID.
type AgentID string

// AgentKind is how an agent came to be, and so how long it lives.
type AgentKind string

// The kinds of agent.
const (
	// Resident is a name that someone registered, and stays until removed.
	Resident AgentKind = "resident"
	// Session is a live coding client, and ends with it.
	Session AgentKind = "session"
	// Job stands for a caller that named no agent, for one piece of work.
	Job AgentKind = "job"
)

// State is what an agent is doing.
type State string

// The states of an agent.
const (
	Idle    State = "idle"
	Working State = "working"
	Waiting State = "waiting" // for a person
	Ended   State = "ended"
)

// Agent is something that sends and receives messages on a person's behalf.
type Agent struct {
	ID        AgentID    `json:"id"`
	Kind      AgentKind  `json:"kind"`
	Name      string     `json:"name"`
	Username  string     `json:"username"`
	Namespace string     `json:"namespace"`
	Owner     people.Ref `json:"owner"`
	Dir       string     `json:"dir,omitempty"`
	Client    string     `json:"client,omitempty"` // of a session, or what a runner starts for a resident
	Branch    string     `json:"branch,omitempty"`
	Remote    string     `json:"remote,omitempty"` // where that branch is pushed: host/owner/name
	Task      string     `json:"task,omitempty"`   // what it says it is working on
	State     State      `json:"state"`
	CreatedAt time.Time  `json:"created_at"`
	EndedAt   time.Time  `json:"ended_at,omitzero"`
}

const (
	agents     = store.Table[AgentID, Agent]("agent")
	agentNames = store.Table[string, AgentID]("agent-name") // namespace/name, of live agents
	liveAgents = store.Index("agents-live")                 // ids
	pastAgents = store.Index("agents-ended")                // ids
	liveIn     = store.Index("agents-in")                   // per namespace: ids
	directory  = store.Index("agents-by-name")              // "namespace/name id", of live agents
	handles    = store.Index("agent-handles")               // "name id" and "username id"
)

// Party returns the agent as a sender or a recipient.
func (a Agent) Party() Party {
	return Party{Kind: AgentParty, ID: string(a.ID), Name: a.Name, Namespace: a.Namespace, Owner: a.Owner.ID}
}

// Live reports whether the agent exists and has not ended.
func (a Agent) Live() bool { return a.ID != "" && a.State != Ended }

// RequireLive refuses an agent that has ended.
func (a Agent) RequireLive() error {
	if a.Live() {
		return nil
	}
	return fault.New(fault.Conflict, "agent_ended", "agent %s has ended; `coord agent list` shows the live ones", a.Party())
}

// GetAgent returns an agent by id.
func GetAgent(tx *store.Tx, id AgentID) (Agent, bool) { return agents.Get(tx, id) }

// NewAgent describes an agent to register.
type NewAgent struct {
	Name      string
	Namespace string // default: names.DefaultNamespace
	Username  string // default: the name
	Dir       string
	Client    string // empty for a mailbox
	Branch    string
	Remote    string
}

// CreateAgent registers a resident agent that the caller owns.
func CreateAgent(tx *store.Tx, caller people.Caller, spec NewAgent) (Agent, error) {
	// A new agent has a fresh budget and any namespace it likes, and one with a client
	// is a command that a runner starts.
	if caller.Agent != "" || caller.Shell != "" && spec.Client != "" {
		return Agent{}, caller.RequirePerson("create an agent")
	}
	agent := Agent{ID: AgentID(uuid.NewString()), Kind: Resident, Branch: spec.Branch, Remote: strings.ToLower(spec.Remote)}
	if spec.Client != "" {
		agent.Client = names.Slug(spec.Client)
	}
	return register(tx, agent, caller.Person, spec)
}

// StartJob registers an agent for one piece of work.
func StartJob(tx *store.Tx, owner people.Person, spec NewAgent) (Agent, error) {
	return register(tx, Agent{ID: AgentID(uuid.NewString()), Kind: Job}, owner, spec)
}

func register(tx *store.Tx, agent Agent, owner people.Person, spec NewAgent) (Agent, error) {
	// An owner who is being removed must not leave a new agent behind.
	if err := (people.Caller{Person: owner}).Recheck(tx); err != nil {
		return Agent{}, err
	}
	agent.Owner, agent.Dir, agent.State, agent.CreatedAt = owner.Ref(), spec.Dir, Idle, tx.Now()
	var err error
	if agent.Name, err = names.Agent(spec.Name); err != nil {
		return Agent{}, err
	}
	if agent.Username, err = names.Agent(cmp.Or(spec.Username, spec.Name)); err != nil {
		return Agent{}, err
	}
	if agent.Namespace, err = names.Namespace(cmp.Or(spec.Namespace, names.DefaultNamespace)); err != nil {
		return Agent{}, err
	}
	if agentNames.Has(tx, agent.Party().String()) {
		return Agent{}, fault.New(fault.Conflict, "name_taken",
			"there is already an agent %s; choose another name or namespace, or remove it first", agent.Party())
	}
	enlist(tx, agent)
	return agent, nil
}

func (a Agent) directoryEntry() string { return a.Party().String() + " " + string(a.ID) }

// enlist stores a live agent under all its names.
func enlist(tx *store.Tx, agent Agent) {
	agentNames.Put(tx, agent.Party().String(), agent.ID)
	liveAgents.Add(tx, string(agent.ID))
	liveIn.Of(agent.Namespace).Add(tx, string(agent.ID))
	directory.Add(tx, agent.directoryEntry())
	handles.Add(tx, agent.Name+" "+string(agent.ID))
	handles.Add(tx, agent.Username+" "+string(agent.ID))
	saveAgent(tx, agent)
}

func saveAgent(tx *store.Tx, agent Agent) {
	before, _ := GetAgent(tx, agent.ID)
	trackFolder(tx, before, agent)
	trackBranch(tx, before, agent)
	switch {
	case agent.Wakeable() && !before.Wakeable():
		wakeable.Add(tx, string(agent.ID))
	case before.Wakeable() && !agent.Wakeable():
		wakeable.Remove(tx, string(agent.ID))
	}
	agents.Put(tx, agent.ID, agent)
	events.Publish(tx, events.AgentChanged, string(agent.ID))
}

// RemoveAgent ends an agent at its owner's or the admin's wish.
func (r *Relay) RemoveAgent(tx *store.Tx, caller people.Caller, address string) (Agent, error) {
	if caller.Agent != "" {
		return Agent{}, caller.RequirePerson("remove an agent")
	}
	agent, err := r.FindAgent(tx, address)
	if err != nil {
		return Agent{}, err
	}
	if agent.Owner.ID != caller.Person.ID && !caller.Person.Admin {
		return Agent{}, notOwner(agent, "remove it")
	}
	return r.End(tx, agent.ID), nil
}

// EndAllOf ends the agents of a person who is removed.
func (r *Relay) EndAllOf(tx *store.Tx, owner people.Person) {
	for _, agent := range agents.All(tx, liveAgents.Range(tx, store.Span{}).Members) {
		if agent.Owner.ID == owner.ID {
			r.End(tx, agent.ID)
		}
	}
	wakers.Delete(tx, string(owner.ID))
}

// End ends an agent. Its name is free again; its threads and inbox stay.
func (r *Relay) End(tx *store.Tx, id AgentID) Agent {
	agent, _ := GetAgent(tx, id)
	if !agent.Live() {
		return agent
	}
	agent.State, agent.EndedAt = Ended, tx.Now()
	agentNames.Delete(tx, agent.Party().String())
	liveAgents.Remove(tx, string(id))
	liveIn.Of(agent.Namespace).Remove(tx, string(id))
	directory.Remove(tx, agent.directoryEntry())
	pastAgents.Add(tx, string(id))
	oldAgents.Note(tx, string(id))
	saveAgent(tx, agent)
	if agent.Kind == Session {
		r.handBack(tx, agent)
	}
	for _, observe := range r.onEnded {
		observe(tx, agent)
	}
	return agent
}

// AgentFilter selects agents.
type AgentFilter struct {
	Namespace string
	Ended     bool // those that have ended, and not the live ones
}

// Agents lists live agents by namespace and name, or those that have ended by id.
// Anybody may know who is there.
func Agents(tx *store.Tx, filter AgentFilter, page Page) List[Agent] {
	namespace, index, span := strings.ToLower(filter.Namespace), directory, store.Span{After: page.Cursor, Limit: page.Limit + 1}
	if filter.Ended {
		index = pastAgents
	} else if namespace != "" {
		span.Prefix = namespace + "/"
	}
	var list List[Agent]
	ids := index.Peek(tx, span).Members
	if len(ids) > page.Limit {
		ids = ids[:page.Limit]
		list.Next = ids[len(ids)-1]
	}
	for i, member := range ids {
		ids[i] = member[strings.LastIndex(member, " ")+1:]
	}
	list.Items = slices.DeleteFunc(agents.All(tx, ids), func(a Agent) bool { return namespace != "" && a.Namespace != namespace })
	return list
}

func notOwner(agent Agent, what string) error {
	return fault.New(fault.Forbidden, "not_owner", "%s is %s's agent, and only they can %s", agent.Party(), agent.Owner.Name, what)
}
