package adapters

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/outbox"
	"github.com/coordigent/coordigent/internal/retention"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// anchor is the chat thread that mirrors a relay thread.
type anchor struct {
	Topic  MessageID `json:"topic,omitempty"`
	Root   MessageID `json:"root,omitempty"` // the first post
	Opener string    `json:"opener"`         // the job that makes it
}

const (
	anchors = store.Table[string, anchor]("chat-anchor")
	// merges holds, by its first job, how many jobs a post under way stands for.
	// A retry keeps to that number, so that the platform can know it for the same post.
	merges = store.Table[string, int]("chat-merge")
)

func anchorKey(chat chatKey, thread relay.ThreadID) string {
	return string(chat) + "/" + string(thread)
}

// posting is one post's worth of a lane's messages.
type posting struct {
	showing

	messages []relay.Message
	jobs     int  // how many jobs they stand for
	retry    bool // an earlier try at this very post may have got through
	thread   relay.Thread
	about    binding
	anchor   anchor
	anchored bool

	text  rt.Doc
	piece int
	last  bool
}

// showMessages posts as much of a lane's backlog as fits in one message.
func (t turn) showMessages(ctx context.Context) (outbox.Progress, error) {
	p, err := store.Read(ctx, t.hub.Store, t.gather)
	switch {
	case err != nil || len(p.messages) == 0:
		return outbox.Progress{Done: p.jobs}, err
	case p.Mirror && !p.anchored:
		return t.openMirror(ctx, p)
	}
	job := t.job().ID
	if p.retry {
		t.batch.Tried = true
	} else if err := t.hub.Store.Update(ctx, func(tx *store.Tx) error { merges.Put(tx, job, p.jobs); return nil }); err != nil {
		return outbox.Progress{}, err
	}
	post := t.postLoosely
	if p.Mirror {
		post = t.post
	}
	id, err := post(ctx, p.At, Content{Text: p.text}, fmt.Sprint(job, "-", p.piece))
	switch {
	case failed(err, Gone) && p.Mirror && p.At != (Place{}):
		return did(0, func(tx *store.Tx) {
			anchors.Delete(tx, anchorKey(t.chat, p.thread.ID))
			merges.Delete(tx, job)
		}), nil
	case failed(err, Rejected) && p.jobs > 1:
		// Only the message at fault may be given up on.
		return did(0, func(tx *store.Tx) { merges.Put(tx, job, 1) }), nil
	}
	return t.sentPiece(p.piece, p.last, p.jobs, func(tx *store.Tx) {
		merges.Delete(tx, job)
		t.recordShown(tx, p, id)
	}), err
}

// openMirror gives a thread its place in a chat: a topic, if there can be one.
func (t turn) openMirror(ctx context.Context, p posting) (outbox.Progress, error) {
	topic, err := t.Platform.OpenTopic(ctx, t.chat.id(), rt.Cut(oneLine(p.thread.Subject), 100))
	if failed(err, Rejected) {
		err = nil // a reply chain will do
	}
	return outbox.Progress{Called: topic != "", Record: func(tx *store.Tx) {
		anchors.Put(tx, anchorKey(t.chat, p.thread.ID), anchor{Topic: topic, Opener: t.job().ID})
		retention.Attach(tx, p.thread.ID.Key(), anchors.Key(anchorKey(t.chat, p.thread.ID)))
		notePost(tx, t.chat, topic, p.about)
	}}, err
}

// gather reads the messages for one post, and finds where it goes. With no
// messages, its jobs are done with no post.
func (t turn) gather(tx *store.Tx) (posting, error) {
	p, jobs := posting{showing: *t.job().Work.Show}, t.batch.Jobs
	if merged, ok := merges.Get(tx, t.job().ID); ok {
		if merged > len(jobs) {
			return posting{}, nil // the next turn has the whole lane
		}
		p.retry, jobs = true, jobs[:merged]
	}
	var ids []string
	for _, job := range jobs {
		if s := job.Work.Show; s == nil || (showing{p.Message, s.Mirror, s.UnderCard, s.At, s.Private}) != p.showing {
			break
		}
		ids = append(ids, string(job.Work.Show.Message))
	}
	backlog := relay.LoadMessages(tx, ids...)
	if len(backlog) == 0 || backlog[0].ID != p.Message || p.Mirror && cameFrom(tx, backlog[0], t.chat) {
		return posting{jobs: 1}, nil
	}
	p.thread, _ = relay.LoadThread(tx, backlog[0].Thread)
	p.findPlace(tx, t.chat)

	// The opening post stands in the channel, so it holds one message. Its text
	// must be the same on each turn that posts a piece of it.
	var text rt.Doc
	opening := p.Mirror && p.anchor.Opener == t.job().ID
	if opening || !p.Mirror && backlog[0].Kind == relay.Text {
		text = subjectLine(backlog[0])
	}
	if opening {
		backlog = backlog[:1]
	}
	for i, m := range backlog {
		// A reply in a private chat goes to the post's one speaker.
		if ids[i] != string(m.ID) || p.Private && m.From != backlog[0].From {
			break
		}
		if p.Mirror && cameFrom(tx, m, t.chat) {
			p.jobs++
			continue
		}
		longer := appendMessage(slices.Clone(text), p.messages, m, p.Mirror)
		if i > 0 && !longer.Fits() {
			break
		}
		text, p.messages, p.jobs = longer, append(p.messages, m), p.jobs+1
		if !text.Fits() {
			break
		}
	}
	p.text, p.piece, p.last = t.nextPiece(tx, text)
	return p, nil
}

func (p *posting) findPlace(tx *store.Tx, chat chatKey) {
	p.about = binding{Thread: p.thread.ID}
	r, isRequest := approvals.About(tx, p.thread.Ref)
	if isRequest {
		p.about = binding{Request: r.ID}
	}
	switch {
	case p.UnderCard:
		set, _ := cardSets.Get(tx, r.ID)
		posted, _ := set.first(chat)
		p.At = Place{ReplyTo: posted.ID}
	case p.Mirror:
		p.anchor, p.anchored = anchors.Get(tx, anchorKey(chat, p.thread.ID))
		if p.At = (Place{Thread: p.anchor.Topic}); p.anchor.Topic == "" {
			p.At.ReplyTo = p.anchor.Root
		}
	}
}

// cameFrom reports whether a person typed m in this very chat.
func cameFrom(tx *store.Tx, m relay.Message, chat chatKey) bool {
	if m.From.Kind != relay.PersonParty {
		return false
	}
	r, _ := receipts.Get(tx, m.ID)
	return r.Chat == chat
}

func (t turn) recordShown(tx *store.Tx, p posting, id MessageID) {
	notePost(tx, t.chat, id, p.about)
	if p.Mirror && p.anchor.Root == "" {
		p.anchor.Root = id
		anchors.Put(tx, anchorKey(t.chat, p.thread.ID), p.anchor)
	}
	if !p.UnderCard {
		watchThread(tx, t.chat, cmp.Or(p.anchor.Root, p.At.Thread, id), p.Private)
	}
	if from := p.messages[0].From; p.Private && from.Kind == relay.AgentParty {
		addressees.Put(tx, t.chat.message(id), from.ID)
		if p.At.Thread != "" { // on Slack, a reply names only its thread's root
			addressees.Put(tx, t.chat.message(p.At.Thread), from.ID)
		}
	}
	for _, m := range p.messages {
		if !p.last || len(m.To) != 1 || m.To[0].Kind != relay.PersonParty {
			continue
		}
		t.hub.Relay.MarkDelivered(tx, m.To[0].Party, string(m.ID))
		if p.Private && m.From.Kind == relay.AgentParty {
			heardFrom(tx, t.chat, m)
		}
	}
}
