package adapters

import (
	"context"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/outbox"
	"github.com/coordigent/coordigent/internal/people"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/store"
)

// remind says under a card whom it still waits for, since an edit of the card
// would ring nobody's phone. It leaves alone the private chat of anyone else.
func (t turn) remind(ctx context.Context, id approvals.ID) (outbox.Progress, error) {
	var (
		r       approvals.Request
		set     cardSet
		awaited []people.Person
		private bool
	)
	err := t.hub.Store.View(ctx, func(tx *store.Tx) error {
		r, _ = approvals.Load(tx, id)
		set, _ = cardSets.Get(tx, id)
		awaited = slices.DeleteFunc(r.Approvers.Present(tx), func(p people.Person) bool { return !r.Awaits(p.ID) })
		private = !slices.ContainsFunc(t.sharedChats(r), func(id string) bool { return t.current(tx, t.line.chat(id)) == t.chat })
		return nil
	})
	if err != nil {
		return outbox.Progress{}, err
	}
	posted, isUp := set.first(t.chat)
	theirs := func(p people.Person) bool { return slices.Contains(t.privateChats(p), t.chat) }
	if !isUp || len(awaited) == 0 || private && !slices.ContainsFunc(awaited, theirs) {
		return skipped, nil
	}
	message, err := t.postLoosely(ctx, Place{ReplyTo: posted.ID}, reminder(r, awaited), t.job().ID)
	return did(1, func(tx *store.Tx) { notePost(tx, t.chat, message, binding{Request: id}) }), err
}

func reminder(r approvals.Request, awaited []people.Person) Content {
	names := make([]string, len(awaited))
	for i, p := range awaited {
		names[i] = p.Name
	}
	text := rt.Doc{rt.Line(rt.Strong("⏰ Still waiting for " + rt.Cut(strings.Join(names, ", "), fieldRoom) + ": " + rt.Cut(oneLine(r.Title), 150)))}
	return Content{Text: append(text, standing(r)...)}
}
