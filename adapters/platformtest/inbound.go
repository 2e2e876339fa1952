package platformtest

import (
	"context"
	"testing"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/standin"
)

func privateMessage(t *testing.T, r *Rig) {
	r.GoLive()
	const text = "is a < b && c > d, 👍🏽 &amp; snake_case?\nsecond line"
	before := time.Now().Truncate(time.Second)
	m := r.Server.Say(standin.Say{User: r.User, Chat: r.User, Text: text})
	got := r.Event(1)
	if got.ID == "" || got.At.Before(before) {
		t.Errorf("id %q, time %v; it was sent after %v", got.ID, got.At, before)
	}
	equal(t, "event", got, adapters.Event{
		ID: got.ID, Kind: adapters.Message, Chat: r.User, Private: true, User: r.User,
		Message: adapters.MessageID(m.ID), At: got.At, Origin: adapters.Typed, Text: text,
	})
	r.Acknowledged()
}

func replyToCard(t *testing.T, r *Rig) {
	r.GoLive()
	group := r.Server.NewGroup("ops")
	card := r.Post(adapters.Place{Chat: group}, Card())
	r.Server.Say(standin.Say{User: r.User, Chat: group, Text: "approved", ReplyTo: &card})
	got := r.Event(1) // the bot's own post is no event
	equal(t, "chat", got.Chat, group)
	equal(t, "private", got.Private, false)
	if got.Parent == nil || !got.Parent.Ours || got.Parent.ID != adapters.MessageID(card.ID) {
		t.Fatalf("the parent is %+v, want our %s", got.Parent, card.ID)
	}
	buttons, err := got.Parent.Buttons(t.Context())
	must(t, err)
	equal(t, "the parent's buttons", buttons, Card().Buttons[0])

	theirs := r.Server.Say(standin.Say{User: r.User, Chat: group, Text: "lunch?"})
	equal(t, "the parent of a bare message", r.Event(2).Parent, nil)
	r.Server.Say(standin.Say{User: r.User, Chat: group, Text: "approved", ReplyTo: &theirs})
	equal(t, "a person's message as parent", r.Event(3).Parent, &adapters.Parent{ID: adapters.MessageID(theirs.ID)})
}

func mention(t *testing.T, r *Rig) {
	r.GoLive()
	r.Server.Say(standin.Say{User: r.User, Chat: r.Server.NewGroup("ops"), Text: "approved", Mention: true})
	r.Event(1)
	r.Acknowledged()
	for _, got := range r.Sink.Events() { // a platform may tell of it twice
		equal(t, "text", got.Text, "approved")
		equal(t, "mention", got.Mention, true)
		equal(t, "id", got.ID, r.Event(1).ID)
	}
}

func media(t *testing.T, r *Rig) {
	r.GoLive()
	r.Server.Say(standin.Say{User: r.User, Chat: r.User, Text: "the plan", File: "plan.pdf"})
	equal(t, "text", r.Event(1).Text, "the plan")
	equal(t, "media is named", r.Event(1).Media != "", true)
}

func origins(t *testing.T, r *Rig) {
	r.GoLive()
	r.Server.Say(standin.Say{User: r.User, Chat: r.User, Text: "approved", Forwarded: true})
	equal(t, "a forward's origin", r.Event(1).Origin, adapters.Forwarded)

	m := r.Server.Say(standin.Say{User: r.User, Chat: r.User, Text: "wait"})
	typed := r.Event(2)
	r.Server.Edit(m, "approved")
	edited := r.Event(3)
	equal(t, "an edit's origin", edited.Origin, adapters.Edited)
	equal(t, "its text", edited.Text, "approved")
	equal(t, "its message", edited.Message, typed.Message)
	equal(t, "it has an id of its own", edited.ID != typed.ID, true)
}

func tap(t *testing.T, r *Rig) {
	r.Sink.OnEvent = func(adapters.Event) (adapters.Content, error) { return Words("Only <Alice> may decide"), nil }
	r.GoLive()
	group, bob := r.Server.NewGroup("ops"), r.Server.NewUser("Bob")
	card := r.Post(adapters.Place{Chat: group}, Card())
	r.Server.Tap(bob, card, "Deny")
	got := r.Event(1)
	equal(t, "event", got, adapters.Event{
		ID: got.ID, Kind: adapters.Tap, Chat: group, User: bob, Message: adapters.MessageID(card.ID),
		Thread: got.Thread, At: got.At, Origin: adapters.Typed, Verb: adapters.VerbDeny, Ref: "r1",
	})

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	answer, err := r.Server.Transcript().Await(ctx, func(m standin.Message) bool { return m.Text == "Only <Alice> may decide" })
	must(t, err)
	equal(t, "who sees the answer", answer.OnlyFor, bob)

	r.Server.Tap(bob, card, "Deny")
	equal(t, "a second tap has an id of its own", r.Event(2).ID != got.ID, true)
}

func command(t *testing.T, r *Rig) {
	r.GoLive()
	group := r.Server.NewGroup("ops")
	r.Server.Command(r.User, group, "msg api a < b")
	got, want := r.Event(1), "msg api a < b"
	if got.Kind != adapters.Command {
		equal(t, "kind", got.Kind, adapters.Message)
		want = "/" + want
	}
	equal(t, "text", got.Text, want)
	equal(t, "user, chat", []string{got.User, got.Chat}, []string{r.User, group})
	equal(t, "origin", got.Origin, adapters.Typed)
}
