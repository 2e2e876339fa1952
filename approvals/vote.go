package approvals

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/people"
)

// Vote is one person's approval. A person has at most one on a request, from
// wherever they give it.
type Vote struct {
	By   people.Ref `json:"by"`
	Via  string     `json:"via,omitempty"` // as in people.Caller
	At   time.Time  `json:"at"`
	Note string     `json:"note,omitempty"`
}

// AllNeeds returns what must be met for r to be approved.
func (r Request) AllNeeds() []Need {
	if len(r.Needs) == 0 { // it was stored before requests had them
		return []Need{{Approvers: r.Approvers, Quorum: 1}}
	}
	return r.Needs
}

// Joint reports whether r may take more than one person to approve.
func (r Request) Joint() bool { return len(r.Needs) > 1 || len(r.Needs) == 1 && r.Needs[0].Quorum > 1 }

// Awaits reports whether a person's approval would bring a pending request closer.
func (r Request) Awaits(person people.ID) bool {
	cast, voted := r.voteOf(person)
	return r.Status == Pending && slices.ContainsFunc(r.AllNeeds(), func(n Need) bool {
		return (n.Approvers.Include(person) || r.escalated(n) && n.Reserves.Include(person)) && !n.metBy(r) && (!voted || !n.counts(r, cast))
	})
}

func (r Request) voteOf(person people.ID) (Vote, bool) {
	if i := slices.IndexFunc(r.Votes, func(v Vote) bool { return v.By.ID == person }); i >= 0 {
		return r.Votes[i], true
	}
	return Vote{}, false
}

// withVote adds a vote. It reports false if that only repeats one.
func (r Request) withVote(v Vote) (Request, bool) {
	old, voted := r.voteOf(v.By.ID)
	if v.Note == "" {
		v.Note = old.Note
	}
	if voted && v.Note == old.Note && !r.Awaits(v.By.ID) {
		return r, false
	}
	r.Votes = append(slices.DeleteFunc(slices.Clone(r.Votes), func(other Vote) bool { return other.By.ID == v.By.ID }), v)
	return r, true
}

func (r Request) agreed() bool {
	return !slices.ContainsFunc(r.AllNeeds(), func(n Need) bool { return !n.metBy(r) })
}

// barsOwner reports whether person is the agent's owner, and is kept from approving.
func (r Request) barsOwner(person people.ID) bool {
	return person == r.Owner.ID && !r.Approvers.Include(person) && slices.ContainsFunc(r.Needs, func(n Need) bool { return n.NotOwner })
}

// notes is what the voters have told the agent.
func (r Request) notes() string {
	if len(r.Votes) == 1 {
		return r.Votes[0].Note
	}
	var lines []string
	for _, v := range r.Votes {
		if v.Note != "" {
			lines = append(lines, fmt.Sprintf("%s: %s", v.By.Name, v.Note))
		}
	}
	return strings.Join(lines, "\n")
}
