package slack

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/standin"
)

func threadOf(root standin.Message) adapters.OpenThread {
	return adapters.OpenThread{Chat: root.Chat, Root: adapters.MessageID(root.ID)}
}

// heard checks the text of every event handled so far.
func (r *rig) heard(want ...string) {
	r.t.Helper()
	var got []string
	for len(r.events) > 0 {
		got = append(got, (<-r.events).Text)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("heard %q, want %q", got, want)
	}
}

func TestMissedRepliesAreHandledBeforeLive(t *testing.T) {
	t.Parallel()
	onBothTransports(t, func(t *testing.T, r *rig) {
		root := r.post(r.alice, card)
		r.bot.directs.Clear() // as after a restart
		r.sim.SayThroughApp(standin.Say{User: r.alice, Chat: r.alice, Text: "denied", ReplyTo: &root})
		edited := r.reply(root, "hm")
		r.sim.Edit(edited, "approved")
		r.reply(root, "approved")
		r.sim.Age(time.Hour)
		r.watch(threadOf(root))
		r.listen()

		equal(t, "events", len(r.events), 2)
		first, second := next(t, r.events), next(t, r.events)
		equal(t, "origins", [2]adapters.Origin{first.Origin, second.Origin}, [2]adapters.Origin{adapters.Edited, adapters.Typed})
		equal(t, "place", [2]string{second.Chat, string(second.Thread)}, [2]string{r.alice, root.ID})

		r.sim.Redeliver()
		equal(t, "id of the same reply as an event", next(t, r.events).ID, second.ID)
	})
}

func TestCatchUpFollowsCursorsOldestFirst(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	r.sim.Say(standin.Say{User: r.alice, Chat: r.channel, Text: "before the card"})
	root := r.post(r.channel, card)
	var inThread, onTop []string
	for i := range 40 {
		inThread = append(inThread, r.reply(root, "reply "+strconv.Itoa(i)).Text)
		onTop = append(onTop, r.sim.Say(standin.Say{User: r.alice, Chat: r.channel, Text: "post " + strconv.Itoa(i)}).Text)
	}
	r.watch(threadOf(root), adapters.OpenThread{Chat: r.channel, After: adapters.MessageID(root.ID)})
	r.listen().heard(slices.Concat(inThread, onTop)...)
}

func TestCatchUpStartsAtSince(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	r.sim.Say(standin.Say{User: r.alice, Chat: r.alice, Text: "old"})
	recent := r.sim.Say(standin.Say{User: r.alice, Chat: r.alice, Text: "recent"})
	r.watch(adapters.OpenThread{Chat: r.alice, Since: recent.At})
	r.listen().heard("recent")
}

func TestAnUnreadableThreadStopsNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	deleted, shutOut, good := r.post(r.alice, card), r.post(r.sim.NewGroup("private"), card), r.post(r.channel, card)
	r.sim.Delete(deleted)
	r.sim.Block(shutOut.Chat, true)
	r.replace("conversations.history", refusing("internal_error"))
	r.reply(good, "approved")
	r.watch(adapters.OpenThread{Chat: r.channel}, threadOf(deleted), threadOf(shutOut), threadOf(good))
	r.listen().heard("approved")
	equal(t, "tries of the failing read", r.callsTo("conversations.history"), readTries)
}

func TestCatchUpRidesOutARateLimitAndAFailingSink(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	root := r.post(r.channel, card)
	for _, text := range []string{"one", "two", "three"} {
		r.reply(root, text)
	}
	r.replace("conversations.replies", func(w http.ResponseWriter, _ *http.Request) {
		r.replace("conversations.replies", nil)
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	var failed atomic.Bool
	r.onEvent(func(e adapters.Event) (adapters.Content, error) {
		if e.Text == "two" && !failed.Swap(true) {
			return adapters.Content{}, errors.New("disk full")
		}
		return adapters.Content{}, nil
	})
	r.watch(threadOf(root))
	r.listen().heard("one", "two", "three")
}

func TestLaterRoundsReadOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	r := newRig(t, overHTTP)
	r.sim.Settings("") // no event can arrive
	r.bot.catchUpEvery = 50 * time.Millisecond
	root := r.post(r.channel, card)
	r.reply(root, "one")
	r.watch(threadOf(root))
	r.listen().heard("one")

	r.reply(root, "two")
	equal(t, "next text", next(t, r.events).Text, "two")
	rounds := r.callsTo("conversations.replies")
	eventually(t, "two more rounds", func() bool { return r.callsTo("conversations.replies") >= rounds+2 })
	r.heard()
}

func TestLiveEventsDoNotWaitForCatchUp(t *testing.T) {
	t.Parallel()
	onBothTransports(t, func(t *testing.T, r *rig) {
		reading := make(chan struct{}, 10)
		r.replace("conversations.history", func(http.ResponseWriter, *http.Request) {
			reading <- struct{}{}
			<-t.Context().Done()
		})
		r.watch(adapters.OpenThread{Chat: r.channel})
		r.start()
		next(t, reading)

		r.sim.Say(standin.Say{User: r.alice, Chat: r.channel, Text: "now"})
		equal(t, "text", next(t, r.events).Text, "now")
		eventually(t, "the acknowledgement", func() bool { return r.sim.Unacknowledged() == 0 })
		equal(t, "calls to Live", len(r.lives), 0)
	})
}
