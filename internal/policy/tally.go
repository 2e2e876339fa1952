package policy

import "slices"

const (
	maxMatches      = 100
	maxRequirements = 20 // the most that the gateway takes for a call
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

func (t *tally) require(needs Requirement) { t.requirements = Require(t.requirements, needs) }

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
