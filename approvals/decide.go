package approvals

import (
	"cmp"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// CodeEnded is the code of the refusal that a request which has ended gives.
const CodeEnded = "already_ended"

// Decision is a person's answer.
type Decision struct {
	Approve bool
	// ForSession lets the agent repeat an approved tool call for AllowanceLife.
	ForSession bool
	Note       string
	// At is when they gave it, if that was before it arrived.
	At time.Time
}

func (d Decision) status() Status {
	if d.Approve {
		return Approved
	}
	return Denied
}

// MayDecide refuses a caller who could not decide r by an answer given at the
// stated time, or now if that is zero. A refusal is audited.
func (s *Service) MayDecide(tx *store.Tx, caller people.Caller, r Request, at time.Time) error {
	return refused(tx, caller, r, "decision", s.mayDecide(tx, caller, r, at))
}

func (s *Service) mayDecide(tx *store.Tx, caller people.Caller, r Request, at time.Time) error {
	if err := s.config.DecideFrom.Allow(caller, "decide a request"); err != nil {
		return err
	}
	// Read again inside the commit: a person removed a moment ago has no say.
	if _, known := people.Get(tx, caller.Person.ID); !known || !r.Approvers.Include(caller.Person.ID) && !r.barsOwner(caller.Person.ID) {
		return fault.New(fault.Forbidden, "not_approver", "request %s is for %s to decide, not %s; nothing was decided", r.ID, r.Approvers, caller.Person.Name)
	}
	if at.IsZero() || at.After(tx.Now()) {
		at = tx.Now()
	}
	if r.Status != Pending || !at.Before(r.ExpiresAt) {
		return r.ended()
	}
	return nil
}

func (r Request) ended() error {
	return fault.New(fault.Conflict, CodeEnded, "request %s has ended. %s", r.ID, r.Ending())
}

// Decide records a person's answer. Any denial ends the request; an approval is a
// vote, and leaves it pending until all its needs are met. The outcome is sent to the agent.
func (s *Service) Decide(tx *store.Tx, caller people.Caller, id ID, d Decision) (Request, error) {
	r, ok := Load(tx, id)
	if !ok {
		return Request{}, cmp.Or(s.config.DecideFrom.Allow(caller, "decide a request"), notFound(id))
	}
	if err := s.MayDecide(tx, caller, r, d.At); err != nil {
		return Request{}, err
	}
	if err := checkLength("note", d.Note, maxProse); err != nil {
		return Request{}, err
	}
	vote := Vote{By: caller.Person.Ref(), Via: caller.Via, At: tx.Now(), Note: strings.TrimSpace(d.Note)}
	switch {
	case !d.Approve:
		return s.end(tx, r, Denied, Outcome{By: vote.By, Via: vote.Via, Note: vote.Note}), nil
	case r.barsOwner(vote.By.ID):
		return Request{}, refused(tx, caller, r, "decision", fault.New(fault.Forbidden, "owner_excluded",
			"request %s is from your own agent, so you can deny it but not approve it; that is for %s", r.ID, r.AskedOf()))
	case r.Call.Question && vote.Note == "":
		return Request{}, fault.New(fault.Invalid, "answer_required", "request %s is a question; reply to its card with the answer, or give that as the note", r.ID)
	case d.ForSession && r.Joint():
		return Request{}, fault.New(fault.Invalid, "not_repeatable", "request %s needs %s each time, so it can be approved only once", r.ID, r.AskedOf())
	case d.ForSession && !r.Repeatable():
		return Request{}, fault.New(fault.Invalid, "not_repeatable", "request %s is not a coding agent's tool call, so it can be approved only once", r.ID)
	}
	r, counted := r.recounted(tx).withVote(vote)
	switch {
	case !counted:
		return r, nil
	case !r.agreed():
		return s.save(tx, r), nil
	case d.ForSession:
		r.Allowance.Until = tx.Now().Add(AllowanceLife)
		deadlines.Set(tx, r.Allowance.Until, string(r.ID))
	}
	if r.Action.Text != "" {
		r.Grant.LapsesAt = r.ExpiresAt
		if least := tx.Now().Add(minGrantLife); least.After(r.ExpiresAt) {
			r.Grant.LapsesAt = least
		}
	}
	return s.end(tx, r, Approved, Outcome{By: vote.By, Via: vote.Via, Note: r.notes()}), nil
}

// Confirm is Decide for a caller that may be repeating itself: a request that
// already has the outcome asked for is returned as it is.
func (s *Service) Confirm(tx *store.Tx, caller people.Caller, id ID, d Decision) (Request, error) {
	if r, _ := Load(tx, id); r.Status == d.status() && fault.Code(s.mayDecide(tx, caller, r, d.At)) == CodeEnded {
		return r, nil
	}
	return s.Decide(tx, caller, id, d)
}

// Cancel withdraws a pending request, for its agent or the agent's owner.
func (s *Service) Cancel(tx *store.Tx, caller people.Caller, id ID, note string) (Request, error) {
	r, err := own(tx, caller, id, "withdraw it")
	switch {
	case err != nil || r.Status == Cancelled:
		return r, err
	case r.Status != Pending:
		return Request{}, r.ended()
	}
	if err := checkLength("note", note, maxProse); err != nil {
		return Request{}, err
	}
	outcome := Outcome{Via: caller.Via, Note: strings.TrimSpace(note)}
	if !caller.IsAgent() {
		outcome.By = caller.Person.Ref()
	}
	return s.end(tx, r, Cancelled, outcome), nil
}

// end gives a pending request its one outcome, and tells the agent.
func (s *Service) end(tx *store.Tx, r Request, status Status, outcome Outcome) Request {
	keys := []string{r.Thread.Key()}
	for _, key := range s.reads {
		keys = append(keys, key(r))
	}
	tx.Prefetch(keys...)

	outcome.At = tx.Now()
	r.Status, r.Outcome, r.Warnings = status, outcome, nil

	// Only a decision speaks with a person's voice, which restarts a hop budget.
	from := relay.System()
	if status == Approved || status == Denied {
		from = relay.PartyOf(outcome.By)
	}
	subject, text := r.announcement()
	r.Outcome.Message = s.relay.Announce(tx, relay.Message{
		Thread: r.Thread, Kind: relay.Decision, From: from, To: []relay.Recipient{{Party: r.Agent, DeliveredAt: outcome.DeliveredAt}},
		Subject: subject, Text: text,
	}).ID
	return s.save(tx, r)
}

// Hears reports whether a decision can come from where the caller is.
func (s *Service) Hears(caller people.Caller) bool {
	return s.config.DecideFrom.Allow(caller, "decide") == nil
}
