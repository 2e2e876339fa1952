package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func (g gateDesk) approveByHTTP(id string) (status int, answer string) {
	return g.curl(g.Token(), "POST", "/api/approvals/"+id+"/decision", `{"decision":"approve"}`)
}

func TestAFullRedisRefusesEverythingAndRecovers(t *testing.T) {
	relayOnEach(t, rig.Transports, func(t *testing.T, transport rig.Transport) {
		g := gateStart(t, rig.Options{Store: rig.Redis, Transports: []rig.Transport{transport}})
		chat, w := g.Chats[0], g.park("--title", "Backfill")
		card := g.Card("Backfill")
		g.reports("coord_outbox_jobs 0")

		g.Redis.Do("CONFIG", "SET", "maxmemory", 1)
		chat.Reply(chat.Alice, card, "approved")
		g.Process.Says("raise maxmemory")
		status, answer := g.approveByHTTP(w.id)
		relayEqual(t, "the status of a decision", status, http.StatusServiceUnavailable)
		relayHas(t, answer, "store_unavailable")
		relayEqual(t, "unacknowledged events", chat.Unacknowledged(), 1)
		g.is(w.id, client.Pending)
		doctor := g.Start("doctor")
		doctor.Wait()
		relayHas(t, doctor.Stdout.String(), "is full")
		g.ran(0)

		g.Redis.Do("CONFIG", "SET", "maxmemory", 0)
		w.Expect(0, "Approved by alice")
		chat.Becomes(card, "exit status 0")
		g.ran(1)
	})
}

func TestAnOutageOfRedisThatOutlastsTheLeaseLosesNothing(t *testing.T) {
	relayOnEach(t, []rig.Transport{rig.TelegramWebhook, rig.SlackHTTP}, func(t *testing.T, transport rig.Transport) {
		leader, follower := replicaPair(t, transport)
		chat, w := follower.Chats[0], follower.park("--title", "Backfill")
		card := chat.Card("Backfill")

		follower.Redis.Kill()
		chat.Reply(chat.Alice, card, "approved")
		leader.Process.Says(`"msg":"no longer leading"`)
		for _, g := range []gateDesk{leader, follower} {
			status, _ := g.approveByHTTP(w.id)
			relayEqual(t, "the status of a decision", status, http.StatusServiceUnavailable)
		}
		relayEqual(t, "unacknowledged events", chat.Unacknowledged(), 1)

		follower.Redis.Start()
		w.Expect(0, "Approved by alice")
		chat.Becomes(card, "exit status 0")
		follower.ran(1)
	})
}

func TestALoneSurvivorOfAFailoverKeepsTheDecisionAndServesOnceTold(t *testing.T) {
	t.Parallel()
	primary, _ := storetest.StartReplicated(t, 1)
	url := storetest.StartSentinel(t, primary, 1)
	g := gateStart(t, rig.Options{Settings: map[string]string{"COORD_REDIS_URL": url}})
	denied, parked := g.park("--title", "Denied"), g.park("--title", "Parked")
	g.Run("deny", denied.id)
	denied.Expect(77)

	primary.Kill()
	rig.Until(t, "the survivor is found to have no replica", func() bool {
		status, _ := g.curl(g.Token(), "POST", "/api/agents", `{"name":"probe","namespace":"app"}`)
		relayEqual(t, "the status of a change", status, http.StatusServiceUnavailable)
		return strings.Contains(g.Process.Stderr.String(), "restart with min_replicas=0")
	})

	g.Kill()
	g.Settings["COORD_REDIS_URL"] = url + "&min_replicas=0"
	g.Serve()
	g.is(denied.id, client.Denied)
	g.Run("approve", parked.id)
	parked.Expect(0)
	g.ran(1)
}
