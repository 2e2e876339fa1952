package timers

import (
	"context"
	"time"
)

// Sleep waits for d, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool { return Await(ctx, nil, d) }

// Await is Sleep that a signal cuts short.
func Await(ctx context.Context, signal <-chan struct{}, d time.Duration) bool {
	if d > 0 {
		select {
		case <-ctx.Done():
		case <-signal:
		case <-time.After(d):
		}
	}
	return ctx.Err() == nil
}
