package audit

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func update(t *testing.T, st *store.Store, fn func(*store.Tx)) {
	t.Helper()
	if err := st.Update(t.Context(), func(tx *store.Tx) error { fn(tx); return nil }); err != nil {
		t.Error(err)
	}
}

func record(t *testing.T, st *store.Store, n int) {
	t.Helper()
	update(t, st, func(tx *store.Tx) {
		for i := range n {
			Record(tx, Entry{Kind: "test.made", By: fmt.Sprint("p", i%3), Detail: map[string]string{"n": fmt.Sprint(i), "text": "<é\u2028>"}})
		}
	})
}

// verify does what coord audit verify does, in small pages.
func verify(t *testing.T, st *store.Store, anchors ...Anchor) (Verifier, error) {
	t.Helper()
	if err := Seal(t.Context(), st); err != nil {
		t.Fatal(err)
	}
	v := Verifier{Anchors: anchors}
	err := st.View(t.Context(), func(tx *store.Tx) error {
		v.Anchors = append(v.Anchors, ExtentOf(tx).Last)
		for after, first := uint64(0), true; first || after > 0; first = false {
			var page []Entry
			page, after = List(tx, Filter{}, after, 400)
			for _, e := range page {
				if err := v.Next(e); err != nil {
					return err
				}
			}
		}
		return v.End()
	})
	return v, err
}

func TestRacingSealersChainEachEntryOnce(t *testing.T) {
	st := storetest.Embedded(t)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			for range 5 {
				record(t, st, 5)
				if err := Seal(t.Context(), st); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	if v, err := verify(t, st); err != nil || v.Last.Seq != 8*5*5 {
		t.Errorf("the trail ends at %d, with %v", v.Last.Seq, err)
	}
}

func TestVerifyFindsWhatWasTamperedWith(t *testing.T) {
	edit := func(seq uint64, rehash bool) func(*store.Tx) {
		return func(tx *store.Tx) {
			e, _ := entries.Get(tx, key(seq))
			if e.By = "mallory"; rehash {
				e.Hash = e.digest()
			}
			entries.Put(tx, key(seq), e)
		}
	}
	drop := func(seq uint64) func(*store.Tx) { return func(tx *store.Tx) { entries.Delete(tx, key(seq)) } }
	for want, tamper := range map[string]func(*store.Tx){
		"entry 5 has been altered":       edit(5, false),
		"entry 5 or 6 has been replaced": edit(5, true),
		"rewritten or restored":          edit(10, true),
		"entry 1 is missing":             drop(1),
		"entry 5 is missing":             drop(5),
		"entry 10 is missing":            drop(10),
		"entries 1 to 3 are missing":     func(tx *store.Tx) { extents.Put(tx, "all", Extent{Trimmed: 3, Last: ExtentOf(tx).Last}) },
		"entries 9 to 10 are missing": func(tx *store.Tx) {
			e, _ := entries.Get(tx, key(8))
			extents.Put(tx, "all", Extent{Last: Anchor{8, e.Hash}})
		},
		"entry 4 is out of order: it foll": func(tx *store.Tx) { e, _ := entries.Get(tx, key(4)); entries.Put(tx, key(5), e) },
	} {
		st := storetest.Embedded(t)
		record(t, st, 10)
		whole, err := verify(t, st)
		if err != nil {
			t.Fatal(err)
		}
		update(t, st, tamper)
		if _, err := verify(t, st, whole.Last); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestATrimmedTrailIsStillWhole(t *testing.T) {
	st := storetest.Embedded(t)
	trim := func() Verifier {
		if _, err := verify(t, st); err != nil {
			t.Fatal(err)
		}
		cutOff := time.Now()
		for more := true; more; {
			update(t, st, func(tx *store.Tx) { more = Trim(tx, cutOff) })
		}
		v, err := verify(t, st)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	record(t, st, batch+20)
	first := trim()
	if first.First != batch+21 {
		t.Errorf("the trail begins at %d", first.First)
	}
	if again := trim(); again.Last != first.Last {
		t.Errorf("a quiet trail grew to %d", again.Last.Seq)
	}
}

func TestListFiltersAndPages(t *testing.T) {
	st := storetest.Embedded(t)
	record(t, st, batch+100)
	if _, err := verify(t, st); err != nil {
		t.Fatal(err)
	}
	for f, want := range map[Filter]int{
		{By: "p1"}: 200, {Kind: "test"}: 600, {Kind: "tes"}: 0, {Reader: "nobody"}: 0,
		{Since: time.Now().Add(time.Hour)}: 0, {Until: time.Now().Add(time.Hour), Kind: "test.made", By: "p0"}: 200,
	} {
		got := 0
		update(t, st, func(tx *store.Tx) {
			for after, first := uint64(0), true; first || after > 0; first = false {
				var page []Entry
				page, after = List(tx, f, after, batch-1)
				got += len(page)
			}
		})
		if got != want {
			t.Errorf("%+v selects %d, want %d", f, got, want)
		}
	}
}
