package e2e_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestPairGivesTheCodeFirstAndWaitsThroughARestart(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}})
	chat := g.Chats[0]
	p := g.Start("pair", "carol", "--json")
	link := setupLinkCommand(t, p)
	g.Kill()
	p.Says("still trying")
	chat.Command(chat.Mallory, chat.Mallory, link)
	g.Serve()

	var offered, used client.Pairing
	lines := json.NewDecoder(strings.NewReader(p.Expect(0).Stdout.String()))
	if lines.Decode(&offered) != nil || lines.Decode(&used) != nil || link != "link "+offered.Code ||
		used.Person != "carol" || used.Account != "telegram:"+chat.Mallory {
		t.Errorf("it printed:\n%s", &p.Stdout)
	}
}

func TestPairSaysHowToUseTheCodeOnEachPlatform(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling, rig.SlackSocket}})
	out := g.Run("pair", "--no-wait")
	for _, want := range []string{"alice", "https://t.me/", " /link ", "/coordigent link "} {
		if !strings.Contains(out, want) {
			t.Errorf("%q is not in:\n%s", want, out)
		}
	}
	p := g.Start("pair")
	setupLinkCommand(t, p)
	p.Signal(os.Interrupt)
	p.Expect(75, "the code works until")
	g.With("CLAUDECODE", "1").Fail(1, []string{"pair"}, "only a person")
}

func TestPairNeedsAChat(t *testing.T) {
	t.Parallel()
	rig.Start(t, rig.Options{}).Fail(1, []string{"pair"}, "coord setup")
}
