package store_test

import (
	"errors"
	"strconv"
	"testing"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

// warm returns a store that remembers a = 1, b = 2 and no c.
func warm(t *testing.T) (*store.Store, *faulty) {
	s, backend := newFaulty(t)
	update(t, s, func(tx *store.Tx) { counts.Put(tx, "a", 1); counts.Put(tx, "b", 2) })
	update(t, s, func(tx *store.Tx) { sum(tx) })
	backend.gets = 0
	return s, backend
}

func sum(tx *store.Tx) (total int) {
	for _, id := range []string{"a", "b", "c"} {
		n, _ := counts.Get(tx, id)
		total += n
	}
	return total
}

func TestRecentRecordsCostOneTripInAll(t *testing.T) {
	s, backend := warm(t)
	if update(t, s, func(tx *store.Tx) { counts.Put(tx, "sum", sum(tx)) }); backend.gets != 0 {
		t.Errorf("a change made %d reads before its commit", backend.gets)
	}
	if update(t, s, func(tx *store.Tx) { sum(tx) }); backend.gets != 1 {
		t.Errorf("a transaction that wrote nothing made %d reads", backend.gets)
	}
}

func TestNothingRestsOnAWrongGuess(t *testing.T) {
	for name, unheard := range map[string]struct {
		write store.Write
		sum   int
	}{
		"changed": {storetest.Put(counts.Key("a"), "10"), 12},
		"removed": {storetest.Delete(counts.Key("a")), 2},
		"created": {storetest.Put(counts.Key("c"), "4"), 7},
	} {
		for use, fn := range map[string]func(*store.Tx) error{
			"write":  func(tx *store.Tx) error { counts.Put(tx, "sum", sum(tx)); return nil },
			"answer": func(*store.Tx) error { return nil },
			"ranged": func(tx *store.Tx) error { names.Range(tx, store.Span{}); return nil },
			"refuse": func(*store.Tx) error { return errRefused },
		} {
			t.Run(name+"/"+use, func(t *testing.T) {
				s, backend := warm(t)
				storetest.Commit(t, backend.Backend, unheard.write)
				got := 0
				err := s.Update(t.Context(), func(tx *store.Tx) error { got = sum(tx); return fn(tx) })
				if err != nil && !errors.Is(err, errRefused) || got != unheard.sum {
					t.Errorf("the sum was %d (%v), want %d", got, err, unheard.sum)
				}
				if viewed := read(t, s, sum); viewed != unheard.sum {
					t.Errorf("a view found %d", viewed)
				}
			})
		}
	}
}

func TestAGuessIsNoAnswerInAnOutage(t *testing.T) {
	s, backend := warm(t)
	backend.getErr = store.ErrUnavailable
	if _, err := store.Change(t.Context(), s, func(tx *store.Tx) (bool, error) { return counts.Has(tx, "a"), nil }); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestNewsOfAChangeSparesTheRerun(t *testing.T) {
	for _, news := range [][]string{{counts.Key("a")}, nil} {
		s, backend := warm(t)
		storetest.Commit(t, backend.Backend, storetest.Put(counts.Key("a"), "10"))
		backend.changed(news)
		runs := 0
		if update(t, s, func(tx *store.Tx) { runs++; sum(tx) }); runs != 1 {
			t.Errorf("after news of %v it ran %d times", news, runs)
		}
	}
}

func TestRecentRecordsAreBounded(t *testing.T) {
	s, backend := warm(t)
	update(t, s, func(tx *store.Tx) {
		for i := range 5000 {
			counts.Has(tx, strconv.Itoa(i))
		}
	})
	backend.gets = 0
	if update(t, s, func(tx *store.Tx) { sum(tx) }); backend.gets != 3 {
		t.Errorf("%d of 3 old records were read again", backend.gets)
	}
}

func TestADamagedRecordIsNotHeldAgainstItsRepair(t *testing.T) {
	s, backend := newFaulty(t)
	total := func(tx *store.Tx) (int, error) { return sum(tx), nil }
	storetest.Commit(t, backend.Backend, storetest.Put(counts.Key("a"), "{"))
	if _, err := store.Change(t.Context(), s, total); err == nil {
		t.Fatal("a damaged record was read")
	}
	storetest.Commit(t, backend.Backend, storetest.Put(counts.Key("a"), "3"))
	if got, err := store.Change(t.Context(), s, total); got != 3 || err != nil {
		t.Errorf("after a repair by hand the sum was %d (%v)", got, err)
	}
}
