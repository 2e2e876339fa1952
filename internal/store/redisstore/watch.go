package redisstore

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// quietPeriod of silence earns a ping, and a second one a new connection.
	quietPeriod = 5 * time.Second

	firstPause = 20 * time.Millisecond
	maxPause   = 500 * time.Millisecond
)

// Watch implements [store.Backend].
func (b *Backend) Watch(changed func(names []string)) {
	b.watching.Go(func() {
		for sub := b.first; ; {
			err := b.listen(sub, changed)
			if b.life.Err() != nil {
				return
			}
			b.log.Warn("lost the connection to Redis; reconnecting", "error", b.unavailable(err))
			if sub = b.resubscribe(); sub == nil {
				return
			}
			b.log.Info("connected to Redis again")
			changed(nil)
		}
	})
}

// subscribe returns once notices flow and the store can be read. Redis accepts
// subscribers while it is still loading, too early to wake anyone.
func (b *Backend) subscribe(ctx context.Context) (*redis.PubSub, error) {
	sub := b.client.Subscribe(ctx)
	err := b.call(ctx, func(ctx context.Context) error {
		if err := sub.Subscribe(ctx, b.keys.channel); err != nil {
			return err
		}
		if _, err := sub.ReceiveTimeout(ctx, stepTimeout); err != nil {
			return err
		}
		return b.checkFormat(ctx)
	})
	if err != nil {
		_ = sub.Close()
		return nil, err
	}
	return sub, nil
}

// resubscribe tries until it succeeds, or returns nil once b is closed.
func (b *Backend) resubscribe() *redis.PubSub {
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		select {
		case <-b.life.Done():
			return nil
		case <-time.After(pause):
		}
		if sub, err := b.subscribe(b.life); err == nil {
			return sub
		}
	}
}

// listen passes on the notices of other processes until sub fails or b is
// closed, and closes sub.
func (b *Backend) listen(sub *redis.PubSub, changed func(names []string)) error {
	defer sub.Close()
	defer context.AfterFunc(b.life, func() { _ = sub.Close() })()

	for pinged := false; ; {
		reply, err := sub.ReceiveTimeout(b.life, quietPeriod)
		if pinged = errors.Is(err, os.ErrDeadlineExceeded) && !pinged; pinged {
			err = sub.Ping(b.life)
		}
		if err != nil {
			return err
		}
		switch reply := reply.(type) {
		case *redis.Subscription: // go-redis reconnected by itself
			changed(nil)
		case *redis.Message:
			if origin, names, _ := strings.Cut(reply.Payload, "\x00"); origin != b.origin {
				changed(strings.Split(names, "\x00"))
			}
		}
	}
}
