package redisstore_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func TestLostReplyAppliesOnceAndIsNoConflict(t *testing.T) {
	for name, checks := range map[string][]store.Check{"blind": nil, "checked": {{Name: "a", Version: 1}}} {
		t.Run(name, func(t *testing.T) {
			r := storetest.StartRedis(t)
			p := startProxy(t, listen(t), r.Addr)
			b := open(t, "redis://"+p.addr)
			storetest.Commit(t, b, storetest.Put("a", "pending"))

			lost := make(chan string, 1)
			p.fault.Store(new(func(script []byte) { lost <- deliver(r.Addr, script) }))
			batch := storetest.Writes(storetest.Put("a", "approved"), storetest.Append("log", "approved"))
			batch.Records = checks
			must(t, b.Commit(t.Context(), batch))

			if answer := storetest.Receive(t, lost); !strings.Contains(answer, "applied") {
				t.Fatalf("the lost reply was %q", answer)
			}
			if log := storetest.Range(t, b, "log", store.Span{}); log.Total != 1 || log.Version != 2 {
				t.Errorf("the log is %+v, want one entry from commit 2", log)
			}
		})
	}
}

func TestDelayedCopyOfARefusedCommitDoesNotApply(t *testing.T) {
	r := storetest.StartRedis(t)
	p := startProxy(t, listen(t), r.Addr)
	b := open(t, "redis://"+p.addr)
	storetest.Commit(t, b, storetest.Put("lease", "theirs"))

	delayed := make(chan []byte, 1)
	p.fault.Store(new(func(script []byte) { delayed <- script }))
	claim := storetest.Writes(storetest.Put("lease", "mine"))
	claim.Records = []store.Check{{Name: "lease"}}
	if err := b.Commit(t.Context(), claim); !errors.Is(err, store.ErrConflict) {
		t.Fatalf("got %v, want a conflict", err)
	}

	storetest.Commit(t, b, storetest.Delete("lease")) // the claim's check would now pass
	if answer := deliver(r.Addr, storetest.Receive(t, delayed)); !strings.Contains(answer, "conflict") {
		t.Errorf("the copy was answered %q", answer)
	}
	if lease := storetest.Get(t, b, "lease"); lease.Version != 0 {
		t.Errorf("the copy wrote %q", lease.Value)
	}
}

func TestAcknowledgedCommitsSurviveKill(t *testing.T) {
	r := storetest.StartRedis(t)
	b := open(t, r.URL)
	acks := make(chan string)
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			for n := 0; ; n++ {
				key := fmt.Sprintf("%d-%d", writer, n)
				if err := b.Commit(t.Context(), storetest.Writes(storetest.Put(key, "v"), storetest.Add("keys", key))); err != nil {
					wantError(t, err, store.ErrUnavailable, r.Addr)
					return
				}
				acks <- key
			}
		})
	}
	go func() {
		writers.Wait()
		close(acks)
	}()
	var acknowledged []string
	for key := range acks {
		if acknowledged = append(acknowledged, key); len(acknowledged) == 200 {
			r.Kill()
		}
	}
	r.Start()
	storetest.Survived(t, open(t, r.URL), "keys", acknowledged)
}

func TestOutageFailsCallsThenWakesWatchers(t *testing.T) {
	r := storetest.StartRedis(t)
	b := open(t, r.URL)
	changes := watch(b)
	storetest.Commit(t, b, storetest.Put("a", "before"))

	r.Kill()
	_, getErr := b.Get(t.Context(), []string{"a"})
	_, rangeErr := b.Range(t.Context(), "x", store.Span{})
	for _, err := range []error{getErr, rangeErr, b.Commit(t.Context(), storetest.Writes(storetest.Put("a", "during")))} {
		wantError(t, err, store.ErrUnavailable, "check that Redis is running")
	}

	r.Start()
	wantChange(t, changes)
	if got := storetest.Get(t, b, "a"); string(got.Value) != "before" {
		t.Errorf("got %q", got.Value)
	}
	storetest.Commit(t, b, storetest.Put("a", "after"))
	storetest.Commit(t, open(t, r.URL), storetest.Put("b", ""))
	wantChange(t, changes, "b")
}

func TestHungRedisFailsCallsThenRecovers(t *testing.T) {
	t.Parallel()
	r := storetest.StartRedis(t)
	b := open(t, r.URL+"?read_timeout=500ms&max_retries=1")
	storetest.Commit(t, b, storetest.Put("a", ""))

	r.Do("CLIENT", "PAUSE", 600_000, "WRITE")
	wantError(t, b.Commit(t.Context(), storetest.Writes(storetest.Append("log", ""))), store.ErrUnavailable, "timeout")
	r.Do("CLIENT", "UNPAUSE")

	storetest.Eventually(t, func() error { return b.Commit(t.Context(), storetest.Writes(storetest.Put("a", ""))) })
	if n := storetest.Range(t, b, "log", store.Span{}).Total; n > 1 {
		t.Errorf("a commit sent twice applied %d times", n)
	}
}

func TestARefusedBatchLeavesNothingBehind(t *testing.T) {
	for name, c := range map[string]struct {
		spoil []any
		fix   string
	}{
		"full":            {[]any{"CONFIG", "SET", "maxmemory", 1}, "raise maxmemory"},
		"wrong type":      {[]any{"SET", "{coord}:i:y", "foreign"}, "another prefix"},
		"command refused": {[]any{"ACL", "SETUSER", "default", "-hset"}, "allow this Redis user"},
	} {
		t.Run(name, func(t *testing.T) {
			r := storetest.StartRedis(t)
			b := open(t, r.URL)
			storetest.Commit(t, b, storetest.Put("a", "kept"), storetest.Add("x", "kept"))
			r.Do(c.spoil...)

			batch := storetest.Writes(storetest.Delete("a"), storetest.Remove("x", "kept"), storetest.Add("y", "m"))
			wantError(t, b.Commit(t.Context(), batch), store.ErrUnavailable, c.fix)
			if a, x := storetest.Get(t, b, "a"), storetest.Range(t, b, "x", store.Span{}); a.Version != 1 || x.Total != 1 {
				t.Errorf("part of the batch applied: %+v, %+v", a, x)
			}
		})
	}
}

func TestFullRedisFinishesABatchAndLetsRoomBeMade(t *testing.T) {
	r := storetest.StartRedis(t, "--maxmemory", "8mb")
	b := open(t, r.URL)
	value := strings.Repeat("v", 100<<10)
	pair := func(n int) (string, string) { return fmt.Sprint("a", n), fmt.Sprint("b", n) }

	var err error
	commits := 0
	for ; err == nil && commits < 1000; commits++ {
		first, second := pair(commits)
		err = b.Commit(t.Context(), storetest.Writes(storetest.Put(first, value), storetest.Put(second, value)))
	}
	wantError(t, err, store.ErrUnavailable, "raise maxmemory")

	r.Do("CONFIG", "SET", "maxmemory", "4mb") // full whatever its buffers hold
	b = open(t, r.URL)
	storetest.Commit(t, b, storetest.Put("a0", value)) // no longer than it was
	wantError(t, b.Commit(t.Context(), storetest.Writes(storetest.Put("a0", value+"v"))), store.ErrUnavailable, "raise maxmemory")
	var deletes []store.Write
	for n := range commits {
		first, second := pair(n)
		want := n < commits-1
		if (storetest.Get(t, b, first).Version != 0) != want || (storetest.Get(t, b, second).Version != 0) != want {
			t.Errorf("commit %d of %d is not whole", n+1, commits)
		}
		deletes = append(deletes, storetest.Delete(first), storetest.Delete(second))
	}
	storetest.Commit(t, b, deletes...)
	storetest.Commit(t, b, storetest.Put("a", value))
}
