//go:build bench

package bench_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/gate"
	"github.com/coordigent/coordigent/internal/standin"
)

// BenchmarkResume times a decision, from the moment that it is sent or that a stand-in
// platform has it, until the waiter of coord gate has the outcome. 10,000 other
// requests are parked. The baseline is a request to the floor, which makes one durable
// write and answers a long poll.
func BenchmarkResume(b *testing.B) {
	// A chat takes one post a second, so each sample has a person of its own. Slack
	// allows only 50 edits a minute.
	const inTelegram, inSlack = 300, 50
	onEachStore(b, func(b *testing.B, store rig.Store) {
		g := prepare(b, store, rig.TelegramWebhook, rig.SlackSocket)
		telegram, slack := newPeople(g, g.Chats[0], inTelegram), newPeople(g, g.Chats[1], inSlack)
		g.Serve()
		park(b, g, 10_000 / *shrink)
		bare, away := startFloor(b, g), connect(g, g.NewToken(client.NewToken{Person: "away"}))

		compare := func(way string, n int, ours func(int) float64) {
			var answers []<-chan time.Time
			before := bare.waiting(b)
			for i := range n {
				answers = append(answers, ends(func() error { return bare.call(fmt.Sprint("/wait/", way, i), "") }))
			}
			rig.Until(b, "all wait", func() bool { return bare.waiting(b) == before+n && g.Metric("coord_waiters") > float64(n) }) // the runner is one more
			took := inTurn(n, ours, func(i int) float64 {
				return until(b, answers[i], func() { must(b, bare.call(fmt.Sprint("/answer/", way, i), "approved")) })
			})
			report("Reply to resume by "+way+", p50", store, took[0].median(), took[1].median(), "ms", atMost(3))
			if n >= 100 {
				report("Reply to resume by "+way+", p99", store, took[0].percentile(99), took[1].percentile(99), "ms", atMost(5))
			}
		}

		ids, outcomes := make([]string, 1000), make([]<-chan time.Time, 1000)
		for i := range ids {
			ids[i], outcomes[i] = hold(b, g, "away")
		}
		compare("API", len(ids), func(i int) float64 {
			return until(b, outcomes[i], func() { must(b, only(away.Approve(b.Context(), ids[i], ""))) })
		})
		compare("Telegram", inTelegram, replies(b, g, g.Chats[0], telegram))
		compare("Slack", inSlack, replies(b, g, g.Chats[1], slack))
		g.Kill()
	})
}

// newPeople pairs n people on a platform, and returns their ids there.
func newPeople(g *rig.Gateway, chat *rig.Chat, n int) (users []string) {
	for i := range n {
		name := fmt.Sprint(chat.Platform(), i)
		users = append(users, chat.NewUser(name))
		g.Settings["COORD_PEOPLE"] += fmt.Sprintf(",%s=%s:%s", name, chat.Platform(), users[i])
	}
	return users
}

// replies gives each of users a card. Each sample is one's reply, and then waits for
// the card's edit, so that the next runs undisturbed.
func replies(b *testing.B, g *rig.Gateway, chat *rig.Chat, users []string) func(int) float64 {
	cards, outcomes := make([]standin.Message, len(users)), make([]<-chan time.Time, len(users))
	for i := range users {
		_, outcomes[i] = hold(b, g, fmt.Sprint(chat.Platform(), i))
		cards[i] = chat.Card(fmt.Sprint(chat.Platform(), i, " decides"))
	}
	return func(i int) float64 {
		defer chat.Await(func(m standin.Message) bool { return m.Chat == cards[i].Chat && strings.HasPrefix(m.Text, "✅") })
		return until(b, outcomes[i], func() { chat.Reply(users[i], cards[i], "approved") })
	}
}

// hold makes a request as coord gate does, and reports when its waiter has the outcome.
func hold(b *testing.B, g *rig.Gateway, approver string) (id string, outcome <-chan time.Time) {
	w := gate.Waiter{Client: connect(g, g.Token()), Say: func(string, ...any) {}}
	r := rig.Must(w.Ask(b.Context(), client.ApprovalRequest{Title: approver + " decides", Approvers: []string{approver}, Scope: client.Scope{Action: "true"}}))(b)
	return r.ID, ends(func() error { return only(w.Wait(b.Context(), r)) })
}

// ends reports when wait returns, unless it fails.
func ends(wait func() error) <-chan time.Time {
	moment := make(chan time.Time, 1)
	go func() {
		if wait() == nil {
			moment <- time.Now()
		}
	}()
	return moment
}

// until returns the milliseconds from the start of cause to the next moment.
func until(b *testing.B, moment <-chan time.Time, cause func()) float64 {
	began := time.Now()
	cause()
	select {
	case at := <-moment:
		return at.Sub(began).Seconds() * 1000
	case <-time.After(rig.Patience):
		b.Fatal("a waiter was never answered")
		return 0
	}
}
