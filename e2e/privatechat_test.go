package e2e_test

import (
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
)

func TestAPrivateMessageNeverShowsInASharedChat(t *testing.T) {
	t.Parallel()
	g := relayMirrored(t, rig.Embedded, relayPlatforms...)
	thread := g.send("api", "web", "", "in the open")
	want := []string{"alice: secret 1"}
	g.send("api", "", g.send("", "api", "", "secret 1"), "secret 2")
	for _, chat := range g.Chats {
		name := chat.Platform()
		chat.Reply(chat.Alice, chat.Shows("in the open"), "from "+name)
		want = append(want, "alice: from "+name)
		g.gets("api", want...)

		g.send("api", "owner", thread, "secret aside "+name)
		chat.Reply(chat.Alice, relayAwaitIn(chat, chat.Alice, "secret aside "+name), "secret reply")
		want = append(want, "alice: secret reply")
		relayEqual(t, "thread", g.gets("api", want...).ThreadID, thread)
		g.send("api", "", thread, "secret answer "+name)
		relayAwaitIn(chat, chat.Alice, "secret answer "+name)
	}
	g.send("api", "web", thread, "the end")
	for _, chat := range g.Chats {
		chat.Shows("the end")
		if shown := relayShownIn(chat, chat.Group) + relayShownIn(chat, chat.Bob); strings.Contains(shown, "secret") {
			t.Errorf("%s shows others:\n%s", chat.Platform(), shown)
		}
	}
	g.gets("web", "api: in the open", "alice: from slack", "alice: from telegram", "api: the end")
}

func TestMsgIsAnsweredInPrivate(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := relayMirrored(t, rig.Embedded, transport)
		chat := g.Chats[0]
		chat.Command(chat.Bob, chat.Group, "msg api is it <b>done</b>?")
		m := g.gets("api", "bob: is it <b>done</b>?")
		if chat.Platform() == "slack" {
			relayEqual(t, "who sees the acknowledgement", chat.Shows("The answer will come").OnlyFor, chat.Bob)
		}
		receipt := relayAwaitIn(chat, chat.Bob, "📨 Queued for app/api")
		g.shellOf("api").Run("message", "show", m.MessageID)
		chat.Becomes(receipt, "Delivered to app/api")

		g.shellOf("api").Run("message", "send", "--thread", m.ThreadID, "--text", "nearly")
		chat.Reply(chat.Bob, relayAwaitIn(chat, chat.Bob, "app/api", "nearly"), "hurry")
		relayEqual(t, "thread", g.gets("api", "bob: is it <b>done</b>?", "bob: hurry").ThreadID, m.ThreadID)

		chat.Command(chat.Alice, chat.Group, "agents")
		chat.Shows(g.agents["api"].ShortID, "app/api", "✉ 1 waiting")
		relayEqual(t, "the group", relayShownIn(chat, chat.Group), "")

		chat.Command(chat.Mallory, chat.Mallory, "msg web let me in")
		chat.Shows("I don't know you")
		chat.Command(chat.Bob, chat.Bob, "msg nobody hello")
		chat.Shows(`no agent is called "nobody"`)
		g.gets("web")
	})
}

func TestPlainTextGoesToTheAgentLastSpokenWith(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := relayStart(t, rig.Options{Transports: []rig.Transport{transport}}, "app/api", "app/web")
		chat := g.Chats[0]
		say := func(text string) { chat.Say(standin.Say{User: chat.Alice, Chat: chat.Alice, Text: text}) }

		say("what is left to do")
		question := chat.Shows("Which agent")
		chat.Tap(chat.Alice, question, "app/api")
		thread := g.gets("api", "alice: what is left to do").ThreadID
		chat.Tap(chat.Alice, question, "app/web")
		chat.Shows("already sent")

		say("and by when")
		chat.Shows("Queued for app/api", "and by when")
		relayEqual(t, "thread", g.gets("api", "alice: what is left to do", "alice: and by when").ThreadID, thread)

		g.shellOf("web").Run("message", "send", "--to", "owner", "--text", "which colour?")
		relayAwaitIn(chat, chat.Alice, "app/web", "which colour?")
		rig.Until(t, "the post is recorded", func() bool { return g.mail("me")[0].Status == "delivered" })
		say("make it blue")
		chat.Tap(chat.Alice, chat.Await(func(m standin.Message) bool { return rig.FromBot("Which agent")(m) && m.ID != question.ID }), "app/web")
		g.gets("web", "alice: make it blue")

		chat.Say(standin.Say{User: chat.Alice, Chat: chat.Alice, File: "note.ogg"})
		chat.Shows("not passed on", "Type it instead")
		chat.Say(standin.Say{User: chat.Alice, Chat: chat.Alice, Text: "/msg web see this", File: "plan.pdf"})
		chat.Shows("only your text goes on")
		g.gets("web", "alice: make it blue", "alice: see this")
	})
}

func TestAnAnswerFollowsItsQuestionOutOfASharedChat(t *testing.T) {
	t.Parallel()
	g := relayMirrored(t, rig.Embedded, rig.SlackSocket)
	chat := g.Chats[0]
	thread := rig.Must(g.Client().RequestApproval(rig.Context(t), client.ApprovalRequest{Agent: "api", Title: "Drop users.fax"}))(t).ThreadID
	chat.Reply(chat.Alice, chat.Card("Drop users.fax"), "tell me who reads it")
	g.gets("api", "alice: tell me who reads it")
	g.send("api", "", thread, "only billing")
	relayEqual(t, "chat of the answer to a reply", chat.Shows("only billing").Chat, chat.Group)

	g.Run("message", "send", "--thread", thread, "--text", "and between us?")
	g.send("api", "", thread, "payroll too")
	relayEqual(t, "chat of the answer to a terminal", chat.Shows("payroll too").Chat, chat.Alice)
}

func TestAskPauseAndResumeInChat(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := relayMirrored(t, rig.Embedded, transport)
		chat := g.Chats[0]
		g.Run("agent", "create", "oracle", "--namespace", "app", "--run", "echo forty-two")
		command := func(user, text string) { chat.Command(user, user, text); chat.Settle() }
		paused := func() bool { return rig.Must(g.Client().Agent(rig.Context(t), "oracle"))(t).Paused }

		command(chat.Bob, "pause oracle")
		relayEqual(t, "paused by one who does not own it", paused(), false)
		command(chat.Alice, "pause oracle")
		relayEqual(t, "paused by its owner", paused(), true)
		command(chat.Alice, "resume oracle")
		relayEqual(t, "paused after resume", paused(), false)

		g.Run("agent", "share", "oracle", "bob")
		chat.Command(chat.Bob, chat.Group, "ask oracle how many?")
		relayAwaitIn(chat, chat.Bob, "app/oracle", "forty-two")
		relayEqual(t, "the group shows the answer", strings.Contains(relayShownIn(chat, chat.Group), "forty-two"), false)
	})
}
