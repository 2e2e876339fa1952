package storetest

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// Do runs a command behind the back end's back.
func (r *Redis) Do(args ...any) *redis.Cmd {
	r.tb.Helper()
	client := redis.NewClient(&redis.Options{Addr: r.Addr, Protocol: 2})
	defer client.Close()
	cmd := client.Do(r.tb.Context(), args...)
	if err := cmd.Err(); err != nil {
		r.tb.Fatal(err)
	}
	return cmd
}

// awaitInfo waits until the server's INFO has text so many times.
func (r *Redis) awaitInfo(text string, times int) {
	r.tb.Helper()
	Eventually(r.tb, func() error {
		if info := fmt.Sprint(r.Do("INFO").Val()); strings.Count(info, text) < times {
			return fmt.Errorf("%s has not %d of %q in:\n%s", r.Addr, times, text, info)
		}
		return nil
	})
}

// StartReplicated starts a primary and its replicas, and returns once they follow it.
func StartReplicated(tb testing.TB, count int) (primary *Redis, replicas []*Redis) {
	tb.Helper()
	const eager = "--repl-diskless-sync-delay"
	primary = StartRedis(tb, eager, "0")
	host, port, _ := net.SplitHostPort(primary.Addr)
	for range count {
		replicas = append(replicas, StartRedis(tb, eager, "0", "--replicaof", host, port))
	}
	primary.awaitInfo("state=online", count)
	// A replica that is online can still be a second from its first confirmation.
	primary.Do("PUBLISH", "started", "")
	for _, replica := range replicas {
		replica.awaitInfo("master_link_status:up", 1)
	}
	Eventually(tb, func() error {
		if info := fmt.Sprint(primary.Do("INFO", "replication").Val()); strings.Contains(info, ",offset=0,") {
			return fmt.Errorf("a replica has confirmed nothing:\n%s", info)
		}
		return nil
	})
	return primary, replicas
}

// StartSentinel starts a Sentinel that is quick to fail over from primary, and
// returns its URL once it knows so many replicas.
func StartSentinel(tb testing.TB, primary *Redis, replicas int) (url string) {
	tb.Helper()
	sentinel := StartRedis(tb, "--sentinel")
	host, port, _ := net.SplitHostPort(primary.Addr)
	sentinel.Do("SENTINEL", "MONITOR", "main", host, port, 1)
	sentinel.Do("SENTINEL", "SET", "main", "down-after-milliseconds", 1500, "failover-timeout", 5000)
	sentinel.awaitInfo(fmt.Sprintf("slaves=%d,", replicas), 1)
	return sentinel.URL + "?master_name=main"
}
