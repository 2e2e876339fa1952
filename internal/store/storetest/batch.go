package storetest

import (
	"slices"
	"testing"

	"github.com/coordigent/coordigent/internal/store"
)

// Put is the write that sets a record.
func Put(key, value string) store.Write { return write(store.OpPut, key, value) }

// Delete is the write that removes a record.
func Delete(key string) store.Write { return store.Write{Op: store.OpDelete, Name: key} }

// Add is the write that adds a member to an index.
func Add(index, member string) store.Write { return write(store.OpAdd, index, member) }

// Remove is the write that takes a member out of an index.
func Remove(index, member string) store.Write { return write(store.OpRemove, index, member) }

// Append is the write that adds a value at the end of an index.
func Append(index, value string) store.Write { return write(store.OpAppend, index, value) }

func write(op store.Op, name, value string) store.Write {
	return store.Write{Op: op, Name: name, Value: []byte(value)}
}

// Writes is a batch with no checks.
func Writes(writes ...store.Write) *store.Batch { return &store.Batch{Writes: writes} }

// Commit applies writes, or fails the test.
func Commit(tb testing.TB, b store.Backend, writes ...store.Write) {
	tb.Helper()
	if err := b.Commit(tb.Context(), Writes(writes...)); err != nil {
		tb.Fatalf("commit: %v", err)
	}
}

// Get reads one record, or fails the test.
func Get(tb testing.TB, b store.Backend, key string) store.Record {
	tb.Helper()
	records, err := b.Get(tb.Context(), []string{key})
	if err != nil {
		tb.Fatalf("get %s: %v", key, err)
	}
	return records[0]
}

// Range reads part of an index, or fails the test.
func Range(tb testing.TB, b store.Backend, index string, span store.Span) store.Page {
	tb.Helper()
	page, err := b.Range(tb.Context(), index, span)
	if err != nil {
		tb.Fatalf("range %s: %v", index, err)
	}
	return page
}

// Survived checks a back end after a crash among commits that each put a record
// and added its key to index: the acknowledged ones are there, and each is
// whole.
func Survived(tb testing.TB, b store.Backend, index string, acknowledged []string) {
	tb.Helper()
	page := Range(tb, b, index, store.Span{})
	for _, key := range acknowledged {
		if _, found := slices.BinarySearch(page.Members, key); !found {
			tb.Errorf("commit %s was acknowledged and lost", key)
		}
	}
	for _, key := range page.Members {
		if Get(tb, b, key).Version == 0 {
			tb.Errorf("commit %s lost its record", key)
		}
	}
	Commit(tb, b, Put("next", ""))
	if commits := Get(tb, b, "next").Version - 1; commits != uint64(page.Total) || page.Total != len(page.Members) {
		tb.Errorf("%d commits left %d members, counted as %d", commits, len(page.Members), page.Total)
	}
}
