package e2e_test

import (
	"slices"
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
)

func TestARequestIsRemindedOfAndThenEscalates(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := crewStart(t, rig.Options{Transports: []rig.Transport{transport}, Shared: true}, func(g *rig.Gateway) { g.Settings["COORD_ESCALATE_TO"] = "carol" })
		chat := g.Chats[0]
		slow := g.park("--title", "Slow", "--approvers", "bob", "--remind-every", "1s")
		chat.Reply(chat.Bob, relayAwaitIn(chat, chat.Group, "Still waiting for bob: Slow"), "approved")
		slow.Expect(0)

		w := g.park("--title", "Urgent", "--approvers", "alice,bob", "--quorum", "2", "--escalate-after", "1s")
		g.Run("approve", w.id)
		w.Says("has escalated to carol")
		own := relayAwaitIn(chat, g.carol, "Approval needed: Urgent", "1 of 2", "Escalated to carol")
		relayAwaitIn(chat, chat.Group, "Still waiting for", "carol: Urgent")
		chat.Tap(g.carol, own, "Approve")
		w.Expect(0, "alice with a token and carol on")
		g.ran(2)
		for id, kind := range map[string]string{slow.id: "request.reminded", w.id: "request.escalated"} {
			if entries := trail(g.Shell, "--request", id); !slices.Contains(entries, kind) {
				t.Errorf("the trail %q lacks %s", entries, kind)
			}
		}
	})
}
