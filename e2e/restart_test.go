package e2e_test

import (
	"fmt"
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
)

func TestAReplyTypedWhileTheGatewayIsDeadRunsTheCommandOnce(t *testing.T) {
	t.Parallel()
	for _, store := range rig.Stores {
		for _, transport := range rig.Transports {
			t.Run(fmt.Sprint(store, "/", transport), func(t *testing.T) {
				t.Parallel()
				g := rig.Start(t, rig.Options{Store: store, Transports: []rig.Transport{transport}})
				chat := g.Chats[0]
				g.Write("migrate.sh", "#!/bin/sh\necho ran >>runs\n")
				gate := g.Start("gate", "--title", "Drop users.fax", "--", "./migrate.sh")
				card := g.Card("Drop users.fax")

				g.Kill()
				chat.Reply(chat.Alice, card, "approved")
				gate.Says("still trying")
				if runs := g.Read("runs"); runs != "" {
					t.Fatalf("the command ran with no answer: %q", runs)
				}
				g.Serve()

				gate.Expect(0, "Approved by alice")
				chat.Becomes(card, "Approved by alice", "exit status 0")
				chat.Redeliver()
				chat.Settle()
				if runs := g.Read("runs"); runs != "ran\n" {
					t.Errorf("runs = %q, want one", runs)
				}
			})
		}
	}
}
