package api

import (
	"cmp"
	"context"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/proc"
	"github.com/coordigent/coordigent/internal/sessions"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/wire"
	"github.com/coordigent/coordigent/relay"
)

type wakeInput struct {
	Waiting

	Listener string `query:"listener" required:"true" doc:"As in the listen event"`
}

func (s *server) sessionRoutes() {
	change(s, op{route: "POST /api/sessions/events", id: "report-session", summary: "Say what a coding client's session is doing"}, s.reportSession)

	query(s, op{route: "POST /api/sessions/find", id: "find-session", summary: "Find the session that a program runs under"},
		func(tx *store.Tx, caller people.Caller, in *struct{ Body client.SessionClues }) (client.Agent, error) {
			ancestors := mapped(in.Body.Ancestors, func(p client.Process) proc.Process { return proc.Process(p) })
			agent, err := sessions.Find(tx, caller, in.Body.SessionIDs, ancestors)
			return agentView(tx, caller, agent), err
		})

	query(s, op{route: "GET /api/session/mail", id: "get-mail", summary: "Get what the calling agent should be handed next"},
		func(tx *store.Tx, caller people.Caller, _ *struct{}) (client.Mail, error) {
			_, err := callingAgent(caller)
			return mailView(tx, sessions.Mail(tx, caller)), err
		})

	change(s, op{route: "PUT /api/session/task", id: "set-task", summary: "Say what the calling agent is working on"},
		func(tx *store.Tx, caller people.Caller, in *struct{ Body wire.TaskLine }) (client.Agent, error) {
			if _, err := callingAgent(caller); err != nil {
				return client.Agent{}, err
			}
			return agentView(tx, caller, s.Sessions.SetTask(tx, caller, in.Body.Task)), nil
		})

	route(s, op{route: "GET /api/session/wake", id: "wait-wake", summary: "Wait until the calling session should be woken"},
		func(ctx context.Context, c call, in *wakeInput) (client.Wake, error) {
			id, err := callingAgent(c.caller)
			if err != nil {
				return client.Wake{}, err
			}
			return await(ctx, s, in.Waiting, sessions.WatchKeys(id), func(tx *store.Tx) (client.Wake, bool, error) {
				wake, over := sessions.Wake(tx, id, in.Listener)
				return client.Wake{Wake: wake, Over: over}, wake || over, nil
			})
		})
}

func callingAgent(caller people.Caller) (relay.AgentID, error) {
	if caller.Agent == "" {
		return "", fault.New(fault.Invalid, "agent_required", "this is for an agent; use its token, or name it in the Coord-Agent header")
	}
	return relay.AgentID(caller.Agent), nil
}

func (s *server) reportSession(tx *store.Tx, caller people.Caller, in *struct{ Body client.SessionEvent }) (client.Session, error) {
	e := in.Body
	result, err := s.Sessions.Report(tx, caller, sessions.Event{
		Type: sessions.EventType(e.Type), Client: e.Client, SessionID: e.SessionID,
		Dir: e.Dir, Namespace: e.Namespace, Branch: e.Branch, Remote: e.Remote, Process: proc.Process(*cmp.Or(e.Process, &client.Process{})),
		Mirror: e.Mirror, KeepParked: e.KeepParked, Provisional: e.Provisional,
		Call: e.Call, Text: e.Text, Listener: e.Listener, WantMail: e.WantMail, Edit: s.editOf(e),
	})
	var rules *client.Policy
	if e.PolicySeen != "" {
		if b := s.Approvals.Policy(); b.Digest() != e.PolicySeen {
			rules = (*client.Policy)(&b.Source)
		}
	}
	return client.Session{
		AgentID: string(result.Agent.ID), Name: result.Agent.Name, Namespace: result.Agent.Namespace, Kind: string(result.Agent.Kind),
		Mail: mailView(tx, result.Mail), Unwatched: result.Unwatched, Policy: rules, Conflict: conflictView(tx, result.Conflict),
	}, err
}

func mailView(tx *store.Tx, mail relay.Mail) client.Mail {
	return client.Mail{Messages: mapped(mail.Messages, messageView(tx)), More: mail.More}
}
