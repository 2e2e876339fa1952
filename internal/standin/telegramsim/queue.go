package telegramsim

import (
	"net/http"
	"slices"
	"time"
)

const (
	updateLife = 24 * time.Hour
	tapLife    = 150 * time.Second
	maxPoll    = 50 // seconds
	maxBatch   = 100
)

// pending is an update that the bot has not confirmed.
type pending struct {
	update
	expires time.Time
	repeat  bool // from Redeliver and not yet handed over, so no offset confirms it

	sending bool // by webhook, as are the next two
	due     time.Time
	delay   time.Duration
}

// kind is the update's name in allowed_updates.
func (u update) kind() string {
	switch {
	case u.Message != nil:
		return "message"
	case u.Edited != nil:
		return "edited_message"
	case u.Callback != nil:
		return "callback_query"
	}
	return "my_chat_member"
}

func (u update) life() time.Duration {
	if u.Callback != nil {
		return tapLife
	}
	return updateLife
}

// enqueue returns nil for a kind of update that the bot has not asked for.
func (s *Server) enqueue(u update) *pending {
	b := s.bot
	if len(b.allowed) > 0 && !slices.Contains(b.allowed, u.kind()) {
		return nil
	}
	u.ID = b.nextID
	b.nextID++
	p := &pending{update: u, expires: time.Now().Add(u.life())}
	b.queue = append(b.queue, p)
	s.signal()
	return p
}

// waiting returns the queue, less what has expired.
func (b *bot) waiting() []*pending {
	now := time.Now()
	b.queue = slices.DeleteFunc(b.queue, func(p *pending) bool { return !now.Before(p.expires) })
	return b.queue
}

// Redeliver implements [standin.Server]. The update keeps its id, and comes
// even if it was confirmed.
func (s *Server) Redeliver() {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.bot
	if b.last == nil {
		return
	}
	at := slices.IndexFunc(b.queue, func(p *pending) bool { return p.ID > b.last.ID })
	if at < 0 {
		at = len(b.queue)
	}
	b.queue = slices.Insert(b.queue, at, &pending{update: b.last.update, expires: time.Now().Add(b.last.life()), repeat: true})
	s.signal()
}

// Age implements [standin.Server].
func (s *Server) Age(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.bot.queue {
		p.expires = p.expires.Add(-d)
	}
	for _, t := range s.bot.taps {
		t.at = t.at.Add(-d)
	}
	s.signal()
}

// Unacknowledged implements [standin.Server].
func (s *Server) Unacknowledged() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.bot.waiting())
}

// RestartUpdateIDs acts out an idle week: updates still waiting expire, and the
// next has a much lower id.
func (s *Server) RestartUpdateIDs() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bot.queue, s.bot.last = nil, nil
	s.bot.nextID = s.bot.nextID/2 + 1
}

func (s *Server) getUpdates(c *call) (any, *refusal) {
	b := s.bot
	if b.webhook.url != "" {
		return nil, conflict("can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first")
	}
	if !c.decode("allowed_updates", &b.allowed) {
		return nil, invalid("can't parse allowed_updates")
	}
	b.confirm(c.number("offset"))
	b.polls++
	poll := b.polls
	s.signal()

	timeout := time.After(time.Duration(min(c.number("timeout"), maxPoll)) * time.Second)
	for over := false; !over && len(b.waiting()) == 0; {
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-c.ctx.Done():
		case <-timeout:
			over = true
		}
		s.mu.Lock()
		switch {
		case s.down, c.ctx.Err() != nil:
			return nil, errHangUp
		case s.bot != b:
			return nil, errUnauthorized
		case b.webhook.url != "":
			return nil, conflict("terminated by setWebhook request")
		case b.polls != poll:
			return nil, conflict("terminated by other getUpdates request; make sure that only one bot instance is running")
		}
	}
	return b.batch(c.number("limit")), nil
}

// confirm forgets the updates below offset or, if that is negative, all but the
// last few. An offset far ahead is ignored.
func (b *bot) confirm(offset int64) {
	switch {
	case offset < 0:
		b.queue = b.queue[max(0, int64(len(b.queue))+offset):]
	case offset <= b.nextID+10:
		b.queue = slices.DeleteFunc(b.queue, func(p *pending) bool { return p.ID < offset && !p.repeat })
	}
}

func (b *bot) batch(limit int64) []update {
	if limit < 1 || limit > maxBatch {
		limit = maxBatch
	}
	batch := []update{}
	for _, p := range b.queue[:min(int64(len(b.queue)), limit)] {
		p.repeat = false
		batch = append(batch, p.update)
	}
	return batch
}

func conflict(why string) *refusal {
	return &refusal{Code: http.StatusConflict, Description: "Conflict: " + why}
}
