package approvals

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

// policyRecheck is how soon a change of the policy is audited if no request comes.
const policyRecheck = 2 * time.Second

// auditedPolicy holds, under one key, the digest of the policy last put on the trail.
const auditedPolicy = store.Table[string, string]("approval-policy")

// rulebook is the gateway's policy as last read.
type rulebook struct {
	mu      sync.Mutex
	binding *policy.Binding
	audited atomic.Pointer[policy.Binding]
}

// Policy returns the gateway's policy as its file is now.
func (s *Service) Policy() *policy.Binding {
	var source policy.Source
	if s.config.Home != "" {
		source = policy.SourceIn(s.config.Home)
	}
	s.rules.mu.Lock()
	defer s.rules.mu.Unlock()
	if s.rules.binding == nil || s.rules.binding.Source != source {
		s.rules.binding = policy.Bind(source)
	}
	return s.rules.binding
}

// auditPolicy puts a policy on the trail before, or with, the first thing done under
// it. Only a process that has seen a change reads the record, so requests do not
// contend for it, and replicas whose files differ do not take turns.
func (s *Service) auditPolicy(tx *store.Tx, b *policy.Binding) {
	if s.rules.audited.Load() == b {
		return
	}
	if last, same := onTrail(tx, b); !same {
		now := b.Digest()
		detail := details{"sha256": now, "previous": last, "text": b.Text}
		if b.Err != nil {
			detail["error"] = b.Err.Error()
		} else if b.Text == "" {
			detail = details{"previous": last, "removed": "true"}
		}
		audit.Record(tx, audit.Entry{Kind: "policy.changed", Detail: audited(detail)})
		auditedPolicy.Put(tx, "digest", now)
	}
	tx.OnCommit(func() { s.rules.audited.Store(b) })
}

// onTrail returns the digest of the policy last put on the trail, if any, and
// whether that policy is b.
func onTrail(tx *store.Tx, b *policy.Binding) (last string, same bool) {
	last, _ = auditedPolicy.Get(tx, "digest")
	return last, b.Digest() == cmp.Or(last, policy.Source{}.Digest())
}

// otherPolicy reports that another replica has put a policy on the trail since this
// one did. A file that has just changed here is not that.
func (s *Service) otherPolicy(tx *store.Tx) (Trouble, bool) {
	b := s.rules.audited.Load()
	if b == nil {
		return Trouble{}, false
	}
	if _, same := onTrail(tx, b); same || b != s.Policy() {
		return Trouble{}, false
	}
	return Trouble{
		Text: "This gateway's policy.yaml is not the one last put on the audit trail, so replicas may judge a request differently",
		Fix:  "Give every replica the same file; `coord audit --kind policy --json` shows each. If the replica with the other has gone, restart this one",
	}, true
}

// RunPolicyWatch audits each change of the gateway's policy, and warns when another
// replica's differs, until ctx ends.
func (s *Service) RunPolicyWatch(ctx context.Context, st *store.Store, log *slog.Logger) {
	var seen *policy.Binding
	for live, warned := true, false; live; live = timers.Sleep(ctx, policyRecheck) {
		if b := s.Policy(); b != seen && st.Update(ctx, func(tx *store.Tx) error { s.auditPolicy(tx, b); return nil }) == nil {
			s.rules.audited.Store(b) // with nothing to write there was no commit
			if seen = b; b.Err != nil {
				log.Error("requests are refused until the policy is mended", "error", b.Err)
			}
		}
		var trouble Trouble
		var differs bool
		if st.View(ctx, func(tx *store.Tx) error { trouble, differs = s.otherPolicy(tx); return nil }) != nil {
			continue // whatever else uses the store reports its failure
		}
		if differs && !warned {
			log.Warn(trouble.Text, "fix", trouble.Fix)
		}
		warned = differs
	}
}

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
