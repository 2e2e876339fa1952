package approvals_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

func TestABadRequestIsRefusedAndLeavesNothing(t *testing.T) {
	atDesk(t, people.Anywhere, func(t *testing.T, d *desk) {
		for _, c := range []struct {
			code string
			spec approvals.Spec
		}{
			{"title_required", approvals.Spec{Title: " \n"}},
			{"too_long", approvals.Spec{Title: strings.Repeat("é", 201)}},
			{"invalid_expiry", approvals.Spec{Title: "T", Life: -1}},
			{"invalid_expiry", approvals.Spec{Title: "T", Life: approvals.MaxLife + 1}},
			{"quorum_unreachable", approvals.Spec{Title: "T", Quorum: 2}},
			{"unknown_person", approvals.Spec{Title: "T", Approvers: []string{"everyone", "carol"}}},
			{"action_required", approvals.Spec{Title: "T", Action: approvals.Action{Text: " "}}},
			{"action_required", approvals.Spec{Title: "T", Action: approvals.Action{Scripts: migration.Scripts}}},
		} {
			d.create(c.code, d.alice, c.spec)
		}
		d.create("", d.alice, approvals.Spec{Title: strings.Repeat("é", 200), Life: approvals.MaxLife})
		d.update(func(tx *store.Tx) {
			if n := approvals.PendingCount(tx); n != 1 {
				t.Errorf("%d requests are pending, want 1", n)
			}
		})
	})
}

func TestAKeyJoinsOnlyTheSameTerms(t *testing.T) {
	atDesk(t, people.Anywhere, func(t *testing.T, d *desk) {
		spec := approvals.Spec{Title: "Migrate", Action: migration, Key: "k", Approvers: []string{"owner", "bob"}}
		first := d.create("", d.agent, spec)
		spec.Title, spec.Approvers = "Reworded", []string{"@Bob", "alice", "bob"}
		if again := d.create("", d.agent, spec); again.ID != first.ID {
			t.Error("the same key made a second request")
		}
		if bobs := d.create("", d.bob, spec); bobs.ID == first.ID {
			t.Error("bob joined alice's request")
		}
		d.create("key_reused", d.newAgent("web"), spec)
		for _, change := range []func(*approvals.Spec){
			func(s *approvals.Spec) { s.Action.Text += " --force" },
			func(s *approvals.Spec) { s.Action.Dir = "/" },
			func(s *approvals.Spec) { s.Action.Scripts = []approvals.Script{{Path: "migrate.sh", SHA256: "bb"}} },
			func(s *approvals.Spec) { s.Approvers = []string{"bob"} },
			func(s *approvals.Spec) { s.Approvers = []string{"everyone"} },
		} {
			other := spec
			change(&other)
			d.create("key_reused", d.agent, other)
		}

		d.create("", d.agent, approvals.Spec{Title: "Ship 2.4", Key: "words"})
		d.create("key_reused", d.agent, approvals.Spec{Title: "Ship 2.5", Key: "words"})
	})
}

func TestListsPageThroughWhatTheCallerMaySee(t *testing.T) {
	atDesk(t, people.Anywhere, func(t *testing.T, d *desk) {
		var bobs []approvals.ID
		for i := range 60 {
			spec := approvals.Spec{Title: "T"}
			if i%12 == 0 {
				spec.Approvers = []string{"bob"}
				bobs = slices.Insert(bobs, 0, d.create("", d.agent, spec).ID)
			} else {
				d.create("", d.agent, spec)
			}
			pass(1000)
		}
		list := func(caller people.Caller, status approvals.Status) (ids []approvals.ID) {
			for page := (relay.Page{Limit: 2}); ; {
				var part relay.List[approvals.Request]
				d.update(func(tx *store.Tx) { part = approvals.List(tx, caller, status, page) })
				for _, r := range part.Items {
					ids = append(ids, r.ID)
				}
				if page.Cursor = part.Next; part.Next == "" {
					return ids
				}
			}
		}
		d.decide("", d.bob, approvals.Request{ID: bobs[0]}, approvals.Decision{})
		for status, want := range map[approvals.Status][]approvals.ID{"": bobs, approvals.Pending: bobs[1:], approvals.Denied: bobs[:1]} {
			if got := list(d.bob, status); !slices.Equal(got, want) {
				t.Errorf("bob's %q list is %v, want %v", status, got, want)
			}
		}
		if got := list(d.newAgent("web"), ""); len(got) > 0 {
			t.Errorf("another agent sees %v", got)
		}
	})
}
