package store_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func TestIndexFamiliesAreSeparateSortedSets(t *testing.T) {
	s := storetest.Embedded(t)
	update(t, s, func(tx *store.Tx) {
		for _, member := range []string{"c", "a", "b", "a"} {
			names.Of("one").Add(tx, member)
		}
		names.Of("one").Remove(tx, "b")
		names.Of("two").Add(tx, "z")
	})
	page := read(t, s, func(tx *store.Tx) store.Page { return names.Of("one").Peek(tx, store.Span{}) })
	if !slices.Equal(page.Members, []string{"a", "c"}) || page.Total != 2 {
		t.Errorf("got %+v", page)
	}
}

func TestLogPagesInCommitOrderBothWays(t *testing.T) {
	s := storetest.Embedded(t)
	want := []string{"z", "", "日本", "z", "a"}
	for values := range slices.Chunk(want, 2) {
		update(t, s, func(tx *store.Tx) {
			for _, value := range values {
				events.Append(tx, value)
			}
		})
	}
	for _, reverse := range []bool{false, true} {
		var got []string
		span := store.Span{Reverse: reverse, Limit: 1}
		for range len(want) + 1 {
			for _, entry := range read(t, s, func(tx *store.Tx) []store.Entry { return events.Peek(tx, span) }) {
				got, span.After = append(got, entry.Value), entry.Position
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("reverse %t: got %q, want %q", reverse, got, want)
		}
		slices.Reverse(want)
	}
}

func TestWhateverWasAppendedCanBeRemoved(t *testing.T) {
	s := storetest.Embedded(t)
	longest := strings.Repeat("v", store.MaxNameBytes)
	for s.Update(t.Context(), func(tx *store.Tx) error { events.Append(tx, longest); return nil }) != nil {
		longest = longest[1:]
	}
	update(t, s, func(tx *store.Tx) { events.Append(tx, "kept") })
	update(t, s, func(tx *store.Tx) { events.Remove(tx, events.Peek(tx, store.Span{})[0]) })
	update(t, s, func(tx *store.Tx) {
		if got := store.Values(events.Peek(tx, store.Span{})); !slices.Equal(got, []string{"kept"}) || events.Len(tx) != 1 || events.Empty(tx) {
			t.Errorf("got %.10q", got)
		}
	})
}
