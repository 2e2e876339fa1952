package store_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func TestTableSeesItsOwnWrites(t *testing.T) {
	s := storetest.Embedded(t)
	update(t, s, func(tx *store.Tx) { counts.Put(tx, "a", 1); counts.Put(tx, "b", 2) })
	check := func(tx *store.Tx) {
		if got := counts.All(tx, []string{"c", "a", "missing", "b"}); !slices.Equal(got, []int{4, 2}) {
			t.Errorf("got %v", got)
		}
	}
	update(t, s, func(tx *store.Tx) {
		counts.Delete(tx, "a")
		counts.Put(tx, "c", 3)
		counts.Put(tx, "c", 4)
		check(tx)
	})
	update(t, s, check)
}

func TestAllReadsInOneTrip(t *testing.T) {
	s, f := newFaulty(t)
	update(t, s, func(tx *store.Tx) {
		counts.All(tx, []string{"a", "b", "c"})
		counts.Get(tx, "b")
	})
	if f.gets != 1 {
		t.Errorf("%d trips", f.gets)
	}
}

func TestVersionIgnoresOwnWrites(t *testing.T) {
	s := storetest.Embedded(t)
	update(t, s, func(tx *store.Tx) { counts.Put(tx, "a", 1) })
	update(t, s, func(tx *store.Tx) { counts.Put(tx, "b", 1) })
	update(t, s, func(tx *store.Tx) {
		counts.Put(tx, "b", 2)
		got := []uint64{counts.Version(tx, "missing"), counts.Version(tx, "a"), counts.Version(tx, "b")}
		if !slices.Equal(got, []uint64{0, 1, 2}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestADamagedRecordIsAnErrorNotAnAbsence(t *testing.T) {
	s := storetest.Embedded(t)
	update(t, s, func(tx *store.Tx) { store.Table[string, string](counts).Put(tx, "a", "no number") })
	err := s.View(t.Context(), func(tx *store.Tx) error { counts.Get(tx, "a"); return nil })
	if err == nil || !strings.Contains(err.Error(), "count/a is damaged") {
		t.Errorf("got %v", err)
	}
}
