package sessions

import (
	"cmp"

	"github.com/coordigent/coordigent/internal/claims"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/proc"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// EventType is what a client is doing. Package client describes each.
type EventType string

// The types of event.
const (
	Start      EventType = "start"
	Restart    EventType = "restart"
	Prompt     EventType = "prompt"
	Continue   EventType = "continue"
	Tool       EventType = "tool"
	ToolDone   EventType = "tool_done"
	ToolFailed EventType = "tool_failed"
	Attention  EventType = "attention"
	Stop       EventType = "stop"
	Listen     EventType = "listen"
	End        EventType = "end"
)

// revives reports whether the event shows that a session is in use. The others
// can straggle in after its end.
func (t EventType) revives() bool {
	return t == Start || t == Restart || t == Prompt || t == Continue || t == Tool
}

// Event is a step in a session's life.
type Event struct {
	Type              EventType
	Client, SessionID string

	Dir, Namespace     string
	Branch, Remote     string
	Process            proc.Process
	Mirror, KeepParked bool
	Provisional        bool

	Call, Text, Listener string
	WantMail             bool
	Edit                 claims.Edit
}

// Result is the answer to an Event. It is zero for a session that has ended.
type Result struct {
	Agent relay.Agent
	Mail  relay.Mail
	// Unwatched says that the session has just begun, in a process that the
	// gateway cannot see.
	Unwatched bool
	Conflict  claims.Conflict
}

// Report applies an event. It runs on every tool call, so when the event is no
// news it writes nothing.
func (t *Tracker) Report(tx *store.Tx, caller people.Caller, e Event) (Result, error) {
	result, err := t.follow(tx, caller, e)
	switch edits := result.Agent.Live() && caller.Question == "" && len(e.Edit.Paths) > 0; {
	case edits && e.Type == Tool:
		result.Conflict = t.claims.BeforeEdit(tx, result.Agent, e.Edit)
	case edits && e.Type == ToolFailed:
		claims.EditFailed(tx, result.Agent, e.Edit)
	}
	return result, err
}

func (t *Tracker) follow(tx *store.Tx, caller people.Caller, e Event) (Result, error) {
	agent, err := agentOf(tx, caller, e)
	if err != nil || !agent.Live() {
		return Result{}, err
	}
	if e.Type == Tool {
		if err := relay.RequireUnpaused(tx, agent.Party()); err != nil {
			return Result{}, err
		}
	}
	if caller.Run != "" {
		return t.reportRun(tx, caller, agent, e), nil
	}
	before, _ := sessions.Get(tx, agent.ID)
	kept := !before.Live && runs.Kept(tx, agent)
	switch {
	case e.Type == End && before.movedFrom(e.Process):
		return Result{}, nil
	case e.Type == End:
		t.finish(tx, agent, e.KeepParked)
		return Result{}, nil
	case kept && !e.Type.revives():
		return Result{}, nil
	case kept:
		t.runs.Reclaim(tx, agent)
	}
	s := before
	s.Keep = e.KeepParked || s.Keep && !e.Type.revives()
	s.Agent, s.Owner, s.ID, s.Live = agent.ID, agent.Owner.ID, e.SessionID, true
	s.Provisional = e.Provisional
	// A listener may outlive the process that it was started by.
	if e.Type.revives() || !before.Live {
		s.Process = cmp.Or(e.Process, s.Process)
	}
	result := Result{Unwatched: s.Process != before.Process && !s.Process.Visible()}
	if e.WantMail {
		result.Mail = relay.NextMail(tx, agent.ID)
	}

	activity := agent.Activity()
	activity.State = t.step(tx, &s, activity.State, e, len(result.Mail.Messages) > 0)
	// Its folder is where it began, though its shell may wander.
	if e.Dir != "" && agent.Kind == relay.Session && (activity.Dir == "" || e.Type == Start) {
		activity.Dir = e.Dir
	}
	if e.Branch != "" {
		activity.Branch, activity.Remote = e.Branch, e.Remote
	}
	result.Agent = relay.SetActivity(tx, agent.ID, activity)
	if result.Agent.Branch != agent.Branch {
		t.jobChanged(tx, result.Agent)
	}
	if result.Agent.State != agent.State {
		s.SeenAt = tx.Now()
	}
	if e.Mirror {
		t.keepJournal(tx, &s, result.Agent, e)
	}
	save(tx, before, s)
	return result, nil
}

// reportRun is Report for a client that a runner has started. The run's lease says
// whether that is alive, and its prompt is never a person's.
func (t *Tracker) reportRun(tx *store.Tx, caller people.Caller, agent relay.Agent, e Event) Result {
	result := Result{Agent: agent}
	if caller.Question == "" && (e.Type == ToolDone || e.Type == ToolFailed) {
		t.approvals.CallEnded(tx, agent.ID, e.Call, e.Type == ToolFailed)
	}
	if e.WantMail && e.Type != Stop { // or its words on the mail would replace its answer
		result.Mail = Mail(tx, caller)
	}
	return result
}

// Mail returns what the calling agent should be handed next.
func Mail(tx *store.Tx, caller people.Caller) relay.Mail {
	if caller.Run != "" {
		return runs.Mail(tx, runs.ID(caller.Run))
	}
	return relay.NextMail(tx, relay.AgentID(caller.Agent))
}

// step does what an event calls for, and returns the state that follows it.
func (t *Tracker) step(tx *store.Tx, s *session, state relay.State, e Event, hasMail bool) relay.State {
	if e.Type != Listen {
		s.Attention = ""
	}
	switch e.Type {
	case Restart:
		t.supersede(tx, *s)
	case Prompt, Continue:
		if e.Type == Prompt {
			relay.Prompted(tx, s.Agent)
		}
		t.approvals.WithdrawPrompts(tx, s.Agent, "")
		s.Listener = ""
		return relay.Working
	case Tool:
		return relay.Working
	case ToolDone, ToolFailed:
		t.approvals.CallEnded(tx, s.Agent, e.Call, e.Type == ToolFailed)
		if state == relay.Waiting {
			return relay.Working
		}
	case Attention:
		s.Attention, s.AwayAt = cmp.Or(e.Text, "It needs an answer."), tx.Now().Add(t.awayAfter)
		absences.Set(tx, s.AwayAt, string(s.Agent))
		return relay.Waiting
	case Stop:
		t.approvals.WithdrawPrompts(tx, s.Agent, "")
		if hasMail {
			return relay.Working
		}
		return relay.Idle
	case Listen:
		s.Listener = e.Listener
	case Start, End:
	}
	return state
}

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
