package adapters

import (
	"context"

	"github.com/coordigent/coordigent/internal/outbox"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

// receipt is how a person is told what became of a message they wrote in chat:
// by a reaction to it, or by a post that names the agent.
type receipt struct {
	Chat    chatKey   `json:"chat"`
	ReactTo MessageID `json:"react_to,omitempty"`
	Post    MessageID `json:"post,omitempty"`
	Shown   Receipt   `json:"shown,omitempty"`
}

const receipts = store.Table[relay.MessageID, receipt]("chat-receipt")

func promiseReceipt(tx *store.Tx, m relay.Message, r receipt) {
	receipts.Put(tx, m.ID, r)
	timers.Forget(tx, receipts.Key(m.ID), eventMemory)
	enqueueAnswer(tx, r.Chat, work{Receipt: m.ID})
}

func messageDelivered(tx *store.Tx, m relay.Message) {
	if m.Kind != relay.Text || m.From.Kind != relay.PersonParty || m.Status(tx.Now()) != relay.Delivered {
		return
	}
	if r, ok := receipts.Get(tx, m.ID); ok {
		enqueueAnswer(tx, r.Chat, work{Receipt: m.ID})
	}
}

func (t turn) showReceipt(ctx context.Context, id relay.MessageID) (outbox.Progress, error) {
	var (
		r     receipt
		m     relay.Message
		state Receipt
	)
	err := t.hub.Store.View(ctx, func(tx *store.Tx) error {
		var promised bool
		r, promised = receipts.Get(tx, id)
		if found := relay.LoadMessages(tx, string(id)); promised && len(found) == 1 {
			if m, state = found[0], Queued; m.Status(tx.Now()) == relay.Delivered {
				state = Delivered
			}
		}
		return nil
	})
	if err != nil || state == r.Shown {
		return skipped, err
	}
	r.Shown = state
	switch content := receiptText(m, state); {
	case r.ReactTo != "":
		// A reaction is a courtesy, and not worth holding up the chat for.
		if err = t.Platform.React(ctx, t.chat.id(), r.ReactTo, state); !failed(err, RateLimited) && (!failed(err, Transient) || t.batch.Tried) {
			err = nil
		}
	case r.Post != "":
		err = t.Platform.Edit(ctx, t.chat.id(), r.Post, content)
	default:
		r.Post, err = t.post(ctx, Place{}, content, "receipt-"+string(id))
	}
	return did(1, func(tx *store.Tx) {
		receipts.Put(tx, id, r)
		notePost(tx, t.chat, r.Post, binding{Thread: m.Thread})
		watchThread(tx, t.chat, r.Post, true)
	}), err
}

func receiptText(m relay.Message, state Receipt) Content {
	lead := "📨 Queued for "
	if state == Delivered {
		lead = "✔️ Delivered to "
	}
	return Content{Text: rt.Doc{
		rt.Line(rt.Plain(lead), rt.Strong(rt.Cut(m.Recipients(), 300))),
		{Kind: rt.Quote, Spans: []rt.Span{rt.Plain(rt.Cut(prose(m.Text), 200))}},
	}}
}
