package redisstore

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/url"
	"os"
	"regexp"
	"strconv"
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
	errBadMinReplicas = errors.New("the Redis URL has a bad min_replicas; give the number of replicas that a commit must reach, such as 1")
	errCAWithoutTLS   = errors.New("the Redis URL has a ca_file but no TLS; start it with rediss://")
	errBadCA          = errors.New("the Redis URL's ca_file cannot be read or holds no certificate; give the path of a PEM file")
)

var validPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.:-]{1,64}$`) })

// server is what a URL points to.
type server struct {
	client      *redis.Client
	keys        keyspace
	name        string // for messages; holds no secret
	passwords   []string
	minReplicas int  // that a commit waits for, or followServer
	sentinel    bool // another server can become the primary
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
	own, err := takeOwnOptions(query, u.Scheme == "rediss")
	if err != nil {
		return server{}, err
	}
	u.RawQuery = query.Encode()
	if query.Has("master_name") {
		return connectSentinel(u.String(), own)
	}
	return connectDirect(u.String(), own)
}

// ownOptions are the parameters that go-redis does not know.
type ownOptions struct {
	prefix      string
	minReplicas int
	authorities *x509.CertPool // nil for the system's
}

// takeOwnOptions reads them, and removes them from query.
func takeOwnOptions(query url.Values, secure bool) (own ownOptions, err error) {
	take := func(name string) (string, bool) {
		defer query.Del(name)
		return query.Get(name), query.Has(name)
	}
	own = ownOptions{prefix: defaultPrefix, minReplicas: followServer}
	if prefix, ok := take("prefix"); ok {
		if own.prefix = prefix; !validPrefix().MatchString(prefix) {
			return own, errBadPrefix
		}
	}
	if count, ok := take("min_replicas"); ok {
		if own.minReplicas, err = strconv.Atoi(count); err != nil || own.minReplicas < 0 {
			return own, errBadMinReplicas
		}
	} else if query.Has("master_name") {
		own.minReplicas = 1
	}
	if path, ok := take("ca_file"); ok {
		if !secure {
			return own, errCAWithoutTLS
		}
		pem, err := os.ReadFile(path)
		if own.authorities = x509.NewCertPool(); err != nil || !own.authorities.AppendCertsFromPEM(pem) {
			return own, errBadCA
		}
	}
	return own, nil
}

func (o ownOptions) trust(config *tls.Config) {
	if config != nil {
		config.RootCAs = o.authorities
	}
}

func connectDirect(rawURL string, own ownOptions) (server, error) {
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
	own.trust(opt.TLSConfig)
	opt.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return server{
		client:      redis.NewClient(opt),
		keys:        newKeyspace(own.prefix, opt.DB),
		minReplicas: own.minReplicas,
		name:        "Redis at " + opt.Addr,
		passwords:   []string{opt.Password},
	}, nil
}

func connectSentinel(rawURL string, own ownOptions) (server, error) {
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
	own.trust(opt.TLSConfig)
	return server{
		client:      redis.NewFailoverClient(opt),
		sentinel:    true,
		keys:        newKeyspace(own.prefix, opt.DB),
		minReplicas: own.minReplicas,
		name:        "Redis " + opt.MasterName + " behind Sentinel at " + strings.Join(opt.SentinelAddrs, ", "),
		passwords:   []string{opt.Password, opt.SentinelPassword},
	}, nil
}
