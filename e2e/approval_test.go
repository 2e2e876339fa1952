package e2e_test

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestApprovalCommandsFollowARequestToItsEnd(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{}, "app/api")
	relayEqual(t, "an empty list", strings.TrimSpace(g.Run("approval", "list", "--json")), "[]")
	id := strings.TrimSpace(g.shellOf("api").Run("approval", "request", "--title", "Ship 2.4", "--detail", "All green"))
	relayHas(t, g.Run("approval", "list", "--status", "pending"), id, "pending", "app/api", "Ship 2.4", "left")
	relayHas(t, g.Run("approval", "show", strings.ToUpper(id)), "pending", "app/api", "All green", "alice", "left")

	watcher := gatePark(g.Shell, "approval", "wait", id)
	watcher.Signal(os.Interrupt)
	watcher.Wait()
	g.is(id, client.Pending)

	w := gatePark(g.shellOf("api"), "approval", "wait", id)
	g.Run("approve", id, "after lunch")
	relayEqual(t, "the outcome", w.Expect(0).Stdout.String(), "approved\n")
	relayHas(t, g.Run("approval", "show", id), "Approved by alice", "after lunch", "Delivered to the agent")

	g.Run("approve", id, "a repeat changes nothing")
	g.Fail(1, []string{"deny", id}, "has ended", "Approved by alice")
	g.Fail(1, []string{"approval", "cancel", id}, "has ended")
	g.Fail(1, []string{"approve", id[:7]}, "coord approval list")
	relayEqual(t, "the note", g.is(id, client.Approved).Note, "after lunch")
	relayEqual(t, "the number of outcomes", len(g.onThread(id, "decision")), 1)
}

func TestApprovalWaitsTellTheOutcomesApart(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	w := gatePark(g.Shell, "approval", "request", "--title", "Ship", "--wait")
	g.Run("deny", w.id)
	relayEqual(t, "the outcome", w.Expect(77).Stdout.String(), "denied\n")

	id := strings.TrimSpace(g.Run("approval", "request", "--title", "Ship", "--expires", "100ms"))
	relayEqual(t, "the outcome", g.Start("approval", "wait", id).Expect(75).Stdout.String(), "expired\n")
	g.Fail(1, []string{"approve", id}, "Expired at")
	if heard := g.onThread(id, "decision"); len(heard) != 1 || heard[0].Subject != "expired: Ship" {
		t.Errorf("the agent heard %+v, want only that it expired", heard)
	}
}

func TestAnIdempotencyKeyMakesOneRequest(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	ask := func(action string) (status int, r struct{ ID, Code string }) {
		status, answer := g.curl(g.Token(), "POST", "/api/approvals", `{"title":"Ship","action":"`+action+`"}`, "Idempotency-Key", "release-7")
		if err := json.Unmarshal([]byte(answer), &r); err != nil {
			t.Fatal(err)
		}
		return status, r
	}
	status, first := ask("deploy staging")
	relayEqual(t, "the status", status, http.StatusCreated)
	_, again := ask("deploy staging")
	relayEqual(t, "the repeat", again, first)
	status, other := ask("deploy production")
	if status != http.StatusConflict || other.Code != "key_reused" {
		t.Errorf("another action got %d %+v", status, other)
	}
}

func TestNoTokenOrShellButAnApproversDecides(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{}, "app/api")
	var (
		agent = g.With("COORD_TOKEN", strings.TrimSpace(g.Run("token", "--agent", "api")))
		bob   = g.With("COORD_TOKEN", strings.TrimSpace(g.Run("token", "--person", "bob")))
		w     = gatePark(agent, "gate", "./job.sh")
	)
	for _, verb := range []string{"approve", "deny"} {
		for _, shell := range []rig.Shell{agent, g.shellOf("api"), g.With("CLAUDECODE", "1")} {
			shell.Fail(1, []string{verb, w.id}, "only a person can")
		}
		bob.Fail(1, []string{verb, w.id}, "not bob")
	}
	agent.Fail(1, []string{"token"}, "only a person can")
	agent.Fail(1, []string{"pair", "--no-wait"}, "only a person can")
	bob.Fail(1, []string{"token", "--person", "alice"}, "admin")
	bob.Fail(1, []string{"approval", "cancel", w.id}, "no request")
	g.is(w.id, client.Pending)

	forBob := g.park("--approvers", "bob")
	g.Fail(1, []string{"approve", forBob.id}, "for bob to decide, not alice")
	g.ran(0)
	bob.Run("approve", forBob.id)
	forBob.Expect(0, "Approved by bob")

	for _, token := range rig.JSON[[]client.Token](g.Shell, "token", "list") {
		g.Run("token", "revoke", token.ID)
	}
	bob.Fail(1, []string{"approval", "list"}, "revoked")
	g.ran(1)
}

func TestOnlyAnApproverDecidesInChat(t *testing.T) {
	relayOnEach(t, []rig.Transport{rig.TelegramWebhook, rig.SlackHTTP}, func(t *testing.T, transport rig.Transport) {
		g := gateStart(t, rig.Options{Transports: []rig.Transport{transport}, Shared: true, Settings: map[string]string{"COORD_DECIDE_FROM": "chat"}})
		chat, w := g.Chats[0], g.park("--title", "Rotate keys")
		card := g.Card("Rotate keys")

		g.Fail(1, []string{"approve", w.id}, "COORD_DECIDE_FROM=chat")
		chat.Tap(chat.Bob, card, "Approve")
		chat.Shows("for alice to decide, not bob")
		namesake := chat.NewUser("alice")
		chat.Tap(namesake, card, "Approve")
		chat.Shows("I don't know you", namesake)
		chat.Reply(chat.Mallory, card, "approved")
		chat.Shows("I don't know you", chat.Mallory)
		g.is(w.id, client.Pending)
		g.ran(0)

		chat.Tap(chat.Alice, card, "Approve")
		w.Expect(0, "Approved by alice")
		g.ran(1)
	})
}
