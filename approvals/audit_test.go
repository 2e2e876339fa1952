package approvals_test

import (
	"testing"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/store"
)

// only returns the one entry that the filter selects.
func (d *desk) only(filter audit.Filter) audit.Entry {
	d.t.Helper()
	if err := audit.Seal(d.t.Context(), d.store); err != nil {
		d.t.Fatal(err)
	}
	var found []audit.Entry
	d.update(func(tx *store.Tx) { found, _ = audit.List(tx, filter, 0, 10) })
	if len(found) != 1 {
		d.t.Fatalf("%+v selects %+v, want one entry", filter, found)
	}
	return found[0]
}

func TestARefusalsEntryTellsAnOutsiderNothingOfTheRequest(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		r := m.asks("", approvals.Spec{Approvers: names("bob"), NotOwner: true})
		m.decide("not_approver", m.dave, r, yes)
		equal(t, "the title that dave reads", m.only(audit.Filter{Kind: "decision", Reader: string(m.dave.Person.ID)}).Detail["title"], "")
		m.decide("owner_excluded", m.alice, r, yes)
		equal(t, "the title for its owner", m.only(audit.Filter{Kind: "decision", By: "alice"}).Detail["title"], "Migrate")
	})
}

func TestATryAtAnothersGrantIsOnTheTrail(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		r := m.votes(m.asks("", approvals.Spec{Approvers: names("bob")}), approvals.Approved, m.bob)
		m.spend("not_owner", m.bob, r, migration, attempt)
		m.spend("approval_not_found", m.dave, r, migration, attempt)
		m.spend("approval_not_found", m.dave, approvals.Request{ID: "nothing"}, migration, attempt)
		equal(t, "why bob was refused", m.only(audit.Filter{Kind: "grant.refused", By: "bob"}).Detail["code"], "not_owner")
		equal(t, "what dave tried", m.only(audit.Filter{Kind: "grant.refused", By: "dave"}).Request, string(r.ID))
		m.spend("", m.agent, r, migration, attempt)
	})
}
