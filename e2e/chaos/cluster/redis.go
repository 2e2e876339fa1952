//go:build chaos

package cluster

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/coordigent/coordigent/e2e/rig"
)

const (
	master = "chaos"
	// gatewayUser tells the gateways' connections from Sentinel's.
	gatewayUser = "gateway"

	serverConfig = `save ""
appendonly yes
appendfsync always
maxmemory-policy noeviction
repl-backlog-size 64mb
repl-diskless-sync-delay 0
user ` + gatewayUser + ` on >loopback ~* &* +@all
`
	sentinelConfig = `sentinel monitor ` + master + ` %s 2
sentinel down-after-milliseconds ` + master + ` 2000
sentinel failover-timeout ` + master + ` 4000
`
)

// Redis is a primary and two replicas, watched by three Sentinels.
type Redis struct {
	Servers, Sentinels []*Server
}

// Server is one redis-server.
type Server struct {
	*Process

	admin *redis.Client
}

// StartRedis returns once the servers are ready for a failover.
func StartRedis(tb testing.TB, logs string) *Redis {
	logging.Disable() // servers that are away are no news here
	r, ctx := new(Redis), rig.Context(tb)
	var first string
	for i := range 3 {
		config := serverConfig
		if i > 0 {
			config += "replicaof " + first + "\n"
		}
		r.Servers = append(r.Servers, startServer(tb, logs, fmt.Sprint("redis-", i), config))
		first = strings.Replace(r.Servers[0].Addr, ":", " ", 1)
	}
	rig.Until(tb, "the replicas are online", func() bool { return r.Servers[0].feeds(ctx, 2) })
	for i := range 3 {
		r.Sentinels = append(r.Sentinels, startServer(tb, logs, fmt.Sprint("sentinel-", i), fmt.Sprintf(sentinelConfig, first), "--sentinel"))
	}
	rig.Must(r.AwaitWhole(ctx))(tb)
	return r
}

func startServer(tb testing.TB, logs, name, config string, args ...string) *Server {
	s, dir := &Server{Process: newProcess(tb, logs, name)}, tb.TempDir()
	tb.Cleanup(s.Kill) // before its folder goes
	host, port, _ := net.SplitHostPort(s.Addr)
	path := filepath.Join(dir, "redis.conf")
	if err := os.WriteFile(path, fmt.Appendf(nil, "bind %s\nport %s\ndir %q\n%s", host, port, dir, config), 0o600); err != nil {
		tb.Fatal(err)
	}
	s.command = func() *exec.Cmd { return exec.Command("redis-server", append([]string{path}, args...)...) }
	if err := s.Start(); err != nil {
		tb.Fatal(err)
	}
	s.admin = redis.NewClient(&redis.Options{Addr: s.Addr, Protocol: 2, MaxRetries: -1, DialerRetries: 1, ReadTimeout: 5 * time.Second})
	tb.Cleanup(func() { s.admin.Close() })
	return s
}

// URL is the gateways' COORD_REDIS_URL.
func (r *Redis) URL() string {
	return fmt.Sprintf("redis://%s?master_name=%s&addr=%s&addr=%s&username=%s&password=loopback",
		r.Sentinels[0].Addr, master, r.Sentinels[1].Addr, r.Sentinels[2].Addr, gatewayUser)
}

// Primary returns the server that all the Sentinels name, or nil.
func (r *Redis) Primary(ctx context.Context) *Server {
	var named []string
	for _, s := range r.Sentinels {
		addr, _ := s.admin.Do(ctx, "sentinel", "get-master-addr-by-name", master).StringSlice()
		named = append(named, strings.Join(addr, ":"))
	}
	i := slices.IndexFunc(r.Servers, func(s *Server) bool { return s.Addr == named[0] })
	if i < 0 || len(slices.Compact(named)) > 1 {
		return nil
	}
	return r.Servers[i]
}

// Others returns the servers but one.
func (r *Redis) Others(but *Server) []*Server {
	return slices.DeleteFunc(slices.Clone(r.Servers), func(s *Server) bool { return s == but })
}

// AwaitFailover waits until a server other than old is the primary.
func (r *Redis) AwaitFailover(ctx context.Context, old *Server) error {
	return Until(ctx, func() bool { now := r.Primary(ctx); return now != nil && now != old })
}

// AwaitWhole returns the primary once it feeds both replicas, and every Sentinel
// knows of them and of the other Sentinels.
func (r *Redis) AwaitWhole(ctx context.Context) (primary *Server, err error) {
	unready := func(s *Server) bool {
		return !strings.Contains(s.admin.Info(ctx, "sentinel").Val(), "status=ok,address="+primary.Addr+",slaves=2,sentinels=3")
	}
	err = Until(ctx, func() bool {
		primary = r.Primary(ctx)
		return primary != nil && primary.feeds(ctx, 2) && !slices.ContainsFunc(r.Sentinels, unready)
	})
	return primary, err
}

func (s *Server) feeds(ctx context.Context, replicas int) bool {
	info := s.admin.Info(ctx, "replication").Val()
	return strings.Contains(info, "role:master") && strings.Count(info, "state=online") == replicas
}

// DropReplicas closes the primary's connections to its replicas.
func (s *Server) DropReplicas(ctx context.Context) error {
	return s.admin.ClientKillByFilter(ctx, "type", "replica").Err()
}

// CutGateways closes the gateways' connections. It returns how many of them had
// sent a commit, and were yet to be told that it was done or that it was safe.
func (s *Server) CutGateways(ctx context.Context) (unanswered int) {
	both := s.admin.TxPipeline()
	list := both.ClientList(ctx)
	both.ClientKillByFilter(ctx, "user", gatewayUser)
	if _, err := both.Exec(ctx); err != nil {
		return 0
	}
	for line := range strings.Lines(list.Val()) {
		has := func(field string) bool { return strings.Contains(line, " "+field) }
		if has("user="+gatewayUser) && (has("cmd=eval") && !has("obl=0 ") || has("cmd=wait") && has("flags=b")) {
			unanswered++
		}
	}
	return unanswered
}
