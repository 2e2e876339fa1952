package redisstore_test

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func TestConformanceWithAReplica(t *testing.T) {
	t.Parallel()
	primary, _ := storetest.StartReplicated(t, 1)
	stores := 0
	storetest.Conformance(t, func(t *testing.T) store.Backend {
		stores++
		return open(t, fmt.Sprint(primary.URL, "?min_replicas=1&prefix=s", stores))
	})
}

func TestAPrimaryCutOffNeitherAcknowledgesNorShowsACommit(t *testing.T) {
	t.Parallel()
	primary, replicas := storetest.StartReplicated(t, 1)
	url := primary.URL + "?min_replicas=1"
	writer, reader := open(t, url), open(t, url)
	storetest.Commit(t, writer, storetest.Put("a", "pending"), storetest.Put("other", "kept"))
	storetest.Get(t, reader, "a")

	replicas[0].Kill()
	err := writer.Commit(t.Context(), storetest.Writes(storetest.Put("a", "approved"), storetest.Add("x", "m")))
	wantError(t, err, store.ErrUnavailable, "min_replicas=0")
	for _, b := range []store.Backend{writer, reader} {
		_, err = b.Get(t.Context(), []string{"other", "a"})
		wantError(t, err, store.ErrUnavailable, "0 of 1")
		if got := storetest.Get(t, b, "other"); string(got.Value) != "kept" {
			t.Errorf("a confirmed record read %q", got.Value)
		}
	}
	_, err = reader.Range(t.Context(), "x", store.Span{})
	wantError(t, err, store.ErrUnavailable, "0 of 1")
	wantWarning(t, reader.Warnings(t.Context()), "0 of the 1 replicas")

	storetest.Commit(t, open(t, primary.URL+"?min_replicas=0"), storetest.Put("alone", ""))

	replicas[0].Start()
	storetest.Eventually(t, func() error { _, err := reader.Get(t.Context(), []string{"a"}); return err })
	if got := fmt.Sprint(replicas[0].Do("GET", "{coord}:r:a").Val()); !strings.HasSuffix(got, "approved") {
		t.Errorf("a read returned while the replica had %q", got)
	}
}

func TestAReplacedPrimaryStopsAnsweringReads(t *testing.T) {
	t.Parallel()
	primary, replicas := storetest.StartReplicated(t, 1)
	b := open(t, storetest.StartSentinel(t, primary, 1))
	storetest.Commit(t, b, storetest.Put("a", "pending"))

	replicas[0].Do("REPLICAOF", "NO", "ONE") // of which the Sentinel has not heard
	storetest.Commit(t, open(t, replicas[0].URL), storetest.Put("new", "made"))
	storetest.Eventually(t, func() error {
		if got, err := b.Get(t.Context(), []string{"new"}); err == nil && got[0].Version == 0 {
			return errors.New("an acknowledged record reads as missing")
		}
		return nil
	})
}

func TestAReplayedCommitWaitsForTheReplicaToo(t *testing.T) {
	t.Parallel()
	primary, replicas := storetest.StartReplicated(t, 1)
	p := startProxy(t, listen(t), primary.Addr)
	b := open(t, "redis://"+p.addr+"?min_replicas=1")
	storetest.Commit(t, b, storetest.Put("a", "pending"))

	// The replica stays connected, and has confirmed all before this commit.
	replicas[0].Do("CLIENT", "PAUSE", 600_000, "WRITE")
	applied := make(chan string, 1)
	p.fault.Store(new(func(script []byte) {
		conn, err := net.Dial("tcp", primary.Addr)
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = conn.Write(script) // a failure shows as no answer
		answer := bufio.NewReader(conn)
		_, _ = answer.ReadString('\n')
		outcome, _ := answer.ReadString('\n')
		applied <- outcome
	}))
	wantError(t, b.Commit(t.Context(), storetest.Writes(storetest.Put("a", "approved"))), store.ErrUnavailable, "0 of 1")
	if outcome := storetest.Receive(t, applied); !strings.Contains(outcome, "applied") {
		t.Errorf("the first copy was answered %q", outcome)
	}
}

func TestWithoutMinReplicasACommitWaitsForAReplicaThatIsThere(t *testing.T) {
	t.Parallel()
	primary, replicas := storetest.StartReplicated(t, 1)
	b := open(t, primary.URL)
	wantWarning(t, b.Warnings(t.Context()), "add min_replicas=1")
	wantWarning(t, open(t, primary.URL+"?min_replicas=0").Warnings(t.Context()), "do not wait for")

	replicas[0].Do("CLIENT", "PAUSE", 600_000, "WRITE")
	commit := func() error { return b.Commit(t.Context(), storetest.Writes(storetest.Put("a", ""))) }
	wantError(t, commit(), store.ErrUnavailable, "0 of 1")
	replicas[0].Kill()
	storetest.Eventually(t, commit)
}

func TestAServerTooBusyToListItsReplicasIsNotTakenToHaveNone(t *testing.T) {
	t.Parallel()
	primary, replicas := storetest.StartReplicated(t, 1)
	b := open(t, primary.URL)
	commit := func() error { return b.Commit(t.Context(), storetest.Writes(storetest.Put("a", ""))) }
	replicas[0].Do("CLIENT", "PAUSE", 600_000, "WRITE")

	primary.Do("CONFIG", "SET", "lua-time-limit", 1)
	foreign := redis.NewClient(&redis.Options{Addr: primary.Addr, ReadTimeout: -1, MaxRetries: -1})
	defer foreign.Close()
	ended := make(chan error, 1)
	go func() { ended <- foreign.Eval(t.Context(), "while true do end", nil).Err() }()
	storetest.Eventually(t, func() error {
		if err := foreign.Ping(t.Context()).Err(); !redis.HasErrorPrefix(err, "BUSY") {
			return errors.Join(errors.New("the server is not busy"), err)
		}
		return nil
	})
	wantError(t, commit(), store.ErrUnavailable, "BUSY")

	primary.Do("SCRIPT", "KILL")
	_ = storetest.Receive(t, ended)
	wantError(t, commit(), store.ErrUnavailable, "0 of 1")
}

func TestAServerThatNeverListsItsReplicasServesWithAWarning(t *testing.T) {
	for name, args := range map[string][]string{
		"forbidden": {"--user", "default", "on", "nopass", "~*", "&*", "+@all", "-info"},
		"removed":   {"--rename-command", "INFO", "hidden"},
	} {
		t.Run(name, func(t *testing.T) {
			b := open(t, storetest.StartRedis(t, args...).URL)
			storetest.Commit(t, b, storetest.Put("a", ""))
			wantWarning(t, b.Warnings(t.Context()), "cannot tell whether")
		})
	}
}

func TestAFailoverKeepsEveryAcknowledgedCommit(t *testing.T) {
	t.Parallel()
	primary, _ := storetest.StartReplicated(t, 2)
	url := storetest.StartSentinel(t, primary, 2)
	b, other := open(t, url), open(t, url)
	heard := make(chan struct{})
	tell := sync.OnceFunc(func() { close(heard) })
	other.Watch(func(names []string) {
		if len(names) == 1 && names[0] == "afterwards" {
			tell()
		}
	})

	var (
		acks, enough = make(chan string), make(chan struct{})
		writers      sync.WaitGroup
		acknowledged []string
	)
	defer writers.Wait()
	defer close(enough)
	for writer := range 4 {
		writers.Go(func() {
			for n := 0; ; n++ {
				key, report := fmt.Sprintf("%d-%d", writer, n), acks
				if b.Commit(t.Context(), storetest.Writes(storetest.Put(key, "v"), storetest.Add("keys", key))) != nil {
					report = make(chan string, 1)
				}
				select {
				case report <- key:
				case <-enough:
					return
				}
			}
		})
	}
	for len(acknowledged) < 200 {
		if acknowledged = append(acknowledged, storetest.Receive(t, acks)); len(acknowledged) == 100 {
			primary.Kill()
		}
	}
	for _, key := range acknowledged {
		if storetest.Get(t, other, key).Version == 0 {
			t.Errorf("%s was acknowledged and lost", key)
		}
	}
	storetest.Eventually(t, func() error {
		select {
		case <-heard:
			return nil
		default:
			return errors.Join(errors.New("no notice came from the new primary"), b.Commit(t.Context(), storetest.Writes(storetest.Put("afterwards", ""))))
		}
	})
}

func wantWarning(t *testing.T, warnings []string, words string) {
	t.Helper()
	if len(warnings) != 1 || !strings.Contains(warnings[0], words) {
		t.Errorf("got %q, want one warning that says %q", warnings, words)
	}
}
