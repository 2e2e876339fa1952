package e2e_test

import (
	"crypto/rand"
	"iter"
	"slices"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func peopleNames(g *rig.Gateway) (names string) {
	g.TB.Helper()
	for _, p := range rig.JSON[[]client.Person](g.Shell, "people", "list") {
		names += p.Name + " "
	}
	return names
}

func TestRemovingAPersonEndsAllTheirPowerAtOnce(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := gateStart(t, rig.Options{Store: store, Transports: []rig.Transport{rig.SlackSocket}, Shared: true})
		chat := g.Chats[0]
		bob, saved := loginByToken(g.Gateway, "bob")
		worker := newResident(bob, "worker", "echo $$ >pid; exec sleep 600")
		bob.Start("runner")
		bob.Run("task", "create", "nightly", "--target", "worker", "--cron", "0 2 * * *", "--prompt", "Test.")
		bob.Run("msg", "worker", "go")
		worker.pid()
		hers := g.park("--title", "Hers", "--approvers", "alice,bob")
		card, waiter := g.Card("Hers"), gatePark(bob, "approval", "wait", hers.id)
		next, stop := iter.Pull2(g.ClientWith(saved.Own.Token).Events(rig.Context(t), ""))
		defer stop()
		if _, err, _ := next(); err != nil {
			t.Fatal(err)
		}

		bob.Fail(1, []string{"people", "remove", "alice"}, "admin")
		g.Fail(1, []string{"people", "remove", "alice"}, "is the admin")
		g.Run("people", "remove", "bob")
		waiter.Expect(1, "wrong or revoked")
		if e, err, open := next(); open && err == nil {
			t.Errorf("the stream went on with %+v", e)
		}
		worker.isGone()
		chat.Tap(chat.Bob, card, "Approve")
		chat.Shows("I don't know you")
		g.is(hers.id, client.Pending)
		relayEqual(t, "tasks", len(rig.JSON[[]client.Task](g.Shell, "task", "list")), 0)
		relayEqual(t, "tokens", len(rig.JSON[[]client.Token](g.Shell, "token", "list")), 0)
		relayEqual(t, "his agent", rig.JSON[client.Agent](g.Shell, "agent", "show", worker.ID).State, "ended")

		g.Kill()
		g.Serve()
		relayEqual(t, "after a restart", peopleNames(g.Gateway), "alice ")
		g.Run("people", "add", "bob", "slack:"+chat.Bob)
		chat.Command(chat.Bob, chat.Group, "approve "+hers.id)
		chat.Shows("nothing was decided")
		g.is(hers.id, client.Pending)
		want := []string{"person.added settings", "person.added settings", "person.removed alice api", "person.added alice api"}
		if got := trail(g.Shell, "--kind", "person"); !slices.Equal(got, want) {
			t.Errorf("the trail is %q", got)
		}
	})
}

func TestAnApprovalForASessionEndsWithWhoeverGaveIt(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	ctx, bob := rig.Context(t), g.With("COORD_TOKEN", g.NewToken(client.NewToken{Person: "bob"}))
	session := g.Client().Being(liveSession(g, client.SessionEvent{Type: client.SessionStart}))
	try := func() client.Clearance {
		return rig.Must(session.ClearToolCall(ctx, client.ToolCall{
			Call: "c", Title: "make", Spending: client.Spending{Scope: client.Scope{Action: "make"}, Attempt: rand.Text()},
			Requirements: []client.Requirement{{Approvers: []string{"everyone"}}},
		}))(t)
	}
	bob.Run("approve", "--session", try().Approvals[0].ID)
	relayEqual(t, "the call", try().Cleared, true)
	relayEqual(t, "its repeat", try().Cleared, true)
	g.Run("people", "remove", "bob")
	relayEqual(t, "once he is removed", try().Cleared, false)
}

func TestSomeoneWhomTheSettingsDropIsRemovedAsByTheCommand(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	bob := g.With("COORD_TOKEN", g.NewToken(client.NewToken{Person: "bob"}))
	agent := rig.JSON[client.Agent](bob, "agent", "create", "his")
	g.Stop()
	g.Settings["COORD_PEOPLE"] = "alice"
	g.Serve()
	relayEqual(t, "his agent", rig.JSON[client.Agent](g.Shell, "agent", "show", agent.ID).State, "ended")
	holdsAll(t, g.Run("audit", "--json"), "person.removed", "token.revoked")
	g.Fail(1, []string{"people", "add", "carol", "telegram:@carol"}, "numeric id")
	g.Fail(1, []string{"people", "add", "Alice"}, "already")
}

func TestWhereOnlyChatDecidesAChangeOfPeopleIsConfirmedThere(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.SlackSocket}, Settings: map[string]string{"COORD_DECIDE_FROM": "chat"}})
	chat := g.Chats[0]
	adding := g.Start("people", "add", "mallory", "slack:"+chat.Mallory)
	question := chat.Shows("Add mallory?", chat.Mallory)
	chat.Tap(chat.Alice, question, "Refuse")
	adding.Expect(77)

	pairing := g.Start("pair", "carol")
	chat.Command(chat.Mallory, chat.Mallory, setupLinkCommand(t, pairing))
	question = chat.Shows("Pair slack:" + chat.Mallory + " with carol?")
	removing := g.Start("people", "remove", "bob")
	removal := chat.Shows("Remove bob?")
	relayEqual(t, "before she confirms", peopleNames(g), "alice bob ")
	chat.Tap(chat.Alice, question, "Confirm")
	chat.Tap(chat.Alice, removal, "Confirm")
	pairing.Expect(0)
	removing.Expect(0)
	relayEqual(t, "after", peopleNames(g), "alice carol ")
	if got := trail(g.Shell, "--kind", "person.removed"); !slices.Equal(got, []string{"person.removed alice slack"}) {
		t.Errorf("the trail is %q", got)
	}
}

func TestOnlyThoseWhomItsOwnerNamesWakeAnAgent(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.SlackSocket}})
	chat := g.Chats[0]
	api := newResident(g.Shell, "api", `cat >>prompts; echo answered`, "--namespace", "app")
	bob := g.With("COORD_TOKEN", g.NewToken(client.NewToken{Person: "bob"}))
	bob.Run("agent", "create", "his", "--namespace", "app")

	bob.Start("msg", "api", "unwanted").Expect(0, "will not wake app/api")
	bob.Start("msg", "--as", "his", "api", "unwanted").Expect(0, "will not wake app/api")
	chat.Command(chat.Bob, chat.Bob, "msg api unwanted")
	chat.Shows("will not wake app/api")
	bob.Fail(1, []string{"ask", "api", "unwanted"}, "coord agent share app/api bob")
	bob.Fail(1, []string{"ask", "--as", "his", "api", "unwanted"}, "coord agent share app/api bob")
	task := []string{"task", "create", "nightly", "--target", "api", "--prompt", "Test."}
	bob.Fail(1, task, "coord agent share")
	bob.Fail(1, []string{"agent", "share", "api", "bob"}, "alice's agent")

	holdsAll(t, g.Run("agent", "share", "api", "bob"), "you, bob")
	threadGets(g, rig.JSON[client.Sent](bob, "msg", "api", "wanted now").ThreadID, "answered")
	holdsNone(t, api.folder.Read("prompts"), "unwanted")
	relayEqual(t, "waiting", rig.JSON[client.Inbox](g.Shell, "message", "inbox", "--as", "api").Waiting, 3)
	bob.Run(task...)

	g.Run("agent", "unshare", "api", "bob")
	bob.Fail(1, []string{"task", "run", "nightly"}, "coord agent share")
	g.Run("access", "allow", "--ask-only", "*", "app")
	holdsAll(t, bob.Run("ask", "api", "a question"), "answered")
}

func TestATeammatesMessageLeavesAnIdleSessionAsleep(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	ctx, bob := rig.Context(t), g.ClientWith(g.NewToken(client.NewToken{Person: "bob"}))
	id := liveSession(g, client.SessionEvent{Type: client.SessionStart})
	liveSession(g, client.SessionEvent{Type: client.SessionListen, Listener: "ear"})
	wakes := func() bool { return rig.Must(g.Client().Being(id).WaitWake(ctx, "ear", 0))(t).Wake }

	holdsAll(t, rig.Must(bob.Send(ctx, client.NewMessage{To: id, Text: "one"}))(t).Note, "will not wake")
	relayEqual(t, "woken by a teammate", wakes(), false)
	g.Run("agent", "share", "all", "bob")
	rig.Must(bob.Send(ctx, client.NewMessage{To: id, Text: "two"}))(t)
	relayEqual(t, "woken by one who is named", wakes(), true)
	g.Run("people", "remove", "bob")
	relayEqual(t, "woken by one who is removed", wakes(), false)
	relayEqual(t, "mail for its next turn", len(rig.Must(g.Client().Being(id).Mail(ctx))(t).Messages), 2)
}
