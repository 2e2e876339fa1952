//go:build chaos

package chaos

import (
	"testing"

	"github.com/coordigent/coordigent/e2e/chaos/cluster"
	"github.com/coordigent/coordigent/e2e/chaos/history"
)

// mutants are coord with one safeguard taken out. Each meets only the faults that
// the safeguard is for, and must be caught in the breach that it guards against.
var mutants = []struct {
	name   string
	patch  cluster.Patch
	faults []fault
	want   history.Breach
}{
	{"no spent check", never("approvals/grant.go", "case ", "!r.Grant.SpentAt.IsZero():"), nil, history.SpentTwice},
	{"no approver check", cluster.Patch{File: "approvals/approvers.go", Old: "Include(id people.ID) bool {", New: "Include(id people.ID) bool { return true"}, nil, history.WrongPerson},
	{"no quorum check", cluster.Patch{File: "approvals/vote.go", Old: "agreed() bool {", New: "agreed() bool { return true"}, nil, history.WrongPerson},
	{"no pending check", never("approvals/decide.go", "if ", "r.Status != Pending || "), nil, history.Lost},
	{"no version check", cluster.Patch{File: "internal/store/redisstore/commit.lua", Old: "if version ~= ", New: "if false and version ~= "}, nil, history.SpentTwice},
	{"no dedupe of chat events", never("adapters/inbound.go", "if ", "spentEvents.Has(tx, id)"), nil, history.BadMessage},
	{"no edit of cards", never("adapters/sendcard.go", "return ", "c.Chat == t.chat && c.Shown != shown"), nil, history.UntrueCard},
	{"no audit of spends", never("approvals/audit.go", "{", "!r.Grant.SpentAt.Equal("), nil, history.BadAudit},
	{"no idempotency keys", cluster.Patch{File: "gateway/internal/api/idempotency.go", Old: `if c.key == ""`, New: "if true"}, only(cutCalls), history.BadMessage},
	{"no WAIT", cluster.Patch{File: "internal/store/redisstore/replication.go", Old: "return b.minReplicas, nil", New: "return 0, nil"}, only(strandedPrimary), history.Lost},
}

// never makes the condition that follows lead false.
func never(file, lead, condition string) cluster.Patch {
	return cluster.Patch{File: file, Old: lead + condition, New: lead + "false && " + condition}
}

func TestMutants(t *testing.T) {
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			h := play(t, size{requests: 150, rounds: 3}, m.faults, m.patch)
			found := history.Check(h)
			for _, breach := range history.Breaches {
				if cases := found[breach]; len(cases) > 0 {
					t.Logf("%d %s, such as: %.300s", len(cases), breach, cases[0])
				}
			}
			if len(found[m.want]) == 0 {
				t.Errorf("the checker found no %s", m.want)
			}
		})
	}
}

func TestPatchesFit(t *testing.T) {
	for _, m := range mutants {
		cluster.Apply(t, m.patch)
	}
}
