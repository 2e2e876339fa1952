// Package sessions follows live coding clients. It registers each as an agent,
// keeps track of what it is doing, and ends it with its process.
package sessions

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/claims"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/proc"
	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// Tracker applies the rules.
type Tracker struct {
	relay     *relay.Relay
	approvals *approvals.Service
	runs      *runs.Service
	claims    *claims.Service
	awayAfter time.Duration
	onJob     []func(*store.Tx, relay.Agent)
}

// New returns a tracker. awayAfter is how long a prompt waits in its terminal
// before its owner is told.
func New(r *relay.Relay, a *approvals.Service, starts *runs.Service, files *claims.Service, awayAfter time.Duration) *Tracker {
	t := &Tracker{relay: r, approvals: a, runs: starts, claims: files, awayAfter: awayAfter}
	r.OnEnded(func(tx *store.Tx, agent relay.Agent) { forget(tx, agent.ID) })
	r.AddKeeper(relay.Keeper{NeedsThread: isOpenJournal})
	return t
}

// OnJob has fn told, inside the transaction, when an agent states a task or a
// session moves to another branch.
func (t *Tracker) OnJob(fn func(*store.Tx, relay.Agent)) { t.onJob = append(t.onJob, fn) }

func (t *Tracker) jobChanged(tx *store.Tx, agent relay.Agent) {
	for _, observe := range t.onJob {
		observe(tx, agent)
	}
}

// session is what is known of the client behind an agent. It is apart from the
// agent's record, which senders read.
type session struct {
	Agent   relay.AgentID  `json:"agent"`
	Owner   people.ID      `json:"owner"`
	ID      string         `json:"id"` // the client's own
	Process proc.Process   `json:"process,omitzero"`
	Live    bool           `json:"live,omitempty"`
	Keep    bool           `json:"keep,omitempty"` // as in Event.KeepParked
	SeenAt  time.Time      `json:"seen_at"`        // at its last change, or within the hour
	Journal relay.ThreadID `json:"journal,omitempty"`
	// Provisional says that no hook has reported it.
	Provisional bool `json:"provisional,omitempty"`

	Listener  string    `json:"listener,omitempty"`  // who waits to wake it
	Attention string    `json:"attention,omitempty"` // the prompt in its terminal, until the owner is told
	AwayAt    time.Time `json:"away_at,omitzero"`
}

const (
	sessions = store.Table[relay.AgentID, session]("session")
	byKey    = store.Table[string, relay.AgentID]("session-key") // by owner, client and the client's id
	live     = store.Index("sessions-live")
	byClue   = store.Index("session-clues") // per owner: a clue, then the agent's id
)

func fingerprint(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

func idClue(id string) string { return fingerprint("id", id) }

func processClue(p proc.Process) string { return fingerprint("process", fmt.Sprint(p)) }

func (s session) clues() []string {
	switch {
	case !s.Live:
		return nil
	case s.Process == proc.Process{}:
		return []string{idClue(s.ID)}
	}
	return []string{idClue(s.ID), processClue(s.Process)}
}

// save stores a session if it differs from before.
func save(tx *store.Tx, before, after session) {
	if before == after && tx.Now().Sub(before.SeenAt) < time.Hour {
		return
	}
	after.SeenAt = tx.Now()
	sessions.Put(tx, after.Agent, after)
	if before.Agent == "" {
		retention.Attach(tx, after.Agent.Key(), sessions.Key(after.Agent))
	}
	if slices.Equal(before.clues(), after.clues()) {
		return
	}
	for _, clue := range before.clues() {
		byClue.Of(string(after.Owner)).Remove(tx, clue+string(after.Agent))
	}
	for _, clue := range after.clues() {
		byClue.Of(string(after.Owner)).Add(tx, clue+string(after.Agent))
	}
	if after.Live {
		live.Add(tx, string(after.Agent))
	} else {
		live.Remove(tx, string(after.Agent))
	}
}

func keepKey(tx *store.Tx, key string, agent relay.AgentID) {
	byKey.Put(tx, key, agent)
	retention.Attach(tx, agent.Key(), byKey.Key(key))
}

// forget records that an agent's client is no longer running.
func forget(tx *store.Tx, id relay.AgentID) {
	if before, _ := sessions.Get(tx, id); before.Live {
		save(tx, before, session{Agent: id, Owner: before.Owner, ID: before.ID, Journal: before.Journal})
	}
}

func withClue(tx *store.Tx, owner people.ID, clue string) []session {
	ids := byClue.Of(string(owner)).Peek(tx, store.Span{Prefix: clue}).Members
	for i, member := range ids {
		ids[i] = member[len(clue):]
	}
	return sessions.All(tx, ids)
}

// Find returns the caller's live session that has one of the ids, or else that
// of the nearest ancestor. Where a process has several, as an editor does, it is
// the one that was last active.
func Find(tx *store.Tx, caller people.Caller, ids []string, ancestors []proc.Process) (relay.Agent, error) {
	var clues []string
	for _, id := range ids {
		clues = append(clues, idClue(id))
	}
	for _, p := range ancestors {
		clues = append(clues, processClue(p))
	}
	for _, clue := range clues {
		if found := withClue(tx, caller.Person.ID, clue); len(found) > 0 {
			latest := slices.MaxFunc(found, func(a, b session) int { return a.SeenAt.Compare(b.SeenAt) })
			if agent, _ := relay.GetAgent(tx, latest.Agent); agent.Live() && agent.Party().OpenTo(caller) {
				return agent, nil
			}
		}
	}
	return relay.Agent{}, fault.New(fault.NotFound, "session_not_found", "this does not run under a live session of yours; `coord init` has a client register its sessions")
}

// WatchKeys are the names to watch for a change in Wake's answer.
func WatchKeys(id relay.AgentID) []string { return append(id.WatchKeys(), sessions.Key(id)) }

// Wake tells a listener whether to wake its session now, or that it is no longer
// the one to do so.
func Wake(tx *store.Tx, id relay.AgentID, listener string) (wake, over bool) {
	s, _ := sessions.Get(tx, id)
	agent, _ := relay.GetAgent(tx, id)
	if !agent.Live() || s.Listener != listener || listener == "" {
		return false, true
	}
	return agent.State == relay.Idle && relay.HasWakingMail(tx, id), false
}
