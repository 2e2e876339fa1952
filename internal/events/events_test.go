package events

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func TestACursorResumesUntilAnEventAfterItIsTrimmed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		st := storetest.Embedded(t)
		ctx, stop := context.WithCancel(t.Context())
		defer synctest.Wait()
		defer stop()
		go retention.Run(ctx, st, slog.New(slog.DiscardHandler), Retention, Trim)
		do := func(fn func(*store.Tx)) {
			if err := st.Update(ctx, func(tx *store.Tx) error { fn(tx); return nil }); err != nil {
				t.Fatal(err)
			}
		}

		var cursors []string // before each event
		for _, id := range []string{"old", "new"} {
			do(func(tx *store.Tx) { cursors = append(cursors, Latest(tx)) })
			do(func(tx *store.Tx) { Publish(tx, MessageSent, id) })
			time.Sleep(Retention/2 + time.Minute)
		}
		do(func(tx *store.Tx) {
			if Resumable(tx, cursors[0]) || !Resumable(tx, cursors[1]) || Resumable(tx, store.Position(1<<40, 0)) {
				t.Error("only the cursor before the event that is kept should resume")
			}
			if left := After(tx, cursors[0], 10); len(left) != 1 || left[0].ID != "new" || left[0].Type != MessageSent {
				t.Errorf("left: %+v, want the new event", left)
			}
		})

		time.Sleep(Retention)
		do(func(tx *store.Tx) {
			if Resumable(tx, cursors[1]) || !Resumable(tx, Latest(tx)) {
				t.Error("in an emptied log, only the latest cursor should resume")
			}
		})
	})
}
