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
	// been read, counted from the deadline or from the gateway's start.
	maxHold     = 30 * time.Second
	holdRecheck = 250 * time.Millisecond
)

// HoldExpiryWhile has a request's expiry wait, briefly, for as long as unread
// reports that an answer to it may have been given and not yet read. An answer
// given after the deadline is refused all the same.
func (s *Service) HoldExpiryWhile(unread func(*store.Tx, Request) bool) {
	s.mayHold = append(s.mayHold, unread)
}

// RunDeadlines expires requests and lapses grants, until ctx ends.
func (s *Service) RunDeadlines(ctx context.Context, st *store.Store, log *slog.Logger) {
	deadlines.Run(ctx, st, log, func(tx *store.Tx, id string) {
		r, _ := requests.Get(tx, ID(id))
		switch {
		case r.Status == Pending && s.held(tx, r):
			deadlines.Set(tx, tx.Now().Add(holdRecheck), id)
		case r.Status == Pending:
			s.end(tx, r, Expired, Outcome{})
		case r.Status == Approved && tx.Now().Before(r.Grant.LapsesAt):
			deadlines.Set(tx, r.Grant.LapsesAt, id)
		case r.Grant.open():
			s.void(tx, r, lapsed)
		case r.OwnAgent:
			s.relay.End(tx, r.AgentID()) // a job that spent its grant and never reported
		}
	})
}

func (s *Service) held(tx *store.Tx, r Request) bool {
	if tx.Now().Sub(r.ExpiresAt) >= maxHold && tx.Now().Sub(s.started) >= maxHold {
		return false
	}
	return slices.ContainsFunc(s.mayHold, func(unread func(*store.Tx, Request) bool) bool { return unread(tx, r) })
}
