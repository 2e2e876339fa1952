package approvals

import (
	"fmt"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// AllowanceLife is how long an approval for a session lasts.
const AllowanceLife = time.Hour

const allowances = store.Index("approvals-allowances") // per agent: ids

// Allowance lets an agent repeat an approved tool call, exactly, for a time.
type Allowance struct {
	Until   time.Time `json:"until"`
	Repeats int       `json:"repeats,omitempty"`
	Ended   string    `json:"ended,omitempty"` // how
}

// Open reports whether the allowance was given and has not been ended.
func (a Allowance) Open() bool { return !a.Until.IsZero() && a.Ended == "" }

// String says what the allowance covers, or "" if none was given.
func (a Allowance) String() string {
	var repeats string
	if a.Repeats > 0 {
		repeats = fmt.Sprintf(" (repeats: %d)", a.Repeats)
	}
	switch {
	case a.Open():
		return "This agent may repeat exactly this until " + When(a.Until) + repeats
	case a.Ended != "":
		return "The approval for the session " + a.Ended + repeats
	}
	return ""
}

// Repeatable reports whether r can be approved for a session. What takes several
// people cannot, since one of them would choose that for the rest.
func (r Request) Repeatable() bool { return r.isToolCall() && !r.Joint() }

func (r Request) isToolCall() bool { return r.Call.Key != "" && !r.Call.Question }

// Revoke ends an allowance, and its grant if that is unspent. Whoever can see a
// request may, since it only takes power away.
func (s *Service) Revoke(tx *store.Tx, caller people.Caller, id ID) (Request, error) {
	r, err := Get(tx, caller, id)
	switch {
	case err != nil || r.Allowance.Ended != "":
		return r, err
	case !r.Allowance.Open():
		return Request{}, fault.New(fault.Conflict, "no_allowance", "request %s was not approved for a session, so there is nothing to revoke", r.ID)
	}
	r.Allowance.Ended = "was revoked by " + caller.Person.Name
	if caller.IsAgent() {
		r.Allowance.Ended = "was given up by the agent"
	}
	if r.Grant.Open() {
		r.Grant.Void = "the approval was revoked"
	}
	return s.save(tx, r), nil
}
