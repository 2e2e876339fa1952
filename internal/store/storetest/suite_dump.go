package storetest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/coordigent/coordigent/internal/store"
)

// dumpsAreOfOneMoment moves marks between many records and indexes while dumps are
// made, each of which must show every mark in exactly one place.
func dumpsAreOfOneMoment(t *testing.T, b store.Backend) {
	const marks, writers = 1200, 4
	place := func(mark, move int) (record, index store.Write) {
		return store.Write{Op: store.OpPut, Name: fmt.Sprintf("at/%d/%d", move, mark), Value: []byte(strconv.Itoa(mark))},
			store.Write{Op: store.OpAdd, Name: fmt.Sprint("in/", move%2), Value: []byte(strconv.Itoa(mark))}
	}
	var first []store.Write
	for mark := range marks {
		record, index := place(mark, 0)
		first = append(first, record, index)
	}
	Commit(t, b, first...)

	ctx, stop := context.WithCancel(t.Context())
	var moving sync.WaitGroup
	defer moving.Wait()
	defer stop()
	for writer := range writers {
		moving.Go(func() {
			for n := writer; ctx.Err() == nil; n += writers {
				oldRecord, oldIndex := place(n%marks, n/marks)
				record, index := place(n%marks, n/marks+1)
				oldRecord.Op, oldIndex.Op = store.OpDelete, store.OpRemove
				writes := []store.Write{oldRecord, oldIndex, record, index, {Op: store.OpAppend, Name: "log", Value: []byte("moved")}}
				if err := b.Commit(ctx, &store.Batch{Writes: writes}); err != nil && ctx.Err() == nil {
					t.Error(err)
				}
			}
		})
	}

	for range 5 {
		copied := Embedded(t)
		var writes []store.Write
		commit, err := b.Dump(ctx, func(w store.Write) error { writes = append(writes, w); return nil })
		if err != nil {
			t.Fatal(err)
		}
		if err := cmp.Or(copied.Apply(ctx, writes), copied.Advance(ctx, commit)); err != nil {
			t.Fatal(err)
		}
		seen, moves := make([]int, marks), 0
		_, err = copied.Dump(ctx, func(w store.Write) error {
			var move, mark int
			if _, err := fmt.Sscanf(w.Name, "at/%d/%d", &move, &mark); err == nil {
				seen[mark], moves = seen[mark]+10, moves+move
			} else if w.Name == "log" {
				moves--
			} else if mark, err := strconv.Atoi(string(w.Value)); err == nil {
				seen[mark]++
			}
			return nil
		})
		if i := slices.IndexFunc(seen, func(n int) bool { return n != 11 }); err != nil || i >= 0 || moves != 0 {
			t.Fatalf("mark %d is not in one place, or the log is out by %d; error: %v", i, moves, err)
		}
		err = copied.Update(ctx, func(tx *store.Tx) error { store.Log("log").Append(tx, "later"); return nil })
		last, _ := store.Read(ctx, copied, func(tx *store.Tx) ([]store.Entry, error) {
			return store.Log("log").Peek(tx, store.Span{Reverse: true, Limit: 1}), nil
		})
		if err != nil || last[0].Value != "later" {
			t.Fatalf("the log ends in %v; error: %v", last, err)
		}
	}
}

func advanceNeverGoesBack(t *testing.T, b store.Backend) {
	if err := cmp.Or(b.Advance(t.Context(), 1<<40), b.Advance(t.Context(), 5)); err != nil {
		t.Fatal(err)
	}
	Commit(t, b, store.Write{Op: store.OpPut, Name: "a", Value: []byte("1")})
	wantRecord(t, b, "a", "1", 1<<40+1)
}
