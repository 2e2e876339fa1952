package relay_test

import (
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

func TestLengthIsCountedInCharacters(t *testing.T) {
	inWorld(t, func(w *world) {
		api, web := w.agent("app/api"), w.agent("app/web")
		w.send(api, relay.Draft{To: "web", Text: strings.Repeat("😀", 2048)})
		w.refuse(api, relay.Draft{To: "web", Text: strings.Repeat("a", 2049)}, "message_too_long", "2049", "2048", "shorten")
		w.refuse(api, relay.Draft{To: "web", Text: " \n\t"}, "empty_message")
		w.refuse(api, relay.Draft{To: "web", Subject: strings.Repeat("é", 201)}, "subject_too_long")
		equal(w, "messages", len(w.inbox(web)), 1)
	})
}

func TestTheRateHoldsInAnyTenMinutes(t *testing.T) {
	inWorld(t, func(w *world) {
		api, web := w.agent("app/api"), w.agent("app/web")
		w.agent("app/db")
		w.send(api, to("everyone"))
		time.Sleep(4 * time.Minute)
		w.refuse(api, to("nobody"), "agent_not_found")
		for range 9 {
			w.send(api, to("web"))
		}
		equal(w, "wait", w.refuse(api, to("web"), "rate_limited", "wait 6m0s").RetryAfter, 6*time.Minute)
		w.send(api, to("owner"))
		w.send(web, to("db"))

		time.Sleep(6*time.Minute - time.Millisecond)
		equal(w, "wait", w.refuse(api, to("web"), "rate_limited").RetryAfter, time.Second)
		time.Sleep(time.Millisecond)
		w.send(api, to("web"))
		w.refuse(api, to("web"), "rate_limited", "wait 4m0s")
	})
}

func TestAnnouncementsHaveNoLimit(t *testing.T) {
	inWorld(t, func(w *world) {
		api := w.agent("app/api")
		thread, person, agent := w.send(w.alice, to("api")).Thread, w.party(w.alice), w.party(api)
		for range 11 {
			w.do(func(tx *store.Tx) {
				w.relay.Announce(tx, relay.Message{
					Thread: thread, Kind: relay.Decision, From: person, To: []relay.Recipient{{Party: agent}}, Text: strings.Repeat("a", 5000),
				})
			})
		}
		equal(w, "messages", len(w.inbox(api)), 12)
		w.send(w.alice, to("api"))
	})
}

func TestWhoCannotBeWrittenTo(t *testing.T) {
	inWorld(t, func(w *world) {
		api, old := w.agent("app/api"), w.agent("app/old")
		earlier := w.send(old, to("api"))
		w.end(old)
		w.refuse(api, to("api"), "self_message")
		w.refuse(api, to("old"), "agent_ended")
		w.refuse(api, on(earlier), "agent_ended")
		w.refuse(api, relay.Draft{To: "owner", ReplyTo: "old"}, "agent_ended")
		w.refuse(old, to("api"), "agent_ended")
		w.refuse(api, to("everyone"), "nobody_there")
		w.refuse(api, to(""), "recipient_required")
		w.refuse(w.alice, to("bob"), "not_an_agent")
	})
}
