package redisstore

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/coordigent/coordigent/internal/store"
)

var errForeignData = errors.New("a key holds data that is not a gateway's")

const (
	fixFull     = "raise maxmemory in Redis, or free some of its memory"
	fixReplicas = "bring a Redis replica back or, to serve without one, restart with min_replicas=0 in COORD_REDIS_URL"
)

// unavailable names the cause of a failure and its fix. The cause is kept as
// text, so that a time-out of ours is not taken for the caller's.
func (s server) unavailable(err error) error {
	return fmt.Errorf("%w: %s: %s; %s", store.ErrUnavailable, s.name, s.redact(err.Error()), fixFor(err))
}

// fixFor looks for error codes anywhere in the text, since Redis before 7
// buries those of a script in the middle of its own message.
func fixFor(err error) string {
	says := func(code string) bool { return strings.Contains(err.Error(), code) }
	var certificate *tls.CertificateVerificationError
	switch {
	case redis.IsAuthError(err), says("WRONGPASS"), says("NOAUTH"):
		return "correct the user and password in COORD_REDIS_URL"
	case errors.Is(err, errUnconfirmed):
		return fixReplicas
	case says("NOREPLICAS"):
		return "bring a Redis replica back, or lower min-replicas-to-write in Redis"
	case says("NOPERM"):
		return "allow this Redis user all commands on the keys and channels under the prefix"
	case says("OOM "):
		return fixFull
	case says("MISCONF"):
		return "check the disk that Redis writes to"
	case says("READONLY"):
		return "point COORD_REDIS_URL at the primary, not a replica"
	case says("LOADING"):
		return "wait until Redis has loaded its data"
	case says("MOVED "), says("CLUSTERDOWN"):
		return "use a single Redis or Sentinel, as Redis Cluster is not supported"
	case says("WRONGTYPE"), errors.Is(err, errForeignData):
		return "set another prefix or database in COORD_REDIS_URL"
	case errors.As(err, &certificate):
		return "use the host name on its certificate, and name its authority with ca_file in COORD_REDIS_URL"
	}
	return "check that Redis is running and that COORD_REDIS_URL is right"
}

// redact hides passwords, since Redis quotes the arguments of a command that
// it does not know.
func (s server) redact(text string) string {
	for _, password := range s.passwords {
		if password != "" {
			text = strings.ReplaceAll(text, password, "***")
		}
	}
	return text
}

// libraryLog takes the place of go-redis's logger, which is one for the whole
// process and writes plain lines to stderr.
var libraryLog logBridge

// logBridge logs through the Backend opened last. It uses the debug level
// because whatever matters also comes back as an error.
type logBridge struct {
	install sync.Once
	backend atomic.Pointer[Backend]
}

func (l *logBridge) attach(b *Backend) {
	l.install.Do(func() { redis.SetLogger(l) })
	l.backend.Store(b)
}

func (l *logBridge) detach(b *Backend) { l.backend.CompareAndSwap(b, nil) }

func (l *logBridge) Printf(ctx context.Context, format string, args ...any) {
	if b := l.backend.Load(); b != nil {
		b.log.DebugContext(ctx, "redis client", "detail", b.redact(fmt.Sprintf(format, args...)))
	}
}
