package e2e_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// The answers come by token and by button, from two people, and three waiters
// share the request. Each token's answer has a note of its own, so that whoever
// is told of success shows which answer they take for the outcome.
func TestFiftyRacingAnswersGiveOneOutcomeOneMessageAndOneRun(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := gateStart(t, rig.Options{Store: store, Transports: []rig.Transport{rig.SlackHTTP}, Shared: true})
		chat, ctx := g.Chats[0], rig.Context(t)
		clients := []*client.Client{g.Client(), g.ClientWith(g.NewToken(client.NewToken{Person: "bob"}))}
		runs := 0
		// The last round has only approvals, so that there is always a run to race for.
		for round, denials := range []int{25, 25, 0} {
			title := fmt.Sprint("Round ", round)
			var waiters []gateWaiter
			for range 3 {
				waiters = append(waiters, g.park("--title", title, "--key", title, "--approvers", "alice,bob"))
			}
			id, card := waiters[0].id, g.Card(title)

			var (
				racing   sync.WaitGroup
				start    = make(chan struct{})
				accepted = make(chan client.Approval, 50)
			)
			for i := range 50 {
				decide, label, wanted := clients[i/2%2].Approve, "Approve", client.Approved
				if i%2 == 1 && i/2 < denials {
					decide, label, wanted = clients[i/2%2].Deny, "Deny", client.Denied
				}
				racing.Go(func() {
					<-start
					if i%5 == 0 {
						chat.Tap(chat.Bob, card, label)
						return
					}
					r, err := decide(ctx, id, fmt.Sprint("answer ", i))
					if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Code == "already_ended" {
						return
					} else if err != nil || r.Status != wanted {
						t.Errorf("%s got %q, %v", label, r.Status, err)
					}
					accepted <- r
				})
			}
			close(start)
			racing.Wait()
			close(accepted)
			chat.Settle()

			outcome := g.request(id)
			for r := range accepted {
				if r.Status != outcome.Status || r.Note != outcome.Note || !r.DecidedAt.Equal(outcome.DecidedAt) {
					t.Errorf("one caller was told %q with %q, and the outcome is %q with %q", r.Ending, r.Note, outcome.Ending, outcome.Note)
				}
			}
			statuses, want := map[int]int{}, "map[77:3]"
			for _, w := range waiters {
				statuses[w.Wait()]++
			}
			if outcome.Status == client.Approved {
				runs, want = runs+1, "map[0:1 1:2]"
			}
			relayEqual(t, "the waiters' exit statuses", fmt.Sprint(statuses), want)
			relayEqual(t, "the number of outcome messages", len(g.onThread(id, "decision")), 1)
			g.ran(runs)
		}
	})
}
