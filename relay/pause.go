package relay

import (
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/events"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// All stands for all of a person's agents in Pause and Resume, and for
// everybody's when the admin says it. It covers agents that start later too.
const All = "all"

// Brake is a pause in force.
type Brake struct {
	By string    `json:"by"`
	At time.Time `json:"at"`
	// Imposed says that the admin put it on somebody else's agent, so only the admin lifts it.
	Imposed bool `json:"imposed,omitempty"`
}

const (
	brakes = store.Table[string, Brake]("paused") // by agent, by owner, or All
	braked = store.Index("paused-scopes")
)

// PauseKey is the name to watch for any pause and resume.
const PauseKey = string(braked)

// OnPaused has fn told each time that some agents are paused.
func (r *Relay) OnPaused(fn func(*store.Tx)) { r.onPaused = append(r.onPaused, fn) }

// Paused returns the pause that holds an agent, if one does.
func Paused(tx *store.Tx, agent Party) (Brake, bool) {
	if found := brakes.All(tx, []string{agent.ID, string(agent.Owner), All}); len(found) > 0 {
		return found[0], true
	}
	return Brake{}, false
}

// RequireUnpaused refuses an agent that is paused.
func RequireUnpaused(tx *store.Tx, agent Party) error {
	if brake, paused := Paused(tx, agent); paused {
		return fault.New(fault.Conflict, "agent_paused", "%s has paused %s; it does nothing until a person runs `coord resume`", brake.By, agent)
	}
	return nil
}

// Pause holds an agent, or All, and says whom. Mail goes on arriving.
func (r *Relay) Pause(tx *store.Tx, caller people.Caller, address string) (string, error) {
	scope, agent, err := r.brakeScope(tx, caller, address, "pause")
	if err != nil {
		return "", err
	}
	if earlier, _ := brakes.Get(tx, scope); !earlier.Imposed {
		brakes.Put(tx, scope, Brake{By: caller.Person.Name, At: tx.Now(), Imposed: agent.ID != "" && agent.Owner.ID != caller.Person.ID})
	}
	braked.Add(tx, scope)
	publishBrake(tx, agent)
	auditBrake(tx, caller, "agent.paused", describeScope(scope, agent), agent)
	for _, observe := range r.onPaused {
		observe(tx)
	}
	return describeScope(scope, agent), nil
}

// Resume undoes Pause. All also lifts each narrower pause that the caller could.
func (r *Relay) Resume(tx *store.Tx, caller people.Caller, address string) (string, error) {
	scope, agent, err := r.brakeScope(tx, caller, address, "resume")
	if err != nil {
		return "", err
	}
	var left []string
	for _, held := range braked.Range(tx, store.Span{}).Members {
		one, _ := GetAgent(tx, AgentID(held))
		if held != scope && scope != All && string(one.Owner.ID) != scope {
			continue
		}
		switch brake, _ := brakes.Get(tx, held); {
		case !brake.Imposed || caller.Person.Admin:
			brakes.Delete(tx, held)
			braked.Remove(tx, held)
		case held == scope:
			return "", fault.New(fault.Forbidden, "paused_by_admin", "%s has paused %s, and only the admin can lift that; ask them", brake.By, one.Party())
		case one.EndedAt.IsZero():
			left = append(left, one.Party().String())
		}
	}
	check := Party{ID: scope, Owner: caller.Person.ID}
	if agent.ID != "" {
		check = agent.Party()
	}
	if brake, still := Paused(tx, check); still {
		return "", fault.New(fault.Conflict, "all_paused", "%s has paused all agents, which only their `resume all` lifts; nothing was resumed", brake.By)
	}
	whom := describeScope(scope, agent)
	if len(left) > 0 {
		whom += " but " + strings.Join(left, ", ") + ", which the admin paused"
	}
	publishBrake(tx, agent)
	auditBrake(tx, caller, "agent.resumed", whom, agent)
	return whom, nil
}

func publishBrake(tx *store.Tx, agent Agent) {
	if agent.ID == "" {
		events.Publish(tx, events.MeshChanged, "")
	} else {
		events.Publish(tx, events.AgentChanged, string(agent.ID))
	}
}

func (r *Relay) brakeScope(tx *store.Tx, caller people.Caller, address, verb string) (string, Agent, error) {
	if err := caller.RequirePerson(verb + " an agent"); err != nil {
		return "", Agent{}, err
	}
	if strings.EqualFold(strings.TrimSpace(address), All) {
		if caller.Person.Admin {
			return All, Agent{}, nil
		}
		return string(caller.Person.ID), Agent{}, nil
	}
	agent, err := r.FindAgent(tx, address)
	if err == nil && agent.Owner.ID != caller.Person.ID && !caller.Person.Admin {
		err = notOwner(agent, verb+" it")
	}
	return string(agent.ID), agent, err
}

func describeScope(scope string, agent Agent) string {
	switch {
	case agent.ID != "":
		return agent.Party().String()
	case scope == All:
		return "every agent"
	}
	return "all your agents"
}

func auditBrake(tx *store.Tx, caller people.Caller, kind, whom string, agent Agent) {
	caller.Audit(tx, audit.Entry{Kind: kind, Agent: string(agent.ID), OwnerID: string(agent.Owner.ID), Detail: map[string]string{"agents": whom}})
}
