package approvals_test

import (
	"testing"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/policy"
)

func TestRemindersThenEscalationThenExpiry(t *testing.T) {
	inTeam(t, approvals.Config{RemindEvery: time.Hour, EscalateTo: names("dave gone")}, func(t *testing.T, m team) {
		spec := approvals.Spec{Approvers: names("sre"), Quorum: 2}
		left, rescued := m.asks("", spec), m.asks("", spec)
		spec.RemindEvery, spec.EscalateAfter = policy.Off, policy.Off
		quiet := m.asks("", spec)
		m.votes(left, approvals.Pending, m.bob)
		m.votes(rescued, approvals.Pending, m.bob)

		pass(time.Hour + time.Second)
		equal(t, "reminders after an hour", m.expect(left, approvals.Pending).Reminders.Sent, 1)
		pass(10 * time.Hour)
		equal(t, "reminders in all", m.expect(left, approvals.Pending).Reminders.Sent, 3)
		m.decide("not_approver", m.dave, rescued, yes)

		pass(time.Hour)
		equal(t, "who was let in", m.expect(left, approvals.Pending).Escalated.String(), "dave")
		m.spend("", m.agent, m.votes(rescued, approvals.Approved, m.dave), migration, attempt)
		m.decide("not_approver", m.dave, quiet, yes)

		pass(12 * time.Hour)
		equal(t, "an open grant", m.expect(left, approvals.Expired).Grant.Open(), false)
		equal(t, "reminders that were off", m.expect(quiet, approvals.Expired).Reminders.Sent, 0)
	})
}

func TestEscalationNeverLetsTheExcludedOwnerIn(t *testing.T) {
	inTeam(t, approvals.Config{}, func(_ *testing.T, m team) {
		r := m.asks("", approvals.Spec{Approvers: names("bob"), NotOwner: true, EscalateTo: names("everyone"), EscalateAfter: time.Minute})
		pass(2 * time.Minute)
		m.decide("owner_excluded", m.alice, r, yes)
		m.votes(r, approvals.Approved, m.dave)
		m.asks("invalid_escalation", approvals.Spec{Life: time.Minute, EscalateAfter: time.Hour})
		m.asks("unknown_person", approvals.Spec{EscalateTo: names("gone")})
	})
}

func TestACallersEscalationDoesNotLoosenARule(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		hasty := approvals.Spec{Approvers: names("bob"), EscalateTo: names("dave"), EscalateAfter: time.Second}
		rule := approvals.Requirement{Approvers: names("bob"), EscalateTo: names("dave"), EscalateAfter: time.Hour}
		ahead := m.asks("", hasty)
		pass(time.Minute)
		m.votes(ahead, approvals.Approved, m.dave)
		asked := m.tries(false, rule)[0]

		m.policy("rules: [{command: migrate.sh, action: ask, approvers: bob, escalate_to: dave, escalate_after: 1h}]")
		overruled, bound := m.asks("", hasty), m.asks("", approvals.Spec{Approvers: names("dave")})
		pass(time.Minute)
		m.decide("not_approver", m.dave, overruled, yes)
		m.votes(bound, approvals.Pending, m.dave)
		pass(time.Hour)
		equal(t, "whether dave is awaited", m.expect(bound, approvals.Pending).Awaits(m.dave.Person.ID), true) // time approves nothing
		m.spend("", m.agent, m.votes(bound, approvals.Approved, m.dave), migration, attempt)

		m.votes(asked, approvals.Approved, m.dave)
		m.tries(true, rule)
	})
}

const bobThenDave = "rules: [{command: migrate.sh, action: ask, approvers: bob, expires: 2h, remind_every: 10m}]"

func TestACallersDeadlineDoesNotHastenARulesEscalation(t *testing.T) {
	inTeam(t, approvals.Config{EscalateTo: names("dave")}, func(t *testing.T, m team) {
		m.policy(bobThenDave)
		r := m.tries(false, approvals.Requirement{Approvers: names("bob"), Expires: 2 * time.Minute})[0]
		equal(t, "the time that bob has", r.ExpiresAt.Sub(r.CreatedAt), 2*time.Minute)
		pass(90 * time.Second)
		m.decide("not_approver", m.dave, r, yes)
	})
}

func TestAReserveStandsInOnlyForThoseAskedFromTheStart(t *testing.T) {
	inTeam(t, approvals.Config{EscalateTo: names("dave")}, func(_ *testing.T, m team) {
		r := m.asks("", approvals.Spec{Approvers: names("dave"), EscalateTo: names("bob"), EscalateAfter: time.Hour})
		pass(time.Hour + time.Second) // bob has had the card for a second
		m.votes(r, approvals.Approved, m.dave)
		m.policy(bobThenDave)
		m.tries(false)
		m.spend("grant_void", m.agent, r, migration, attempt)
	})
}

func TestACallerDoesNotSilenceARulesReminders(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		m.policy("rules: [{command: migrate.sh, action: ask, approvers: sre, remind_every: 10m}]")
		r := m.asks("", approvals.Spec{Approvers: names("dave"), RemindEvery: policy.Off})
		equal(t, "the time between reminders", r.Reminders.Every, 10*time.Minute)
	})
}
