package adapters

import (
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/lease"
	"github.com/coordigent/coordigent/internal/store"
)

func TestAnEditThatLandsAfterATakeoverIsPutRight(t *testing.T) {
	inWorld(t, setting{}, func(t *testing.T, w *world) {
		w.stop()
		w.startWith(lease.Shared(w.store, lease.Holder{Name: "old"}, slog.New(slog.DiscardHandler)))
		stopOld := w.stop
		defer stopOld()
		r := w.ask(approvals.Spec{Title: "Deploy", Approvers: []string{"bob"}, Action: approvals.Action{Text: "./run.sh"}, Life: time.Hour})
		card := w.only("Approval needed: Deploy")

		var stalled atomic.Bool
		wake := make(chan struct{})
		w.intercept(func(_ string, do func()) error {
			if !stalled.Swap(true) {
				<-wake
			}
			do()
			return nil
		})
		w.update(func(tx *store.Tx) error {
			_, err := w.requests.Decide(tx, callerNamed(tx, "bob"), r.ID, approvals.Decision{Approve: true})
			return err
		})
		settle()

		w.start() // takes the lease
		w.update(func(tx *store.Tx) error {
			r, _ := approvals.Load(tx, r.ID)
			w.relay.End(tx, r.AgentID())
			return nil
		})
		pass(5 * time.Second)
		latest := w.textOf(card)
		holds(t, latest, "ended before it used")

		close(wake)
		pass(5 * time.Second)
		if got := w.textOf(card); got != latest {
			t.Errorf("the card went back to:\n%s", got)
		}
	})
}

func (w *world) textOf(m shown) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, now := range w.messages {
		if now.Chat == m.Chat && now.id == m.id {
			return now.text
		}
	}
	return ""
}

func TestATakeoverHoldsExpiryUntilTheNewLeaderHasCaughtUp(t *testing.T) {
	inWorld(t, setting{}, func(_ *testing.T, w *world) {
		r, card := w.askFor("Deploy")
		pass(time.Until(r.ExpiresAt) - 2*time.Second)
		event := w.typed(alice, alice, &card, "approved")

		// The same hub leads again, as after an outage of the store.
		w.stop()
		w.late = true
		w.lead(lease.Sole(w.store))
		pass(10 * time.Second)
		w.deliver(event)
		w.expect(r, approvals.Approved)
	})
}
