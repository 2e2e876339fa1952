package e2e_test

import (
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
)

func TestADecisionOnOnePlatformUpdatesTheCardOnTheOther(t *testing.T) {
	t.Parallel()
	g := gateStart(t, gateOn(rig.TelegramPolling, rig.SlackSocket), "app/api")
	w := g.park("--as", "api", "--title", "Purge the cache", "--detail", "It holds stale prices")
	var cards []standin.Message
	for _, chat := range g.Chats {
		card := chat.Card("Purge the cache")
		relayHas(t, card.Text, "app/api", "alice", "It holds stale prices", "./job.sh", g.Dir, "sha256", w.id, "Deadline")
		cards = append(cards, card)
	}

	g.Chats[1].Say(standin.Say{User: g.Chats[1].Alice, Chat: cards[1].Chat, ReplyTo: &cards[1], Mention: true, Text: "approved"})
	w.Expect(0)
	for i, chat := range g.Chats {
		relayEqual(t, "the number of buttons", len(chat.Becomes(cards[i], "Approved by alice on Slack", "exit status 0").Buttons), 0)
	}
}

func TestACardShowsAllOfItsCommandButItsSecrets(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		const secret = "s3cr3t-0f-the-deploy-api"
		g := gateStart(t, gateOn(transport))
		chat, long := g.Chats[0], strings.Repeat("a&&b<c>`d`", 290)
		w := gatePark(g.Shell, "gate", "--title", "Call the API", "--detail", strings.Repeat("It is overdue. ", 40),
			"printf", "%s|", "Authorization: Bearer "+secret, "PASSWORD=$(cat pw)", "txt.\u202eexe", long)
		card := g.Card("Call the API")
		shown := card.Text
		if strings.Contains(shown, "attached") {
			shown = chat.Await(func(m standin.Message) bool { return m.File != "" }).File
		}
		relayHas(t, shown, "Authorization: Bearer", "PASSWORD=$(cat pw)", "txt.", "exe", long)
		if all := card.Text + shown; strings.Contains(all, secret) || strings.Contains(all, "\u202e") {
			t.Errorf("the secret or the direction mark is in %.600q", all)
		}

		chat.Say(standin.Say{User: chat.Alice, Chat: card.Chat, ReplyTo: &card, Mention: true, Text: "approved"})
		relayEqual(t, "what ran", w.Expect(0).Stdout.String(), "Authorization: Bearer "+secret+"|PASSWORD=$(cat pw)|txt.\u202eexe|"+long+"|")
	})
}

func TestTheWaiterHearsOfACardThatIsNotDelivered(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := gateStart(t, gateOn(transport))
		chat := g.Chats[0]
		chat.Block(chat.Alice, true)
		stuck := g.park("--title", "For alice")
		stuck.Says("The card has not reached")

		other := g.park("--title", "For bob", "--approvers", "bob")
		chat.Tap(chat.Bob, g.Card("For bob"), "Deny")
		other.Expect(77)

		chat.Block(chat.Alice, false)
		chat.Say(standin.Say{User: chat.Alice, Chat: chat.Alice, Text: "I am back"})
		chat.Tap(chat.Alice, g.Card("For alice"), "Approve")
		stuck.Expect(0)
	})
}

func TestBothCopiesOfACardPostedTwiceEndTogether(t *testing.T) {
	t.Parallel()
	g := gateStart(t, gateOn(rig.TelegramPolling))
	chat := g.Chats[0]
	chat.Inject(standin.Fault{Call: standin.CallPost, Times: 1, LoseAnswer: true})
	w := g.park("--title", "Twice")
	lost := g.Card("Twice")
	second := chat.Await(func(m standin.Message) bool { return m.ID != lost.ID && rig.FromBot("Approval needed: Twice")(m) })

	chat.Reply(chat.Alice, lost, "approved")
	w.Expect(0)
	chat.Tap(chat.Alice, second, "Deny")
	chat.Shows("has ended", "Approved by alice")
	chat.Becomes(lost, "Approved: Twice")
	chat.Becomes(second, "Approved: Twice")
	g.is(w.id, client.Approved)
	g.ran(1)
}

func TestAQuestionOnACardReachesTheWaiterAndAConditionBecomesTheNote(t *testing.T) {
	t.Parallel()
	g := gateStart(t, gateOn(rig.TelegramWebhook))
	chat, w := g.Chats[0], g.park("--title", "Vacuum")
	card := g.Card("Vacuum")

	chat.Reply(chat.Alice, card, "how long does it lock the table?")
	w.Says("alice writes: how long does it lock the table?")
	chat.Reply(chat.Alice, card, "approved, once the dump is done")
	question := chat.Shows("Nothing was decided")
	g.is(w.id, client.Pending)

	chat.Tap(chat.Alice, question, "Approve "+w.id)
	w.Expect(0, "note: once the dump is done")
}
