package adapters

import (
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

var (
	slackOnly   = []string{people.Slack}
	inGroup     = setting{shared: true}
	inChannel   = setting{platforms: slackOnly, shared: true}
	replyPlaces = []replyPlace{
		{name: "reply to a private card", onCard: true, replies: true},
		{name: "reply to a group's card", setting: inGroup, onCard: true, replies: true},
		{name: "bare under a private card", onCard: true},
		{name: "in the card's Slack thread", setting: inChannel, replies: true},
		{name: "bare in a group", setting: inGroup},
	}
)

// replyPlace is a way to answer a card.
type replyPlace struct {
	name    string
	setting setting
	onCard  bool // the words can answer nothing but the card
	replies bool
}

// try has alice answer a new request, and says what came of it and with which note.
func (p replyPlace) try(w *world, text string) (result, note string) {
	w.t.Helper()
	r, card := w.askFor("Step " + time.Now().Format(time.TimeOnly))
	var said string
	if p.replies {
		said = w.reply(alice, card, text)
	} else {
		said = w.say(alice, card.Chat, text)
	}
	switch r = w.current(r); {
	case r.Status == approvals.Approved:
		result = "approve"
	case r.Status == approvals.Denied:
		result = "deny"
	case strings.Contains(said, nothingDecided):
		result = "confirm"
		all := w.all()
		w.tap(alice, all[len(all)-1], "Deny "+string(r.ID))
	default:
		result = "message"
		got := w.inbox(r.Agent)
		if want := p.onCard || p.replies; said != "" || want != (len(got) == 1) || want && got[0].Text != text {
			w.t.Errorf("%q: the bot said %q and the agent got %v", text, said, got)
		}
		w.tap(alice, card, "Deny")
	}
	pass(quietMinute)
	return result, w.current(r).Outcome.Note
}

func TestEachKindOfReplyInEachPlace(t *testing.T) {
	t.Parallel()
	for _, place := range replyPlaces {
		t.Run(place.name, func(t *testing.T) {
			inWorld(t, place.setting, func(t *testing.T, w *world) {
				for _, c := range []struct{ text, onCard, inRoom, note string }{
					{"Approve!", "approve", "approve", ""},
					{" **APPROVED**, thank you ", "approve", "approve", ""},
					{"/approve", "approve", "approve", ""},
					{"Yes", "approve", "confirm", ""},
					{"👍🏿", "approve", "confirm", ""},
					{"approved, once the freeze is over", "confirm", "confirm", "once the freeze is over"},
					{"/approve if it is staging", "confirm", "confirm", "if it is staging"},
					{"approve?", "confirm", "confirm", ""},
					{"apporved", "confirm", "confirm", ""},
					{"~~approve~~", "confirm", "confirm", ""},
					{"no worries", "confirm", "confirm", ""},
					{"Reject", "deny", "deny", ""},
					{"Not approved.", "deny", "deny", ""},
					{"deny: that is the live cluster", "deny", "deny", "that is the live cluster"},
					{"No", "deny", "confirm", ""},
					{"no, copy it first", "deny", "confirm", "copy it first"},
					{"how long will it lock the table?", "message", "message", ""},
					{"Carol approved something like it", "message", "message", ""},
					{"> approve\nwhose words are those?", "message", "message", ""},
					{"notes are in the wiki", "message", "message", ""},
				} {
					if strings.HasPrefix(c.text, "/approve ") && !place.replies {
						continue // a command, whose first word is an id
					}
					want := c.inRoom
					if place.onCard {
						want = c.onCard
					}
					if got, note := place.try(w, c.text); got != want || c.note != "" && note != c.note {
						t.Errorf("%q: %s with note %q, want %s with %q", c.text, got, note, want, c.note)
					}
				}
			})
		})
	}
}

func TestAnAnswerChangesOnlyItsOwnRequest(t *testing.T) {
	inWorld(t, setting{}, func(t *testing.T, w *world) {
		old := w.ask(approvals.Spec{Title: "Old", Life: time.Minute})
		oldCard := w.only("Old")
		a, _ := w.askFor("A")
		b, card := w.askFor("B")
		w.tap(alice, card, "Approve")
		w.expect(b, approvals.Approved)
		pass(5 * time.Minute)

		holds(t, w.tap(alice, oldCard, "Approve"), "Expired at")
		holds(t, w.reply(alice, oldCard, "approved"), "Expired at")
		holds(t, w.reply(alice, card, "deny"), "Approved by alice on Telegram")
		w.expect(a, approvals.Pending)
		w.expect(b, approvals.Approved)
		w.expect(old, approvals.Expired)
		if now := w.fresh(oldCard); !strings.HasPrefix(now.text, "⌛ Expired") || len(now.buttons) > 0 {
			t.Errorf("the expired card is %+v", now)
		}
		if got := w.inbox(old.Agent); len(got) != 1 || got[0].Subject != "expired: Old" {
			t.Errorf("the agent heard %+v, want only that it expired", got)
		}
	})
}

func TestASecondPersonIsToldWhoDecided(t *testing.T) {
	inWorld(t, inGroup, func(t *testing.T, w *world) {
		r := w.ask(approvals.Spec{Title: "Deploy", Approvers: []string{"alice", "bob"}})
		card := w.only("Deploy")
		w.tap(bob, card, "Deny")
		when := approvals.When(w.expect(r, approvals.Denied).Outcome.At)
		holds(t, w.tap(alice, card, "Approve"), "Denied by bob", when)
		holds(t, w.reply(alice, card, "approved"), "Denied by bob", when)
		holds(t, w.say(alice, group, "approved"), "Denied by bob", when)
		w.expect(r, approvals.Denied)
	})
}

func TestABareWordNeverPassesTheNextStep(t *testing.T) {
	inWorld(t, setting{}, func(t *testing.T, w *world) {
		first, _ := w.askFor("Step 1")
		word := w.typed(alice, alice, nil, "approved")
		w.deliver(word)
		w.expect(first, approvals.Approved)
		second, _ := w.askFor("Step 2")

		holds(t, w.say(alice, alice, "approved"), "cannot be sure which")
		pass(quietMinute - 5*time.Second)
		holds(t, w.say(alice, alice, "approved"), "cannot be sure which")
		typedEarly := w.typed(alice, alice, nil, "approved")
		pass(5 * time.Minute)
		holds(t, w.deliver(typedEarly), "cannot be sure which")

		w.stop()
		w.start()
		if said := w.deliver(word); said != "" {
			t.Errorf("a replayed event was answered: %q", said)
		}
		w.expect(second, approvals.Pending)
		w.say(alice, alice, "approved")
		w.expect(second, approvals.Approved)
	})
}

func TestABareWordNeedsOneCardBeforeIt(t *testing.T) {
	inWorld(t, setting{}, func(t *testing.T, w *world) {
		early := w.typed(alice, alice, nil, "approved")
		a, _ := w.askFor("A")
		early.At = time.Now() // no clock can make up for the order of the ids
		holds(t, w.deliver(early), "cannot be sure which")
		b, _ := w.askFor("B")
		holds(t, w.say(alice, alice, "approved"), "cannot be sure which", string(a.ID), string(b.ID))
		w.expect(a, approvals.Pending)
		w.expect(b, approvals.Pending)
	})
}

func TestACasualWordAfterAnotherPostAsksFirst(t *testing.T) {
	inWorld(t, setting{}, func(t *testing.T, w *world) {
		r, _ := w.askFor("Deploy")
		w.say(alice, alice, "/help")
		holds(t, w.say(alice, alice, "ok"), nothingDecided)
		w.expect(r, approvals.Pending)
	})
}

func TestWordsBecomeTheNoteOfOneDecision(t *testing.T) {
	inWorld(t, setting{}, func(t *testing.T, w *world) {
		decide := func(r approvals.Request, card shown, label, wantNote string) {
			t.Helper()
			w.tap(alice, card, label)
			if r = w.current(r); r.Status == approvals.Pending || r.Outcome.Note != wantNote {
				t.Errorf("%s is %s with note %q, want %q", r.Title, r.Status, r.Outcome.Note, wantNote)
			}
		}
		a, cardA := w.askFor("A")
		b, cardB := w.askFor("B")
		c, cardC := w.askFor("C")
		w.say(alice, alice, "denied: wrong database")
		decide(a, cardA, "Approve", "")
		decide(b, cardB, "Deny", "wrong database")
		decide(c, cardC, "Deny", "")
	})
}

func TestOnlyAnApproversOwnWordsDecide(t *testing.T) {
	inWorld(t, inGroup, func(t *testing.T, w *world) {
		r, card := w.askFor("Deploy")
		for user, why := range map[string]string{bob: "for alice to decide, not bob", mallory: "coord pair"} {
			holds(t, w.tap(user, card, "Approve"), why)
			holds(t, w.reply(user, card, "approved"), why)
			holds(t, w.say(user, group, "deny"), why)
			holds(t, w.say(user, group, "/approve "+string(r.ID)), why)
		}
		for origin, why := range map[Origin]string{Edited: "never decides", Forwarded: "never decides", Anonymous: "cannot tell who"} {
			for _, text := range []string{"approved", "/approve", "/approve " + string(r.ID)} {
				event := w.typed(alice, group, &card, text)
				event.Origin = origin
				holds(t, w.deliver(event), why)
			}
		}
		w.expect(r, approvals.Pending)
	})
}

func TestWithNobodyPairedATapTellsHowToPair(t *testing.T) {
	inWorld(t, setting{shared: true, unpaired: true}, func(t *testing.T, w *world) {
		r, card := w.askFor("Deploy")
		holds(t, w.tap(alice, card, "Approve"), nothingDecided, "coord pair")
		holds(t, strings.Join(w.expect(r, approvals.Pending).Warnings, "\n"), "coord pair")
	})
}

func TestAReplyInTheThreadOfOurQuestionAnswersIt(t *testing.T) {
	inWorld(t, inChannel, func(t *testing.T, w *world) {
		r, _ := w.askFor("Deploy")
		holds(t, w.say(alice, group, "ok"), "reply with just")
		question := w.only("reply with just")
		threads, err := w.sink.OpenThreads(t.Context())
		if err != nil || threads[len(threads)-1].Root != question.Thread {
			t.Errorf("catching up reads %v (%v), and not the question's thread", threads, err)
		}
		w.reply(alice, question, "approve")
		w.expect(r, approvals.Approved)
	})
}

func TestAReplyToAPersonDecidesNothing(t *testing.T) {
	inWorld(t, inGroup, func(t *testing.T, w *world) {
		r, _ := w.askFor("Deploy")
		w.say(alice, group, "ok")
		hers := w.all()[1]
		if said := w.reply(alice, hers, "approved"); said != "" {
			t.Errorf("the bot joined in: %q", said)
		}
		mention, lost := w.typed(alice, group, &hers, "approved"), w.typed(alice, group, nil, "approved")
		mention.Mention, lost.Parent = true, &Parent{}
		holds(t, w.deliver(mention), "cannot be sure which")
		holds(t, w.deliver(lost), "cannot be sure which")
		w.expect(r, approvals.Pending)
	})
}

func TestAWordThatComesTooLateIsToldSo(t *testing.T) {
	t.Parallel()
	t.Run("in a group", func(t *testing.T) {
		inWorld(t, inGroup, func(t *testing.T, w *world) {
			w.askFor("A")
			w.askFor("B")
			w.say(alice, group, "approved")
			question := w.only("cannot be sure which")
			pass(3 * time.Hour)
			holds(t, w.say(alice, group, "approved"), "Expired at")
			holds(t, w.reply(alice, question, "approved"), "Expired at")
			if said := w.say(alice, group, "ok") + w.say(mallory, group, "approved"); said != "" {
				t.Errorf("the bot joined in: %q", said)
			}
		})
	})
	t.Run("and goes to no other agent", func(t *testing.T) {
		inWorld(t, setting{}, func(t *testing.T, w *world) {
			var other relay.Agent
			w.update(func(tx *store.Tx) (err error) {
				other, err = relay.CreateAgent(tx, callerNamed(tx, "alice"), relay.NewAgent{Name: "api"})
				return err
			})
			w.say(alice, alice, "/msg api hello")
			w.askFor("Deploy")
			pass(3 * time.Hour)
			holds(t, w.say(alice, alice, "yes"), "Expired at")
			holds(t, w.reply(alice, w.only("No request is pending"), "approved"), "Expired at")
			if got := w.inbox(other.Party()); len(got) != 1 {
				t.Errorf("the other agent got %+v, want only the greeting", got)
			}
		})
	})
}
