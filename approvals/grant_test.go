package approvals_test

import (
	"testing"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

func TestAGrantIsSpentByOneAttempt(t *testing.T) {
	atDesk(t, people.Anywhere, func(t *testing.T, d *desk) {
		d.spend("not_approved", d.agent, d.ask(0), migration, attempt)
		d.spend("not_approved", d.agent, d.decide("", d.alice, d.ask(0), approvals.Decision{}), migration, attempt)
		wordsOnly := d.decide("", d.alice, d.create("", d.agent, approvals.Spec{Title: "T"}), yes)
		d.spend("no_action", d.agent, wordsOnly, approvals.Action{}, attempt)

		r := d.approved(0)
		report := func(code, secret string, exit int) approvals.Request {
			return d.do(code, func(tx *store.Tx) (approvals.Request, error) {
				return d.service.Report(tx, d.agent, r.ID, secret, approvals.Run{ExitCode: exit})
			})
		}
		report("not_spender", "", 0)
		d.spend("invalid_attempt", d.agent, r, migration, "")
		d.spend("approval_not_found", d.bob, r, migration, attempt)
		d.spend("approval_not_found", d.newAgent("web"), r, migration, attempt)
		d.spend("", d.agent, r, migration, attempt)
		d.spend("", d.agent, r, migration, attempt)
		d.spend("grant_spent", d.agent, r, migration, rival)
		d.spend("grant_spent", d.agent, r, approvals.Action{Text: "rm -r /"}, attempt)
		report("not_spender", rival, 0)
		report("", attempt, 3)
		if got := report("", attempt, 0).Run.ExitCode; got != 3 {
			t.Errorf("exit code = %d, want the first report's 3", got)
		}
	})
}

func TestAnotherActionVoidsTheGrantForGood(t *testing.T) {
	atDesk(t, people.Anywhere, func(_ *testing.T, d *desk) {
		for _, other := range []approvals.Action{
			{Text: migration.Text + " ", Dir: migration.Dir, Scripts: migration.Scripts},
			{Text: migration.Text + migration.Dir, Scripts: migration.Scripts},
			{Text: migration.Text, Dir: migration.Dir},
			{Text: migration.Text, Dir: migration.Dir, Scripts: []approvals.Script{{Path: "migrate.sh", SHA256: "bb"}}},
		} {
			r := d.approved(0)
			d.spend("action_changed", d.agent, r, other, attempt)
			d.spend("grant_void", d.agent, r, migration, attempt)
		}
	})
}

func TestAGrantLapsesAtTheDeadlineOrAfterAnHour(t *testing.T) {
	atDesk(t, people.Anywhere, func(_ *testing.T, d *desk) {
		for life, lasts := range map[time.Duration]time.Duration{time.Minute: time.Hour, 3 * time.Hour: 3 * time.Hour} {
			used, unused := d.approved(life), d.approved(life)
			pass(lasts - time.Second)
			d.spend("", d.agent, used, migration, attempt)
			pass(time.Second)
			d.spend("grant_lapsed", d.agent, unused, migration, attempt)
			pass(time.Minute)
			d.spend("grant_lapsed", d.agent, unused, migration, attempt)
		}
	})
}

func TestAnAgentTakesItsRequestsAndGrantsWithIt(t *testing.T) {
	atDesk(t, people.Anywhere, func(_ *testing.T, d *desk) {
		pending, granted := d.ask(0), d.approved(0)
		d.update(func(tx *store.Tx) { d.relay.End(tx, pending.AgentID()) })
		d.expect(pending, approvals.Cancelled)
		d.spend("grant_void", d.alice, granted, migration, attempt)
		d.spend("approval_not_found", d.newAgent("api"), granted, migration, attempt)
	})
}

func TestAJobLivesUntilItsRequestIsFinished(t *testing.T) {
	atDesk(t, people.Anywhere, func(t *testing.T, d *desk) {
		live := func(r approvals.Request) bool {
			var agent relay.Agent
			d.update(func(tx *store.Tx) { agent, _ = relay.GetAgent(tx, r.AgentID()) })
			return agent.Live()
		}
		spec := approvals.Spec{Title: "T", Action: migration, Life: time.Minute}
		denied := d.decide("", d.alice, d.create("", d.alice, spec), approvals.Decision{})
		crashed := d.decide("", d.alice, d.create("", d.alice, spec), yes)
		d.spend("", d.alice, crashed, migration, attempt)
		if live(denied) || !live(crashed) {
			t.Errorf("live: denied %t, running %t", live(denied), live(crashed))
		}
		if pass(2 * time.Hour); live(crashed) {
			t.Error("a job that never reported is still live")
		}
	})
}
