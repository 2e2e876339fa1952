package tui

import (
	"context"
	"errors"
	"net/http"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sync/errgroup"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	minRest    = 100 * time.Millisecond
	firstRetry = 250 * time.Millisecond
	lastRetry  = 4 * time.Second
)

// What follow sends, beside each new Snapshot.
type (
	skewMsg    time.Duration // how far the gateway's clock is ahead
	offlineMsg struct{}
	fatalMsg   struct{ err error }
)

// follow keeps the view up to date until ctx ends or the gateway refuses for good.
func follow(ctx context.Context, c *client.Client, send func(tea.Msg)) {
	for retry := firstRetry; ; retry = min(2*retry, lastRetry) {
		began := time.Now()
		err := followOnce(ctx, c, send)
		if refusal, ok := errors.AsType[*client.Error](err); ok && !errors.Is(err, client.ErrUnavailable) && refusal.Status != http.StatusTooManyRequests {
			send(fatalMsg{err})
			return
		}
		if time.Since(began) > lastRetry {
			retry = firstRetry
		}
		send(offlineMsg{})
		if !timers.Sleep(ctx, retry) {
			return
		}
	}
}

// followOnce reads a snapshot after each event of one stream. The stream's opening
// event is one of them, so nothing that happened while there was none is missed.
//
// Events that come during a reading, or the rest after it, share the next one. The
// rest grows with the time that the reading took, to spare a busy gateway.
func followOnce(ctx context.Context, c *client.Client, send func(tea.Msg)) error {
	stale := make(chan struct{}, 1)
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error {
		for event, err := range c.Events(ctx, "") {
			if err != nil {
				return err
			}
			if event.Type == "ready" {
				send(skewMsg(time.Until(event.At)))
			}
			select {
			case stale <- struct{}{}:
			default:
			}
		}
		return client.ErrUnavailable
	})
	both.Go(func() error {
		for {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-stale:
			}
			began := time.Now()
			snapshot, err := Load(ctx, c)
			if err != nil {
				return err
			}
			send(snapshot)
			if !timers.Sleep(ctx, min(max(minRest, 4*time.Since(began)), lastRetry)) {
				return ctx.Err()
			}
		}
	})
	return both.Wait()
}
