package approvals

import (
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

// maxReminders keeps a short interval from flooding a chat.
const maxReminders = 3

// Reminders is how a request's approvers are reminded of it.
type Reminders struct {
	Every time.Duration `json:"every"`
	Next  time.Time     `json:"next,omitzero"`
	Sent  int           `json:"sent,omitempty"`
}

// schedule sets the timers of a new request.
func (r *Request) schedule(tx *store.Tx) {
	if !r.ShowAt.IsZero() {
		r.wakeAt(tx, r.ShowAt)
	}
	for _, n := range r.Needs {
		if !n.Reserves.Empty() {
			r.wakeAt(tx, r.CreatedAt.Add(n.EscalateAfter))
		}
	}
	r.remindLater(tx)
	deadlines.Set(tx, r.ExpiresAt, string(r.ID))
}

func (r *Request) wakeAt(tx *store.Tx, at time.Time) {
	if at.Before(r.ExpiresAt) {
		deadlines.Set(tx, at, string(r.ID))
	}
}

// remindLater counts from now, so a gateway that was down sends no burst.
func (r *Request) remindLater(tx *store.Tx) {
	if r.Reminders.Next = (time.Time{}); r.Reminders.Every > 0 && r.Reminders.Sent < maxReminders {
		r.Reminders.Next = tx.Now().Add(r.Reminders.Every)
		r.wakeAt(tx, r.Reminders.Next)
	}
}

// escalated reports whether n's reserves have been let in.
func (r Request) escalated(n Need) bool {
	return !r.EscalatedAt.IsZero() && r.EscalatedAt.Sub(r.CreatedAt) >= n.EscalateAfter
}

// press does what has come due for a pending request before its deadline: it is
// shown, escalated, or its approvers are reminded. None of that decides it.
func (s *Service) press(tx *store.Tx, r Request) {
	due := func(at time.Time) bool { return !at.IsZero() && !tx.Now().Before(at) }
	changed := due(r.ShowAt)
	if changed {
		r.ShowAt = time.Time{}
	}
	before := r
	for _, n := range r.Needs {
		// Also for a need that is met, which it will not be if a voter is removed.
		if !n.Reserves.Empty() && !before.escalated(n) && due(r.CreatedAt.Add(n.EscalateAfter)) {
			r.Approvers, r.Escalated = r.Approvers.with(n.Reserves), r.Escalated.with(n.Reserves)
			r.EscalatedAt, changed = tx.Now(), true
		}
	}
	if due(r.Reminders.Next) {
		if !changed && r.ShowAt.IsZero() { // a card or an escalation is reminder enough
			r.Reminders.Sent++
		}
		r.remindLater(tx)
		changed = true
	}
	if changed {
		s.save(tx, r)
	}
}
