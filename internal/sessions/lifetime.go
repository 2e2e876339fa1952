package sessions

import (
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/proc"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// agentOf finds, revives or registers the agent that an event is about. A
// client that runs as an existing agent is that agent.
func agentOf(tx *store.Tx, caller people.Caller, e Event) (relay.Agent, error) {
	if caller.Agent != "" {
		agent, _ := relay.GetAgent(tx, relay.AgentID(caller.Agent))
		return agent, nil
	}
	key := fingerprint(string(caller.Person.ID), e.Client, e.SessionID)
	id, known := byKey.Get(tx, key)
	if known {
		tx.Prefetch(WatchKeys(id)...)
		if agent, _ := relay.GetAgent(tx, id); agent.Live() || !e.Type.revives() {
			return agent, nil
		}
		if agent, ok := relay.Revive(tx, id); ok {
			return agent, nil
		}
	}
	if e.Type == End {
		return relay.Agent{}, nil
	}
	if agent, ok := takeOver(tx, caller.Person.ID, e); ok {
		keepKey(tx, key, agent.ID)
		return agent, nil
	}
	if residents := relay.InFolder(tx, caller.Person.ID, e.Dir, relay.Resident); len(residents) > 0 {
		e.Namespace = residents[0].Namespace
	}
	agent, err := relay.StartSession(tx, caller.Person, e.Client, e.Namespace)
	keepKey(tx, key, agent.ID)
	return agent, err
}

// takeOver returns the provisional session that has stood in for a new one. Codex
// starts its MCP servers at once, and runs no hook until the first prompt.
func takeOver(tx *store.Tx, owner people.ID, e Event) (relay.Agent, bool) {
	if e.Provisional || e.Type == Restart {
		return relay.Agent{}, false
	}
	for _, s := range withClue(tx, owner, processClue(e.Process)) {
		if agent, _ := relay.GetAgent(tx, s.Agent); s.Provisional && agent.Live() && agent.Dir == e.Dir {
			byKey.Delete(tx, fingerprint(string(owner), agent.Client, s.ID)) // so that its first reporter cannot end it
			return agent, true
		}
	}
	return relay.Agent{}, false
}

// movedFrom reports whether the session was resumed in another process than p,
// whose end is then none of its business.
func (s session) movedFrom(p proc.Process) bool {
	return p.PID != 0 && s.Process.PID != 0 && p != s.Process
}

// supersede ends what came before s in its process, in case that end was never
// reported: the other sessions, and its own requests if it has kept its id.
func (t *Tracker) supersede(tx *store.Tx, s session) {
	if agent, _ := relay.GetAgent(tx, s.Agent); agent.Kind == relay.Session {
		t.approvals.WithdrawAll(tx, agent)
	}
	for _, other := range withClue(tx, s.Owner, processClue(s.Process)) {
		if agent, _ := relay.GetAgent(tx, other.Agent); other.Agent != s.Agent {
			t.finish(tx, agent, false)
		}
	}
}

// finish ends a session, and with it its open requests, unless it is to be kept
// for those. A resident outlives the clients that run as it.
func (t *Tracker) finish(tx *store.Tx, agent relay.Agent, keep bool) {
	forget(tx, agent.ID)
	switch {
	case agent.Kind != relay.Session:
		t.approvals.WithdrawPrompts(tx, agent.ID, "")
	case runs.Kept(tx, agent):
		return
	case keep && runs.Keep(tx, agent):
		t.approvals.DetachPrompts(tx, agent.ID)
	default:
		t.relay.End(tx, agent.ID)
		return
	}
	activity := agent.Activity()
	activity.State = relay.Idle
	relay.SetActivity(tx, agent.ID, activity)
}
