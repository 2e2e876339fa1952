package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/timers"
)

const maxToast = 200

// timing is how long the listener waits for things.
type timing struct {
	poll        time.Duration // one long poll
	idle        time.Duration // the least time between two polls that bring nothing
	retry       time.Duration // after a first failure; it doubles
	maxRetry    time.Duration
	conflict    time.Duration // after another program took the bot's updates
	calm        time.Duration // without a conflict, before the bot counts as live again
	refused     time.Duration // after a refusal that only a person can mend
	webhookLook time.Duration // between two looks at a healthy webhook
}

var defaultTiming = timing{
	poll:        50 * time.Second,
	idle:        250 * time.Millisecond,
	retry:       100 * time.Millisecond,
	maxRetry:    2 * time.Second,
	conflict:    3 * time.Second,
	calm:        30 * time.Second,
	refused:     time.Minute,
	webhookLook: 5 * time.Second,
}

// listener is one run of Listen or Receive.
type listener struct {
	*Bot
	sink  adapters.Sink
	ctx   context.Context // that run's; it bounds work that outlives a webhook request
	tasks sync.WaitGroup
	menu  sync.Once

	// Only Listen's own goroutine uses these.
	live    bool
	problem adapters.Finding // the last one reported since it was live
	delay   time.Duration    // the last back-off
}

// Listen implements [adapters.Platform]. It returns once nothing that it
// started is still running.
func (b *Bot) Listen(ctx context.Context, sink adapters.Sink) {
	l := &listener{Bot: b, sink: sink, ctx: ctx}
	if b.config.WebhookSecret == "" {
		l.poll(ctx)
	} else {
		l.keepWebhook(ctx)
	}
	l.finish()
}

// Receive implements [adapters.Platform].
func (b *Bot) Receive(ctx context.Context, sink adapters.Sink) (wait func()) {
	l := &listener{Bot: b, sink: sink, ctx: ctx}
	b.setListener(l)
	return func() {
		<-ctx.Done()
		b.setListener(nil)
		l.finish()
	}
}

func (l *listener) finish() {
	l.tasks.Wait()
	l.api.client.CloseIdleConnections()
}

func (b *Bot) setListener(l *listener) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listener = l
}

// deliver gives one update to the sink. An error means that it must come again;
// one that cannot be read never will be, and is let go.
func (l *listener) deliver(ctx context.Context, raw []byte) error {
	var u update
	if err := json.Unmarshal(raw, &u); err != nil {
		l.log.Warn("skipping an update that cannot be read", "update", u.ID, "cause", err)
		return nil
	}
	var me user
	var err error
	if u.needsUsername() {
		if me, err = l.identity(ctx); err != nil {
			return err
		}
	}
	var answer adapters.Content
	if event, ok := u.event(l.id, me.Username); ok {
		if answer, err = l.sink.Handle(ctx, event); err != nil {
			return fmt.Errorf("a Telegram update could not be stored: %w", err)
		}
	}
	if u.Callback != nil {
		l.tasks.Go(func() { l.answerTap(u.Callback.ID, answer.Text.String()) })
	}
	return nil
}

// answerTap stops the button's spinner. The tap has had its effect either way.
func (l *listener) answerTap(query, text string) {
	params := struct {
		Query string `json:"callback_query_id"`
		Text  string `json:"text,omitempty"`
	}{query, richtext.Cut(text, maxToast)}
	err := l.api.call(l.ctx, request{method: "answerCallbackQuery", params: params}, nil)
	if err != nil && l.ctx.Err() == nil && !refusalOf(err).says(http.StatusBadRequest, "query is too old") {
		l.log.Warn("a tap was handled but could not be answered", "cause", err)
	}
}

func (l *listener) setLive() {
	if l.live {
		return
	}
	l.live, l.problem = true, adapters.Finding{}
	l.log.Info("receiving updates")
	l.sink.Live()
	l.menu.Do(func() { l.tasks.Go(func() { l.setMenu(l.ctx) }) })
}

// setDown reports a problem once, however long it lasts.
func (l *listener) setDown(text, fix string) {
	problem := adapters.Finding{Level: adapters.LevelProblem, Text: text, Fix: fix}
	// The text of a network error changes with every port number; its fix does not.
	if l.ctx.Err() != nil || problem.Fix == l.problem.Fix {
		return
	}
	l.live, l.problem = false, problem
	l.log.Warn("not receiving updates", "cause", text, "fix", fix)
	l.sink.Down(problem)
}

// rideOut reports a failure, and waits for as long as its kind deserves.
func (l *listener) rideOut(ctx context.Context, err error) {
	failure := classify(err)
	switch r := refusalOf(err); {
	case r.method == "":
		failure.Fix = "check the gateway's store; Telegram keeps the update, and it is tried again"
	case r.method == "setWebhook" && failure.Kind == adapters.Rejected:
		failure.Fix = fixWebhook
	}
	l.setDown(failure.Cause, cmp.Or(failure.Fix, fixNetwork))
	if refusalOf(err).code == http.StatusUnauthorized || failure.Fix == fixWebhook {
		timers.Sleep(ctx, l.timing.refused)
		return
	}
	timers.Sleep(ctx, max(l.backOff(), failure.RetryAfter))
}

func (l *listener) backOff() time.Duration {
	l.delay = min(max(2*l.delay, l.timing.retry), l.timing.maxRetry)
	return l.delay
}
