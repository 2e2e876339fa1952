package approvals

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/store"
)

// Requirement is one approval that something needs, as a caller or a rule words it.
type Requirement = policy.Requirement

// Need is a requirement whose people have been looked up. A request is approved
// once all of its needs are met; one person's vote counts in each that has them.
type Need struct {
	Approvers Approvers `json:"approvers"`
	Quorum    int       `json:"quorum"`
	NotOwner  bool      `json:"not_owner,omitempty"`
	// Reserves count like approvers once the request is as old as EscalateAfter.
	Reserves      Approvers     `json:"reserves,omitzero"`
	EscalateAfter time.Duration `json:"escalate_after,omitempty"`
}

// demand is a requirement and its need.
type demand struct {
	asked Requirement
	Need
}

func (n Need) String() string {
	switch {
	case n.Quorum == 1:
		return n.Approvers.String()
	case n.Approvers.Everyone:
		return strings.Replace(n.Approvers.String(), "paired person", fmt.Sprint(n.Quorum, " paired people"), 1)
	}
	return fmt.Sprintf("%d of %s", n.Quorum, strings.Join(n.Approvers.Names(), ", "))
}

// Count says how many of r's votes count for n.
func (n Need) Count(r Request) (votes int) {
	for _, v := range r.Votes {
		if n.counts(r, v) {
			votes++
		}
	}
	return votes
}

// counts lets a reserve stand in only for approvers who were asked from the start,
// and had their time.
func (n Need) counts(r Request, v Vote) bool {
	return n.Approvers.Include(v.By.ID) ||
		n.Reserves.Include(v.By.ID) && v.At.Sub(r.CreatedAt) >= n.EscalateAfter && n.Approvers.within(r.firstAsked())
}

func (r Request) firstAsked() (asked Approvers) {
	for _, n := range r.AllNeeds() {
		asked = asked.with(n.Approvers)
	}
	return asked
}

func (n Need) metBy(r Request) bool { return n.Count(r) >= n.Quorum }

// implies reports whether all votes that meet n meet other too.
func (n Need) implies(other Need) bool {
	late := n.Reserves.within(other.Approvers) ||
		n.Reserves.within(other.Approvers.with(other.Reserves)) && n.EscalateAfter >= other.EscalateAfter && other.Approvers.within(n.Approvers)
	return late && n.Quorum >= other.Quorum && n.Approvers.within(other.Approvers)
}

// resolve fills in a requirement's defaults and looks its people up. With an error
// for a name that is nobody's, it still returns the need of the rest.
func (s *Service) resolve(tx *store.Tx, agentOwner people.Person, asked Requirement) (demand, error) {
	d := demand{asked, Need{Quorum: max(asked.Quorum, 1), NotOwner: asked.NotOwner}}
	var err, reserveErr error
	if len(asked.Approvers) == 0 {
		asked.Approvers = s.config.DefaultApprovers
	}
	d.Approvers, err = s.lookUp(tx, agentOwner, asked.Approvers)
	if after := s.escalateAfter(asked); after != policy.Off {
		if d.Reserves, reserveErr = s.lookUp(tx, agentOwner, asked.EscalateTo); len(asked.EscalateTo) == 0 {
			d.Reserves, _ = s.lookUp(tx, agentOwner, s.config.EscalateTo) // somebody's leaving must not stop all requests
		}
		d.EscalateAfter = after
	}
	if asked.NotOwner {
		d.Approvers, d.Reserves = d.Approvers.without(agentOwner.Ref()), d.Reserves.without(agentOwner.Ref())
	}
	if d.Reserves.within(d.Approvers) {
		d.Reserves, d.EscalateAfter = Approvers{}, 0
	}
	return d, cmp.Or(err, reserveErr)
}

func (s *Service) escalateAfter(asked Requirement) time.Duration {
	return cmp.Or(asked.EscalateAfter, s.config.EscalateAfter, cmp.Or(asked.Expires, DefaultLife)/2)
}

// demands resolves requirements, and refuses any that could not be met. The
// narrowest comes first, since its request may serve for a wider one.
func (s *Service) demands(tx *store.Tx, agentOwner people.Person, requirements []Requirement) ([]demand, error) {
	list := make([]demand, len(requirements))
	for i, asked := range requirements {
		var err error
		if list[i], err = s.resolve(tx, agentOwner, asked); err == nil {
			err = s.checkDemand(tx, list[i])
		}
		if err != nil {
			return nil, err
		}
	}
	breadth := func(d demand) int {
		if d.Approvers.Everyone {
			return math.MaxInt
		}
		return len(d.Approvers.People)
	}
	slices.SortStableFunc(list, func(a, b demand) int {
		return cmp.Or(cmp.Compare(breadth(a), breadth(b)), cmp.Compare(b.Quorum, a.Quorum))
	})
	return list, nil
}

func (s *Service) checkDemand(tx *store.Tx, d demand) error {
	if err := checkTerms(d.asked); err != nil {
		return err
	}
	if _, known := s.config.Channels[d.asked.Channel]; !known && d.asked.Channel != "" {
		return fault.New(fault.Invalid, "unknown_channel", "a rule sends its cards to %.64q, which is not among the gateway's channels (%s); correct the rule, or add that to COORD_CHANNELS",
			d.asked.Channel, cmp.Or(strings.Join(slices.Sorted(maps.Keys(s.config.Channels)), ", "), "it has none"))
	}
	if d.Quorum == 1 && !d.NotOwner && !d.Approvers.Empty() {
		return nil
	}
	var names []string
	for _, p := range d.Approvers.Present(tx) {
		names = append(names, p.Name)
	}
	if len(names) >= d.Quorum {
		return nil
	}
	var besides string
	if d.NotOwner {
		besides = " besides the agent's owner"
	}
	return fault.New(fault.Invalid, "quorum_unreachable", "a quorum of %d cannot be met: the approvers%s number %d (%s); name more approvers, in the request or in the rule that applies",
		d.Quorum, besides, len(names), cmp.Or(strings.Join(names, ", "), "nobody"))
}

func checkTerms(asked Requirement) error {
	switch {
	case asked.Expires < 0 || asked.Expires > MaxLife:
		return fault.New(fault.Invalid, "invalid_expiry", "a request must expire in the future, and within 30 days")
	case asked.Quorum < 0:
		return fault.New(fault.Invalid, "invalid_quorum", "the quorum is %d; say how many people must approve, from 1", asked.Quorum)
	}
	return nil
}
