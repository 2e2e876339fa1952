package e2e_test

import (
	"fmt"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
)

// BenchmarkMirrorBurst sends 500 one-line messages at once on one mirrored
// thread, and raises a card when half of them are shown. The targets are 60 s for
// all, and 2 s for the card where a post a second is allowed, as on Slack. A
// Telegram group allows one in three seconds.
func BenchmarkMirrorBurst(b *testing.B) {
	for _, transport := range relayPlatforms {
		b.Run(string(transport), func(b *testing.B) {
			var worst burstResult
			for b.Loop() {
				r := mirrorBurst(b, transport, 500)
				worst = burstResult{max(worst.all, r.all), max(worst.card, r.card), max(worst.posts, r.posts)}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(worst.all.Seconds(), "s-until-all-shown")
			b.ReportMetric(worst.card.Seconds(), "s-until-card")
			b.ReportMetric(float64(worst.posts), "posts")
		})
	}
}

func TestABurstIsMergedAndShownOnceInOrder(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		const count = 60
		if posts := mirrorBurst(t, transport, count).posts; posts >= count {
			t.Errorf("%d messages took %d posts", count, posts)
		}
	})
}

type burstResult struct {
	all, card time.Duration
	posts     int
}

var burstLine = regexp.MustCompile(`Step \d+: the migration of the users table has moved on\.`)

// mirrorBurst has two agents send count messages, and fails unless each is shown
// once, in the thread's order and in one chat thread.
func mirrorBurst(tb testing.TB, transport rig.Transport, count int) (result burstResult) {
	g := relayMirrored(tb, rig.Embedded, transport)
	chat, c, ctx := g.Chats[0], g.Client(), rig.Context(tb)
	thread := g.send("api", "web", "", "Starting the migration")
	root := chat.Shows("Starting the migration")
	posts := func() []standin.Message { return chat.Transcript().Find(rig.FromBot("Step ")) }
	shown := func() []string { return burstLine.FindAllString(relayShownIn(chat, chat.Group), -1) }

	const connections = 20
	var senders sync.WaitGroup
	defer senders.Wait()
	start := time.Now()
	for first := range connections {
		senders.Go(func() {
			from, to := "api", "web"
			if first%2 == 1 {
				from, to = to, from
			}
			for i := first; i < count; i += connections {
				text := fmt.Sprintf("Step %d: the migration of the users table has moved on.", i)
				if _, err := c.Send(ctx, client.NewMessage{From: from, To: to, ThreadID: thread, Text: text}); err != nil {
					tb.Error(err)
					return
				}
			}
		})
	}

	// Just after a post is the worst moment for a card.
	rig.Until(tb, "half are shown", func() bool { return len(shown()) >= count/2 })
	raised := time.Now()
	rig.Must(c.RequestApproval(ctx, client.ApprovalRequest{Agent: "api", Title: "Drop users.fax"}))(tb)
	result.card = chat.Card("Drop users.fax").At.Sub(raised)
	senders.Wait()

	g.send("api", "web", thread, "The migration is done")
	chat.Shows("The migration is done")
	var want []string
	for _, m := range rig.Must(c.Thread(tb.Context(), thread, client.Page{Limit: 1000}))(tb).Messages {
		want = append(want, burstLine.FindAllString(m.Text, 1)...)
	}
	if got := shown(); len(want) != count || !slices.Equal(got, want) {
		tb.Fatalf("of %d messages, the thread has %d and the chat shows %d, or in another order", count, len(want), len(got))
	}
	for _, post := range posts() {
		relayEqual(tb, "root", post.ReplyTo, root.ID)
		result.all, result.posts = post.At.Sub(start), result.posts+1
	}
	g.Stop()
	return result
}

func TestACardGoesAheadOfQueuedChatter(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := relayMirrored(t, rig.Embedded, transport)
		chat, release := g.Chats[0], make(chan struct{})
		chat.Inject(standin.Fault{Call: standin.CallPost, Times: 1, HoldAnswer: release})
		thread := g.send("api", "web", "", "under way")
		chat.Shows("under way")
		g.send("api", "web", thread, "queued on the same thread")
		g.send("web", "api", "", "queued on another")
		rig.Must(g.Client().RequestApproval(rig.Context(t), client.ApprovalRequest{Agent: "api", Title: "Drop users.fax"}))(t)
		close(release)
		chat.Shows("queued on")
		relayHas(t, relayShownIn(chat, chat.Group), "under way", "Drop users.fax", "queued on the same thread")
	})
}
