package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestGateGivesTheCommandItsStreamsAndStatus(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	w := gatePark(g.Input("one\ntwo\n"), "gate", "--title", "Shout", "--expires", "2h", "sh", "-c", "tr a-z A-Z; echo complaint >&2; exit 3")
	g.Run("approve", w.id, "go", "gently")

	w.Expect(3, "waiting for alice", `"Shout"`, " left", "Approved by alice", "note: go gently", "complaint")
	relayEqual(t, "stdout", w.Stdout.String(), "ONE\nTWO\n")
	notices := g.onThread(w.id, "notice")
	if len(notices) != 1 || !strings.Contains(notices[0].Text, "failed: exit status 3") {
		t.Errorf("the thread heard %+v", notices)
	}
}

func TestGatePassesSignalsToTheCommand(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	for _, c := range []struct {
		trap     string
		signal   syscall.Signal
		status   int
		progress string
	}{
		{"trap 'exit 9' TERM", syscall.SIGTERM, 9, "exit status 9"},
		{"trap 'exit 8' USR1", syscall.SIGUSR1, 8, "exit status 8"},
		{":", syscall.SIGTERM, 143, "signal SIGTERM"},
	} {
		w := gatePark(g.Shell, "gate", "--", "sh", "-c", c.trap+"; printf 'set-%s\\n' up >&2; while kill -0 $PPID; do sleep 0.05; done")
		g.Run("approve", w.id)
		w.Says("set-up")
		w.Signal(c.signal)
		w.Expect(c.status)
		relayHas(t, g.request(w.id).Progress, c.progress)
	}
}

func TestGateRunsNothingWithoutAnApproval(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})

	denied := g.park()
	g.Run("deny", denied.id, "wrong database")
	denied.Expect(77, "Denied by alice", "wrong database")

	withdrawn := g.park()
	g.Run("approval", "cancel", withdrawn.id)
	withdrawn.Expect(75, "Withdrawn by alice")

	g.Fail(75, []string{"gate", "--expires", "100ms", "./job.sh"}, "Expired at")
	g.Fail(1, []string{"gate", "--quorum", "2", "./job.sh"}, "quorum of 2 cannot be met")
	g.Fail(1, []string{"gate", "--approvers", "nobody", "./job.sh"}, "nobody")
	g.Fail(2, []string{"gate", "--approvers", "", "./job.sh"}, "--approvers is empty")
	g.Fail(2, []string{"gate", "--expires", "soon", "./job.sh"}, "--expires")
	g.Fail(2, []string{"gate", "--title", "Nothing"}, "COMMAND")
	g.Fail(127, []string{"gate", "./missing.sh"}, "missing.sh")
	g.With("COORD_TOKEN", "not-the-token").Fail(1, []string{"gate", "./job.sh"}, "token is missing, wrong or revoked")
	relayEqual(t, "the number of requests", len(rig.JSON[[]client.Approval](g.Shell, "approval", "list")), 3)

	g.Stop()
	g.Fail(69, []string{"gate", "./job.sh"}, "unavailable", "coord serve")
	g.ran(0)
}

func TestGateWithdrawsItsCardAtCtrlC(t *testing.T) {
	t.Parallel()
	g := gateStart(t, gateOn(rig.SlackSocket))
	chat, w := g.Chats[0], g.park("--title", "Reindex", "--key", "nightly")
	card := g.Card("Reindex")

	w.Signal(os.Interrupt)
	w.Expect(75, "is withdrawn")
	relayEqual(t, "the number of buttons", len(chat.Becomes(card, "Withdrawn: Reindex").Buttons), 0)
	chat.Tap(chat.Alice, card, "Approve")
	chat.Shows("has ended", "Withdrawn by alice")
	g.is(w.id, client.Cancelled)
	g.ran(0)
}

func TestGateKeyOutlivesItsWaiterAndIsSpentOnce(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := gateStart(t, rig.Options{Store: store})
		first := g.park("--key", "nightly")
		first.Signal(syscall.SIGTERM)
		first.Expect(75, "stays open")

		a, b := g.park("--key", "nightly"), g.park("--key", "nightly")
		if a.id != first.id || b.id != first.id {
			t.Fatalf("one key gave the requests %s, %s and %s", first.id, a.id, b.id)
		}
		g.Fail(1, []string{"gate", "--key", "nightly", "./job.sh", "--force"}, "use a new key")
		g.Fail(1, []string{"gate", "--key", "nightly", "--approvers", "everyone", "./job.sh"}, "use a new key")

		g.Run("approve", first.id)
		if statuses := []int{a.Wait(), b.Wait()}; slices.Min(statuses) != 0 || slices.Max(statuses) != 1 {
			t.Errorf("the waiters exited with %v, want 0 and 1", statuses)
		}
		g.Fail(1, []string{"gate", "--key", "nightly", "./job.sh"}, "already used")
		g.ran(1)
	})
}

func TestGateRefusesAScriptThatHasChanged(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	for name, change := range map[string]func(){
		"edited": func() { g.Write("job.sh", gateJob+"echo ran >>runs\n") },
		"removed": func() {
			if err := os.Remove(filepath.Join(g.Dir, "job.sh")); err != nil {
				t.Fatal(err)
			}
		},
	} {
		w := g.park("--key", name)
		change()
		g.Run("approve", w.id)
		w.Expect(1, "was not run", "job.sh changed")
		relayHas(t, g.request(w.id).Progress, "Not run", "job.sh changed")

		g.Write("job.sh", gateJob)
		g.Fail(1, []string{"gate", "--key", name, "./job.sh"}, "is void")
	}
	g.ran(0)
}

func TestGateSpendsAnEarlierApprovalOnlyInItsFolder(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	id := strings.TrimSpace(g.Run("approval", "request", "--key", "ahead", "--", "./job.sh"))
	g.Run("approve", id)
	relayEqual(t, "the progress", g.request(id).Progress, "Not yet picked up by the agent")

	elsewhere := g.Shell
	elsewhere.Dir = t.TempDir()
	elsewhere.Write("job.sh", gateJob)
	elsewhere.Fail(1, []string{"gate", "--key", "ahead", "./job.sh"}, "folder")
	relayEqual(t, "the runs elsewhere", elsewhere.Read("runs"), "")

	g.Run("gate", "--key", "ahead", "./job.sh")
	g.ran(1)
}
