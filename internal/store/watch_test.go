package store_test

import (
	"errors"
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
