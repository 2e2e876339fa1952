package store_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/boltstore"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

const (
	counts store.Table[string, int] = "count"
	names  store.Index              = "names"
	events store.Log                = "events"
)

var errRefused = errors.New("refused")

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func update(t *testing.T, s *store.Store, fn func(tx *store.Tx)) {
	t.Helper()
	if err := s.Update(t.Context(), func(tx *store.Tx) error { fn(tx); return nil }); err != nil {
		t.Fatal(err)
	}
}

func read[T any](t *testing.T, s *store.Store, fn func(tx *store.Tx) T) T {
	t.Helper()
	value, err := store.Read(t.Context(), s, func(tx *store.Tx) (T, error) { return fn(tx), nil })
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func stored(t *testing.T, s *store.Store, id string) bool {
	t.Helper()
	return read(t, s, func(tx *store.Tx) bool { return counts.Has(tx, id) })
}

// faulty is a real back end that can fail, and that counts reads.
type faulty struct {
	store.Backend
	getErr, commitErr error // a commit applies before it fails
	gets              int
	changed           func(names []string)
}

func newFaulty(t *testing.T) (*store.Store, *faulty) {
	t.Helper()
	backend, err := boltstore.Open(filepath.Join(t.TempDir(), "store.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { backend.Close() })
	f := &faulty{Backend: backend}
	return store.New(f), f
}

func (f *faulty) Get(ctx context.Context, keys []string) ([]store.Record, error) {
	if f.gets++; f.getErr != nil {
		return nil, f.getErr
	}
	return f.Backend.Get(ctx, keys)
}

func (f *faulty) Commit(ctx context.Context, batch *store.Batch) error {
	return errors.Join(f.Backend.Commit(ctx, batch), f.commitErr)
}

func (f *faulty) Watch(changed func(names []string)) { f.changed = changed }

func TestUpdateRunsAgainOnlyIfWhatItReadChanged(t *testing.T) {
	for name, c := range map[string]struct {
		look func(tx *store.Tx)
		runs int
	}{
		"record":         {func(tx *store.Tx) { counts.Get(tx, "a") }, 2},
		"absent record":  {func(tx *store.Tx) { counts.Has(tx, "new") }, 2},
		"range":          {func(tx *store.Tx) { names.Range(tx, store.Span{}) }, 2},
		"empty log":      {func(tx *store.Tx) { events.Empty(tx) }, 2},
		"another record": {func(tx *store.Tx) { counts.Get(tx, "other") }, 1},
		"peek":           {func(tx *store.Tx) { names.Peek(tx, store.Span{}); events.Len(tx) }, 1},
		"blind writes":   {func(tx *store.Tx) { counts.Put(tx, "a", 9); names.Add(tx, "x"); events.Append(tx, "x") }, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := storetest.Embedded(t)
			update(t, s, func(tx *store.Tx) { counts.Put(tx, "a", 1) })
			runs, committed := 0, 0
			update(t, s, func(tx *store.Tx) {
				c.look(tx)
				if runs++; runs == 1 {
					update(t, s, func(tx *store.Tx) {
						counts.Put(tx, "a", 2)
						counts.Put(tx, "new", 2)
						names.Add(tx, "new")
						events.Append(tx, "new")
					})
				}
				counts.Put(tx, "result", runs)
				tx.OnCommit(func() { committed++ })
			})
			if runs != c.runs || committed != 1 {
				t.Errorf("ran %d times and committed %d, want %d and 1", runs, committed, c.runs)
			}
		})
	}
}

func TestARefusalWritesNothing(t *testing.T) {
	s := storetest.Embedded(t)
	got, err := store.Change(t.Context(), s, func(tx *store.Tx) (int, error) {
		tx.Prefetch("one", "two")
		counts.Put(tx, "a", 1)
		tx.OnCommit(func() { t.Error("OnCommit ran") })
		return 7, errRefused
	})
	if got != 0 || !errors.Is(err, errRefused) || stored(t, s, "a") {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestKeepOnErrorRecordsARefusal(t *testing.T) {
	s := storetest.Embedded(t)
	err := s.Update(t.Context(), func(tx *store.Tx) error {
		counts.Put(tx, "a", 1)
		tx.KeepOnError()
		return errRefused
	})
	if !errors.Is(err, errRefused) || !stored(t, s, "a") {
		t.Errorf("got %v", err)
	}
}

func TestARefusalNeverRestsOnReadsThatWereNotTrueTogether(t *testing.T) {
	for name, has := range map[string]func(tx *store.Tx, id string) bool{
		"two records": counts.Has,
		"one index twice": func(tx *store.Tx, id string) bool {
			return len(names.Range(tx, store.Span{Prefix: id}).Members) > 0
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := storetest.Embedded(t)
			first := true
			err := s.Update(t.Context(), func(tx *store.Tx) error {
				a := has(tx, "a")
				if first {
					first = false
					update(t, s, func(tx *store.Tx) {
						for _, id := range []string{"a", "b"} {
							counts.Put(tx, id, 1)
							names.Add(tx, id)
						}
					})
				}
				if a != has(tx, "b") {
					return errRefused
				}
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAFailedReadOverrulesTheFunction(t *testing.T) {
	s, f := newFaulty(t)
	f.getErr = store.ErrUnavailable
	for _, run := range []func(context.Context, func(*store.Tx) error) error{s.Update, s.View} {
		for _, conclusion := range []error{nil, errRefused} {
			err := run(t.Context(), func(tx *store.Tx) error {
				if !counts.Has(tx, "a") {
					counts.Put(tx, "a", 1)
				}
				return conclusion
			})
			if !errors.Is(err, store.ErrUnavailable) {
				t.Errorf("got %v", err)
			}
		}
	}
	if f.getErr = nil; stored(t, s, "a") {
		t.Error("it wrote on the strength of a failed read")
	}
}

func TestEndlessConflictsEndInAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, f := newFaulty(t)
		f.commitErr = store.ErrConflict
		err := s.Update(t.Context(), func(tx *store.Tx) error { tx.Prefetch("one", "two"); return nil })
		if !errors.Is(err, store.ErrUnavailable) {
			t.Errorf("got %v", err)
		}
	})
}

func TestViewRefusesWrites(t *testing.T) {
	s := storetest.Embedded(t)
	if err := s.View(t.Context(), func(tx *store.Tx) error { counts.Put(tx, "a", 1); return nil }); err == nil || stored(t, s, "a") {
		t.Errorf("got %v", err)
	}
}

func TestInvalidNamesAreNeverFoundAndNeverWritten(t *testing.T) {
	s := storetest.Embedded(t)
	for _, id := range []string{"nul\x00", "\xff", strings.Repeat("x", store.MaxNameBytes)} {
		if stored(t, s, id) {
			t.Errorf("found %.10q", id)
		}
		for _, write := range []func(tx *store.Tx){
			func(tx *store.Tx) { counts.Put(tx, id, 1) },
			func(tx *store.Tx) { names.Add(tx, id) },
			func(tx *store.Tx) { events.Append(tx, id) },
		} {
			err := s.Update(t.Context(), func(tx *store.Tx) error { counts.Put(tx, "a", 1); write(tx); return nil })
			if err == nil || stored(t, s, "a") {
				t.Errorf("%.10q: got %v", id, err)
			}
		}
	}
}
