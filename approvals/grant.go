package approvals

import (
	"cmp"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

const (
	// minGrantLife lets an approval given just before the deadline be used.
	minGrantLife = time.Hour
	minAttempt   = 16
	lapsed       = "the approval lapsed before it was used"
)

// Receive records that the agent has the outcome of a request that has ended.
func (s *Service) Receive(tx *store.Tx, caller people.Caller, id ID) (Request, error) {
	r, err := own(tx, caller, id, "pick up its outcome")
	if err != nil {
		return Request{}, err
	}
	if r.Status == Pending {
		return Request{}, fault.New(fault.Conflict, "still_pending", "request %s has no outcome yet; wait for it", r.ID)
	}
	s.relay.MarkDelivered(tx, r.Agent, string(r.Outcome.Message))
	r, _ = Load(tx, r.ID)
	return r, nil
}

// Spend uses up the grant of an approved request. attempt is a random secret
// that lives only in the spending process: with it, a lost reply can be asked
// for again, and without it, a second process gets nothing.
//
// If the action is not the approved one, the grant is voided for good. That, and
// the audit entry of any refusal, is committed despite the error.
func (s *Service) Spend(tx *store.Tx, caller people.Caller, id ID, action Action, attempt string) (Request, error) {
	r, err := own(tx, caller, id, "spend its grant")
	if another, found := Load(tx, id); found && err != nil {
		return Request{}, refused(tx, caller, another, "grant", err)
	}
	if err = cmp.Or(err, checkAttempt(attempt)); err != nil {
		return Request{}, err
	}
	spent, err := s.spendOn(tx, caller, r, action, attempt)
	return spent, refused(tx, caller, r, "grant", err)
}

func (s *Service) spendOn(tx *store.Tx, caller people.Caller, r Request, action Action, attempt string) (Request, error) {
	switch {
	case r.Status != Approved:
		return Request{}, fault.New(fault.Conflict, "not_approved", "request %s is %s, so there is nothing to spend", r.ID, r.Status)
	case r.Call.Question:
		return Request{}, fault.New(fault.Conflict, "no_action", "request %s is a question, and an answer grants nothing to spend", r.ID)
	case r.Action.Text == "":
		return Request{}, fault.New(fault.Conflict, "no_action", "request %s names no action, so its approval grants nothing to spend", r.ID)
	case r.Grant.Attempt == digest(attempt) && action.Digest() == r.Action.Digest():
		return r, nil
	case !r.Grant.SpentAt.IsZero():
		return Request{}, fault.New(fault.Conflict, "grant_spent",
			"the approval of request %s was already used, %s, and covers one run; ask again with a new key", r.ID, When(r.Grant.SpentAt))
	case r.Grant.Void != "" && r.Grant.Void != lapsed:
		return Request{}, r.voided()
	case !tx.Now().Before(r.Grant.LapsesAt):
		return Request{}, fault.New(fault.Conflict, "grant_lapsed",
			"the approval of request %s lapsed unused, %s; ask again with a new key", r.ID, When(r.Grant.LapsesAt))
	case action.Digest() != r.Action.Digest():
		why := r.Action.difference(action) + " changed after the request was made"
		s.void(tx, r, why)
		return Request{}, fault.New(fault.Conflict, "action_changed", "%s, so the approval of request %s does not cover it; ask again", why, r.ID)
	}
	if err := s.stillAllowed(tx, caller, r); err != nil {
		return Request{}, err
	}
	return s.spend(tx, r, attempt), nil
}

func (r Request) voided() error {
	return fault.New(fault.Conflict, "grant_void", "the approval of request %s is void: %s; ask again with a new key", r.ID, r.Grant.Void)
}

func checkAttempt(attempt string) error {
	if len(attempt) < minAttempt {
		return fault.New(fault.Invalid, "invalid_attempt", "the attempt id must be random and at least %d characters long", minAttempt)
	}
	return nil
}

// spend uses up an open grant. Whoever does that has the outcome.
func (s *Service) spend(tx *store.Tx, r Request, attempt string) Request {
	r.Grant.SpentAt, r.Grant.Attempt = tx.Now(), digest(attempt)
	if r.Outcome.DeliveredAt.IsZero() {
		r.Outcome.DeliveredAt = tx.Now()
	}
	r = s.save(tx, r)
	s.relay.MarkDelivered(tx, r.Agent, string(r.Outcome.Message))
	return r
}

// difference names the part of a that other does not share.
func (a Action) difference(other Action) string {
	if a.Text != other.Text || a.Dir != other.Dir {
		return "the command or its folder"
	}
	for _, script := range a.Scripts {
		if !slices.Contains(other.Scripts, script) {
			return "the script " + script.Path
		}
	}
	return "the set of scripts that the command names"
}

// Report records how the action went, for the process that spent the grant.
// Only the first report counts.
func (s *Service) Report(tx *store.Tx, caller people.Caller, id ID, attempt string, run Run) (Request, error) {
	r, err := own(tx, caller, id, "report on it")
	switch {
	case err != nil:
		return Request{}, err
	case r.Grant.Attempt != digest(attempt):
		return Request{}, fault.New(fault.Conflict, "not_spender", "only the attempt that spent the grant of request %s can report how it went", r.ID)
	case !r.Run.EndedAt.IsZero():
		return r, nil
	}
	r.Run, r.Run.EndedAt = run, tx.Now()
	s.tellThread(tx, r)
	return s.save(tx, r), nil
}

func (s *Service) void(tx *store.Tx, r Request, why string) {
	r.Grant.Void = why
	if why != lapsed {
		s.tellThread(tx, r)
	}
	s.save(tx, r)
}

// tellThread notes a request's progress on its thread, in nobody's inbox.
func (s *Service) tellThread(tx *store.Tx, r Request) {
	s.relay.Announce(tx, relay.Message{Thread: r.Thread, Kind: relay.Notice, From: r.Agent, Subject: r.Title, Text: r.Progress() + "."})
}
