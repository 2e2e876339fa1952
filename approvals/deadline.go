package approvals

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	deadlines = timers.Queue("approval-deadline")

	// maxHold bounds the wait for answers that were given in time but have not
	// been read, counted from when this process found the deadline passed.
	maxHold     = 30 * time.Second
	holdRecheck = 250 * time.Millisecond
	// stall is how late a deadline must be found to show that the machine slept,
	// the store was away, or no gateway led. The chats may not know yet that they
	// missed anything.
	stall = 5 * time.Second
)

// HoldExpiryWhile has a request's expiry wait, briefly, for as long as unread
// reports that an answer to it may have been given and not yet read. An answer
// given after the deadline is refused all the same.
func (s *Service) HoldExpiryWhile(unread func(*store.Tx, Request) bool) {
	s.mayHold = append(s.mayHold, unread)
}

// RunDeadlines shows, reminds of, escalates and expires pending requests, and ends
// grants and allowances, until ctx ends. A hold that an earlier call began starts afresh.
func (s *Service) RunDeadlines(ctx context.Context, st *store.Store, log *slog.Logger) {
	since := time.Now()
	deadlines.Run(ctx, st, log, func(tx *store.Tx, id string) {
		r, _ := requests.Get(tx, ID(id))
		if r.Allowance.Open() && !tx.Now().Before(r.Allowance.Until) {
			r.Allowance.Ended = "has run out"
			r = s.save(tx, r)
		}
		switch {
		case r.Status == Pending && tx.Now().Before(r.ExpiresAt):
			s.press(tx, r)
		case r.Status == Pending:
			s.expire(tx, r, since)
		case r.Status == Approved && tx.Now().Before(r.Grant.LapsesAt):
			deadlines.Set(tx, r.Grant.LapsesAt, id)
		case r.Grant.Open():
			s.void(tx, r, lapsed)
		case r.OwnAgent:
			s.relay.End(tx, r.AgentID()) // a job that spent its grant and never reported
		}
	})
}

// expire ends a request whose deadline has passed, unless an answer that was
// given in time may still be on its way.
func (s *Service) expire(tx *store.Tx, r Request, since time.Time) {
	first := r.OverdueAt.Before(since)
	if first {
		r.OverdueAt = tx.Now()
	}
	stalled := s.started.Before(r.ExpiresAt) && r.OverdueAt.Sub(r.ExpiresAt) > stall
	unread := slices.ContainsFunc(s.mayHold, func(unread func(*store.Tx, Request) bool) bool { return unread(tx, r) })
	if !stalled && !unread || tx.Now().Sub(r.OverdueAt) >= maxHold {
		s.end(tx, r, Expired, Outcome{})
		return
	}
	if first {
		requests.Put(tx, r.ID, r) // nothing that anyone watches has changed
	}
	deadlines.Set(tx, tx.Now().Add(holdRecheck), string(r.ID))
}
