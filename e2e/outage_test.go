package e2e_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
	"github.com/coordigent/coordigent/internal/standin/telegramsim"
)

func TestATenMinuteOutageLosesATapButNoReplyAndNoCard(t *testing.T) {
	relayOnEach(t, rig.Transports, func(t *testing.T, transport rig.Transport) {
		g := gateStart(t, gateOn(transport))
		chat := g.Chats[0]
		tapped, typed := g.park("--title", "Tapped"), g.park("--title", "Typed", "--approvers", "bob")
		tappedCard, typedCard := g.Card("Tapped"), g.Card("Typed")

		g.Kill()
		chat.Tap(chat.Alice, tappedCard, "Deny")
		chat.Reply(chat.Bob, typedCard, "approved")
		chat.Age(10 * time.Minute)
		g.Serve()

		typed.Expect(0, "Approved by bob")
		chat.Settle()
		g.is(tapped.id, client.Pending)
		g.ran(1)
		chat.Tap(chat.Alice, tappedCard, "Approve")
		tapped.Expect(0, "Approved by alice")
		g.ran(2)
	})
}

func TestAWordReplayedAfterACrashDecidesNoNewerRequest(t *testing.T) {
	relayOnEach(t, []rig.Transport{rig.TelegramPolling, rig.SlackHTTP}, func(t *testing.T, transport rig.Transport) {
		g := gateStart(t, gateOn(transport))
		chat, first := g.Chats[0], g.park("--title", "Step 1")
		card := g.Card("Step 1")
		chat.Reply(chat.Alice, card, "approved")
		first.Expect(0)
		second := g.park("--title", "Step 2")
		g.Card("Step 2")

		g.Kill()
		chat.Redeliver()
		g.Serve()
		chat.Settle()
		chat.Say(standin.Say{User: chat.Alice, Chat: card.Chat, Text: "approved"})
		chat.Shows("cannot be sure which request")
		g.is(second.id, client.Pending)
		g.ran(1)
	})
}

func TestAPendingRequestGetsACardFromANewBot(t *testing.T) {
	t.Parallel()
	g := gateStart(t, gateOn(rig.TelegramPolling))
	chat, w := g.Chats[0], g.park("--title", "Carry on")
	g.Card("Carry on")

	g.Stop()
	telegram := chat.Server.(*telegramsim.Server)
	telegram.SwapBot()
	g.Settings["COORD_TELEGRAM_TOKEN"] = telegram.Token()
	swapped := time.Now()
	g.Serve()

	chat.Reply(chat.Alice, chat.Await(func(m standin.Message) bool { return m.At.After(swapped) && rig.FromBot("Carry on")(m) }), "approved")
	w.Expect(0)
	g.ran(1)
}

func TestAReplyTypedWhileRedisIsDeadIsKept(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{Store: rig.Redis, Transports: []rig.Transport{rig.TelegramPolling}})
	chat, w := g.Chats[0], g.park("--title", "Backfill")
	card := g.Card("Backfill")

	g.Redis.Kill()
	chat.Reply(chat.Alice, card, "approved")
	for path, want := range map[string]int{"/healthz": http.StatusOK, "/readyz": http.StatusServiceUnavailable} {
		status, _ := g.curl("", "GET", path, "")
		relayEqual(t, path, status, want)
	}
	g.Fail(69, []string{"deny", w.id}, "cannot use its store")
	g.ran(0)

	g.Redis.Start()
	w.Expect(0, "Approved by alice")
	g.ran(1)
}

func TestACommandThatOutlivesItsGateIsNeverRunAgain(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	g.Write("job.sh", gateJob+"kill -9 $PPID\n")
	w := g.park("--key", "once")
	g.Run("approve", w.id)
	w.Wait()

	g.Kill()
	g.Serve()
	g.Fail(1, []string{"gate", "--key", "once", "./job.sh"}, "already used")
	relayHas(t, g.request(w.id).Progress, "was started", "no result yet")
	g.ran(1)
}
