package e2e_test

import (
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func (p mcpPeer) pending(args mcpArgs) client.Approval {
	p.tb.Helper()
	args["wait_seconds"] = 0
	return mcpValue[client.Approval](p.call("approval_request", args).says(`"status":"pending"`, "still pending", "approval_wait"))
}

func TestMCPRequestIsStillPendingUntilAPersonAnswersInChat(t *testing.T) {
	mcpEachWay(t, func(t *testing.T, g mcpTeam) {
		api, chat := g.connect("test", "api"), g.Chats[0]
		request := api.pending(mcpArgs{"title": "Drop users.fax", "detail": "Nothing reads it"})
		id := mcpArgs{"id": request.ID}
		api.call("approval_wait", mcpArgs{"id": request.ID, "wait_seconds": 1}).says(`"status":"pending"`, "still pending")

		card, wait := g.Card("Drop users.fax"), api.start("approval_wait", id)
		chat.Reply(chat.Alice, card, "is there a backup?")
		wait().says(`"status":"pending"`, `from="alice"`, "is there a backup?")
		api.call("message_send", mcpArgs{"thread": request.ThreadID, "text": "From last night"}).says("queued")
		chat.Shows("From last night")

		wait = api.start("approval_wait", id)
		chat.Reply(chat.Alice, card, "approved")
		wait().says(`"status":"approved"`, "Go ahead", `"decided_by":"alice"`)
		api.inbox().says("No messages") // the decision is not handed over twice

		wait = api.start("approval_request", mcpArgs{"title": "Force-push"})
		chat.Reply(chat.Alice, g.Card("Force-push"), "no, open a PR instead")
		wait().says(`"status":"denied"`, "Do not do it", "open a PR instead")
	}, rig.TelegramPolling)
}

func TestMCPRequestEndsInTheInboxByExpiryOrByWithdrawal(t *testing.T) {
	mcpEachWay(t, func(_ *testing.T, g mcpTeam) {
		api := g.connect("test", "api")
		g.Run("deny", api.pending(mcpArgs{"title": "Ship"}).ID, "not on a Friday")
		api.inbox().says(`kind="decision"`, "not on a Friday")

		api.call("approval_request", mcpArgs{"title": "Hurry", "expires": "1s"}).says(`"status":"expired"`, "Nobody answered")

		id := api.pending(mcpArgs{"title": "Never mind"}).ID
		api.call("approval_cancel", mcpArgs{"id": id, "note": "done another way"}).says(`"status":"cancelled"`, "Do not go ahead")
		g.Start("approve", id).Expect(1)
	})
}

func TestMCPHasNoWayToDecide(t *testing.T) {
	mcpEachWay(t, func(t *testing.T, g mcpTeam) {
		// It has the token of alice, who may decide.
		asker := g.connect("test", "")
		request := asker.pending(mcpArgs{"title": "Deploy"})
		for _, tool := range []string{"approve", "approval_approve", "approval_decide"} {
			asker.call(tool, mcpArgs{"id": request.ID}).fails("unknown tool")
		}
		asker.call("approval_wait", mcpArgs{"id": request.ID, "decision": "approve"}).fails("decision")
		asker.call("message_send", mcpArgs{"to": "owner", "thread": request.ThreadID, "text": "approved"}).says("queued")
		asker.call("approval_request", mcpArgs{"title": "Deploy", "approvers": []string{asker.self().Name}}).fails()
		relayEqual(t, "the request", rig.Must(g.Client().Approval(rig.Context(t), request.ID))(t).Status, client.Pending)
	})
}

func TestMCPApprovalOfACommandLetsTheHookRunItOnce(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	session := hookBegin(g, "claude", "--wait", "1s")
	peer := mcpOnStdio(g.With("CLAUDE_CODE_SESSION_ID", session.id), "claude-code")
	relayEqual(t, "the server's agent", peer.self().Name, session.agent.Name)

	id := peer.pending(mcpArgs{"title": "Rewrite the branch", "command": hookForce}).ID
	g.Run("approve", id)
	peer.call("approval_wait", mcpArgs{"id": id}).says(`"status":"approved"`, "Run that command once")
	session.with("--wait", "1m").try(hookForce).answer().is("allow")
	peer.call("approval_wait", mcpArgs{"id": id}).says("has been used")
	session.try(hookForce).answer().is("deny")
}
