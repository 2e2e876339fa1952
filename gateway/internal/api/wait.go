package api

import (
	"context"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

const (
	maxWait = 10 * time.Minute
	// recheck is the slow timer behind a watch, in case a hint was missed.
	recheck = 15 * time.Second
)

// Waiting is the part of a request that asks for a long poll.
type Waiting struct {
	Wait string `query:"wait" example:"30s" doc:"How long to hold the answer back for a change; at most 10m"`

	uncounted bool // against the token's limit
}

// await reads until read reports that the wait is over, the time is up or the
// gateway is closing, and returns the last thing read. It fails as soon as the
// caller's token ends. Only a call that has to wait counts as a waiter, so an outcome
// can always be read.
func await[T any](ctx context.Context, s *server, w Waiting, keys []string, read func(*store.Tx) (value T, over bool, err error)) (value T, err error) {
	wait, err := parseDuration("wait", w.Wait)
	if err != nil {
		return value, err
	}
	caller := callOf(ctx).caller
	keys = slices.Concat(keys, caller.WatchKeys())
	watcher := s.Store.Watch(keys...)
	defer watcher.Stop()
	var leave func()
	defer func() {
		if leave != nil {
			leave()
		}
	}()
	for deadline := time.Now().Add(min(wait, maxWait)); ; {
		var over bool
		err := s.Store.View(ctx, func(tx *store.Tx) (err error) {
			if wait > 0 {
				tx.Prefetch(keys...)
				if err := caller.Recheck(tx); err != nil {
					return err
				}
			}
			value, over, err = read(tx)
			return err
		})
		left := time.Until(deadline)
		if err != nil || over || left <= 0 {
			return value, err
		}
		if leave == nil && !w.uncounted {
			if leave, err = s.waiters.enter(caller.Token, s.MaxWaiters); err != nil {
				return value, err
			}
		}
		select {
		case <-watcher.C:
		case <-time.After(min(left, recheck)):
		case <-s.Closing:
			return value, nil
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}
