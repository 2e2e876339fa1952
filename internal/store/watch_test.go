package store_test

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func wantSignal(t *testing.T, w *store.Watcher, want bool, after string) {
	t.Helper()
	got := false
	select {
	case <-w.C:
		got = true
	default:
	}
	if got != want {
		t.Errorf("after %s: signalled %t, want %t", after, got, want)
	}
}

func TestWatcherHearsOfItsOwnNamesUntilStopped(t *testing.T) {
	s := storetest.Embedded(t)
	w, other := s.Watch(counts.Key("a"), string(events)), s.Watch(counts.Key("a"))
	defer other.Stop()

	update(t, s, func(tx *store.Tx) { counts.Put(tx, "b", 1) })
	update(t, s, func(tx *store.Tx) { counts.All(tx, []string{"a", "b"}) })
	wantSignal(t, w, false, "another record's write and a read")

	update(t, s, func(tx *store.Tx) { events.Append(tx, "1") })
	update(t, s, func(tx *store.Tx) { events.Append(tx, "2") })
	wantSignal(t, w, true, "two appends")
	wantSignal(t, w, false, "taking their signal")

	w.Stop()
	update(t, s, func(tx *store.Tx) { counts.Put(tx, "a", 1) })
	wantSignal(t, w, false, "Stop")
	wantSignal(t, other, true, "another watcher's Stop")
}

func TestWatcherHearsOfOtherProcessesAndGaps(t *testing.T) {
	s, f := newFaulty(t)
	a, b := s.Watch("a"), s.Watch("b")
	defer a.Stop()
	defer b.Stop()

	f.changed([]string{"a"})
	wantSignal(t, a, true, "a notice of a")
	wantSignal(t, b, false, "a notice of a")
	f.changed(nil)
	wantSignal(t, a, true, "a gap")
	wantSignal(t, b, true, "a gap")
}

// One goroutine passes on the notices of all other processes. If it stood in line
// after each, a busy gateway would fall ever further behind them.
func TestNoticesDoNotWaitBehindOtherWork(t *testing.T) {
	const notices = 1000
	s, f := newFaulty(t)
	defer s.Watch("a").Stop()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))

	var (
		work  sync.WaitGroup
		turns atomic.Int64
		over  atomic.Bool
	)
	work.Go(func() {
		for !over.Load() {
			turns.Add(1)
			runtime.Gosched()
		}
	})
	for range notices {
		f.changed([]string{"a"})
	}
	over.Store(true)
	work.Wait()
	if turns.Load() > notices/2 {
		t.Errorf("other work went first %d times during %d notices", turns.Load(), notices)
	}
}

func TestWatcherHearsOfACommitWhoseOutcomeIsUnknown(t *testing.T) {
	s, f := newFaulty(t)
	w := s.Watch(counts.Key("a"))
	defer w.Stop()
	f.commitErr = store.ErrUnavailable
	if err := s.Update(t.Context(), func(tx *store.Tx) error { counts.Put(tx, "a", 1); return nil }); !errors.Is(err, store.ErrUnavailable) {
		t.Fatalf("got %v", err)
	}
	wantSignal(t, w, true, "a commit that may have applied")
}
