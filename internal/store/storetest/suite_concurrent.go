package storetest

import (
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/coordigent/coordigent/internal/store"
)

// together runs n copies of fn at once, and fails the test on the first error.
func together(t *testing.T, n int, fn func(worker int) error) {
	t.Helper()
	var group errgroup.Group
	for worker := range n {
		group.Go(func() error { return fn(worker) })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

func concurrentCounters(t *testing.T, b store.Backend) {
	const (
		workers, rounds = 8, 15
		counters        = store.Table[string, int]("counter")
		history         = store.Log("history")
	)
	s := store.New(b)
	together(t, workers, func(int) error {
		for range rounds {
			err := s.Update(t.Context(), func(tx *store.Tx) error {
				n, _ := counters.Get(tx, "c")
				counters.Put(tx, "c", n+1)
				history.Append(tx, strconv.Itoa(n))
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	wantRecord(t, b, counters.Key("c"), strconv.Itoa(workers*rounds), workers*rounds)
	want := make([]string, workers*rounds)
	for n := range want {
		want[n] = store.Position(uint64(n+1), 1) + strconv.Itoa(n)
	}
	wantIndex(t, b, string(history), workers*rounds, want...)
}

// oneWinner also shows that the losers' conflicts fail no other commit.
func oneWinner(t *testing.T, b store.Backend) {
	const racers = 50
	var winners atomic.Int32
	together(t, racers, func(racer int) error {
		name := strconv.Itoa(racer)
		claim := Writes(Put("prize", name), Add("winners", name))
		claim.Records = []store.Check{{Name: "prize"}}
		if err := b.Commit(t.Context(), claim); err == nil {
			winners.Add(1)
		} else if !errors.Is(err, store.ErrConflict) {
			return err
		}
		return b.Commit(t.Context(), Writes(Add("racers", name)))
	})
	if n := winners.Load(); n != 1 {
		t.Errorf("%d racers were told that they won", n)
	}
	prize := Get(t, b, "prize")
	wantIndex(t, b, "winners", prize.Version, string(prize.Value))
	if n := Range(t, b, "racers", store.Span{}).Total; n != racers {
		t.Errorf("%d of %d unchecked commits applied", n, racers)
	}
}

func readersSeeWholeCommits(t *testing.T, b store.Backend) {
	var finished atomic.Bool
	write := func() error {
		defer finished.Store(true)
		for range 100 {
			if err := b.Commit(t.Context(), Writes(Put("a", ""), Append("x", ""), Put("b", ""), Append("x", ""))); err != nil {
				return err
			}
		}
		return nil
	}
	read := func() error {
		records, err := b.Get(t.Context(), []string{"a", "b"})
		if err != nil {
			return err
		}
		page, err := b.Range(t.Context(), "x", store.Span{})
		if err != nil {
			return err
		}
		if records[0].Version != records[1].Version || len(page.Members) != page.Total || page.Total != 2*int(page.Version) {
			return fmt.Errorf("saw part of a commit: %+v, and %d of %d members at version %d", records, len(page.Members), page.Total, page.Version)
		}
		return nil
	}
	together(t, 2, func(worker int) (err error) {
		if worker == 0 {
			return write()
		}
		for err == nil && !finished.Load() {
			err = read()
		}
		return err
	})
}

func closeUnderLoad(t *testing.T, b store.Backend) {
	const writers = 8
	var busy sync.WaitGroup
	busy.Add(writers)
	together(t, writers+1, func(worker int) error {
		if worker == writers {
			busy.Wait()
			return b.Close()
		}
		err := b.Commit(t.Context(), Writes(Append("x", "")))
		busy.Done()
		for err == nil {
			err = b.Commit(t.Context(), Writes(Append("x", "")))
		}
		if !errors.Is(err, store.ErrUnavailable) {
			return fmt.Errorf("commit after Close: %w", err)
		}
		return nil
	})
	if _, err := b.Get(t.Context(), []string{"a"}); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("get after Close: %v", err)
	}
}
