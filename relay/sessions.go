package relay

import (
	"slices"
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

// Prompted records that a person has prompted an agent, which starts a fresh
// hop budget.
func Prompted(tx *store.Tx, id AgentID) { freshStarts.Put(tx, string(id), tx.Now()) }

// LastPrompted is when a person last prompted an agent or wrote to it.
func LastPrompted(tx *store.Tx, id AgentID) time.Time {
	at, _ := freshStarts.Get(tx, string(id))
	return at
}

// handAtOnce is the most messages that an agent is handed at a time, so that
// mail never floods its context.
const handAtOnce = 3

// Mail is what an agent should be handed next.
type Mail struct {
	Messages []Message // the oldest that wait
	More     int
}

// NextMail returns an agent's oldest waiting messages. It marks nothing delivered.
func NextMail(tx *store.Tx, id AgentID) Mail {
	log := waitingLog.Of(string(id))
	ids := store.Values(log.Peek(tx, store.Span{Limit: handAtOnce}))
	mail := Mail{Messages: messages.All(tx, ids)}
	if len(ids) == handAtOnce {
		mail.More = max(0, log.Len(tx)-handAtOnce)
	}
	return mail
}

// NextMailWhere is NextMail among the messages that keep accepts.
func NextMailWhere(tx *store.Tx, id AgentID, keep func(Message) bool) Mail {
	const lookAhead = 200
	waiting := messages.All(tx, store.Values(waitingLog.Of(string(id)).Peek(tx, store.Span{Limit: lookAhead})))
	waiting = slices.DeleteFunc(waiting, func(m Message) bool { return !keep(m) })
	n := min(len(waiting), handAtOnce)
	return Mail{Messages: waiting[:n], More: len(waiting) - n}
}

// HasWakingMail reports whether a decision waits for a session, or the message of a
// person who may wake it, or mail that would have woken the resident of its folder.
// Other messages wait for its next turn.
func HasWakingMail(tx *store.Tx, id AgentID) bool {
	latest := waitingLog.Of(string(id)).Peek(tx, store.Span{Reverse: true, Limit: 100})
	return slices.ContainsFunc(messages.All(tx, store.Values(latest)), func(m Message) bool {
		i := m.recipient(string(id))
		return m.Kind == Decision || i >= 0 && (m.From.Kind == PersonParty && m.fromWaker(tx, m.To[i].Party) || m.To[i].For != nil && m.Wakes(tx, m.To[i].Party))
	})
}

// WatchKeys are the names to watch for changes to an agent and to its waiting mail.
func (id AgentID) WatchKeys() []string {
	return []string{agents.Key(id), string(waitingLog.Of(string(id)))}
}
