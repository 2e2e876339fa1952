package approvals

import (
	"cmp"
	"slices"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// ruling returns what the gateway's policy requires of an action, or its refusal.
// A question allows nothing, so no rule is about it.
func (s *Service) ruling(tx *store.Tx, caller people.Caller, action Action, call Call) ([]Requirement, error) {
	if call.Question {
		return nil, nil
	}
	b := s.Policy()
	s.auditPolicy(tx, b)
	if b.Err != nil {
		return nil, fault.New(fault.Conflict, "policy_broken", "nothing can be approved until the gateway's admin mends its policy: %v", b.Err)
	}
	judged := policy.Call{Tool: call.Tool, Kind: cmp.Or(call.Kind, policy.Shell), Paths: call.Paths, Dir: action.Dir}
	if action.Text == "" {
		judged.Kind = policy.Other
	} else if judged.Kind == policy.Shell {
		judged.Command = action.Text
	}
	// The starter is written to keep agents from a person's affairs, and to have them
	// ask their owner. It has nothing to say to that person.
	var spared []policy.Action
	if !caller.IsAgent() && caller.Shell == "" {
		if spared = []policy.Action{policy.Deny}; slices.Equal(s.config.DefaultApprovers, []string{owner}) {
			spared = append(spared, policy.Ask)
		}
	}
	var agent relay.Agent
	if caller.Agent != "" && b.Text != "" {
		agent, _ = relay.GetAgent(tx, relay.AgentID(caller.Agent))
	}
	verdict := b.Judge(agent.Dir, judged, spared...)
	if verdict.Action == policy.Deny {
		return nil, fault.New(fault.Forbidden, "policy_denied", "the gateway's policy forbids this, whoever approves: %s", verdict.Reason)
	}
	return verdict.Requirements, nil
}

// combine adds what a caller asks for to what the rules require. A caller that
// leaves the choice of people to the gateway only tightens the rules; any other
// adds a requirement of its own, so its people never stand in for theirs.
func combine(rules []Requirement, asked Requirement) []Requirement {
	if len(rules) == 0 || len(asked.Approvers) > 0 || len(asked.EscalateTo) > 0 || asked.EscalateAfter != 0 {
		return append(rules, asked)
	}
	for i, rule := range rules {
		rules[i].Quorum, rules[i].NotOwner = max(rule.Quorum, asked.Quorum), rule.NotOwner || asked.NotOwner
	}
	return rules
}

// stillAllowed refuses an approval that no longer suffices, because a voter has been
// removed or the policy has changed.
func (s *Service) stillAllowed(tx *store.Tx, caller people.Caller, r Request) error {
	rules, err := s.ruling(tx, caller, r.Action, r.Call)
	if err == nil && cmp.Or(r.Call.Kind, policy.Shell) != policy.Shell {
		// Whoever spends a grant may take its action for a command, whatever it was called.
		var more []Requirement
		more, err = s.ruling(tx, caller, r.Action, Call{})
		rules = append(rules, more...)
	}
	if err != nil {
		return err
	}
	why, counted := "", r.recounted(tx)
	for _, rule := range rules {
		if d, _ := s.resolve(tx, people.Person{ID: r.Owner.ID, Name: r.Owner.Name}, rule); !d.metBy(counted) {
			why = "the gateway's policy needs " + d.String()
		}
	}
	if !counted.agreed() {
		why = "someone who approved has since been removed"
	}
	if why == "" {
		return nil
	}
	r.Grant.Void = why
	s.void(tx, r, why)
	return r.voided()
}
