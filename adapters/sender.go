package adapters

import (
	"context"
	"errors"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/outbox"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// The classes of work, most urgent first: a busy agent never delays a decision.
const (
	classCard outbox.Class = iota
	classEdit
	classAnswer
	classChatter
)

// work is one job in the outbox. One field is set. All but Say name a thing,
// which is rendered as it stands when its turn comes.
type work struct {
	Card     approvals.ID    `json:"card,omitempty"`      // post the card, or bring it up to date
	FullText approvals.ID    `json:"full_text,omitempty"` // attach what the card had to cut
	Remind   approvals.ID    `json:"remind,omitempty"`    // say under the card that it still waits
	Say      *saying         `json:"say,omitempty"`
	Show     *showing        `json:"show,omitempty"`
	Receipt  relay.MessageID `json:"receipt,omitempty"` // tell its sender what became of it
}

// saying is the gateway's answer to a person.
type saying struct {
	At      Place   `json:"at"`
	Content Content `json:"content"`
	About   binding `json:"about,omitzero"`
}

func enqueue(tx *store.Tx, chat chatKey, class outbox.Class, lane string, w work) {
	outbox.Enqueue(tx, string(chat), class, lane, w)
}

// enqueueAnswer queues the gateway's own word to a person. All of a chat's share
// one lane, and so keep their order.
func enqueueAnswer(tx *store.Tx, chat chatKey, w work) { enqueue(tx, chat, classAnswer, "answers", w) }

// sender does the outbox's jobs.
type sender struct{ hub *Hub }

func (s sender) Pace(chat string) (time.Duration, bool) {
	l := s.hub.lineOf(chatKey(chat))
	if l == nil {
		return 0, false
	}
	return l.Platform.Pace(chatKey(chat).id()), true
}

func (sender) Troubled(tx *store.Tx) { askForReview(tx) }

// Late has a card edited again, since an old text may have landed on a newer one.
func (sender) Late(tx *store.Tx, batch outbox.Batch[work]) {
	id, chat := batch.Jobs[0].Work.Card, chatKey(batch.Chat)
	set, ok := cardSets.Get(tx, id)
	if !ok {
		return
	}
	for i, c := range set.Copies {
		if c.Chat == chat {
			set.Copies[i].Shown = ""
		}
	}
	cardSets.Put(tx, id, set)
	enqueue(tx, chat, classEdit, string(id), work{Card: id})
}

// turn is one call of Send: at most one call that shows something in chat.
type turn struct {
	*line

	chat  chatKey
	batch outbox.Batch[work]
}

func (t turn) job() outbox.Job[work] { return t.batch.Jobs[0] }

// The ways a turn ends.
var skipped = outbox.Progress{Done: 1}

func did(jobs int, record func(*store.Tx)) outbox.Progress {
	return outbox.Progress{Done: jobs, Called: true, Record: record}
}

func (s sender) Send(ctx context.Context, batch outbox.Batch[work]) (outbox.Progress, error) {
	t := turn{s.hub.lineOf(chatKey(batch.Chat)), chatKey(batch.Chat), batch}
	now, err := store.Read(ctx, s.hub.Store, func(tx *store.Tx) (chatKey, error) { return t.current(tx, t.chat), nil })
	if err != nil {
		return outbox.Progress{}, err
	}
	if now != t.chat {
		return t.forward(now), nil
	}
	progress, err := t.do(ctx)
	failure, ok := errors.AsType[*Failure](err)
	if !ok {
		return progress, err
	}
	switch failure.Kind {
	case RateLimited:
		return progress, &outbox.Retry{Cause: failure.Cause, After: failure.RetryAfter}
	case Blocked:
		return progress, &outbox.Retry{Cause: failure.Cause, Fix: failure.Fix}
	case ChatMoved:
		return did(0, func(tx *store.Tx) { t.move(tx, t.chat, failure.MovedTo) }), nil
	case Rejected, Gone:
		s.hub.Log.Warn("a platform refused a post for good", "chat", string(t.chat), "cause", failure.Cause)
		return did(1, func(tx *store.Tx) { t.refused(tx, failure.Cause) }), nil
	default:
		return progress, err
	}
}

func (t turn) do(ctx context.Context) (outbox.Progress, error) {
	switch w := t.job().Work; {
	case w.Card != "":
		return t.showCard(ctx, w.Card)
	case w.FullText != "":
		return t.attachFullText(ctx, w.FullText)
	case w.Remind != "":
		return t.remind(ctx, w.Remind)
	case w.Show != nil:
		return t.showMessages(ctx)
	case w.Receipt != "":
		return t.showReceipt(ctx, w.Receipt)
	case w.Say != nil:
		id, err := t.postLoosely(ctx, w.Say.At, w.Say.Content, t.job().ID)
		return did(1, func(tx *store.Tx) { noteSaying(tx, t.chat, id, *w.Say) }), err
	}
	return skipped, nil
}

// forward hands a moved chat's messages on to its successor. Cards find their
// own way there, and the rest is about message ids that did not survive.
func (t turn) forward(to chatKey) outbox.Progress {
	return outbox.Progress{Done: len(t.batch.Jobs), Record: func(tx *store.Tx) {
		for _, job := range t.batch.Jobs {
			if show := job.Work.Show; show != nil {
				enqueue(tx, to, classChatter, job.Lane, work{Show: &showing{Message: show.Message, Mirror: show.Mirror}})
			}
		}
	}}
}

func (t turn) post(ctx context.Context, at Place, content Content, marker string) (MessageID, error) {
	at.Chat = t.chat.id()
	return t.Platform.Post(ctx, Post{Place: at, Content: content, Marker: marker, MayExist: t.batch.Tried})
}

// postLoosely posts at the top of the chat if the place is gone.
func (t turn) postLoosely(ctx context.Context, at Place, content Content, marker string) (MessageID, error) {
	id, err := t.post(ctx, at, content, marker)
	if failed(err, Gone) {
		return t.post(ctx, Place{}, content, marker)
	}
	return id, err
}

func failed(err error, kind FailureKind) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.Kind == kind
}

// piecesSent counts, per job, the pieces already posted of a text too long for
// one message.
const piecesSent = store.Table[string, int]("chat-pieces")

// nextPiece returns the piece of doc that this turn should post, and its number.
func (t turn) nextPiece(tx *store.Tx, doc rt.Doc) (piece rt.Doc, n int, last bool) {
	pieces := rt.Split(doc)
	n, _ = piecesSent.Get(tx, t.job().ID)
	n = min(n, len(pieces)-1)
	return pieces[n], n, n == len(pieces)-1
}

// sentPiece is the progress of a turn that posted piece n, for some jobs.
func (t turn) sentPiece(n int, last bool, jobs int, record func(*store.Tx)) outbox.Progress {
	if !last {
		jobs = 0
	}
	return did(jobs, func(tx *store.Tx) {
		if !last {
			piecesSent.Put(tx, t.job().ID, n+1)
		} else if n > 0 {
			piecesSent.Delete(tx, t.job().ID)
		}
		record(tx)
	})
}
