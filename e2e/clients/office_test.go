//go:build clients

package clients_test

import (
	"slices"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// office is a desk of alice's on which she has run coord init, with her gateway
// and Telegram.
type office struct {
	*desk

	gateway *rig.Gateway
	chat    *rig.Chat
}

// newOffice is ready for the client to start. A client's own prompts go to chat
// at once.
func newOffice(t *testing.T, c codingAgent) *office {
	t.Helper()
	o := bareOffice(t, c, "0s")
	o.init()
	return o
}

// bareOffice has yet to run coord init.
func bareOffice(t *testing.T, c codingAgent, awayAfter string) *office {
	t.Helper()
	g := rig.Start(t, rig.Options{
		Transports: []rig.Transport{rig.TelegramPolling},
		Settings:   map[string]string{"COORD_AWAY_AFTER": awayAfter},
	})
	return &office{desk: newDesk(t, c, g.Shell), gateway: g, chat: g.Chats[0]}
}

// init runs coord init, and does what that asks of the user.
func (o *office) init(flags ...string) {
	o.t.Helper()
	// A step that nothing gates gives the gateway a fraction of a second, which a
	// busy machine can miss.
	o.Run(append([]string{"init", o.client.name, "--patience", "25s"}, flags...)...)
	if o.client.name == codex.name {
		o.trustCodexHooks()
	}
}

// session returns the client's session, which must be the only one.
func (o *office) session() client.Agent {
	o.t.Helper()
	sessions := o.sessions()
	if len(sessions) != 1 {
		o.t.Fatalf("the live sessions are %+v, want one", sessions)
	}
	return sessions[0]
}

func (o *office) sessions() []client.Agent {
	o.t.Helper()
	agents := rig.Must(o.gateway.Client().Agents(rig.Context(o.t), client.AgentFilter{}, client.Page{}))(o.t).Items
	return slices.DeleteFunc(agents, func(a client.Agent) bool { return a.Kind != "session" })
}

// requests returns the approvals that have the given status.
func (o *office) requests(status client.ApprovalStatus) []client.Approval {
	o.t.Helper()
	return rig.Must(o.gateway.Client().Approvals(rig.Context(o.t), status, client.Page{}))(o.t).Items
}
