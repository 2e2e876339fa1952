package approvals_test

import (
	"testing"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/store"
)

const twoOfSRE = "rules: [{command: migrate.sh, action: ask, approvers: sre, quorum: 2, expires: 2h}]"

func TestTheGatewaysPolicyAddsToWhatIsAskedFor(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		m.policy(twoOfSRE)
		plain := m.asks("", approvals.Spec{Life: 48 * time.Hour})
		equal(t, "who is asked", plain.AskedOf(), "2 of bob, carol")
		equal(t, "the time that they have", plain.ExpiresAt.Sub(plain.CreatedAt), 2*time.Hour)

		lax := m.asks("", approvals.Spec{Approvers: names("dave")})
		m.votes(lax, approvals.Pending, m.dave, m.bob)
		m.spend("", m.agent, m.votes(lax, approvals.Approved, m.carol), migration, attempt)
		m.asks("quorum_unreachable", approvals.Spec{Quorum: 3})
		equal(t, "who is asked for something else", m.create("", m.agent, approvals.Spec{Title: "Other"}).AskedOf(), "alice")
	})
}

func TestAGrantIsJudgedAgainWhenItIsSpent(t *testing.T) {
	inTeam(t, approvals.Config{}, func(_ *testing.T, m team) {
		before := m.approved(0)
		m.policy("rules: [")
		m.asks("policy_broken", approvals.Spec{})
		m.spend("policy_broken", m.agent, before, migration, attempt)
		m.policy("rules: [{command: migrate.sh, action: deny}]")
		m.asks("policy_denied", approvals.Spec{})
		m.spend("policy_denied", m.agent, before, migration, attempt)
		m.policy(twoOfSRE)
		m.spend("grant_void", m.agent, before, migration, attempt)

		disguised := m.clear(false, approvals.Attempt{Call: approvals.Call{Key: "call", Kind: policy.Other}, Secret: attempt})[0]
		m.spend("grant_void", m.agent, m.votes(disguised, approvals.Approved, m.alice), migration, attempt)
	})
}

func TestTheStarterHoldsAgentsButNotTheirOwner(t *testing.T) {
	inTeam(t, approvals.Config{}, func(t *testing.T, m team) {
		m.policy(policy.Starter() + "  - {command: halt, action: deny}\n")
		run := func(line string) approvals.Spec {
			return approvals.Spec{Title: "T", Action: approvals.Action{Text: line}, Approvers: names("bob")}
		}
		m.create("policy_denied", m.agent, run("coord backup f"))
		m.create("policy_denied", m.alice, run("halt"))
		equal(t, "who the agent needs", m.create("", m.agent, run("./migrate.sh")).AskedOf(), "alice, and bob")
		for _, line := range []string{"coord backup f", "./migrate.sh", "drop the users' table"} {
			equal(t, "who alice needs for "+line, m.create("", m.alice, run(line)).AskedOf(), "bob")
		}
	})
}

func TestTheStarterHoldsEveryoneToATeamsApprovers(t *testing.T) {
	inTeam(t, approvals.Config{DefaultApprovers: names("sre")}, func(t *testing.T, m team) {
		m.policy(policy.Starter())
		r := m.create("", m.alice, approvals.Spec{Title: "T", Action: migration, Approvers: names("owner")})
		equal(t, "who is needed", r.AskedOf(), "alice, and bob or carol")
	})
}

func TestAnAnswerApprovesNothing(t *testing.T) {
	inTeam(t, approvals.Config{DefaultApprovers: names("sre")}, func(t *testing.T, m team) {
		ask := func(code string, q approvals.Question) approvals.Request {
			t.Helper()
			return m.do(code, func(tx *store.Tx) (approvals.Request, error) { return m.service.Ask(tx, m.agent, q) })
		}
		ask("question_required", approvals.Question{Text: " "})
		ask("invalid_choices", approvals.Question{Text: "Which?", Choices: names("a b c d e f g")})
		answer := approvals.Decision{Approve: true, Note: "yes"}
		r := ask("", approvals.Question{Text: "Migrate", Key: "k", To: names("sre")})
		m.decide("answer_required", m.bob, r, yes)
		m.spend("no_action", m.agent, m.decide("", m.bob, r, answer), approvals.Action{}, attempt)
		m.create("key_reused", m.agent, approvals.Spec{Title: "Migrate", Key: "k"})
		equal(t, "who is asked by default", ask("", approvals.Question{Text: "Which?"}).AskedOf(), "alice")

		// A client's own question can be worded just like a command.
		worded := approvals.Attempt{Call: approvals.Call{Key: "call", Question: true}, Secret: attempt}
		r = m.decide("", m.bob, m.clear(false, worded)[0], answer)
		m.spend("no_action", m.agent, r, migration, attempt)
		m.tries(false)
		m.clear(true, worded)
		worded.Call.Question = false
		m.clear(false, worded)
	})
}
