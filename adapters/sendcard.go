package adapters

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/outbox"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/store"
)

func (t turn) loadCard(ctx context.Context, id approvals.ID) (r approvals.Request, set cardSet, err error) {
	err = t.hub.Store.View(ctx, func(tx *store.Tx) error {
		r, _ = approvals.Load(tx, id)
		set, _ = cardSets.Get(tx, id)
		return nil
	})
	return r, set, err
}

func fingerprint(c Content) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(c.Text.String())))
}

// showCard posts a request's card, or edits one copy that is out of date. A
// change made meanwhile has queued a job of its own.
func (t turn) showCard(ctx context.Context, id approvals.ID) (outbox.Progress, error) {
	r, set, err := t.loadCard(ctx, id)
	if err != nil {
		return outbox.Progress{}, err
	} else if r.ID == "" {
		return skipped, nil // the chat was stuck for longer than requests are kept
	}
	content := card(r)
	if _, posted := set.first(t.chat); posted {
		return t.editCard(ctx, id, set, content)
	}
	if r.Status == approvals.Cancelled && !t.batch.Tried {
		return skipped, nil // withdrawn before anybody was troubled
	}
	message, err := t.post(ctx, Place{}, content, "card-"+string(id))
	shown := fingerprint(content)
	if t.batch.Tried {
		shown = "" // this may be the earlier try's message, with its content
	}
	return did(1, func(tx *store.Tx) { t.hub.addCopy(tx, id, t.chat, message, shown) }), err
}

func (t turn) editCard(ctx context.Context, id approvals.ID, set cardSet, content Content) (outbox.Progress, error) {
	shown := fingerprint(content)
	stale := slices.IndexFunc(set.Copies, func(c cardCopy) bool { return c.Chat == t.chat && c.Shown != shown })
	if stale < 0 {
		return skipped, nil
	}
	message := set.Copies[stale].ID
	err := t.Platform.Edit(ctx, t.chat.id(), message, content)
	gone := failed(err, Gone)
	if err != nil && !gone {
		return outbox.Progress{}, err
	}
	// The job stays, and ends on the turn that finds nothing left to do.
	return did(0, func(tx *store.Tx) {
		set, _ := cardSets.Get(tx, id)
		if i := set.find(t.chat, message); i >= 0 && gone {
			set.Copies = slices.Delete(set.Copies, i, i+1)
			if r, ok := approvals.Load(tx, id); ok {
				trackCardless(tx, r, set)
			}
		} else if i >= 0 {
			set.Copies[i].Shown = shown
		}
		cardSets.Put(tx, id, set)
	}), nil
}

// attachFullText puts all of a request under its card: as a file or, where the
// bot may not send one, as a series of messages.
func (t turn) attachFullText(ctx context.Context, id approvals.ID) (outbox.Progress, error) {
	r, set, err := t.loadCard(ctx, id)
	if err != nil {
		return outbox.Progress{}, err
	}
	var (
		posted, _ = set.first(t.chat)
		at        = Place{Chat: t.chat.id(), ReplyTo: posted.ID}
		text      = fullText(r)
		piece     rt.Doc
		n         int
		last      bool
		inPieces  bool
	)
	err = t.hub.Store.View(ctx, func(tx *store.Tx) error {
		if inPieces = piecesSent.Has(tx, t.job().ID); inPieces {
			piece, n, last = t.nextPiece(tx, rt.Doc{rt.Pre(text)})
		}
		return nil
	})
	if err != nil {
		return outbox.Progress{}, err
	}
	var message MessageID
	record := func(tx *store.Tx) { notePost(tx, t.chat, message, binding{Request: id}) }
	if inPieces {
		message, err = t.postLoosely(ctx, at, Content{Text: piece}, fmt.Sprint(t.job().ID, "-", n))
		return t.sentPiece(n, last, 1, record), err
	}
	message, err = t.Platform.Attach(ctx, at, "request-"+string(id)+".txt", []byte(text))
	if failed(err, Rejected) || failed(err, Gone) {
		return did(0, func(tx *store.Tx) { piecesSent.Put(tx, t.job().ID, 0) }), nil
	}
	return did(1, record), err
}

// refused tells a request's waiter that the platform will not show its card.
func (t turn) refused(tx *store.Tx, cause string) {
	id := cmp.Or(t.job().Work.Card, t.job().Work.FullText)
	set, ok := cardSets.Get(tx, id)
	if !ok {
		return
	}
	if set.Refused == nil {
		set.Refused = map[chatKey]string{}
	}
	set.Refused[t.chat] = cause
	cardSets.Put(tx, id, set)
	r, _ := approvals.Load(tx, id)
	t.hub.place(tx, r)
}
