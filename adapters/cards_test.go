package adapters

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// failOnce has the next call fail, having had its effect or not.
func (c *memoryChat) failOnce(takesEffect bool, failure *Failure) {
	c.intercept(func(_ string, do func()) error {
		c.intercept(nil)
		if takesEffect {
			do()
		}
		return failure
	})
}

func (w *world) findings() string {
	findings, err := w.hub.Check(w.t.Context())
	return fmt.Sprint(findings, err)
}

func TestAnAnswerBeforeThePostHasReturnedDecides(t *testing.T) {
	t.Parallel()
	for name, answer := range map[string]func(*world, shown) string{
		"tap":   func(w *world, card shown) string { return w.tap(alice, card, "Approve") },
		"reply": func(w *world, card shown) string { return w.reply(alice, card, "approved") },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, setting{}, func(t *testing.T, w *world) {
				release := make(chan struct{})
				w.intercept(func(_ string, do func()) error { do(); <-release; return nil })
				r, card := w.askFor("Deploy")
				answer(w, card)
				close(release)
				settle()
				w.expect(r, approvals.Approved)
				if only := w.only("Request " + string(r.ID)); !strings.HasPrefix(only.text, "✅") {
					t.Errorf("the card says %q", only.text)
				}
			})
		})
	}
}

func TestAReplyToAQuestionWhosePostWasNeverRecordedAnswersIt(t *testing.T) {
	inWorld(t, setting{}, func(t *testing.T, w *world) {
		w.failOnce(true, &Failure{Kind: Transient, Cause: "no answer"})
		var r approvals.Request
		w.update(func(tx *store.Tx) (err error) {
			r, err = w.requests.Ask(tx, callerNamed(tx, "alice"), approvals.Question{Text: "Which region?"})
			return err
		})
		settle()
		w.reply(alice, w.showing("Which region?")[0], "eu-west")
		if note := w.expect(r, approvals.Approved).Outcome.Note; note != "eu-west" {
			t.Errorf("the answer is %q", note)
		}
	})
}

func TestAReplyToAnUnknownPostIsNeverMetWithSilence(t *testing.T) {
	inWorld(t, inChannel, func(t *testing.T, w *world) {
		w.failOnce(true, &Failure{Kind: Transient, Cause: "no answer"})
		r := w.ask(approvals.Spec{Title: "Deploy"})
		event := w.typed(alice, group, &w.all()[0], "approved")
		event.Parent.Buttons = func(context.Context) ([]Button, error) { return nil, errors.New("no answer") }
		holds(t, w.deliver(event), nothingDecided, string(r.ID))
		w.expect(r, approvals.Pending)
	})
}

func TestEitherCopyOfADoubledCardWorksOnce(t *testing.T) {
	t.Parallel()
	for first := range 2 {
		t.Run(fmt.Sprint("copy ", first), func(t *testing.T) {
			inWorld(t, setting{}, func(t *testing.T, w *world) {
				w.failOnce(true, &Failure{Kind: Transient, Cause: "no answer"})
				r := w.ask(approvals.Spec{Title: "Deploy"})
				settle()
				cards := w.showing("Approval needed")
				if len(cards) != 2 {
					t.Fatalf("want two cards:\n%s", w.memoryChat)
				}
				w.reply(alice, cards[first], "yes")
				holds(t, w.tap(alice, cards[1-first], "Deny"), "Approved by alice")
				w.expect(r, approvals.Approved)
				if len(w.showing("Approval needed")) != 0 || len(w.inbox(r.Agent)) != 1 {
					t.Errorf("a card is stale, or the agent heard twice:\n%s", w.memoryChat)
				}
			})
		})
	}
}

func TestACardTellsDecidedDeliveredAndRanApart(t *testing.T) {
	inWorld(t, setting{platforms: []string{people.Telegram, people.Slack}}, func(t *testing.T, w *world) {
		r, card := w.askFor("Deploy")
		other := w.chats[1].only("Deploy")
		step := func(want string, do func(*store.Tx, people.Caller) (approvals.Request, error)) {
			t.Helper()
			w.update(func(tx *store.Tx) error { _, err := do(tx, callerNamed(tx, "alice")); return err })
			settle()
			holds(t, w.fresh(card).text, "Approved by alice on Slack", want)
			holds(t, w.chats[1].fresh(other).text, "Approved by alice on Slack", want)
		}
		w.chats[1].tap(alice, other, "Approve")
		holds(t, w.fresh(card).text, "Approved by alice on Slack", "Not yet picked up")
		const attempt = "0123456789abcdef"
		step("Delivered to the agent", func(tx *store.Tx, c people.Caller) (approvals.Request, error) {
			return w.requests.Receive(tx, c, r.ID)
		})
		step("no result yet", func(tx *store.Tx, c people.Caller) (approvals.Request, error) {
			return w.requests.Spend(tx, c, r.ID, r.Action, attempt)
		})
		step("exit status 3", func(tx *store.Tx, c people.Caller) (approvals.Request, error) {
			return w.requests.Report(tx, c, r.ID, attempt, approvals.Run{ExitCode: 3})
		})
		if heard := w.showing("exit status 3"); len(heard) != 2 || heard[1].ReplyTo != card.id {
			t.Errorf("the card's thread did not hear how it ended:\n%s", w.memoryChat)
		}
	})
}

func TestACardSaysWhenItsGrantHasLapsed(t *testing.T) {
	inWorld(t, setting{}, func(t *testing.T, w *world) {
		_, card := w.askFor("Deploy")
		w.tap(alice, card, "Approve")
		pass(time.Hour + time.Minute)
		holds(t, w.fresh(card).text, "Not run: the approval lapsed")
	})
}

func TestADeletedCardComesBackWithTheOutcome(t *testing.T) {
	inWorld(t, setting{}, func(t *testing.T, w *world) {
		r, card := w.askFor("Deploy")
		w.remove(card)
		w.say(alice, alice, "/deny "+string(r.ID)+" not today")
		holds(t, w.only("Request "+string(r.ID)).text, "Denied by alice", "not today")
	})
}

func TestALongCommandIsAttachedWhole(t *testing.T) {
	t.Parallel()
	command := "run " + strings.Repeat("a&b<c`d ", 1000) + "END"
	t.Run("as a file", func(t *testing.T) {
		inWorld(t, setting{}, func(t *testing.T, w *world) {
			w.ask(approvals.Spec{Title: "Long", Detail: "Because", Action: approvals.Action{Text: command}})
			card, file := w.only("attached below"), w.only(".txt")
			if len(card.buttons) != 2 || file.ReplyTo != card.id {
				t.Errorf("card %+v, file at %+v", card.buttons, file.Place)
			}
			holds(t, file.file, command, "Because")
		})
	})
	t.Run("in pieces where files are refused", func(t *testing.T) {
		inWorld(t, setting{}, func(t *testing.T, w *world) {
			w.intercept(func(_ string, do func()) error {
				do()
				w.failOnce(false, &Failure{Kind: Rejected, Cause: "no files"})
				return nil
			})
			w.ask(approvals.Spec{Title: "Long", Action: approvals.Action{Text: command}})
			var pieces []string
			for _, m := range w.all()[1:] {
				pieces = append(pieces, m.text)
			}
			holds(t, strings.Join(strings.Fields(strings.Join(pieces, " ")), " "), command)
		})
	})
}

func TestADeadChatIsReportedAndHoldsUpNoOther(t *testing.T) {
	inWorld(t, setting{}, func(t *testing.T, w *world) {
		w.intercept(func(chat string, do func()) error {
			if chat == alice {
				return &Failure{Kind: Blocked, Cause: "alice blocked the bot", Fix: "unblock it"}
			}
			do()
			return nil
		})
		r := w.ask(approvals.Spec{Title: "Deploy", Approvers: []string{"everyone"}})
		if card := w.only("Deploy"); card.Chat != bob {
			t.Errorf("the card is in chat %s", card.Chat)
		}
		pass(10 * time.Minute)
		holds(t, strings.Join(w.current(r).Warnings, "\n"), "Alice blocked the bot. Unblock it")
		holds(t, w.findings(), "unreachable since", "unblock it")

		w.intercept(nil)
		holds(t, w.deliver(Event{ID: "back", Kind: Reachable, Chat: alice, Private: true}), "Approval needed")
		if warnings := w.current(r).Warnings; len(warnings) > 0 || strings.Contains(w.findings(), "unblock") {
			t.Errorf("the trouble outlived its cause: %q, %s", warnings, w.findings())
		}
	})
}

func TestAWaiterHearsOfACardThatIsHeldBack(t *testing.T) {
	t.Parallel()
	for _, failure := range []*Failure{
		{Kind: Rejected, Cause: "Refused"},
		{Kind: RateLimited, Cause: "Flood ban", RetryAfter: time.Hour},
		{Kind: Transient, Cause: "No network"},
	} {
		t.Run(failure.Cause, func(t *testing.T) {
			inWorld(t, setting{}, func(t *testing.T, w *world) {
				w.intercept(func(string, func()) error { return failure })
				r := w.ask(approvals.Spec{Title: "Deploy"})
				pass(10 * time.Second)
				holds(t, strings.Join(w.current(r).Warnings, "\n"), failure.Cause)
			})
		})
	}
}

func TestExpiryWaitsBrieflyForTheCatchUp(t *testing.T) {
	t.Parallel()
	// gap has the gateway down from before a reply until long after the deadline.
	gap := func(w *world, typedAfter time.Duration) (approvals.Request, Event) {
		r, card := w.askFor("Deploy")
		w.stop()
		pass(typedAfter)
		event := w.typed(alice, alice, &card, "approved")
		pass(3 * time.Hour)
		w.late = true
		w.start()
		pass(10 * time.Second)
		return w.expect(r, approvals.Pending), event
	}
	t.Run("a reply typed in time counts", func(t *testing.T) {
		inWorld(t, setting{}, func(_ *testing.T, w *world) {
			r, event := gap(w, 59*time.Minute)
			w.deliver(event)
			w.expect(r, approvals.Approved)
		})
	})
	t.Run("one typed late does not", func(t *testing.T) {
		inWorld(t, setting{}, func(t *testing.T, w *world) {
			r, event := gap(w, time.Hour)
			holds(t, w.deliver(event), "Expired at")
			w.sink.Live()
			settle()
			w.expect(r, approvals.Expired)
		})
	})
	t.Run("a platform that stays away is given up on", func(t *testing.T) {
		inWorld(t, setting{}, func(_ *testing.T, w *world) {
			r, _ := gap(w, 0)
			pass(25 * time.Second)
			w.expect(r, approvals.Expired)
		})
	})
	t.Run("a reply whose handling failed is awaited", func(t *testing.T) {
		inWorld(t, setting{}, func(t *testing.T, w *world) {
			r, card := w.askFor("Deploy")
			pass(time.Until(r.ExpiresAt) - time.Second)
			event := w.typed(alice, alice, &card, "approved")
			cut, cancel := context.WithCancel(t.Context())
			cancel()
			if _, err := w.sink.Handle(cut, event); err == nil {
				t.Fatal("an event was acknowledged without a commit")
			}
			pass(10 * time.Second)
			w.deliver(event)
			w.expect(r, approvals.Approved)
		})
	})
}
