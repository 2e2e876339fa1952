package policy

import (
	"slices"
	"strings"
	"time"
)

const (
	maxMatches      = 100
	maxRequirements = 20             // the most that the gateway takes for a call
	defaultExpiry   = 24 * time.Hour // the gateway's
)

// tally gathers matches into a verdict, in which the strictest wins.
type tally struct {
	matches      []Match
	requirements []Requirement
	denial       string
}

func (t *tally) add(match Match, needs Requirement) {
	firstDenial := match.Action == Deny && t.denial == ""
	if firstDenial {
		t.denial = match.Reason
	}
	if match.Action == Ask {
		t.require(needs)
	}
	if firstDenial || len(t.matches) < maxMatches && !slices.Contains(t.matches, match) {
		t.matches = append(t.matches, match)
	}
}

// require adds a requirement, or merges it with one that has the same approvers.
func (t *tally) require(needs Requirement) {
	i := slices.IndexFunc(t.requirements, func(r Requirement) bool { return slices.Equal(r.Approvers, needs.Approvers) })
	if i < 0 {
		needs.Approvers = slices.Clone(needs.Approvers)
		t.requirements = append(t.requirements, needs)
		return
	}
	merged := &t.requirements[i]
	if needs.life() < merged.life() {
		merged.Expires = needs.Expires
	}
	merged.Reason = joinReasons(merged.Reason, needs.Reason)
}

func (r Requirement) life() time.Duration {
	if r.Expires == 0 {
		return defaultExpiry
	}
	return r.Expires
}

func joinReasons(a, b string) string {
	switch {
	case strings.Contains(a, b):
		return a
	case a == "":
		return b
	}
	return cut(a+"; "+b, 500)
}

// verdict returns otherwise if nothing was asked about or denied.
func (t *tally) verdict(otherwise Action) Verdict {
	v := Verdict{Action: otherwise, Matches: t.matches}
	switch {
	case t.denial != "":
		v.Action, v.Reason = Deny, t.denial
	case len(t.requirements) > maxRequirements:
		v.Action, v.Reason = Deny, "the call needs too many separate approvals; split it into smaller ones"
	case len(t.requirements) > 0:
		v.Action, v.Requirements = Ask, t.requirements
		for _, r := range t.requirements {
			v.Reason = joinReasons(v.Reason, r.Reason)
		}
	}
	return v
}
