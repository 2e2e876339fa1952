package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/internal/store"
)

// An Opener returns an empty back end, which the suite closes.
type Opener func(t *testing.T) store.Backend

// Conformance tests a back end against the contract of [store.Backend].
func Conformance(t *testing.T, open Opener) {
	for _, c := range []struct {
		name string
		run  func(*testing.T, store.Backend)
	}{
		{"record versions", recordVersions},
		{"index versions", indexVersions},
		{"separate name spaces", separateNameSpaces},
		{"a conflict writes nothing", conflictWritesNothing},
		{"spans", spans},
		{"append order", appendOrder},
		{"large batch", largeBatch},
		{"cancelled commit", cancelledCommit},
		{"concurrent counters", concurrentCounters},
		{"one winner", oneWinner},
		{"readers see whole commits", readersSeeWholeCommits},
		{"dumps are of one moment", dumpsAreOfOneMoment},
		{"advance never goes back", advanceNeverGoesBack},
		{"close under load", closeUnderLoad},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := open(t)
			defer b.Close()
			c.run(t, b)
		})
	}
	t.Run("model", func(t *testing.T) { matchesModel(t, open) })
}

func wantRecord(t *testing.T, b store.Backend, key, value string, version uint64) {
	t.Helper()
	if got := Get(t, b, key); string(got.Value) != value || got.Version != version {
		t.Errorf("record %s is %.40q at version %d, want %.40q at %d", key, got.Value, got.Version, value, version)
	}
}

func wantIndex(t *testing.T, b store.Backend, index string, version uint64, members ...string) {
	t.Helper()
	want := store.Page{Members: members, Total: len(members), Version: version}
	if got := Range(t, b, index, store.Span{}); !samePage(got, want) {
		t.Errorf("index %s is %+v, want %+v", index, got, want)
	}
}

func samePage(a, b store.Page) bool {
	return slices.Equal(a.Members, b.Members) && a.Total == b.Total && a.Version == b.Version
}

func recordVersions(t *testing.T, b store.Backend) {
	wantRecord(t, b, "a", "", 0)
	Commit(t, b, Put("a", "one"), Put("empty", ""), Put("binary", "\x00\xff\r\n"))
	Commit(t, b, Put("a", "two"), Put("a", "three"))
	wantRecord(t, b, "a", "three", 2)
	wantRecord(t, b, "empty", "", 1)
	wantRecord(t, b, "binary", "\x00\xff\r\n", 1)
	Commit(t, b, Delete("a"), Delete("never there"))
	wantRecord(t, b, "a", "", 0)
	Commit(t, b, Put("a", "again"))
	wantRecord(t, b, "a", "again", 4)
}

func indexVersions(t *testing.T, b store.Backend) {
	wantIndex(t, b, "x", 0)
	Commit(t, b, Add("x", "b"), Add("x", "a"), Add("x", "a"))
	wantIndex(t, b, "x", 1, "a", "b")
	Commit(t, b, Remove("x", "a"), Remove("x", "never there"))
	wantIndex(t, b, "x", 2, "b")
	Commit(t, b, Remove("x", "b"))
	wantIndex(t, b, "x", 0)
}

func separateNameSpaces(t *testing.T, b store.Backend) {
	Commit(t, b, Put("x", "record"), Add("x", "/1"), Add("x/", "1"), Add("x/1", "m"))
	Commit(t, b, Delete("x/"), Put("meta", "not the back end's own"))
	wantRecord(t, b, "x", "record", 1)
	wantIndex(t, b, "x", 1, "/1")
	wantIndex(t, b, "x/", 1, "1")
	wantIndex(t, b, "meta", 0)
}

func conflictWritesNothing(t *testing.T, b store.Backend) {
	Commit(t, b, Put("a", "old"), Add("x", "old"))
	Commit(t, b, Put("a", "new"), Add("x", "new"))
	current := func() *store.Batch {
		return &store.Batch{
			Records: []store.Check{{Name: "a", Version: 2}, {Name: "absent"}, {Name: "a", Version: 2, Value: []byte("new")}},
			Indexes: []store.Check{{Name: "x", Version: 2}, {Name: "absent"}},
		}
	}
	for name, spoil := range map[string]func(*store.Batch){
		"stale record":    func(batch *store.Batch) { batch.Records[0].Version = 1 },
		"record appeared": func(batch *store.Batch) { batch.Records[0].Version = 0 },
		"record vanished": func(batch *store.Batch) { batch.Records[1].Version = 2 },
		"another value":   func(batch *store.Batch) { batch.Records[2].Value = []byte("ne") },
		"stale index":     func(batch *store.Batch) { batch.Indexes[0].Version = 1 },
		"index appeared":  func(batch *store.Batch) { batch.Indexes[0].Version = 0 },
		"index vanished":  func(batch *store.Batch) { batch.Indexes[1].Version = 2 },
	} {
		batch := current()
		spoil(batch)
		for _, batch.Writes = range [][]store.Write{nil, {Put("b", "no"), Delete("a"), Add("x", "no")}} {
			if err := b.Commit(t.Context(), batch); !errors.Is(err, store.ErrConflict) {
				t.Errorf("%s, %d writes: got %v, want a conflict", name, len(batch.Writes), err)
			}
		}
	}
	if err := b.Commit(t.Context(), current()); err != nil {
		t.Errorf("current checks: %v", err)
	}
	wantRecord(t, b, "a", "new", 2)
	wantRecord(t, b, "b", "", 0)
	wantIndex(t, b, "x", 2, "new", "old")

	Commit(t, b, Put("b", "yes"))
	wantRecord(t, b, "b", "yes", 3) // neither a conflict nor a check takes a number
}

func spans(t *testing.T, b store.Backend) {
	const all = "( + - B [ a ab abc aé b é 日本 😀"
	Commit(t, b, Add("w", "neighbour"), Add("xx", "neighbour"))
	for _, member := range slices.Backward(strings.Fields(all)) {
		Commit(t, b, Add("x", member))
	}
	for span, want := range map[store.Span]string{
		{}:                           all,
		{Limit: 2}:                   "( +",
		{Reverse: true, Limit: 3}:    "😀 日本 é",
		{After: "b"}:                 "é 日本 😀",
		{After: "aa", Limit: 1}:      "ab",
		{After: "😀"}:                 "",
		{After: "-", Reverse: true}:  "+ (",
		{After: "(", Reverse: true}:  "",
		{Prefix: "a"}:                "a ab abc aé",
		{Prefix: "+"}:                "+",
		{Prefix: "日"}:                "日本",
		{Prefix: "c"}:                "",
		{Prefix: "a", After: "a"}:    "ab abc aé",
		{Prefix: "a", After: "B"}:    "a ab abc aé",
		{Prefix: "a", After: "b"}:    "",
		{Prefix: "a", Reverse: true}: "aé abc ab a",
		{Prefix: "a", After: "abc", Reverse: true}:         "ab a",
		{Prefix: "a", After: "é", Reverse: true, Limit: 2}: "aé abc",
		{Prefix: "a", After: "a", Reverse: true}:           "",
		{Prefix: "a", After: "B", Reverse: true}:           "",
	} {
		page := Range(t, b, "x", span)
		if got := strings.Join(page.Members, " "); got != want || page.Total != len(strings.Fields(all)) {
			t.Errorf("%+v: got %q of %d, want %q", span, got, page.Total, want)
		}
	}
}

func appendOrder(t *testing.T, b store.Backend) {
	Commit(t, b, Append("log", "z"), Put("between", ""), Append("log", "a"))
	Commit(t, b, Append("log", "a"), Append("log", ""))
	wantIndex(t, b, "log", 2,
		store.Position(1, 0)+"z", store.Position(1, 2)+"a", store.Position(2, 0)+"a", store.Position(2, 1))
}

// largeBatch has more keys than Lua can unpack, and more members than a page.
func largeBatch(t *testing.T, b store.Backend) {
	const n = 9000
	big, longest := strings.Repeat("v", 2<<20), strings.Repeat("k", store.MaxNameBytes)
	batch := Writes(Put(longest, big), Add("y", longest[1:]))
	keys := make([]string, n)
	for i := range keys {
		keys[i] = fmt.Sprintf("k%05d", i)
		batch.Records = append(batch.Records, store.Check{Name: keys[i]})
		batch.Writes = append(batch.Writes, Put(keys[i], keys[i]), Add("x", keys[i]))
	}
	if err := b.Commit(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
	records, err := b.Get(t.Context(), keys)
	if err != nil || !slices.EqualFunc(records, keys, func(r store.Record, key string) bool { return string(r.Value) == key }) {
		t.Errorf("the records read back differ (%v)", err)
	}
	wantRecord(t, b, longest, big, 1)
	wantIndex(t, b, "y", 1, longest[1:])
	wantIndex(t, b, "x", 1, keys...)

	var removals []store.Write
	for _, key := range keys[1 : n-1] {
		removals = append(removals, Remove("x", key))
	}
	Commit(t, b, removals...)
	wantIndex(t, b, "x", 2, keys[0], keys[n-1])
	if got := Range(t, b, "x", store.Span{Reverse: true}).Members; !slices.Equal(got, []string{keys[n-1], keys[0]}) {
		t.Errorf("in reverse: %q", got)
	}
}

func cancelledCommit(t *testing.T, b store.Backend) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := b.Commit(ctx, Writes(Put("a", "no"))); !errors.Is(err, context.Canceled) {
		t.Errorf("commit: got %v, want it cancelled", err)
	}
	if _, err := b.Get(ctx, []string{"a"}); !errors.Is(err, context.Canceled) {
		t.Errorf("get: got %v, want it cancelled", err)
	}
	wantRecord(t, b, "a", "", 0)
}
