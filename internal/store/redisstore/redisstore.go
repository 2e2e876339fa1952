// Package redisstore keeps a store in Redis.
//
// A commit is as durable as the server makes it; [Backend.Warnings] reports
// settings that can lose one. With replicas, neither a commit nor a read
// returns before they have what it wrote or saw.
package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/coordigent/coordigent/internal/store"
)

// callTimeout bounds one call to the back end, resends included.
const callTimeout = 5 * time.Second

// Backend is a [store.Backend] on Redis.
type Backend struct {
	server
	replication

	log *slog.Logger

	// Writes go apart from reads, since go-redis leaves a server that has become
	// read-only only if the first command of a pipeline says so.
	reads, writes *shuttle

	origin  string        // names this Backend in commit ids and notices
	commits atomic.Uint64 // makes commit ids unique
	closing sync.RWMutex  // read-held by each commit under way

	first    *redis.PubSub // subscribed by Open, so that Watch misses nothing since
	life     context.Context
	end      context.CancelFunc
	watching sync.WaitGroup
}

var _ store.Backend = (*Backend)(nil)

// Open connects to the Redis at url, which is redis:// or rediss:// with the
// parameters of go-redis. A master_name parameter makes it a Sentinel URL, and
// prefix (default "coord") sets what the keys start with. min_replicas is how
// many replicas a commit waits for, and ca_file names the authorities that TLS
// trusts. ctx bounds only the opening.
func Open(ctx context.Context, url string, log *slog.Logger) (*Backend, error) {
	srv, err := connect(url)
	if err != nil {
		return nil, err
	}
	b := &Backend{server: srv, log: log, reads: newShuttle(srv.client), writes: newShuttle(srv.client), origin: rand.Text()}
	b.life, b.end = context.WithCancel(context.WithoutCancel(ctx))
	libraryLog.attach(b)
	if b.first, err = b.subscribe(ctx); err != nil {
		_ = b.Close()
		return nil, err
	}
	return b, nil
}

// Close implements [store.Backend]. It may be called more than once.
func (b *Backend) Close() error {
	b.closing.Lock()
	defer b.closing.Unlock()
	if b.life.Err() != nil {
		return nil
	}
	defer libraryLog.detach(b)
	b.end()
	b.watching.Wait()
	if b.first != nil {
		_ = b.first.Close() // closed already if Watch was called
	}
	return b.client.Close()
}

// call runs do within callTimeout and explains its failure.
func (b *Backend) call(ctx context.Context, do func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := do(bounded)
	switch {
	case err == nil, errors.Is(err, store.ErrNewerFormat):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return b.unavailable(err)
}

// checkFormat marks an empty store with this build's format and refuses a
// newer one. It reads before it writes, so that a full Redis still opens.
func (b *Backend) checkFormat(ctx context.Context) error {
	text, err := b.client.HGet(ctx, b.keys.meta, "format").Result()
	if errors.Is(err, redis.Nil) {
		if err := b.client.HSetNX(ctx, b.keys.meta, "format", store.Format).Err(); err != nil {
			return err
		}
		text, err = b.client.HGet(ctx, b.keys.meta, "format").Result()
	}
	if err != nil {
		return err
	}
	format, err := strconv.Atoi(text)
	switch {
	case err != nil:
		return errForeignData
	case format > store.Format:
		return b.newerFormat()
	}
	return nil
}

func (b *Backend) newerFormat() error {
	return fmt.Errorf("%w: %s holds a format above %d, the last this build reads; upgrade coord",
		store.ErrNewerFormat, b.name, store.Format)
}
