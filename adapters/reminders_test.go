package adapters

import (
	"testing"
	"time"

	"github.com/coordigent/coordigent/approvals"
)

func TestAReminderGoesOnlyToThoseWhoHaveNotVoted(t *testing.T) {
	inWorld(t, setting{}, func(t *testing.T, w *world) {
		r := w.ask(approvals.Spec{Title: "Ship", Approvers: []string{"alice", "bob"}, Quorum: 2, RemindEvery: time.Hour})
		holds(t, w.say(alice, alice, "approved"), "counts, once", "1 of 2")
		holds(t, w.say(alice, alice, "/pending"), "Nothing is waiting")
		pass(time.Hour + time.Minute)
		reminder := w.only("Still waiting for bob: Ship")
		if reminder.Chat != bob {
			t.Fatalf("the reminder is in chat %s", reminder.Chat)
		}
		holds(t, reminder.text, "1 of 2 approvals, from alice")

		w.reply(bob, reminder, "ok") // which may mean no more than that it was seen
		w.expect(r, approvals.Pending)
		w.reply(bob, reminder, "approved")
		w.expect(r, approvals.Approved)
		pass(2 * time.Hour)
		w.only("Still waiting")
	})
}
