package approvals_test

import (
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

var yes = approvals.Decision{Approve: true}

func TestOnlyAnApproverInPersonDecides(t *testing.T) {
	atDesk(t, people.Anywhere, func(_ *testing.T, d *desk) {
		r := d.create("", d.agent, approvals.Spec{Title: "T", Approvers: []string{"everyone"}})
		byHand, inShell := d.agent, d.alice
		byHand.OnBehalf, inShell.Shell = true, "a coding client"
		for _, caller := range []people.Caller{d.agent, byHand, inShell} {
			d.decide("person_required", caller, r, yes)
		}
		d.decide("not_approver", people.Caller{Via: people.Slack}, r, yes)
		d.decide("not_approver", d.bob, d.ask(0), yes)
		d.decide("not_approver", d.alice, d.create("", d.agent, approvals.Spec{Title: "T", Approvers: []string{"bob"}}), yes)
		d.update(func(tx *store.Tx) { people.NewTeam(people.Anywhere).Sync(tx, []people.Listed{{Name: "alice"}}, "") })
		d.decide("not_approver", d.bob, r, yes)
		d.expect(r, approvals.Pending)
	})
}

func TestChatOnlyTakesNoDecisionFromAToken(t *testing.T) {
	atDesk(t, people.ChatOnly, func(_ *testing.T, d *desk) {
		r := d.ask(0)
		d.decide("chat_only", d.alice, r, yes)
		d.alice.Via = people.Telegram
		d.decide("", d.alice, r, yes)
	})
}

func TestARequestEndsOnceAndItsAgentHearsOnce(t *testing.T) {
	atDesk(t, people.Anywhere, func(t *testing.T, d *desk) {
		r := d.ask(time.Minute)
		d.decide("too_long", d.alice, r, approvals.Decision{Note: strings.Repeat("n", 20_001)})
		d.decide("", d.alice, r, approvals.Decision{Note: " wrong table "})
		d.decide(approvals.CodeEnded, d.alice, r, yes)
		d.do(approvals.CodeEnded, func(tx *store.Tx) (approvals.Request, error) { return d.service.Confirm(tx, d.alice, r.ID, yes) })
		d.do("", func(tx *store.Tx) (approvals.Request, error) {
			return d.service.Confirm(tx, d.alice, r.ID, approvals.Decision{Note: "again"})
		})
		d.do(approvals.CodeEnded, func(tx *store.Tx) (approvals.Request, error) { return d.service.Cancel(tx, d.agent, r.ID, "") })
		pass(time.Hour)

		if got := d.expect(r, approvals.Denied).Outcome; got.By.Name != "alice" || got.Via != people.ViaAPI || got.Note != "wrong table" {
			t.Errorf("outcome = %+v", got)
		}
		d.update(func(tx *store.Tx) {
			got := relay.Inbox(tx, r.Agent, false, relay.Page{Limit: 10}).Items
			if len(got) != 1 || got[0].Thread != r.Thread || !strings.Contains(got[0].Text, "wrong table") {
				t.Errorf("inbox = %+v", got)
			}
		})
	})
}

func TestOnlyTheAskerWithdraws(t *testing.T) {
	atDesk(t, people.Anywhere, func(_ *testing.T, d *desk) {
		r := d.create("", d.agent, approvals.Spec{Title: "T", Approvers: []string{"bob"}})
		cancel := func(code string, caller people.Caller) {
			d.do(code, func(tx *store.Tx) (approvals.Request, error) { return d.service.Cancel(tx, caller, r.ID, "") })
		}
		cancel("not_owner", d.bob)
		cancel("approval_not_found", d.newAgent("web"))
		cancel("", d.agent)
		cancel("", d.alice)
		d.decide(approvals.CodeEnded, d.bob, r, yes)
		d.expect(r, approvals.Cancelled)
	})
}

func TestTheDeadlineHoldsWithoutItsTimer(t *testing.T) {
	atDesk(t, people.Anywhere, func(_ *testing.T, d *desk) {
		r := d.ask(time.Minute)
		d.stopDeadlines()
		pass(time.Minute)
		d.decide(approvals.CodeEnded, d.alice, r, yes)
		d.decide(approvals.CodeEnded, d.alice, r, approvals.Decision{Approve: true, At: r.ExpiresAt})
	})
}

func TestARequestExpiresOnTime(t *testing.T) {
	atDesk(t, people.Anywhere, func(_ *testing.T, d *desk) {
		r := d.ask(0)
		pass(approvals.DefaultLife - time.Second)
		d.expect(r, approvals.Pending)
		pass(2 * time.Second)
		d.expect(r, approvals.Expired)
		d.spend("not_approved", d.agent, r, migration, attempt)
	})
}

func TestAnAnswerGivenInTimeOutlivesAStall(t *testing.T) {
	atDesk(t, people.Anywhere, func(_ *testing.T, d *desk) {
		answered, ignored := d.ask(time.Minute), d.ask(time.Minute)
		d.stopDeadlines()
		pass(time.Hour)
		d.runDeadlines()
		pass(20 * time.Second)
		d.decide("", d.alice, answered, approvals.Decision{Approve: true, At: answered.ExpiresAt.Add(-time.Second)})
		pass(11 * time.Second)
		d.expect(ignored, approvals.Expired)
		d.spend("", d.agent, answered, migration, attempt)
	})
}
