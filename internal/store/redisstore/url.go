package redisstore

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Defaults for what a URL leaves unset.
const (
	defaultPrefix = "coord"
	// stepTimeout leaves room within callTimeout to try a second connection.
	stepTimeout = 2 * time.Second
	// protocol 2 spares each command a look for push messages.
	protocol = 2
)

// A parser's own error may quote any part of the URL, and so the password;
// these stand in for it.
var (
	errBadURL = errors.New("the Redis URL is not valid; write COORD_REDIS_URL as redis://[[USER]:PASSWORD@]HOST[:PORT][/DB] " +
		"or rediss://…, with the password percent-encoded")
	errBadOptions = errors.New("the Redis URL has an unknown parameter, or a bad value or database number; " +
		"correct what follows the host in COORD_REDIS_URL, and percent-encode the password")
	errBadPrefix = errors.New("the Redis URL has a bad prefix; use 1 to 64 letters, digits and . _ : -")
	errReplicas  = errors.New("the Redis URL asks to read from replicas, which can be stale; " +
		"remove replica_only, route_randomly and route_by_latency")
)

var validPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.:-]{1,64}$`) })

// server is what a URL points to.
type server struct {
	client    *redis.Client
	keys      keyspace
	name      string // for messages; holds no secret
	passwords []string
}

// connect makes a client for rawURL, which dials when first used.
func connect(rawURL string) (server, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Scheme != "redis" && u.Scheme != "rediss" || u.Host == "" || u.Fragment != "" {
		return server{}, errBadURL
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return server{}, errBadOptions
	}
	prefix := defaultPrefix
	if query.Has("prefix") {
		prefix = query.Get("prefix")
	}
	if !validPrefix().MatchString(prefix) {
		return server{}, errBadPrefix
	}
	query.Del("prefix")
	u.RawQuery = query.Encode()
	if query.Has("master_name") {
		return connectSentinel(u.String(), prefix)
	}
	return connectDirect(u.String(), prefix)
}

func connectDirect(rawURL, prefix string) (server, error) {
	opt, err := redis.ParseURL(rawURL)
	if err != nil {
		return server{}, errBadOptions
	}
	opt.Protocol = cmp.Or(opt.Protocol, protocol)
	opt.DialTimeout = cmp.Or(opt.DialTimeout, stepTimeout)
	opt.ReadTimeout = cmp.Or(opt.ReadTimeout, stepTimeout)
	opt.DialerRetries = cmp.Or(opt.DialerRetries, 1) // the command itself is retried
	opt.PipelinePoolSize = cmp.Or(opt.PipelinePoolSize, -1)
	opt.ContextTimeoutEnabled = true
	opt.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return server{
		client:    redis.NewClient(opt),
		keys:      newKeyspace(prefix, opt.DB),
		name:      "Redis at " + opt.Addr,
		passwords: []string{opt.Password},
	}, nil
}

func connectSentinel(rawURL, prefix string) (server, error) {
	opt, err := redis.ParseFailoverURL(rawURL)
	if err != nil || opt.MasterName == "" {
		return server{}, errBadOptions
	}
	if opt.ReplicaOnly || opt.RouteRandomly || opt.RouteByLatency {
		return server{}, errReplicas
	}
	opt.Protocol = cmp.Or(opt.Protocol, protocol)
	opt.DialTimeout = cmp.Or(opt.DialTimeout, stepTimeout)
	opt.ReadTimeout = cmp.Or(opt.ReadTimeout, stepTimeout)
	opt.DialerRetries = cmp.Or(opt.DialerRetries, 1)
	opt.PipelinePoolSize = cmp.Or(opt.PipelinePoolSize, -1)
	opt.ContextTimeoutEnabled = true
	return server{
		client:    redis.NewFailoverClient(opt),
		keys:      newKeyspace(prefix, opt.DB),
		name:      "Redis " + opt.MasterName + " behind Sentinel at " + strings.Join(opt.SentinelAddrs, ", "),
		passwords: []string{opt.Password, opt.SentinelPassword},
	}, nil
}
