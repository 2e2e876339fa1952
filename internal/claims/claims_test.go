package claims_test

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/internal/claims"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

// world is two sessions of one namespace, on a simulated clock.
type world struct {
	t      *testing.T
	store  *store.Store
	claims *claims.Service
	a, b   relay.Agent
}

func inWorld(t *testing.T, story func(*world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, store: storetest.Embedded(t), claims: claims.New(relay.New(relay.Config{}))}
		ctx, stop := context.WithCancel(t.Context())
		var loops sync.WaitGroup
		defer loops.Wait()
		defer stop()
		loops.Go(func() { claims.RunLapses(ctx, w.store, slog.New(slog.DiscardHandler)) })
		loops.Go(func() { timers.RunForgetting(ctx, w.store, slog.New(slog.DiscardHandler)) })
		w.do(func(tx *store.Tx) (err error) {
			people.NewTeam(people.Anywhere).Sync(tx, []people.Listed{{Name: "alice"}}, "")
			alice, _ := people.Named(tx, "alice")
			if w.a, err = relay.StartSession(tx, alice, "claude", "shop"); err == nil {
				w.b, err = relay.StartSession(tx, alice, "codex", "shop")
			}
			return err
		})
		story(w)
	})
}

func (w *world) do(fn func(*store.Tx) error) {
	w.t.Helper()
	if err := w.store.Update(w.t.Context(), fn); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) edit(agent relay.Agent, repo string, want policy.InUse) (wrote bool) {
	w.t.Helper()
	w.do(func(tx *store.Tx) error {
		conflict := w.claims.BeforeEdit(tx, agent, claims.Edit{Repo: repo, Paths: []string{"src/a*.go"}, InUse: policy.DenyInUse})
		if wrote = tx.Dirty(); conflict.Action != want {
			w.t.Errorf("%s got %q, want %q", agent.Name, conflict.Action, want)
		}
		return nil
	})
	return wrote
}

func TestAClaimEndsAfterTheQuietTime(t *testing.T) {
	inWorld(t, func(w *world) {
		w.edit(w.a, "shop", "")
		time.Sleep(time.Minute)
		if w.edit(w.a, "shop", "") {
			w.t.Error("an edit that is no news was written")
		}
		time.Sleep(20 * time.Minute)
		w.edit(w.a, "shop", "")
		time.Sleep(29 * time.Minute)
		w.edit(w.b, "shop", policy.DenyInUse)
		time.Sleep(time.Minute)
		w.edit(w.b, "shop", "")
		w.edit(w.a, "shop", policy.DenyInUse)

		time.Sleep(25 * time.Hour)
		_, err := w.store.Dump(w.t.Context(), func(write store.Write) error {
			if strings.Contains(write.Name, "claim") {
				w.t.Errorf("%s is left", write.Name)
			}
			return nil
		})
		if err != nil {
			w.t.Fatal(err)
		}
	})
}

func TestTwoRepositoriesOfANamespaceShareNoFile(t *testing.T) {
	inWorld(t, func(w *world) {
		w.edit(w.a, "api", "")
		w.edit(w.b, "worker", "")
	})
}
