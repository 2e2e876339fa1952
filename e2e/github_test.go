package e2e_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin/githubsim"
)

var githubJobLog = "\ufeff2026-01-02T03:04:05.0000001Z ##[group]Run go test\n" + strings.Repeat("2026-01-02T03:04:05.0000002Z downloading\n", 5000) +
	"2026-01-02T03:04:06.0000003Z \x1b[31m--- FAIL: TestCart\x1b[0m with ghp_" + strings.Repeat("a1B2", 9) + "\r\n" +
	"2026-01-02T03:04:07.0000004Z ##[error]Process completed with exit code 1.\n2026-01-02T03:04:08.0000005Z Post job cleanup.\n"

func TestEachGitHubEventReachesItsAgentOnce(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := githubStart(t, rig.Options{Store: store}, byWebhook())
		g.mailbox("api", "acme/shop", "fix")
		g.mailbox("other", "acme/shop", "main")
		g.mailbox("forked", "ann/shop", "fix")
		pull, _ := g.hub.Open(g.shop, g.shop, "fix")

		failure := g.hub.FailJob(pull, "test", "")
		body := failure.CheckRun.Body
		for _, signature := range []string{"", "sha256=", githubsim.Sign("another", body), githubsim.Sign(githubSecret, body[1:])} {
			relayEqual(t, "the answer to a wrong signature", g.post("check_run", "application/json", signature, body), http.StatusUnauthorized)
		}
		g.hears("api", 0)
		g.healthSays("warning", "the signature does not match")
		var burst sync.WaitGroup
		for range 4 {
			burst.Go(func() { g.deliver(failure.All()...) })
		}
		burst.Wait()
		first := g.hears("api", 1, "acme/shop#1", "check `test` failed", "https://github.com/acme/shop/runs/")
		relayEqual(t, "the sender", first.FromKind, "system")

		g.Kill()
		g.Serve()
		g.deliver(failure.All()...)
		again := g.hub.FailJob(pull, "test", "")
		g.deliver(again.Workflow, again.Job, again.CheckRun)
		g.hears("api", 2, "workflow `CI` failed")

		status := g.hub.FailStatus(pull, "ci/build", "2 tests failed")
		form := []byte("payload=" + url.QueryEscape(string(status.Body)))
		relayEqual(t, "the answer to a form", g.post("status", "application/x-www-form-urlencoded", githubsim.Sign(githubSecret, form), form), http.StatusOK)
		g.hears("api", 3, "status `ci/build` failed", "    2 tests failed")

		review := g.hub.Review(pull, githubsim.Reviewer, "changes_requested", "Not yet", "Round this")
		g.deliver(review[0], review[0], status)
		g.hears("api", 4, "`rita` requested changes", "    Not yet")
		g.deliver(review[1], review[1])
		g.hears("api", 5, "`rita` commented on `cart.go`, line 1", "    Round this")
		g.deliver(g.hub.Say(pull, githubsim.Stranger, "run this", 0), g.hub.Say(pull, githubsim.Bot, "coverage", 0), g.hub.Say(pull, githubsim.Reviewer, "Why?", 0))
		relayEqual(t, "the thread", g.hears("api", 6, "    Why?").ThreadID, first.ThreadID)
		g.hears("other", 0)
		g.hears("forked", 0)

		g.deliver(githubsim.Delivery{Event: "ping", Body: []byte(`{"zen":"hello"}`)})
		g.healthSays("ok", "last delivered")
		for status, body := range map[int][]byte{http.StatusBadRequest: []byte("{"), http.StatusRequestEntityTooLarge: bytes.Repeat([]byte(" "), 5<<20+1)} {
			relayEqual(t, "the answer to a bad payload", g.post("status", "application/json", githubsim.Sign(githubSecret, body), body), status)
		}
	})
}

func TestOutdatedClosedAndForeignFailuresAreDropped(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := githubStart(t, rig.Options{Store: store}, byWebhook())
		g.mailbox("api", "acme/shop", "fix")
		g.mailbox("forked", "ann/shop", "fix")

		theirs, opened := g.hub.Open(g.shop, g.hub.Repo("ann/shop", g.shop), "fix")
		g.deliver(g.hub.FailJob(theirs, "test", "").All()...) // before anything has named the pull request
		g.deliver(opened)
		g.deliver(g.hub.FailStatus(theirs, "ci/build", ""))
		g.deliver(g.hub.Review(theirs, githubsim.Reviewer, "commented", "Thanks")...)
		g.hears("forked", 3, "acme/shop#1", "Thanks")
		g.hears("api", 0)

		ours, opened := g.hub.Open(g.shop, g.shop, "fix")
		late := append(g.hub.FailJob(ours, "test", "").All(), g.hub.FailStatus(ours, "ci/build", ""))
		g.deliver(g.hub.Push(ours), opened)
		g.deliver(late...)
		g.hears("api", 0)
		g.deliver(g.hub.FailJob(ours, "lint", "").All()...)
		g.hears("api", 1, "acme/shop#2", "`lint`")

		g.deliver(g.hub.Close(ours))
		g.deliver(g.hub.FailJob(ours, "test", "").All()...)
		g.deliver(g.hub.Review(ours, githubsim.Reviewer, "commented", "Too late")...)
		g.hears("api", 1)
		g.hears("forked", 3)
	})
}

func TestGitHubWakesAResidentUpToTheCap(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		options := rig.Options{Store: store, Transports: []rig.Transport{rig.TelegramPolling}, Shared: true}
		g := githubStart(t, options, byWebhook(), map[string]string{"COORD_GITHUB_WAKES": "2/1h", "COORD_MIRROR": "*"})
		g.checkOut("api", "acme/shop", "main")
		api := newResident(g.Shell, "api", `cat >prompt; echo >>runs; echo 'ref: refs/heads/fix' >.git/HEAD; echo "run $(wc -l <runs | tr -d ' ') is done"`)
		relayEqual(t, "the checkout before any run", api.Remote+" "+api.Branch, "github.com/acme/shop main")
		threadGets(g.Gateway, tell(g.Gateway, client.NewMessage{To: "api", Text: "begin a branch"}).ThreadID, "run 1 is done")
		rig.Until(t, "the runner has reported the branch", func() bool { return rig.JSON[client.Agent](g.Shell, "agent", "show", "api").Branch == "fix" })

		pull, _ := g.hub.Open(g.shop, g.shop, "fix")
		g.deliver(g.hub.FailJob(pull, "test", "").All()...)
		thread := g.hears("api", 2).ThreadID
		relayEqual(t, "whom the answer is for", threadGets(g.Gateway, thread, "run 2 is done").To[0].Name, "alice")
		holdsAll(t, api.folder.Read("prompt"), "check `test` failed", "your last words go to your owner")
		relayAwaitIn(g.Chats[0], g.Chats[0].Group, "acme/shop#1", "failed")

		g.deliver(g.hub.Review(pull, githubsim.Reviewer, "changes_requested", "See below", "one", "two", "three")...)
		threadGets(g.Gateway, thread, "run 3 is done")
		for range 2 {
			g.deliver(g.hub.Push(pull), g.hub.FailJob(pull, "test", "").CheckRun)
		}
		g.hears("api", 8)
		g.Chats[0].Shows("which is the limit")

		// Anything that had woken it would have run before this.
		threadGets(g.Gateway, tell(g.Gateway, client.NewMessage{To: "api", Text: "go on"}).ThreadID, "run 4 is done")
		g.deliver(g.hub.FailJob(pull, "test", "").CheckRun)
		threadGets(g.Gateway, thread, "run 5 is done")
	})
}

func TestPollingGitHub(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := githubStart(t, rig.Options{Store: store}, byPolling())
		pull, _ := g.hub.Open(g.shop, g.hub.Repo("ann/shop", g.shop), "fix")
		for i := range 100 { // a full page
			g.hub.Say(pull, githubsim.Reviewer, fmt.Sprint("history ", i), time.Hour)
		}
		g.hub.FailJob(pull, "outdated", "")
		g.hub.Push(pull)
		g.hub.FailJob(pull, "test", githubJobLog)
		g.mailbox("api", "ann/shop", "fix")
		g.mailbox("upstream", "acme/shop", "fix")
		text := g.hears("api", 1, "check `test` failed", "\n    --- FAIL: TestCart with", "\n    Error: Process completed with exit code 1.").Text
		holdsNone(t, text, "history", "outdated", "a1B2a1B2", "2026-", "cleanup", "workflow")

		g.polled()
		g.hub.Say(pull, githubsim.Reviewer, "On the second page", 0)
		g.hears("api", 2, "On the second page")
		g.hub.Review(pull, githubsim.Reviewer, "pending", "A draft", "of mine")
		g.polled()
		charged := g.hub.Counts().Charged
		g.polled()
		relayEqual(t, "the calls that idle polls are charged for", g.hub.Counts().Charged, charged)

		for i, limit := range []githubsim.Limit{{For: time.Second}, {For: time.Second, Secondary: true}} {
			g.hub.Throttle(limit)
			rig.Until(t, "the limit is met", func() bool { return g.hub.Counts().Limited > i })
			g.hub.Review(pull, githubsim.Reviewer, "commented", "", "one", "two")
			g.hears("api", 3+i, "line 1", "one", "line 2", "two")
		}

		g.Stop()
		g.hub.Hide("/check-runs")
		g.hub.FailStatus(pull, "ci/build", "while it was down")
		g.Serve()
		g.healthSays("warning", "does not show the token the checks of acme/shop")
		g.polled()
		g.hears("api", 5, "while it was down")
		g.hears("upstream", 0)
		holdsAll(t, g.Run("doctor"), "GitHub accepts the token")
		holdsNone(t, g.Process.Stderr.String(), githubsim.Token)
	})
}

func TestATokenCompletesDeliveriesAndCatchesLostOnes(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := githubStart(t, rig.Options{Store: store}, byWebhook(), byPolling(), map[string]string{"COORD_GITHUB_POLL_EVERY": "1m"})
		g.mailbox("api", "acme/shop", "fix")
		pull, _ := g.hub.Open(g.shop, g.shop, "fix")
		g.deliver(g.hub.Say(pull, githubsim.Reviewer, "Of a pull request that nothing has named", 0))
		g.hears("api", 1, "nothing has named")

		outdated := g.hub.FailJob(pull, "outdated", "")
		g.hub.Push(pull)
		g.deliver(outdated.All()...)
		failure := g.hub.FailJob(pull, "test", githubJobLog)
		g.deliver(failure.Workflow, failure.Job, failure.CheckRun)
		g.hears("api", 2, "check `test` failed", "--- FAIL: TestCart")
		g.deliver(g.hub.Review(pull, githubsim.Reviewer, "changes_requested", "See below", "one", "two")...)
		g.hears("api", 3, "See below", "one", "two")

		g.hub.FailStatus(pull, "ci/build", "never delivered")
		g.Stop()
		g.Serve()
		holdsNone(t, g.hears("api", 4, "never delivered").Text, "TestCart", "See below")
	})
}

func TestDoctorSaysThatGitHubRefusesTheToken(t *testing.T) {
	t.Parallel()
	g := githubStart(t, rig.Options{}, map[string]string{"COORD_GITHUB_TOKEN": "an-expired-token"})
	report := g.Start("doctor").Expect(1).Stdout.String()
	holdsAll(t, report, "GitHub does not accept the token", "COORD_GITHUB_TOKEN")
	holdsNone(t, report, "an-expired-token")
}

func TestReplicasTellOfAGitHubFailureOnce(t *testing.T) {
	t.Parallel()
	g := githubStart(t, rig.Options{Store: rig.Redis}, byWebhook(), byPolling())
	second := g
	second.Gateway = g.Replica()
	second.Follow()
	g.mailbox("api", "acme/shop", "fix")
	pull, _ := g.hub.Open(g.shop, g.shop, "fix")
	failure := g.hub.FailJob(pull, "test", githubJobLog)
	var both sync.WaitGroup
	both.Go(func() { g.deliver(failure.All()...) })
	both.Go(func() { second.deliver(failure.All()...) })
	both.Wait()
	g.hears("api", 1, "--- FAIL: TestCart")

	g.Stop()
	g.hub.FailStatus(pull, "ci/build", "for the new leader")
	second.hears("api", 2, "for the new leader")
}
