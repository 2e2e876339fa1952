package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
)

// replicaPair starts two gateways on one Redis. The follower gets the webhooks,
// and has job.sh.
func replicaPair(t *testing.T, transports ...rig.Transport) (leader, follower gateDesk) {
	t.Helper()
	settings := map[string]string{"COORD_ADMIN_TOKEN": "one-token-for-every-replica-0123456789"}
	follower.Gateway = rig.Prepare(t, rig.Options{Store: rig.Redis, Transports: transports, Settings: settings})
	leader.Gateway = follower.Replica()
	leader.Lead()
	follower.Follow()
	follower.Write("job.sh", gateJob)
	for range transports {
		leader.Process.Says(`"msg":"connected"`)
	}
	return leader, follower
}

func (g gateDesk) reports(metrics ...string) {
	g.TB.Helper()
	rig.Until(g.TB, fmt.Sprint("the metrics have ", metrics), func() bool {
		_, page := g.curl(g.Token(), "GET", "/metrics", "")
		return !slices.ContainsFunc(metrics, func(line string) bool { return !strings.Contains(page+"\n", "\n"+line+"\n") })
	})
}

func TestAnyReplicaServesAndOneOfThemPosts(t *testing.T) {
	relayOnEach(t, rig.Transports, func(t *testing.T, transport rig.Transport) {
		leader, follower := replicaPair(t, transport)
		chat, w := follower.Chats[0], follower.park("--title", "Backfill")
		card := chat.Card("Backfill")
		chat.Reply(chat.Alice, card, "approved")
		w.Expect(0, "Approved by alice")
		chat.Becomes(card, "exit status 0")
		follower.ran(1)

		connected := fmt.Sprintf("coord_chat_connected{platform=%q} 1", chat.Platform())
		leader.reports("coord_leader 1", connected, "coord_outbox_jobs 0")
		follower.reports("coord_leader 0", connected)
		relayEqual(t, "cards", strings.Count(chat.Transcript().String(), "./job.sh"), 1)
		doctor := follower.Run("doctor")
		relayHas(t, doctor, strings.TrimPrefix(leader.URL, "http://")+" leads", "are arriving")
		relayEqual(t, "a warning of differences", strings.Contains(doctor, "differ in"), false)
	})
}

func TestAFollowerTakesOverAndReadsWhatWasTypedMeanwhile(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		signal    syscall.Signal
		transport rig.Transport
	}{
		"stopped": {syscall.SIGTERM, rig.SlackSocket},
		"killed":  {syscall.SIGKILL, rig.TelegramPolling},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			leader, follower := replicaPair(t, c.transport)
			chat, w := follower.Chats[0], follower.park("--title", "Backfill")
			card := chat.Card("Backfill")

			leader.Process.Signal(c.signal)
			leader.Process.Wait()
			chat.Reply(chat.Alice, card, "approved")
			w.Expect(0, "Approved by alice")
			chat.Becomes(card, "exit status 0")
			follower.ran(1)
			follower.Fail(75, []string{"gate", "--expires", "1s", "./job.sh"})
		})
	}
}

func TestAPausedLeaderIsReplacedAndWakesAsAFollower(t *testing.T) {
	t.Parallel()
	leader, follower := replicaPair(t, rig.TelegramPolling)
	chat, w := follower.Chats[0], follower.park("--title", "Backfill")
	card := chat.Card("Backfill")
	leader.reports("coord_outbox_jobs 0") // or the card may be posted twice

	leader.Process.Signal(syscall.SIGSTOP)
	chat.Reply(chat.Alice, card, "approved")
	w.Expect(0, "Approved by alice")
	chat.Becomes(card, "exit status 0")

	leader.Process.Signal(syscall.SIGCONT)
	leader.Process.Says(`"msg":"no longer leading"`)
	leader.Process.Says(`"msg":"following"`)
	next := follower.park("--title", "Vacuum")
	chat.Tap(chat.Alice, chat.Card("Vacuum"), "Approve")
	next.Expect(0)
	follower.ran(2)
	leader.reports("coord_leader 0", "coord_outbox_jobs 0")
	relayEqual(t, "cards", strings.Count(chat.Transcript().String(), "./job.sh"), 2)
}

func TestAFollowerKnowsOfTheLeadersTroubles(t *testing.T) {
	t.Parallel()
	_, follower := replicaPair(t, rig.TelegramWebhook)
	chat := follower.Chats[0]
	chat.Block(chat.Alice, true)
	w := follower.park("--title", "Backfill")
	w.Says("The card has not reached")
	relayHas(t, follower.Start("doctor").Expect(1).Stdout.String(), "has been unreachable")
	chat.Block(chat.Alice, false)
	chat.Card("Backfill")

	chat.SetDown(true)
	follower.reports(`coord_chat_connected{platform="telegram"} 0`)
}

func TestAPairingOnAFollowerBringsThePendingCards(t *testing.T) {
	t.Parallel()
	_, follower := replicaPair(t, rig.TelegramWebhook)
	chat := follower.Chats[0]
	follower.park("--title", "Backfill")
	chat.Card("Backfill")
	phone := chat.NewUser("alice-at-home")
	chat.Command(phone, phone, "link "+rig.Must(follower.Client().CreatePairing(rig.Context(t), client.NewPairing{}))(t).Code)
	chat.Await(func(m standin.Message) bool { return m.Chat == phone && rig.FromBot("Approval needed: Backfill")(m) })
}

func TestTasksWorkTheSameFromEveryReplica(t *testing.T) {
	t.Parallel()
	leader, follower := replicaPair(t)
	follower.Write("work.sh", "#!/bin/sh\ngrep -o 'Count the [a-z]*' | tee -a runs\n")
	follower.Run("agent", "create", "api", "--dir", follower.Dir, "--run", "./work.sh")
	leader.Run("task", "create", "count", "--target", "api", "--prompt", "Count the sheep.")

	var file string
	rig.Until(t, "the follower has the file", func() bool { file = taskFolder(follower.Gateway).Read("count/SKILL.md"); return file != "" })
	file = strings.Replace(strings.ReplaceAll(file, "sheep", "goats"), "enabled:", "cron: \"@every 1s\"\nenabled:", 1)
	taskFolder(follower.Gateway).Write("count/SKILL.md", file)
	taskUntil(leader.Gateway, "count", "is run on the follower's machine", taskEnded("done", "Count the goats"))
	rig.Until(t, "the leader has the change", func() bool { return taskFolder(leader.Gateway).Read("count/SKILL.md") == file })
}

func TestAReplicaWithOtherSettingsSaysSo(t *testing.T) {
	t.Parallel()
	leader := rig.Prepare(t, rig.Options{Store: rig.Redis})
	leader.Lead()
	follower := leader.Replica()
	follower.Settings["COORD_AWAY_AFTER"] = time.Hour.String()
	follower.Follow()

	const differences = "differ in COORD_ADMIN_TOKEN, COORD_AWAY_AFTER"
	follower.Process.Says(differences)
	relayHas(t, follower.Run("doctor"), differences)
	status, _ := relayTeam{Gateway: follower}.curl(leader.Token(), "GET", "/api/agents", "")
	relayEqual(t, "the status for the other's generated token", status, http.StatusUnauthorized)
}

func TestAReplicaWithAnotherPolicySaysSo(t *testing.T) {
	t.Parallel()
	const warning, rules = "not the one last put on the audit trail", "rules: [{command: halt, action: deny}]"
	leader := rig.Prepare(t, rig.Options{Store: rig.Redis})
	leader.Lead()
	follower := leader.Replica()
	follower.Follow()
	warns := func(g *rig.Gateway) bool { return strings.Contains(g.Run("doctor"), warning) }
	relayEqual(t, "a warning while neither has a file", warns(leader), false)

	setPolicy(follower.Shell, rules)
	leader.Process.Says(warning)
	relayEqual(t, "a warning on the one left behind", warns(leader), true)
	relayEqual(t, "a warning on the one that changed", warns(follower), false)

	setPolicy(leader.Shell, rules)
	relayEqual(t, "a warning once they agree", warns(leader) || warns(follower), false)
}
