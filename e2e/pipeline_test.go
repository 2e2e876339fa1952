package e2e_test

import (
	"encoding/json"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/demo"
)

func TestANightsPipelineSleepsOnItsCardAndGoesOnInTheMorning(t *testing.T) {
	t.Parallel()
	for _, store := range rig.Stores {
		t.Run(string(store), func(t *testing.T) {
			t.Parallel()
			g := rig.Start(t, rig.Options{Store: store, Transports: []rig.Transport{rig.TelegramPolling}})
			chat := g.Chats[0]
			newResident(g.Shell, "api", `[ -e tested ] && exit; grep -q "Run the tests"; touch tested
coord message send --to infra/ops --text "deploy release 7" >/dev/null; echo "tests pass"`, "--namespace", "backend")
			ops := newResident(g.Shell, "ops", `echo $$ >pid; cat >>conversation
release=$(grep -o -m 1 'release [0-9]' conversation)
coord gate --title "Deploy $release" -- sh -c 'echo deployed >>deploys'
coord msg owner "$release is live"`, "--namespace", "infra")
			g.Run("access", "allow", "backend", "infra")
			g.Run("task", "create", "nightly", "--target", "backend/api", "--cron", "*/2 * * * * *", "--prompt", "Run the tests.")

			card := chat.Card("Deploy release 7")
			g.Run("task", "disable", "nightly")
			g.Process.Says(`"status":"parked"`)
			ops.isGone()
			g.Kill()
			g.Serve()
			holdsNone(t, ops.folder.Read("deploys"), "deployed")

			chat.Reply(chat.Alice, card, "approved")
			chat.Shows("release 7 is live")
			chat.Becomes(card, "Approved by alice", "exit status 0")
			if deploys := ops.folder.Read("deploys"); deploys != "deployed\n" {
				t.Errorf("the deploys are %q", deploys)
			}
		})
	}
}

func TestThePipelineDemoDeploysOnlyOnceApproved(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		input         string
		status        client.ApprovalStatus
		runs, deploys int
		story         string
	}{
		"approved":   {"approved\n", client.Approved, 3, 1, "I have deployed release 1.4.2"},
		"a question": {"who wants this?\ndenied\n", client.Denied, 4, 0, "I will not deploy release 1.4.2"},
		"no answer":  {"", client.Pending, 2, 0, "sleeps on"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := demoShell(t).Input(c.input).Start("demo", "pipeline", "--json").Expect(0, "simulated", "The test passed.", "Approval needed", c.story)
			var result demo.PipelineResult
			if err := json.Unmarshal([]byte(p.Stdout.String()), &result); err != nil {
				t.Fatal(err)
			}
			if result.Approval.Status != c.status || result.Runs != c.runs || result.Deploys != c.deploys {
				t.Errorf("it ended as %+v", result)
			}
		})
	}
}
