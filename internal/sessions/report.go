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
