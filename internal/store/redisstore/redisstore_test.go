package redisstore_test

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/redisstore"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func TestMain(m *testing.M) {
	storetest.SkipPackageWithoutRedis()
	// After an outage, go-redis's probe sleeps up to a second past Close.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/redis/go-redis/v9/internal/pool.(*ConnPool).tryDial"))
}

var quiet = slog.New(slog.DiscardHandler)

func open(t *testing.T, url string) *redisstore.Backend {
	t.Helper()
	b, err := redisstore.Open(t.Context(), url, quiet)
	must(t, err)
	t.Cleanup(func() { must(t, b.Close()) })
	return b
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q that says %q", err, kind, words)
	}
}

func watch(b store.Backend) <-chan []string {
	changes := make(chan []string, 100)
	b.Watch(func(names []string) { changes <- names })
	return changes
}

func wantChange(t *testing.T, changes <-chan []string, want ...string) {
	t.Helper()
	if got := storetest.Receive(t, changes); !slices.Equal(got, want) || (got == nil) != (want == nil) {
		t.Errorf("heard of %#v, want %#v", got, want)
	}
}

func TestConformance(t *testing.T) {
	r, stores := storetest.StartRedis(t), 0
	storetest.Conformance(t, func(t *testing.T) store.Backend {
		stores++
		return open(t, fmt.Sprintf("%s?prefix=store%d", r.URL, stores))
	})
}

func TestWatchHearsOnlyOtherClientsOfTheSameStore(t *testing.T) {
	r := storetest.StartRedis(t)
	b := open(t, r.URL)
	changes := watch(b)
	for _, unheard := range []store.Backend{b, open(t, r.URL+"?prefix=other"), open(t, r.URL+"/1")} {
		storetest.Commit(t, unheard, storetest.Put("unheard", ""))
	}
	storetest.Commit(t, open(t, r.URL), storetest.Put("a", ""), storetest.Add("日本", "1"), storetest.Add("日本", "2"))
	wantChange(t, changes, "a", "日本")
}

func TestEveryKeyHasThePrefixAndNoTTL(t *testing.T) {
	r := storetest.StartRedis(t)
	storetest.Commit(t, open(t, r.URL+"?prefix=team"), storetest.Put("{a}", ""), storetest.Add("x", "m"))
	keys, err := r.Do("KEYS", "*").StringSlice()
	must(t, err)
	slices.Sort(keys)
	if want := []string{"{team}:i:x", "{team}:meta", "{team}:r:{a}", "{team}:receipts", "{team}:versions"}; !slices.Equal(keys, want) {
		t.Errorf("keys %q, want %q", keys, want)
	}
	for _, key := range keys {
		if ttl := r.Do("TTL", key).Val(); ttl != int64(-1) {
			t.Errorf("%s has TTL %v", key, ttl)
		}
	}
}

func TestOldReceiptsAreTrimmed(t *testing.T) {
	r := storetest.StartRedis(t)
	b := open(t, r.URL)
	for n, write := range []store.Write{storetest.Put("a", ""), storetest.Delete("a")} {
		r.Do("ZADD", "{coord}:receipts", 1, "from 1970")
		storetest.Commit(t, b, write)
		if got := r.Do("ZCARD", "{coord}:receipts").Val(); got != int64(n+1) {
			t.Errorf("%v receipts after %d commits", got, n+1)
		}
	}
}

func TestLongCommitNumbersAreNotRounded(t *testing.T) {
	const last = 1<<53 - 2 // Lua prints only 14 digits of a number
	r := storetest.StartRedis(t)
	b := open(t, r.URL)
	r.Do("HSET", "{coord}:meta", "commit", uint64(last))
	storetest.Commit(t, b, storetest.Put("a", ""))
	for version, want := range map[uint64]error{last: store.ErrConflict, last + 1: nil} {
		if err := b.Commit(t.Context(), &store.Batch{Records: []store.Check{{Name: "a", Version: version}}}); !errors.Is(err, want) {
			t.Errorf("version %d: got %v, want %v", version, err, want)
		}
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	r := storetest.StartRedis(t)
	running := open(t, r.URL)
	r.Do("HINCRBY", "{coord}:meta", "format", 1)
	_, err := redisstore.Open(t.Context(), r.URL, quiet)
	wantError(t, err, store.ErrNewerFormat, "upgrade")
	wantError(t, running.Commit(t.Context(), storetest.Writes(storetest.Put("a", ""))), store.ErrNewerFormat, "upgrade")
}

func TestWarnings(t *testing.T) {
	const careless = "--appendonly no --appendfsync everysec --maxmemory-policy volatile-lru"
	const noConfig = " --rename-command CONFIG hidden"
	for args, want := range map[string][]string{
		"":                  nil,
		careless:            {`set "appendonly yes"`, `set "appendfsync always"`, `set "maxmemory-policy noeviction"`},
		noConfig:            {"cannot read appendfsync"},
		careless + noConfig: {`set "appendonly yes"`, "cannot read appendfsync", `set "maxmemory-policy noeviction"`},
	} {
		r := storetest.StartRedis(t, strings.Fields(args)...)
		if got := open(t, r.URL).Warnings(t.Context()); !slices.EqualFunc(got, want, strings.Contains) {
			t.Errorf("with %q: got %q, want %q", args, got, want)
		}
	}
}
