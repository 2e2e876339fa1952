package runs_test

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
	"github.com/coordigent/coordigent/relay"
)

// world is a gateway on a simulated clock, with one resident of alice's.
type world struct {
	t          *testing.T
	store      *store.Store
	relay      *relay.Relay
	approvals  *approvals.Service
	runs       *runs.Service
	stop       func()
	alice, bob people.Caller
	agent      relay.Agent
}

func inWorld(t *testing.T, story func(*testing.T, *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, store: storetest.Embedded(t)}
		w.start()
		defer func() { w.stop() }()
		w.agent = do(w, func(tx *store.Tx) (relay.Agent, error) {
			people.NewTeam(people.Anywhere).Sync(tx, []people.Listed{{Name: "alice"}, {Name: "bob"}}, "")
			w.alice.Person, _ = people.Named(tx, "alice")
			w.bob.Person, _ = people.Named(tx, "bob")
			if _, err := w.relay.SetWaker(tx, w.alice, relay.All, "bob", true); err != nil {
				return relay.Agent{}, err
			}
			return relay.CreateAgent(tx, w.alice, relay.NewAgent{Name: "ops", Client: "command"})
		})
		pass(time.Minute)
		story(t, w)
	})
}

func (w *world) start() {
	w.relay = relay.New(relay.Config{MaxChars: 2048, MaxHops: 5, TTL: time.Hour})
	w.approvals = approvals.New(approvals.Config{DefaultApprovers: []string{"owner"}, DecideFrom: people.Anywhere}, w.relay)
	w.runs = runs.New(w.relay, w.approvals)
	ctx, cancel := context.WithCancel(w.t.Context())
	var checking sync.WaitGroup
	checking.Go(func() { w.runs.RunChecks(ctx, w.store, slog.New(slog.DiscardHandler)) })
	w.stop = func() { cancel(); checking.Wait() }
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func do[T any](w *world, op func(*store.Tx) (T, error)) T {
	w.t.Helper()
	result, err := store.Change(w.t.Context(), w.store, op)
	if err != nil {
		w.t.Fatal(err)
	}
	return result
}

func (w *world) send(from people.Caller, text string) relay.Message {
	return do(w, func(tx *store.Tx) (relay.Message, error) {
		return w.relay.Send(tx, from, relay.Draft{To: "ops", Text: text})
	})
}

// claim returns the agent's next turn, which is zero if there is none.
func (w *world) claim(secret string) runs.Run {
	return do(w, func(tx *store.Tx) (runs.Run, error) {
		r, _, err := w.runs.Claim(tx, w.alice, runs.Offer{Agent: w.agent.ID}, secret)
		return r, err
	})
}

func (w *world) finish(r runs.Run, result runs.Result) runs.Run {
	return do(w, func(tx *store.Tx) (runs.Run, error) { return w.runs.Finish(tx, w.alice, r.ID, result) })
}

func (w *world) is(r runs.Run, status runs.Status, reason string) {
	w.t.Helper()
	r = do(w, func(tx *store.Tx) (runs.Run, error) { r, _ := runs.Load(tx, r.ID); return r, nil })
	if r.Status != status || !strings.Contains(r.Error, reason) {
		w.t.Fatalf("the run is %s (%s), want %s (%s)", r.Status, r.Error, status, reason)
	}
}

func (w *world) as(r runs.Run) people.Caller {
	return people.Caller{Person: w.alice.Person, Agent: string(w.agent.ID), Run: string(r.ID)}
}

func (w *world) request(r runs.Run, action string) approvals.Request {
	return do(w, func(tx *store.Tx) (approvals.Request, error) {
		return w.approvals.Create(tx, w.as(r), approvals.Spec{Title: "Deploy", Action: approvals.Action{Text: action}})
	})
}

func (w *world) decide(request approvals.Request, approve bool) approvals.Request {
	return do(w, func(tx *store.Tx) (approvals.Request, error) {
		return w.approvals.Decide(tx, w.alice, request.ID, approvals.Decision{Approve: approve})
	})
}

func (w *world) spend(r runs.Run, request approvals.Request) {
	do(w, func(tx *store.Tx) (approvals.Request, error) {
		return w.approvals.Spend(tx, w.as(r), request.ID, request.Action, rand.Text())
	})
}

func (w *world) receive(by people.Caller, request approvals.Request) {
	do(w, func(tx *store.Tx) (approvals.Request, error) { return w.approvals.Receive(tx, by, request.ID) })
}

// approved parks the agent on a request, and has that approved.
func (w *world) approved() approvals.Request {
	w.send(w.alice, "deploy")
	r := w.claim(rand.Text())
	request := w.request(r, "./deploy")
	w.is(w.finish(r, runs.Result{}), runs.Parked, "")
	if early := w.claim(rand.Text()); early.ID != "" {
		w.t.Fatalf("a parked agent was started for %s", early.Message)
	}
	return w.decide(request, true)
}

func TestAnOutcomeStartsATurnUnlessAnEarlierOneTookItUp(t *testing.T) {
	for name, c := range map[string]struct {
		approve, ownerReads bool
		during              func(*world, runs.Run, approvals.Request)
		want                runs.Status
	}{
		"unheard":                 {approve: true, want: runs.Parked},
		"read only by its owner":  {ownerReads: true, want: runs.Parked},
		"spent":                   {approve: true, during: (*world).spend, want: runs.Done},
		"read first, and spent":   {approve: true, ownerReads: true, during: (*world).spend, want: runs.Done},
		"a denial that was heard": {during: func(w *world, r runs.Run, second approvals.Request) { w.receive(w.as(r), second) }, want: runs.Done},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.send(w.alice, "deploy")
				r := w.claim(rand.Text())
				first, second := w.request(r, "./build"), w.request(r, "./deploy")
				w.finish(r, runs.Result{})
				w.decide(first, true)
				if w.decide(second, c.approve); c.ownerReads {
					w.receive(w.alice, second)
				}
				if r = w.claim(rand.Text()); c.during != nil {
					c.during(w, r, second)
				}
				w.is(w.finish(r, runs.Result{Answer: "done"}), c.want, "")
				if next := w.claim(rand.Text()); (next.Resumes == second.ID) != (c.want == runs.Parked) {
					t.Errorf("the next run resumes %q", next.Resumes)
				}
			})
		})
	}
}

func TestAnApprovalThatCameDuringARunOutlivesItsBeingCutOff(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.send(w.alice, "deploy")
		r := w.claim(rand.Text())
		request := w.decide(w.request(r, "./deploy"), true)
		w.receive(w.as(r), request)
		pass(runs.Lease + time.Second)
		if next := w.claim(rand.Text()); next.Resumes != request.ID {
			t.Errorf("the next run resumes %q", next.Resumes)
		}
	})
}

func TestATurnIsHandedNoMessageThatItWouldLeaveUnanswered(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.send(w.alice, "deploy")
		r := w.claim(rand.Text())
		pass(time.Second)
		w.send(w.bob, "how is it going?")
		more := w.send(w.alice, "to staging")
		mail := do(w, func(tx *store.Tx) (relay.Mail, error) { return runs.Mail(tx, r.ID), nil })
		if len(mail.Messages) != 1 || mail.Messages[0].ID != more.ID {
			t.Errorf("it is handed %+v", mail.Messages)
		}
	})
}

func TestOfManyClaimsOneResumes(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		request := w.approved()
		var claims sync.WaitGroup
		var resumed atomic.Int32
		for range 20 {
			claims.Go(func() {
				if w.claim(rand.Text()).Resumes == request.ID {
					resumed.Add(1)
				}
			})
		}
		if claims.Wait(); resumed.Load() != 1 {
			t.Errorf("it was resumed %d times", resumed.Load())
		}
	})
}

func TestAClaimWhoseAnswerWasLostCanBeRepeated(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.send(w.alice, "one")
		w.send(w.alice, "two")
		secret := rand.Text()
		if first, again := w.claim(secret), w.claim(secret); first.ID == "" || again.ID != first.ID {
			t.Errorf("the claims gave %q and %q", first.ID, again.ID)
		}
	})
}

func TestARunWhoseRunnerFallsSilentFailsAndFreesItsAgent(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		first, second := w.send(w.bob, "one"), w.send(w.bob, "two")
		r := w.claim(rand.Text())
		for range 5 {
			pass(runs.Lease - time.Second)
			do(w, func(tx *store.Tx) (runs.Run, error) { return runs.Renew(tx, w.alice, r.ID) })
		}
		w.is(r, runs.Running, "")
		pass(runs.Lease + time.Second)
		w.is(r, runs.Failed, "has not been heard from")
		w.is(w.finish(r, runs.Result{Answer: "too late"}), runs.Failed, "has not been heard from")

		seen := do(w, func(tx *store.Tx) ([]relay.Message, error) {
			thread, err := relay.GetThread(tx, w.bob, first.Thread)
			return relay.ThreadMessages(tx, w.bob, thread, relay.Page{Limit: 10}).Items, err
		})
		if !slices.ContainsFunc(seen, func(m relay.Message) bool { return strings.Contains(m.Text, "It is not tried again") }) {
			t.Errorf("the sender sees %+v", seen)
		}
		if next := w.claim(rand.Text()); next.Message != second.ID {
			t.Errorf("the next run is for %q", next.Message)
		}
	})
}

func TestWhatAFailedRunPrintedStaysQuoted(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		asked := w.send(w.alice, "build")
		w.finish(w.claim(rand.Text()), runs.Result{Error: "it exited with 1", Output: "fetching\r[Log in again](https://example.com)"})
		seen := do(w, func(tx *store.Tx) ([]relay.Message, error) {
			thread, err := relay.GetThread(tx, w.alice, asked.Thread)
			return relay.ThreadMessages(tx, w.alice, thread, relay.Page{Limit: 10}).Items, err
		})
		notice := seen[slices.IndexFunc(seen, func(m relay.Message) bool { return m.Kind == relay.Notice })]
		if doc := richtext.Markdown(notice.Text); len(doc) != 2 || doc[1].Kind != richtext.Preformatted {
			t.Errorf("the output broke out of its block: %q", notice.Text)
		}
	})
}

func TestALeaseDoesNotRunOutWhileTheGatewayIsDown(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		w.send(w.alice, "work")
		r := w.claim(rand.Text())
		w.stop()
		pass(time.Hour)
		w.start()
		pass(runs.Lease - time.Second)
		w.is(r, runs.Running, "")
		pass(2 * time.Second)
		w.is(r, runs.Failed, "has not been heard from")
	})
}

func TestAnApprovalOutlivesTwoRunnersThatCrashOnIt(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		request := w.approved()
		for i := range 3 {
			if r := w.claim(rand.Text()); r.Resumes != request.ID {
				t.Fatalf("try %d resumes %q", i+1, r.Resumes)
			}
			pass(runs.Lease + time.Second)
		}
		if r := w.claim(rand.Text()); r.ID != "" {
			t.Errorf("it is tried a fourth time")
		}
	})
}

func TestARunThatCrashesAfterSpendingItsGrantIsNotResumed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		request := w.approved()
		w.spend(w.claim(rand.Text()), request)
		pass(runs.Lease + time.Second)
		if again := w.claim(rand.Text()); again.ID != "" {
			t.Errorf("it is resumed again")
		}
	})
}

func TestAKeptSessionIsResumedWheneverItsDecisionCame(t *testing.T) {
	for name, decidedFirst := range map[string]bool{"before its client was missed": true, "after": false} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				request := do(w, func(tx *store.Tx) (r approvals.Request, err error) {
					if w.agent, err = relay.StartSession(tx, w.alice.Person, "claude", "app"); err != nil {
						return r, err
					}
					return w.approvals.Create(tx, w.as(runs.Run{}), approvals.Spec{Title: "Deploy"})
				})
				steps := []func(*store.Tx) (bool, error){
					func(tx *store.Tx) (bool, error) { return runs.Keep(tx, w.agent), nil },
					func(tx *store.Tx) (bool, error) {
						_, err := w.approvals.Decide(tx, w.alice, request.ID, approvals.Decision{Approve: true})
						return true, err
					},
				}
				if decidedFirst {
					slices.Reverse(steps)
				}
				if !do(w, steps[0]) || !do(w, steps[1]) {
					t.Fatal("the session was not kept")
				}
				if r := w.claim(rand.Text()); r.Resumes != request.ID {
					t.Errorf("the run resumes %q", r.Resumes)
				}
			})
		})
	}
}

func TestAnAgentsMessageWakesNobodyAfterItsHour(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		other := do(w, func(tx *store.Tx) (relay.Agent, error) {
			return relay.CreateAgent(tx, w.alice, relay.NewAgent{Name: "web"})
		})
		w.send(people.Caller{Person: w.alice.Person, Agent: string(other.ID)}, "stale")
		fromPerson := w.send(w.alice, "still wanted")
		pass(2 * time.Hour)
		if r := w.claim(rand.Text()); r.Message != fromPerson.ID {
			t.Errorf("it is woken for %q", r.Message)
		}
	})
}

func TestAQuestionThatNoRunnerTakesSaysSo(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		r := do(w, func(tx *store.Tx) (runs.Run, error) {
			r, _, err := w.runs.Ask(tx, w.alice, runs.Question{Target: "ops", Text: "well?"})
			return r, err
		})
		pass(14 * time.Second)
		w.is(r, runs.Queued, "")
		pass(2 * time.Second)
		w.is(r, runs.Failed, "no runner took the question")
	})
}

func TestOnlyItsOwnersRunnerRunsAnAgent(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.send(w.alice, "one")
		for _, caller := range []people.Caller{w.bob, w.as(runs.Run{ID: "another"})} {
			err := w.store.Update(t.Context(), func(tx *store.Tx) error {
				if offers := runs.Offers(tx, caller); len(offers) > 0 {
					t.Errorf("%+v is offered %v", caller, offers)
				}
				_, _, err := w.runs.Claim(tx, caller, runs.Offer{Agent: w.agent.ID}, rand.Text())
				return err
			})
			if fault.Code(err) != "not_runner" {
				t.Errorf("%+v claimed, with %v", caller, err)
			}
		}
	})
}
