package slack

import (
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/timers"
)

// readTries is how often a passing failure is tried before a thread is left
// for the next round.
const readTries = 3

// catchUp reads the open threads for messages whose events never came. Only
// one run may be under way at a time.
type catchUp struct {
	bot  *Bot
	sink adapters.Sink
	// budget stays under Slack's 50 reads a minute, leaving some for look-ups.
	budget *rate.Limiter
	// notBefore is the end of the latest Retry-After, by method.
	notBefore map[string]time.Time
	// handled is the newest message read and handled in each stretch. Live
	// events do not move it: one may arrive after another was missed.
	handled map[stretch]adapters.MessageID
}

// stretch is the part of a thread that comes after a message.
type stretch struct {
	chat        string
	root, after adapters.MessageID
}

func stretchOf(t adapters.OpenThread) stretch {
	s := stretch{chat: t.Chat, root: t.Root, after: t.After}
	if t.Since.Unix() > 0 {
		if since := adapters.MessageID(tsOf(t.Since.Add(-time.Microsecond))); s.after.Before(since) {
			s.after = since
		}
	}
	return s
}

func newCatchUp(b *Bot, sink adapters.Sink) *catchUp {
	return &catchUp{
		bot: b, sink: sink,
		budget:    rate.NewLimiter(rate.Every(time.Minute/40), 30),
		notBefore: map[string]time.Time{},
		handled:   map[stretch]adapters.MessageID{},
	}
}

// run makes a round now and then at intervals, until ctx ends. It tells the
// sink Live after a full round, and Down when the bot token gets no answer.
func (c *catchUp) run(ctx context.Context) {
	var retry backoff
	for live := false; ; {
		var err error
		self, failure := c.bot.authenticate(ctx)
		if failure == nil {
			err = c.round(ctx, self.userID)
		}
		switch {
		case ctx.Err() != nil:
			return
		case failure != nil:
			live = false
			c.sink.Down(problem(failure))
			retry.wait(ctx, failure.RetryAfter)
		case err != nil:
			c.bot.log.Warn("catching up on Slack failed, and will be tried again", "error", err)
			retry.wait(ctx, 0)
		default:
			if !live {
				c.sink.Live()
			}
			live, retry = true, backoff{}
			timers.Sleep(ctx, c.bot.catchUpEvery)
		}
	}
}

// round reads every open thread. It fails only if the sink does.
func (c *catchUp) round(ctx context.Context, self string) error {
	threads, err := c.sink.OpenThreads(ctx)
	if err != nil {
		return err
	}
	var open []stretch
	for _, t := range threads {
		if s := stretchOf(t); !slices.Contains(open, s) {
			open = append(open, s)
		}
	}
	maps.DeleteFunc(c.handled, func(s stretch, _ adapters.MessageID) bool { return !slices.Contains(open, s) })

	var retry backoff
	for try := 1; len(open) > 0 && ctx.Err() == nil; try++ {
		var again []stretch
		for _, s := range open {
			missed, failure := c.read(ctx, s)
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case failure == nil:
				if failed := c.replay(ctx, self, s, missed); failed != nil {
					err = failed
				}
			case mayPass(failure) && try < readTries:
				again = append(again, s)
			case failure.Kind != adapters.Gone:
				c.bot.log.Warn("a Slack thread could not be read for missed replies", "chat", s.chat, "thread", s.root, "error", failure, "fix", failure.Fix)
			}
		}
		if open = again; len(open) > 0 {
			retry.wait(ctx, 0)
		}
	}
	return err
}

// read returns the messages of s that are new to it, oldest first. It returns
// all or none, since history gives the newest page first.
func (c *catchUp) read(ctx context.Context, s stretch) ([]message, *adapters.Failure) {
	channel, failure := c.bot.channelOf(ctx, s.chat)
	if failure != nil {
		return nil, failure
	}
	after, ok := c.handled[s]
	if !ok {
		after = s.after
	}
	var missed []message
	for q := (query{channel: channel, root: string(s.root), oldest: string(after), limit: pageSize}); ; {
		p, failure := c.fetch(ctx, q)
		if failure != nil {
			return nil, failure
		}
		for _, m := range p.Messages {
			// A thread's root comes whatever oldest says.
			if m.TS != q.root && after.Before(adapters.MessageID(m.TS)) {
				m.Channel = channel
				missed = append(missed, m)
			}
		}
		if q.cursor = p.ResponseMetadata.Cursor; q.cursor == "" {
			break
		}
	}
	slices.SortFunc(missed, func(a, b message) int { return timeOf(a.TS).Compare(timeOf(b.TS)) })
	return missed, nil
}

// fetch reads one page within the rate limits. It waits out a Retry-After
// without losing its place, as some apps get only a page a minute.
func (c *catchUp) fetch(ctx context.Context, q query) (page, *adapters.Failure) {
	for try := 1; ; try++ {
		timers.Sleep(ctx, time.Until(c.notBefore[q.method()]))
		if err := c.budget.Wait(ctx); err != nil {
			return page{}, c.bot.failure(q.method(), err)
		}
		p, err := c.bot.web.fetch(ctx, q)
		if err == nil {
			return p, nil
		}
		failure := c.bot.failure(q.method(), err)
		c.notBefore[q.method()] = time.Now().Add(failure.RetryAfter)
		if failure.Kind != adapters.RateLimited || try == readTries {
			return page{}, failure
		}
	}
}

// replay stops at the first failure, so that no message overtakes another.
func (c *catchUp) replay(ctx context.Context, self string, s stretch, missed []message) error {
	for _, m := range missed {
		if event, ok := c.bot.messageEvent(ctx, self, m); ok {
			if _, err := c.sink.Handle(ctx, event); err != nil {
				return err
			}
		}
		c.handled[s] = adapters.MessageID(m.TS)
	}
	return nil
}
