package slack

import (
	"context"
	"sync"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/timers"
)

// listener is the state of one call to Listen or Receive.
type listener struct {
	bot  *Bot
	sink adapters.Sink
	ctx  context.Context // that call's; it also bounds the work that HTTP requests start

	mu      sync.Mutex
	stopped bool
	work    sync.WaitGroup
}

var noTransport = adapters.Finding{
	Level: adapters.LevelProblem,
	Text:  "Slack has no way to send replies and clicks",
	Fix:   "Set COORD_SLACK_APP_TOKEN for Socket Mode, or COORD_SLACK_SIGNING_SECRET for HTTP.",
}

// Receive implements [adapters.Platform].
func (b *Bot) Receive(ctx context.Context, sink adapters.Sink) (wait func()) {
	l := &listener{bot: b, sink: sink, ctx: ctx}
	b.listener.Store(l)
	return func() {
		<-ctx.Done()
		l.stop()
	}
}

// Listen implements [adapters.Platform]. Once it has returned, sink is not
// called again.
func (b *Bot) Listen(ctx context.Context, sink adapters.Sink) {
	l := &listener{bot: b, sink: sink, ctx: ctx}
	defer b.connections.Store(0)
	defer l.stop()

	switch {
	case b.cfg.AppToken != "":
		newSocket(l).run(ctx)
	case b.cfg.SigningSecret != "":
		newCatchUp(b, sink).run(ctx)
	default:
		sink.Down(noTransport)
		<-ctx.Done()
	}
}

// spawn runs f in a goroutine that stop waits for. It reports false, and does
// nothing, once stop has begun.
func (l *listener) spawn(f func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.stopped {
		l.work.Go(f)
	}
	return !l.stopped
}

func (l *listener) stop() {
	l.bot.listener.CompareAndSwap(l, nil)
	l.mu.Lock()
	l.stopped = true
	l.mu.Unlock()
	l.work.Wait()
	l.bot.web.http.CloseIdleConnections()
}

// apply gives a delivery its effect, and reports whether to acknowledge it.
func (l *listener) apply(d delivery) (receipt, bool) {
	ctx, cancel := context.WithTimeout(l.ctx, handleTimeout)
	defer cancel()
	r, err := d.handle(ctx)
	if err != nil && l.ctx.Err() == nil {
		l.bot.log.Warn("a Slack event was left unacknowledged", "channel", d.channel, "error", err)
	}
	return r, err == nil
}

// followUp starts what had to wait for the acknowledgement.
func (l *listener) followUp(r receipt) {
	if r.after != nil {
		l.spawn(func() { r.after(l.ctx) })
	}
}

// backoff is the pause before the next try: it doubles up to a few seconds, so
// that the end of a long outage is noticed soon.
type backoff struct{ last time.Duration }

// wait pauses for no less than atLeast, and reports false if ctx ended first.
func (b *backoff) wait(ctx context.Context, atLeast time.Duration) bool {
	b.last = min(max(2*b.last, 250*time.Millisecond), 5*time.Second)
	return timers.Sleep(ctx, max(b.last, atLeast))
}
