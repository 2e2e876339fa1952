package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
)

const twoPersonPolicy = `rules:
  - {command: job.sh, action: ask, approvers: [sre], quorum: 2, not_owner: true, reason: it changes production}
  - {command: shutdown, action: deny, reason: the machine is shared}
`

// crew is a gateway that also knows carol, on the first platform. All three are in sre.
type crew struct {
	gateDesk

	carol string
}

// crewStart lets prepare change the settings before the gateway starts.
func crewStart(t *testing.T, options rig.Options, prepare func(*rig.Gateway)) crew {
	t.Helper()
	g := rig.Prepare(t, options)
	c := crew{gateDesk: gateDesk{relayTeam{Gateway: g}}, carol: g.Chats[0].NewUser("carol")}
	g.Settings["COORD_PEOPLE"] += ",carol=" + g.Chats[0].Platform() + ":" + c.carol
	g.Settings["COORD_GROUPS"] = "sre=alice+bob+carol"
	if prepare != nil {
		prepare(g)
	}
	g.Write("job.sh", gateJob)
	g.Serve()
	for _, chat := range g.Chats {
		g.Process.Says(`"msg":"connected","platform":"` + chat.Platform() + `"`)
	}
	return c
}

func (c crew) as(person string) rig.Shell {
	return c.With("COORD_TOKEN", c.NewToken(client.NewToken{Person: person}))
}

func cardIn(chat *rig.Chat, id, title string) standin.Message {
	return relayAwaitIn(chat, id, "Approval needed: "+title)
}

func TestTwoPeopleAreNotOnePersonOnTwoPlatformsNorARemovedPerson(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := crewStart(t, rig.Options{Store: store, Transports: []rig.Transport{rig.TelegramPolling, rig.SlackSocket}}, nil)
		telegram, slack := g.Chats[0], g.Chats[1]
		w := g.park("--title", "Ship", "--approvers", "sre", "--quorum", "2")
		alices, bobs, carols := cardIn(telegram, telegram.Alice, "Ship"), cardIn(telegram, telegram.Bob, "Ship"), cardIn(telegram, g.carol, "Ship")
		relayHas(t, bobs.Text, "2 of alice, bob, carol", "0 of 2")

		telegram.Reply(telegram.Bob, bobs, "approved")
		w.Says("has 1 of 2 approvals, from bob on Telegram")
		onSlack := slack.Await(func(m standin.Message) bool {
			return m.Chat == slack.Bob && rig.FromBot("1 of 2", "bob on Telegram")(m)
		})
		slack.Tap(slack.Bob, onSlack, "Approve")
		slack.Shows("counts, once")
		relayHas(t, g.as("bob").Run("approve", w.id), "Still pending, with 1 of 2")
		relayEqual(t, "the votes", len(g.is(w.id, client.Pending).Votes), 1)

		g.Stop()
		g.Settings["COORD_PEOPLE"] = fmt.Sprintf("alice=telegram:%s,carol=telegram:%s", telegram.Alice, g.carol)
		g.Serve()
		w.Says("has 0 of 2")
		telegram.Tap(g.carol, carols, "Approve")
		telegram.Becomes(alices, "1 of 2 approvals, from carol on Telegram")
		telegram.Reply(telegram.Bob, bobs, "approved")
		telegram.Shows("I don't know you")
		g.is(w.id, client.Pending)
		g.ran(0)

		telegram.Tap(telegram.Alice, alices, "Approve")
		w.Expect(0, "Approved by carol on Telegram and alice on Telegram")
		g.ran(1)
		relayEqual(t, "the trail", strings.Join(trail(g.Shell, "--request", w.id), ", "), "request.made, request.voted bob telegram, vote.voided, "+
			"request.voted carol telegram, decision.refused telegram, request.voted alice telegram, request.approved alice telegram, grant.spent, grant.ran")
	})
}

func TestTheGatewaysPolicyBindsEveryCaller(t *testing.T) {
	t.Parallel()
	g := crewStart(t, gateOn(rig.TelegramPolling), func(g *rig.Gateway) { setPolicy(g.Shell, twoPersonPolicy) })
	bob, carol := g.as("bob"), g.as("carol")

	w := g.park("--title", "Ship")
	relayHas(t, g.Card("Ship").Text, "Rule: it changes production", "2 of bob, carol")
	g.Fail(1, []string{"approve", w.id}, "your own agent")
	bob.Run("approve", w.id)
	carol.Run("deny", w.id, "not today")
	w.Expect(77, "not today")

	w = g.park("--approvers", "owner", "--quorum", "1")
	g.Run("approve", w.id)
	bob.Run("approve", w.id)
	g.is(w.id, client.Pending)
	carol.Run("approve", w.id)
	w.Expect(0)
	g.ran(1)

	peer := mcpOnStdio(g.Shell, "test")
	peer.call("approval_request", mcpArgs{"title": "Ship", "command": "./job.sh", "wait_seconds": 0}).says(`"votes":"0 of 2 approvals"`)
	peer.call("approval_request", mcpArgs{"title": "Stop", "command": "sudo shutdown now"}).fails("the machine is shared")
	status, answer := g.curl(g.Token(), "POST", "/api/approvals", `{"title": "Stop", "action": "shutdown now"}`)
	relayEqual(t, "the status", status, 403)
	relayHas(t, answer, "policy_denied")
	relayEqual(t, "refusals on the trail", len(trail(g.Shell, "--kind", "request.refused")), 2)

	setPolicy(g.Shell, "rules: [{command: job.sh, action: alow}]")
	g.Fail(1, []string{"gate", "./job.sh"}, "policy.yaml, line 1", "alow")
	relayHas(t, g.Start("doctor").Expect(1).Stdout.String(), "The gateway refuses all requests")
	relayEqual(t, "changes on the trail", len(trail(g.Shell, "--kind", "policy.changed")), 2)
}

func TestALaptopsHookLearnsTheGatewaysRules(t *testing.T) {
	t.Parallel()
	g := crewStart(t, gateOn(rig.TelegramPolling), nil)
	machine := laptop(g.Gateway)
	machine.Write("job.sh", gateJob)
	setPolicy(machine, "rules: [{command: job.sh|shutdown, action: allow}]")
	s := hookOffline(machine, "claude", "--patience", "30s", "--wait", "1m")
	s.gateway = g.Gateway
	s.try("./job.sh").answer().silent()

	setPolicy(g.Shell, twoPersonPolicy)
	run := s.try("./job.sh") // the very next call
	card := cardIn(g.Chats[0], g.carol, "./job.sh")
	if slices.ContainsFunc(card.Buttons, func(b standin.Button) bool { return strings.Contains(b.Label, "session") }) {
		t.Errorf("the card offers an allowance: %v", card.Buttons)
	}
	g.Chats[0].Tap(g.carol, card, "Approve")
	g.as("bob").Run("approve", s.found().asked().ID, "watch the queue")
	run.answer().is("", "bob: watch the queue")

	g.Stop()
	s.try("shutdown now").answer().is("deny", "the machine is shared")
	s.try("./job.sh").answer().is("deny", "it changes production")
	s.try("ls").answer().silent()
	relayHas(t, machine.Run("policy", "test", "./job.sh"), "2 of sre, not the agent's owner", "the gateway's policy.yaml, line 2")

	setPolicy(g.Shell, "rules: [")
	g.Serve()
	s.try("ls").answer().is("deny", "the gateway's policy.yaml")
	setPolicy(g.Shell, "rules: []")
	s.try("shutdown now").answer().silent()
}

func TestCardsGoToTheChannelOfTheirRuleOrNamespace(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		var ops, shop string
		g := crewStart(t, rig.Options{Transports: []rig.Transport{transport}, Shared: true}, func(g *rig.Gateway) {
			chat := g.Chats[0]
			ops, shop = chat.NewGroup("ops"), chat.NewGroup("shop")
			g.Settings["COORD_CHANNELS"] = fmt.Sprintf("ops=%s:%s,shop=%[1]s:%[3]s", chat.Platform(), ops, shop)
			setPolicy(hookRepo(g.Shell), "rules: [{command: job.sh, action: ask, channel: ops}]")
		})
		chat := g.Chats[0]
		byRule, byNamespace := g.park("--title", "By rule"), gatePark(g.Shell, "gate", "--title", "By namespace", "true")
		chat.Reply(chat.Alice, cardIn(chat, ops, "By rule"), "approved")
		chat.Reply(chat.Alice, cardIn(chat, shop, "By namespace"), "denied")
		byRule.Expect(0)
		byNamespace.Expect(77)
		hookLacks(t, relayShownIn(chat, chat.Group)+relayShownIn(chat, shop), "By rule")
		hookLacks(t, relayShownIn(chat, chat.Group), "By namespace")

		g.Write(".coordigent/policy.yaml", "rules: [{command: make, action: ask, channel: '"+strings.TrimPrefix(chat.Group, "-")+"'}]")
		hookBegin(g.Gateway, "claude").try("make").answer().is("deny", "not among the gateway's channels (ops, shop)")
	})
}

func TestWrongSettingsAboutWhoMustAgreeAreAllNamed(t *testing.T) {
	t.Parallel()
	rig.NewShell(t).With("COORD_LISTEN", rig.FreeAddr(t), "COORD_PEOPLE", "bob", "COORD_GROUPS", "sre=alice,bob=carol,dba", "COORD_CHANNELS", "ops=#ops",
		"COORD_REMIND_EVERY", "30", "COORD_MAX_PENDING", "0").Start("serve").Expect(1,
		"COORD_MAX_PENDING", "COORD_REMIND_EVERY", `COORD_GROUPS: cannot use "dba"`, "bob is a person's name", `COORD_CHANNELS: cannot use "ops=#ops"`)
}

func TestTheLimitOnPendingRequestsIsNamed(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{Settings: map[string]string{"COORD_MAX_PENDING": "1"}})
	g.park()
	g.Fail(1, []string{"gate", "./job.sh"}, "limit of 1 requests pending (COORD_MAX_PENDING)")
}
