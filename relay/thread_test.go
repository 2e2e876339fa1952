package relay_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

func TestAThreadIsClosedToOutsiders(t *testing.T) {
	inWorld(t, func(w *world) {
		api, db := w.agent("app/api"), w.agent("app/db")
		w.agent("app/web")
		m := w.send(api, to("web"))
		equal(w, "private", m.Private, false)
		equal(w, "the owner sees it", w.sees(w.alice, m), true)
		for _, outsider := range []people.Caller{db, w.bob} {
			equal(w, "an outsider sees it", w.sees(outsider, m), false)
			w.refuse(outsider, on(m), "thread_not_found")
			w.refuse(outsider, relay.Draft{ReplyTo: string(m.ID)}, "message_not_found")
			_, err := try(w, func(tx *store.Tx) (relay.Party, error) { return w.relay.Mailbox(tx, outsider, "web") })
			w.refused(err, "not_owner")
		}
	})
}

func TestAThreadWithAPersonFromItsStartIsPrivate(t *testing.T) {
	inWorld(t, func(w *world) {
		api := w.agent("app/api")
		w.agent("app/web")
		for _, first := range []relay.Message{w.send(w.alice, to("api")), w.send(api, to("owner"))} {
			equal(w, "private", first.Private, true)
			answer := w.send(api, on(first))
			equal(w, "recipients", answer.Recipients(), "alice")
			equal(w, "the answer is private", answer.Private, true)
			equal(w, "so is the rest", w.send(api, relay.Draft{To: "web", Thread: first.Thread}).Private, true)
		}
	})
}

func TestAnAsideAndItsAnswersStayPrivateOnASharedThread(t *testing.T) {
	inWorld(t, func(w *world) {
		api, web := w.agent("app/api"), w.agentOf(w.bob, "app/web", "")
		thread := w.send(api, to("web")).Thread
		private := func(from people.Caller, d relay.Draft, recipient string) relay.Message {
			w.t.Helper()
			d.Thread = thread
			m := w.send(from, d)
			if !m.Private || !m.Aside || m.Recipients() != recipient || w.sees(web, m) || w.sees(w.bob, m) {
				w.t.Errorf("%+v is not for %s alone", m, recipient)
			}
			return m
		}
		aside := private(api, to("owner"), "alice")
		private(w.alice, relay.Draft{ReplyTo: string(aside.ID)}, "app/api")
		private(w.alice, to(""), "app/api")
		private(w.alice, to("api"), "app/api")
		private(inChat(w.alice), relay.Draft{To: "api", Aside: true}, "app/api")
		private(api, to(""), "alice")

		open := w.send(inChat(w.alice), on(aside))
		equal(w, "recipients of a reply in the channel", open.Recipients(), "app/api, app/web")
		equal(w, "private", open.Private, false)
		equal(w, "its answer is private", w.send(api, on(open)).Private, false)

		w.send(web, relay.Draft{To: "api", Thread: thread, ReplyTo: "@alice"})
		private(api, to(""), "alice")
	})
}

func TestASubjectIsHowTheTextBegins(t *testing.T) {
	inWorld(t, func(w *world) {
		w.agent("app/api")
		for text, want := range map[string]string{
			"\n first  line\nsecond":           "first line",
			"token " + strings.Repeat("x", 70): "token…",
		} {
			equal(w, "subject", w.send(w.alice, relay.Draft{To: "api", Text: text}).Subject, want)
		}
	})
}

func TestPagesSkipWhatTheReaderMayNotSee(t *testing.T) {
	inWorld(t, func(w *world) {
		api, web := w.agent("app/api"), w.agent("app/web")
		id := w.send(api, relay.Draft{To: "web", Text: "0"}).Thread
		for i := 1; i < 7; i++ {
			w.send(api, relay.Draft{To: "web", Thread: id, Text: fmt.Sprint(i)})
			w.send(api, relay.Draft{To: "owner", Thread: id, Text: "aside"})
		}
		party := w.party(web)
		for name, read := range map[string]func(*store.Tx, relay.Page) relay.List[relay.Message]{
			"inbox": func(tx *store.Tx, p relay.Page) relay.List[relay.Message] { return relay.Inbox(tx, party, false, p) },
			"thread": func(tx *store.Tx, p relay.Page) relay.List[relay.Message] {
				thread, _ := relay.LoadThread(tx, id)
				return relay.ThreadMessages(tx, web, thread, p)
			},
		} {
			var pages []string
			for page := (relay.Page{Limit: 3}); pages == nil || page.Cursor != ""; {
				w.do(func(tx *store.Tx) {
					list := read(tx, page)
					pages, page.Cursor = append(pages, texts(list.Items)), list.Next
				})
			}
			equal(w, name, strings.Join(pages, " | "), "4 5 6 | 1 2 3 | 0")
		}
	})
}

func TestEachRecipientPicksAMessageUpOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		api, web, db := w.agent("app/api"), w.agent("app/web"), w.agent("app/db")
		m := w.send(api, to("everyone"))
		w.send(api, relay.Draft{To: "web", Text: "later"})
		status := func() relay.Status { return w.inbox(db)[0].Status(time.Now()) }

		equal(w, "picked up by the sender", w.deliver(api, m.ID), 0)
		equal(w, "picked up", w.deliver(web, m.ID, m.ID, "unknown"), 1)
		equal(w, "picked up again", w.deliver(web, m.ID), 0)
		equal(w, "status", status(), relay.Queued)
		w.deliver(db, m.ID)
		equal(w, "status", status(), relay.Delivered)

		party := w.party(web)
		w.do(func(tx *store.Tx) {
			equal(w, "waiting", texts(relay.Inbox(tx, party, true, everything).Items), "later")
			equal(w, "count", relay.WaitingCount(tx, party), 1)
		})
	})
}
