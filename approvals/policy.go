package approvals

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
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
