package api

import (
	"context"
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
}

// await reads until read reports that the wait is over, the time is up or the
// gateway is closing, and returns the last thing read.
func await[T any](ctx context.Context, s *server, w Waiting, keys []string, read func(*store.Tx) (value T, over bool, err error)) (value T, err error) {
	wait, err := parseDuration("wait", w.Wait)
	if err != nil {
		return value, err
	}
	watcher := s.Store.Watch(keys...)
	defer watcher.Stop()
	for deadline := time.Now().Add(min(wait, maxWait)); ; {
		var over bool
		err := s.Store.View(ctx, func(tx *store.Tx) (err error) {
			value, over, err = read(tx)
			return err
		})
		left := time.Until(deadline)
		if err != nil || over || left <= 0 {
			return value, err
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
