package timers

import (
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

const (
	queue = Queue("test")
	done  = store.Log("done")
)

var quiet = slog.New(slog.DiscardHandler)

func update(t *testing.T, st *store.Store, fn func(*store.Tx)) {
	t.Helper()
	if err := st.Update(t.Context(), func(tx *store.Tx) error { fn(tx); return nil }); err != nil {
		t.Fatal(err)
	}
}

// doneAfter lets fake time pass, and checks the work that has been committed.
func doneAfter(t *testing.T, st *store.Store, d time.Duration, want ...string) {
	t.Helper()
	time.Sleep(d)
	synctest.Wait()
	update(t, st, func(tx *store.Tx) {
		if got := store.Values(done.Peek(tx, store.Span{})); !slices.Equal(got, want) {
			t.Errorf("done = %q, want %q", got, want)
		}
	})
}

func TestTimersRunOnceInOrderAndNeverEarly(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		st := storetest.Embedded(t)
		update(t, st, func(tx *store.Tx) {
			queue.Set(tx, tx.Now().Add(time.Hour), "later")
			queue.Set(tx, tx.Now().Add(-time.Hour), "overdue")
		})
		go queue.Run(t.Context(), st, quiet, done.Append)
		doneAfter(t, st, 0, "overdue")
		update(t, st, func(tx *store.Tx) { queue.Set(tx, tx.Now().Add(time.Second), "soon") })
		doneAfter(t, st, time.Second-1, "overdue")
		doneAfter(t, st, 2*time.Millisecond, "overdue", "soon")
		doneAfter(t, st, 2*time.Hour, "overdue", "soon", "later")
	})
}

func TestAFailingTimerIsRetriedAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		st, mended := storetest.Embedded(t), time.Now().Add(time.Minute)
		update(t, st, func(tx *store.Tx) {
			queue.Set(tx, tx.Now(), "bad")
			queue.Set(tx, tx.Now().Add(time.Second), "good")
		})
		go queue.Run(t.Context(), st, quiet, func(tx *store.Tx, key string) {
			if done.Append(tx, key); key == "bad" && tx.Now().Before(mended) {
				tx.Delete("") // fails the commit
			}
		})
		doneAfter(t, st, 5*time.Second, "good")
		doneAfter(t, st, time.Minute, "good", "bad")
	})
}

func TestForgetDeletesARecordInItsTime(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const marks = store.Table[string, bool]("mark")
		st := storetest.Embedded(t)
		update(t, st, func(tx *store.Tx) {
			marks.Put(tx, "a", true)
			Forget(tx, marks.Key("a"), time.Hour)
		})
		go RunForgetting(t.Context(), st, quiet)
		for _, want := range []bool{true, false} {
			time.Sleep(59 * time.Minute)
			update(t, st, func(tx *store.Tx) {
				if marks.Has(tx, "a") != want {
					t.Errorf("the record is there: %t, want %t", !want, want)
				}
			})
		}
	})
}
