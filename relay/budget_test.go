package relay_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// exhaust has a and b answer each other five times, which leaves b with no hop.
func (w *world) exhaust(a, b people.Caller) relay.Message {
	w.t.Helper()
	m := w.send(a, to(b.Agent))
	for _, from := range []people.Caller{b, a, b, a} {
		m = w.send(from, on(m))
	}
	equal(w, "hop", m.Hop, 5)
	return m
}

func TestASixthHopIsADeadLetter(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.agentOf(w.bob, "app/a", ""), w.agent("app/b")
		w.agent("app/c")
		last := w.exhaust(a, b)
		for _, d := range []relay.Draft{on(last), to("a"), to("c"), to("everyone"), {ReplyTo: string(last.ID)}} {
			w.refuse(b, d, "hop_limit", "hop 6", "--to owner")
		}
		equal(w, "a's messages", len(w.inbox(a)), 2)

		var alices, bobs []relay.Message
		w.do(func(tx *store.Tx) {
			alices, bobs = relay.DeadLetters(tx, w.alice, everything).Items, relay.DeadLetters(tx, w.bob, everything).Items
		})
		equal(w, "the owner's dead letters", len(alices), 5)
		equal(w, "another's dead letters", len(bobs), 0)
		equal(w, "status", alices[0].Status(time.Now()), relay.Dead)
		equal(w, "its recipient sees it", w.sees(a, alices[0]), false)
		equal(w, "picked up", w.deliver(a, alices[0].ID), 0)

		w.send(b, to("owner"))
		w.refuse(b, to("a"), "hop_limit")
	})
}

func TestAPersonStartsAFreshBudget(t *testing.T) {
	for name, act := range map[string]func(w *world, b people.Caller, last relay.Message){
		"a message": func(w *world, _ people.Caller, _ relay.Message) { w.send(w.alice, to("b")) },
		"a reply":   func(w *world, _ people.Caller, last relay.Message) { w.send(inChat(w.bob), on(last)) },
		"--as":      func(w *world, b people.Caller, _ relay.Message) { w.send(byHand(b), to("a")) },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				a, b := w.agent("app/a"), w.agent("app/b")
				last := w.exhaust(a, b)
				act(w, b, last)
				equal(w, "hop", w.send(b, relay.Draft{To: "a", Thread: last.Thread}).Hop, 1)
			})
		})
	}
}

func TestACodingClientCannotPassForItsOwnerWithAs(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.agent("app/a"), w.agent("app/b")
		w.exhaust(a, b)
		b.Shell = "Codex"
		w.refuse(byHand(b), to("a"), "hop_limit")
	})
}

func TestAThreadKeepsItsChainWhenTheAgentMovesOn(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b, c := w.agent("app/a"), w.agent("app/b"), w.agent("app/c")
		last := w.exhaust(a, b)
		equal(w, "hop", w.send(b, on(w.send(c, to("b")))).Hop, 2)
		w.refuse(b, on(last), "hop_limit")

		time.Sleep(time.Hour)
		w.refuse(b, on(last), "hop_limit")
		equal(w, "hop of new work, an hour on", w.send(b, to("a")).Hop, 1)
	})
}

func TestASenderHearsOfAMessageThatNobodyPickedUp(t *testing.T) {
	inWorld(t, func(w *world) {
		ctx, stop := context.WithCancel(w.t.Context())
		defer synctest.Wait()
		defer stop()
		go w.relay.RunExpiry(ctx, w.store, slog.New(slog.DiscardHandler))

		api, web := w.agent("app/api"), w.agent("app/web")
		missed := w.send(api, to("web"))
		w.deliver(web, w.send(api, to("web")).ID)
		lasting := []relay.Message{w.send(byHand(api), to("web")), w.send(w.alice, to("web")), w.send(api, to("owner"))}

		time.Sleep(time.Hour - time.Second)
		equal(w, "early notices", len(w.inbox(api)), 0)
		equal(w, "status", missed.Status(time.Now()), relay.Queued)

		time.Sleep(24 * time.Hour)
		notices := w.inbox(api)
		if len(notices) != 1 || notices[0].Kind != relay.Notice || !strings.Contains(notices[0].Text, string(missed.ID)) {
			w.t.Fatalf("the sender has %+v, want one notice of %s", notices, missed.ID)
		}
		equal(w, "the recipient sees the notice", w.sees(web, notices[0]), false)
		equal(w, "status", missed.Status(time.Now()), relay.Expired)
		for _, m := range lasting {
			equal(w, "status of "+m.From.Name+"'s", m.Status(time.Now()), relay.Queued)
		}
		equal(w, "picked up late", w.deliver(web, missed.ID), 1)
	})
}
