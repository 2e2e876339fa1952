package platformtest

import (
	"errors"
	"sync/atomic"
	"testing"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/standin"
)

func failedHandling(t *testing.T, r *Rig) {
	var failed atomic.Pointer[adapters.Event]
	var waiting atomic.Int64
	r.Sink.OnEvent = func(event adapters.Event) (adapters.Content, error) {
		if failed.CompareAndSwap(nil, &event) {
			return adapters.Content{}, errors.New("the store is away")
		}
		waiting.CompareAndSwap(0, int64(r.Server.Unacknowledged()))
		return adapters.Content{}, nil
	}
	r.GoLive()
	r.Server.Say(standin.Say{User: r.User, Chat: r.User, Text: "approved"})
	second := r.Event(1)
	equal(t, "the second delivery", second, *failed.Load())
	equal(t, "events unacknowledged until it was handled", waiting.Load(), 1)
	r.Acknowledged()
}

func redelivery(t *testing.T, r *Rig) {
	r.GoLive()
	say := standin.Say{User: r.User, Chat: r.User, Text: "approved"}
	r.Server.Say(say)
	first := r.Event(1)
	r.Acknowledged()
	r.Server.Redeliver()
	equal(t, "the redelivery", r.Event(2), first)
	r.Server.Say(say)
	equal(t, "the same words again have an id of their own", r.Event(3).ID != first.ID, true)
}

func backlog(t *testing.T, r *Rig) {
	card := r.Post(adapters.Place{Chat: r.User}, Card())
	r.Sink.Open = []adapters.OpenThread{{Chat: r.User, Root: adapters.MessageID(card.ID)}}
	want := map[string]bool{"one": true, "two": true, "approved": true}
	for text := range want {
		r.Server.Say(standin.Say{User: r.User, Chat: r.User, Text: text, ReplyTo: &card})
	}
	r.Sink.OnLive = func() {
		handled := map[string]bool{}
		for _, event := range r.Sink.Events() {
			handled[event.Text] = true
		}
		equal(t, "handled before Live", handled, want)
	}
	r.GoLive()
}

func downAtStart(t *testing.T, r *Rig) {
	r.Server.SetDown(true)
	r.Listen()
	r.awaitDown()
	equal(t, "live during the outage", r.Sink.IsLive(), false)

	r.Server.SetDown(false)
	r.Until("the platform is live", r.Sink.IsLive)
	r.Server.Say(standin.Say{User: r.User, Chat: r.User, Text: "approved"})
	equal(t, "text", r.Event(1).Text, "approved")
}

func badToken(t *testing.T, r *Rig) {
	r.spoilTokens()
	r.Sink.OnLive = func() { t.Error("live with a bad token") }
	r.Listen()
	r.awaitDown()
}

func (r *Rig) awaitDown() {
	r.t.Helper()
	r.Until("the platform is down", func() bool { return len(r.Sink.Downs()) > 0 })
	r.wellFormed(r.Sink.Downs()[0])
}
