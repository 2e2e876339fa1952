package e2e_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

// operator is a shell with the gateway's own settings.
func operator(g *rig.Gateway) rig.Shell {
	s := g.With()
	maps.Copy(s.Env, g.Settings)
	return s
}

// underLoad has bob's agent ask, be approved and spend, in several loops, until
// during returns.
func underLoad(g *rig.Gateway, during func()) {
	tb, bob := g.TB, g.ClientWith(g.NewToken(client.NewToken{Person: "bob"}))
	ctx, stop := context.WithCancel(tb.Context())
	var loops sync.WaitGroup
	var rounds atomic.Int32
	for range 4 {
		loops.Go(func() {
			for scope := (client.Scope{Action: "load"}); ctx.Err() == nil && rounds.Add(1) < 2000; {
				a, err := bob.RequestApproval(ctx, client.ApprovalRequest{Title: "load", Scope: scope})
				if err == nil {
					_, err = bob.Approve(ctx, a.ID, "")
				}
				if err == nil {
					_, err = bob.SpendGrant(ctx, a.ID, client.Spending{Scope: scope, Attempt: rand.Text()})
				}
				if err != nil && ctx.Err() == nil {
					tb.Error(err)
				}
			}
		})
	}
	defer loops.Wait()
	defer stop()
	rig.Until(tb, "the load is on", func() bool { return rounds.Load() > 20 })
	during()
}

func TestABackupUnderLoadMovesAGatewayAndRunsNothingAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		from      rig.Store
		transport rig.Transport
	}{"to Redis": {rig.Embedded, rig.SlackSocket}, "from Redis": {rig.Redis, rig.TelegramPolling}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			redis := storetest.StartRedis(t)
			g := rig.Prepare(t, rig.Options{Store: c.from, Transports: []rig.Transport{c.transport}})
			chat := g.Chats[0]
			g.Settings["COORD_PEOPLE"] = fmt.Sprintf("alice=%s:%s,bob", chat.Platform(), chat.Alice) // so that the load posts no cards
			g.Serve()
			gate := func(key string) []string {
				return []string{"--key", key, "--title", key, "--", "sh", "-c", "echo " + key + " >>runs"}
			}
			ask := func(key string) string {
				return rig.JSON[client.Approval](g.Shell, append([]string{"approval", "request"}, gate(key)...)...).ID
			}
			run := func(key string) []string { return append([]string{"gate"}, gate(key)...) }

			ask("parked")
			again := ask("again")
			g.Run("approve", ask("unspent"))
			parkedCard, againCard := chat.Card("parked"), chat.Card("again")
			underLoad(g, func() { operator(g).Run("backup", "night.backup") })
			if info := rig.Must(os.Stat(filepath.Join(g.Dir, "night.backup")))(t); info.Mode().Perm() != 0o600 {
				t.Errorf("the backup has mode %v", info.Mode())
			}

			// What the backup knows nothing of.
			g.Run(run("unspent")...)
			chat.Reply(chat.Alice, againCard, "approved")
			g.Run(run("again")...)
			chat.Becomes(againCard, "exit status 0")
			g.Stop()
			chat.Reply(chat.Alice, againCard, "approved")

			if g.Settings["COORD_REDIS_URL"] = redis.URL; c.from == rig.Redis {
				delete(g.Settings, "COORD_REDIS_URL")
			}
			operator(g).Run("restore", "night.backup")
			g.Serve()

			chat.Shows("from before the gateway was restored")
			chat.Becomes(againCard, "Approval needed", "Restored from a backup")
			g.Fail(1, run("unspent"), "void", "restored")
			waiter := g.Start(run("parked")...)
			chat.Reply(chat.Alice, parkedCard, "approved")
			waiter.Expect(0)
			if status := rig.JSON[client.Approval](g.Shell, "approval", "show", again).Status; status != client.Pending {
				t.Errorf("an old reply left the request %s", status)
			}
			relayHas(t, g.Run("audit", "--json", "--kind", "decision.refused", "--by", "alice", "--request", again), "before_restore")
			if runs := g.Read("runs"); runs != "unspent\nagain\nparked\n" {
				t.Errorf("the runs are %q", runs)
			}

			// The load is of one moment: each request and its trail agree.
			g.Run("audit", "verify")
			bob := g.With("COORD_TOKEN", g.NewToken(client.NewToken{Person: "bob"}))
			requests := rig.JSON[[]client.Approval](bob, "approval", "list", "--status", "approved", "--limit", "0")
			if approvals := trail(bob, "--kind", "request.approved"); len(requests) < 15 || len(approvals) != len(requests) {
				t.Errorf("%d requests are approved, and the trail has %d", len(requests), len(approvals))
			}
			if slices.ContainsFunc(requests, func(a client.Approval) bool { return a.Grant.SpentAt.IsZero() && a.Grant.Void == "" }) {
				t.Error("a grant is still open")
			}
		})
	}
}

func TestARestoreStartsNoAgentAgain(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}})
	chat, machine := g.Chats[0], laptop(g)
	api := newResident(machine, "api", `grep -o "^job [a-z]*" | tail -n 1 | tee -a runs`)
	g.Run("approval", "request", "--title", "Tapped")
	card := chat.Card("Tapped")
	early := tell(g, client.NewMessage{To: "api", Text: "job one"})
	g.Run("task", "create", "often", "--target", "api", "--cron", "@every 1s", "--prompt", "job task")
	taskUntil(g, "often", "has fired", func(task client.Task) bool { return task.LastRun != nil })
	g.Run("task", "disable", "often")
	g.Stop()
	g.Run("backup", "stopped.backup")
	chat.Tap(chat.Alice, card, "Approve")

	g.Fail(1, []string{"restore", "stopped.backup"}, "--replace")
	replaced := rig.JSON[struct{ Replaced string }](g.Shell, "restore", "--replace", "stopped.backup").Replaced
	rig.Must(os.Stat(replaced))(t)
	g.Serve()
	machine.Start("runner")
	threadGets(g, early.ThreadID, "will not be started for this")
	threadGets(g, tell(g, client.NewMessage{To: "api", Text: "job two"}).ThreadID, "job two")
	g.Run("task", "run", "often")
	taskUntil(g, "often", "has run", taskEnded("done", "job task"))
	if runs := api.folder.Read("runs"); runs != "job two\njob task\n" {
		t.Errorf("the runs are %q", runs)
	}
	chat.Shows("cannot tell when that button was pressed")
}

func TestBackupAndRestoreRefuseWhatWouldLoseData(t *testing.T) {
	t.Parallel()
	for _, store := range rig.Stores {
		t.Run(string(store), func(t *testing.T) {
			t.Parallel()
			g := rig.Prepare(t, rig.Options{Store: store})
			s := operator(g)
			s.Fail(1, []string{"backup", "b"}, "COORD_REDIS_URL")
			g.Serve()
			s.Run("backup", "b")
			s.Run("backup", "b")
			g.Run("agent", "create", "later")

			s.Write("notes.txt", "mine")
			s.Fail(1, []string{"backup", "notes.txt"}, "is not a backup")
			s.Fail(1, []string{"backup", "nowhere/b"}, "cannot write")
			s.With("CLAUDECODE", "1").Fail(1, []string{"backup", "c"}, "agent's shell")
			for _, name := range []string{"token", "backup-1", "../backup-1"} {
				if err := g.Client().FillBackup(rig.Context(t), name); err == nil {
					t.Errorf("the gateway wrote a backup to %s", name)
				}
			}
			s.Fail(1, []string{"restore", "--replace", "b"}, "stop")
			g.Stop()

			whole := s.Read("b")
			s.Write("short", whole[:len(whole)-4])
			s.Fail(1, []string{"restore", "--replace", "short"}, "damaged or cut short")
			s.Fail(1, []string{"restore", "--replace", "notes.txt"}, "not a backup")
			replaced := rig.JSON[struct{ Replaced string }](s, "restore", "--replace", "b").Replaced
			g.Serve()
			g.Fail(1, []string{"agent", "show", "later"}, "later")
			g.Stop()
			s.Run("restore", "--replace", replaced)
			g.Serve()
			g.Run("agent", "show", "later")
		})
	}
}
