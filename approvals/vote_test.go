package approvals_test

import (
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

func TestAQuorumIsCountedByPerson(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		r := m.asks("", approvals.Spec{Approvers: names("SRE bob"), Quorum: 2})
		onSlack := m.bob
		onSlack.Via = people.Slack
		m.decide("", onSlack, r, approvals.Decision{Approve: true, Note: "after the dump"})
		equal(t, "the tally", m.votes(r, approvals.Pending, m.bob, onSlack).Tally(), "1 of 2 approvals, from bob on Slack")
		m.spend("not_approved", m.agent, r, migration, attempt)
		m.decide("not_approver", m.alice, r, yes)

		r = m.decide("", m.carol, r, approvals.Decision{Approve: true, Note: "fine"})
		equal(t, "the note", r.Outcome.Note, "bob: after the dump\ncarol: fine")
		m.spend("", m.agent, r, migration, attempt)
	})
}

func TestAnyChatPlatformDecidesAndIsNamed(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		r := m.asks("", approvals.Spec{Approvers: names("sre"), Quorum: 2})
		m.bob.Via = "discord"
		equal(t, "the tally", m.votes(r, approvals.Pending, m.bob).Tally(), "1 of 2 approvals, from bob on Discord")
		for via, inChat := range map[string]bool{"discord": true, people.ViaAPI: false, "settings": false, "": false} {
			m.bob.Via = via
			equal(t, "whether chat alone lets in "+via, people.ChatOnly.Allow(m.bob, "decide") == nil, inChat)
		}
	})
}

func TestATallyOfSeveralNeedsSaysWhoIsMissing(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		m.policy("rules: [{command: migrate.sh, action: ask, approvers: sre, quorum: 2}]")
		r := m.asks("", approvals.Spec{Approvers: names("alice")})
		equal(t, "the tally", r.Tally(), "0 approvals; it still needs alice, and 2 of bob, carol")
		r = m.votes(r, approvals.Pending, m.bob)
		equal(t, "the tally", r.Tally(), "1 approval, from bob with a token; it still needs alice, and carol")
		r = m.votes(r, approvals.Approved, m.carol, m.alice)
		equal(t, "the tally", strings.Contains(r.Tally(), "needs"), false)
	})
}

func TestAnyDenialEndsARequest(t *testing.T) {
	inTeam(t, approvals.Config{}, func(_ *testing.T, m team) {
		for _, denier := range []people.Caller{m.bob, m.carol, m.alice} { // a voter, another approver, the excluded owner
			r := m.votes(m.asks("", approvals.Spec{Approvers: names("everyone"), Quorum: 2, NotOwner: true}), approvals.Pending, m.bob)
			m.decide("owner_excluded", m.alice, r, yes)
			m.decide("", denier, r, no)
			m.decide(approvals.CodeEnded, m.dave, m.expect(r, approvals.Denied), yes)
		}
	})
}

func TestAQuorumThatCannotBeMetIsRefused(t *testing.T) {
	inTeam(t, approvals.Config{}, func(_ *testing.T, m team) {
		for _, spec := range []approvals.Spec{
			{Quorum: 2}, {NotOwner: true}, {Approvers: names("owner alice"), Quorum: 2}, {Approvers: names("sre"), Quorum: 3, EscalateTo: names("dave")},
			{Approvers: names("everyone"), Quorum: 4, NotOwner: true},
		} {
			m.asks("quorum_unreachable", spec)
		}
		m.asks("invalid_quorum", approvals.Spec{Quorum: -1})
		m.keep("alice")
		m.asks("quorum_unreachable", approvals.Spec{Approvers: names("sre")})
	})
}

func TestARemovedPersonsVoteNoLongerCounts(t *testing.T) {
	inTeam(t, approvals.Config{}, func(_ *testing.T, m team) {
		spec := approvals.Spec{Approvers: names("everyone"), Quorum: 2}
		pending := m.votes(m.asks("", spec), approvals.Pending, m.bob)
		unspent := m.votes(m.asks("", spec), approvals.Approved, m.bob, m.carol)
		m.keep("alice carol dave")
		m.keep("alice bob carol dave") // another person of that name

		m.tries(false, approvals.Requirement{Approvers: names("carol")})
		m.spend("grant_void", m.agent, unspent, migration, attempt)
		m.decide("not_approver", m.bob, pending, yes)
		m.votes(pending, approvals.Pending, m.carol)
		m.spend("", m.agent, m.votes(pending, approvals.Approved, m.dave), migration, attempt)
	})
}

func TestAKeyBindsWhoMustAgree(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		first := approvals.Spec{Key: "k", Approvers: names("everyone")}
		id := m.asks("", first).ID
		for _, change := range []func(*approvals.Spec){
			func(s *approvals.Spec) { s.Quorum = 2 },
			func(s *approvals.Spec) { s.NotOwner = true },
			func(s *approvals.Spec) { s.EscalateTo = names("dave") },
			func(s *approvals.Spec) { s.EscalateAfter = time.Minute },
		} {
			other := first
			change(&other)
			m.asks("key_reused", other)
		}
		first.Quorum = 1
		equal(t, "the repeat", m.asks("", first).ID, id)
	})
}

func TestAGrantClearsACallOnlyIfItsVotesMeetEveryRule(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		two := approvals.Requirement{Approvers: names("everyone"), Quorum: 2, NotOwner: true}
		m.votes(m.asks("", approvals.Spec{Approvers: names("everyone"), Quorum: 2}), approvals.Approved, m.alice, m.bob)
		m.decide("", m.bob, m.tries(false, approvals.Requirement{Approvers: names("bob")}, two)[0], no)

		asked := m.tries(false, two)
		equal(t, "the request of a second try", m.tries(false, two)[0].ID, asked[0].ID)
		m.decide("not_repeatable", m.bob, asked[0], approvals.Decision{Approve: true, ForSession: true})
		m.votes(asked[0], approvals.Approved, m.bob, m.carol)
		m.tries(true, two, approvals.Requirement{Approvers: names("sre")})
		m.tries(false, two)
	})
}

func TestAnAllowanceDoesNotGetRoundAQuorum(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		one := approvals.Requirement{Approvers: names("sre")}
		m.decide("", m.bob, m.tries(false, one)[0], approvals.Decision{Approve: true, ForSession: true})
		m.tries(true, one)
		m.tries(true, one)
		m.policy("rules: [{command: migrate.sh, action: ask, approvers: sre, quorum: 2}]")
		equal(t, "who is asked", m.tries(false, one)[0].AskedOf(), "2 of bob, carol")
	})
}

func TestARestoreTakesTheVotesOffPendingRequests(t *testing.T) {
	inTeam(t, approvals.Config{}, func(_ *testing.T, m team) {
		r := m.votes(m.asks("", approvals.Spec{Approvers: names("sre"), Quorum: 2}), approvals.Pending, m.bob)
		m.update(func(tx *store.Tx) { m.service.Restore(tx, tx.Now(), approvals.Pending, "") })
		pass(time.Second)
		m.votes(r, approvals.Pending, m.carol)
		m.votes(r, approvals.Approved, m.bob)
	})
}

func TestPendingRequestsAreLimitedForEachAgentAndPerson(t *testing.T) {
	inTeam(t, approvals.Config{MaxPending: 2}, func(_ *testing.T, m team) {
		for _, caller := range []people.Caller{m.agent, m.newAgent("web"), m.alice, m.bob} {
			spec := approvals.Spec{Title: "T", Approvers: names("dave")}
			keyed := approvals.Spec{Title: "T", Key: "k" + caller.Agent}
			first, _ := m.create("", caller, spec), m.create("", caller, keyed)
			m.create("too_many_pending", caller, spec)
			m.create("", caller, keyed)
			m.decide("", m.dave, first, no)
			m.create("", caller, spec)
		}
	})
}
