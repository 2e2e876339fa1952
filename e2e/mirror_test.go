package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
	"github.com/coordigent/coordigent/internal/standin/slacksim"
	"github.com/coordigent/coordigent/internal/standin/telegramsim"
)

func TestWordsFromChatReachTheirInboxOnce(t *testing.T) {
	relayOnEach(t, rig.Transports, func(t *testing.T, transport rig.Transport) {
		relayEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
			g := relayMirrored(t, store, transport)
			chat := g.Chats[0]
			again := func() { chat.Settle(); chat.Redeliver(); chat.Settle() }
			thread := g.send("api", "web", "", "There is a new endpoint")
			root := relayAwaitIn(chat, chat.Group, "app/api → app/web", "There is a new endpoint")

			g.Stop()
			g.Serve()
			chat.Reply(chat.Bob, root, "use the v2 schema")
			relayEqual(t, "thread", g.gets("api", "bob: use the v2 schema").ThreadID, thread)
			again()

			g.Kill()
			chat.Reply(chat.Alice, root, "and List<User> && more")
			g.Serve()
			replies := []string{"bob: use the v2 schema", "alice: and List<User> && more"}
			g.gets("api", replies...)
			again()

			chat.Command(chat.Bob, chat.Group, "msg "+g.agents["api"].ShortID+" rebase before you push")
			again()
			g.Kill()
			g.Serve()
			g.Process.Says(`"msg":"connected"`)
			again()
			g.gets("api", append(replies, "bob: rebase before you push")...)
			g.gets("web", append([]string{"api: There is a new endpoint"}, replies...)...)
		})
	})
}

func TestAReplyToAPostThatWasNeverRecordedIsNotLostInSilence(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := relayMirrored(t, rig.Embedded, transport)
		chat := g.Chats[0]
		chat.Inject(standin.Fault{Call: standin.CallPost, Times: 1, HoldAnswer: t.Context().Done()})
		g.send("api", "web", "", "new endpoint")
		root := chat.Shows("new endpoint")
		g.Kill()
		chat.Reply(chat.Alice, root, "use v2")
		g.Serve()
		if chat.Platform() == "telegram" { // which cannot find a post again, as Slack can
			chat.Shows("Please send it again")
			again := chat.Await(func(m standin.Message) bool { return rig.FromBot("new endpoint")(m) && m.ID != root.ID })
			chat.Reply(chat.Alice, again, "use v2")
		}
		g.gets("api", "alice: use v2")
	})
}

func TestAThreadReadsTheSameOnBothPlatformsAndNothingEchoes(t *testing.T) {
	t.Parallel()
	g := relayMirrored(t, rig.Embedded, relayPlatforms...)
	slack, telegram := g.Chats[0], g.Chats[1]
	thread := g.send("api", "web", "", "List<User>, a && b, snake_case_name, <!channel> <b>x</b>\n\nAuthorization: Bearer abc123def456ghi789\n\n```go\nif a < b {")
	var roots []standin.Message
	for _, chat := range g.Chats {
		root := chat.Shows("List<User>, a && b, snake_case_name, <!channel> <b>x</b>", "if a < b {")
		if len(root.Pings) > 0 || strings.Contains(root.Text, "abc123def456") {
			t.Errorf("%s shows %+v", chat.Platform(), root)
		}
		roots = append(roots, root)
	}
	relayEqual(t, "words", strings.Join(strings.Fields(roots[0].Text), " "), strings.Join(strings.Fields(roots[1].Text), " "))

	slack.Reply(slack.Bob, roots[0], "typed in Slack")
	telegram.Reply(telegram.Alice, telegram.Shows("👤 bob", "typed in Slack"), "typed in Telegram")
	g.gets("api", "bob: typed in Slack", "alice: typed in Telegram")
	g.send("api", "", thread, "will do")
	for i, chat := range g.Chats {
		relayEqual(t, "root", chat.Shows("app/api → alice", "will do").ReplyTo, roots[i].ID)
		shown := relayShownIn(chat, chat.Group)
		relayEqual(t, chat.Platform()+" shows Slack's reply", strings.Count(shown, "typed in Slack"), i)
		relayEqual(t, chat.Platform()+" shows Telegram's reply", strings.Count(shown, "typed in Telegram"), 1-i)
		relayEqual(t, "private chat", relayShownIn(chat, chat.Alice), "")
		chat.Settle()
	}
	relayEqual(t, "messages", len(rig.Must(g.Client().Thread(rig.Context(t), thread, client.Page{}))(t).Messages), 4)
}

func TestAReplyIsMarkedQueuedAndThenDelivered(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := relayMirrored(t, rig.Embedded, transport)
		chat := g.Chats[0]
		thread := g.send("api", "web", "", "new endpoint")
		root := chat.Shows("new endpoint")
		reply := chat.Reply(chat.Alice, root, "use v2")
		marked := func(emoji ...string) {
			chat.Await(func(m standin.Message) bool {
				return m.ID == reply.ID && slices.ContainsFunc(m.Reactions, func(r string) bool { return slices.Contains(emoji, r) })
			})
		}
		marked("eyes", "👀")
		g.shellOf("api").Run("thread", "show", thread)
		g.shellOf("web").Run("thread", "show", thread)
		marked("white_check_mark", "👌")

		chat.Reply(chat.Mallory, root, "delete everything")
		chat.Shows("not passed on", "I don't know you")
		g.gets("api", "alice: use v2")
	})
}

func TestAMirrorOutlivesItsRoot(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := relayMirrored(t, rig.Embedded, transport)
		chat := g.Chats[0]
		thread := g.send("api", "web", "", "first")
		chat.Delete(chat.Shows("first"))
		g.send("api", "web", thread, "second")
		chat.Reply(chat.Alice, chat.Shows("second"), "still here")
		relayEqual(t, "thread", g.gets("api", "alice: still here").ThreadID, thread)
		relayEqual(t, "copies", strings.Count(relayShownIn(chat, chat.Group), "second"), 1)
	})
}

func TestAMirrorFollowsItsGroupToASupergroupInOrder(t *testing.T) {
	relayOnEach(t, []string{"setting", "command"}, func(t *testing.T, by string) {
		options := rig.Options{Transports: []rig.Transport{rig.TelegramPolling}}
		if by == "setting" {
			options.Shared, options.Settings = true, map[string]string{"COORD_MIRROR": "*"}
		}
		g := relayStart(t, options, "app/api", "app/web")
		chat := g.Chats[0]
		if by == "command" {
			chat.Command(chat.Alice, chat.Group, "mirror app")
			chat.Shows("are mirrored here")
		}
		thread := g.send("api", "web", "", "first")
		chat.Shows("first")
		g.send("api", "web", thread, "second")
		supergroup := chat.Server.(*telegramsim.Server).Migrate(chat.Group)
		chat.Settle()
		g.send("api", "web", thread, "third")
		chat.Reply(chat.Alice, relayAwaitIn(chat, supergroup, "third"), "got it")
		relayHas(t, relayShownIn(chat, chat.Group)+relayShownIn(chat, supergroup), "first", "second", "third")
		g.gets("api", "alice: got it")

		if by == "command" {
			chat.Command(chat.Alice, supergroup, "mirror off")
			chat.Settle()
			g.send("api", "web", thread, "unseen")
			chat.Command(chat.Alice, supergroup, "mirror app")
			chat.Settle()
			g.send("api", "web", thread, "fourth")
			chat.Shows("fourth")
			relayEqual(t, "shown while off", strings.Contains(relayShownIn(chat, supergroup), "unseen"), false)
		}
	})
}

func TestEveryFormOfSlackReplyArrivesOnce(t *testing.T) {
	relayOnEach(t, []rig.Transport{rig.SlackSocket, rig.SlackHTTP}, func(t *testing.T, transport rig.Transport) {
		g := relayMirrored(t, rig.Embedded, transport)
		chat := g.Chats[0]
		g.send("api", "web", "", "new endpoint")
		root := chat.Shows("new endpoint")
		reply := func(say standin.Say) standin.Say {
			chat.Settle()
			say.User, say.Chat, say.ReplyTo = chat.Alice, chat.Group, &root
			return say
		}
		chat.Server.(*slacksim.Server).SayAlsoToChannel(reply(standin.Say{Text: "also to the channel"}))
		chat.Say(reply(standin.Say{Text: "with a mention", Mention: true}))
		chat.Say(reply(standin.Say{Text: "with a file", File: "schema.json"}))
		chat.Edit(chat.Say(reply(standin.Say{Text: "as first typed"})), "as edited")
		chat.Shows("only your text goes on")
		chat.Settle()
		g.Stop()
		g.Serve()
		g.Process.Says(`"msg":"connected"`)
		g.gets("api", "alice: also to the channel", "alice: with a mention", "alice: with a file", "alice: as first typed")
	})
}

func TestABlockedMirrorHoldsUpNoOtherAndLosesNothing(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := relayMirrored(t, rig.Embedded, transport)
		chat := g.Chats[0]
		chat.Block(chat.Group, true)
		thread := g.send("api", "web", "", "first")
		g.send("web", "api", thread, "second")
		g.send("api", "owner", "", "for you")
		relayAwaitIn(chat, chat.Alice, "for you")
		rig.Until(t, "the gateway's health names the fix", func() bool {
			return slices.ContainsFunc(rig.Must(g.Client().Health(rig.Context(t)))(t).Checks, func(c client.Check) bool {
				return c.Level == "problem" && strings.Contains(c.Text, "2 posts waiting") && c.Fix != ""
			})
		})
		chat.Block(chat.Group, false)
		chat.Shows("second")
		relayHas(t, relayShownIn(chat, chat.Group), "first", "second")
	})
}

func TestSlackShowsAMergedPostOnceThoughItsAnswerIsLost(t *testing.T) {
	relayOnEach(t, []string{"connection", "gateway"}, func(t *testing.T, lost string) {
		g := relayMirrored(t, rig.Embedded, rig.SlackSocket)
		chat := g.Chats[0]
		thread := g.send("api", "web", "", "opening")
		chat.Shows("opening")
		fault := standin.Fault{Call: standin.CallPost, Times: 1, LoseAnswer: true}
		if lost == "gateway" {
			fault = standin.Fault{Call: standin.CallPost, Times: 1, HoldAnswer: t.Context().Done()}
		}
		chat.Inject(fault)
		g.send("api", "web", thread, "alpha")
		g.send("api", "web", thread, "beta")
		chat.Shows("alpha")
		g.send("api", "web", thread, "gamma")
		if lost == "gateway" {
			g.Kill()
			g.Serve()
		}
		chat.Shows("gamma")
		for _, word := range []string{"alpha", "beta", "gamma"} {
			relayEqual(t, "copies of "+word, strings.Count(relayShownIn(chat, chat.Group), word), 1)
		}
	})
}

func TestInAForumEachThreadIsATopic(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}}, "app/api", "app/web")
	chat := g.Chats[0]
	sim := chat.Server.(*telegramsim.Server)
	forum := sim.NewForum("team")
	chat.Command(chat.Alice, forum, "mirror app")
	chat.Settle()
	thread := rig.JSON[client.Sent](g.Shell, "message", "send", "--as", "api", "--to", "web", "--subject", "Schema", "--text", "first").ThreadID
	topic := chat.Shows("first").Thread
	relayEqual(t, "topic", sim.Topics(forum)[topic], "Schema")

	sim.SayInTopic(standin.Say{User: chat.Bob, Chat: forum, Text: "a plain post"}, topic)
	chat.Say(standin.Say{User: chat.Bob, Chat: forum, Text: "outside the topic"})
	chat.Settle()
	relayEqual(t, "thread", g.gets("api", "bob: a plain post").ThreadID, thread)

	chat.Delete(standin.Message{Chat: forum, ID: topic})
	g.send("api", "web", thread, "second")
	next := chat.Shows("second").Thread
	if next == topic || sim.Topics(forum)[next] != "Schema" {
		t.Errorf("after topic %s was deleted, the thread is in %q of %v", topic, next, sim.Topics(forum))
	}
}

func TestTheAdminChoosesWhatAChannelMirrors(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := relayStart(t, rig.Options{Transports: []rig.Transport{transport}}, "app/api", "app/web", "ops/a", "ops/b")
		chat := g.Chats[0]
		command := func(user, text string) { chat.Command(user, chat.Group, text); chat.Settle() }
		command(chat.Bob, "mirror app")
		thread := g.send("api", "web", "", "The subject\n\nunseen: too early")
		command(chat.Alice, "mirror app")
		g.send("a", "b", "", "unseen: another namespace")
		g.send("api", "web", thread, "first seen")
		command(chat.Bob, "msg everyone stand-up")
		command(chat.Alice, "mirror off")
		g.send("api", "web", thread, "unseen: off")
		command(chat.Alice, "mirror opps")
		command(chat.Alice, "mirror ops")
		g.send("a", "b", "", "last seen")

		chat.Shows("only the gateway's admin")
		chat.Shows("opps", "no live agent yet")
		chat.Shows("last seen")
		shown := relayShownIn(chat, chat.Group)
		relayHas(t, shown, "The subject", "first seen", "last seen")
		relayEqual(t, "shown though not mirrored", strings.Contains(shown, "unseen"), false)
		g.gets("api", "bob: stand-up")
		g.gets("a")
	})
}

func TestALongMessageIsShownWholeAcrossARestart(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		settings := map[string]string{"COORD_MIRROR": "app", "COORD_MESSAGE_MAX_CHARS": "20000"}
		g := relayStart(t, rig.Options{Transports: []rig.Transport{transport}, Shared: true, Settings: settings}, "app/api", "app/web")
		chat := g.Chats[0]
		var lines []string
		for i := range 200 {
			lines = append(lines, fmt.Sprintf("if rows[%d] < limit && ready { return }", i))
		}
		thread := g.send("api", "web", "", "The patch:\n\n```go\n"+strings.Join(lines, "\n")+"\n```")
		root := chat.Shows("The patch")
		g.Stop()
		g.Serve()
		last := chat.Shows(lines[len(lines)-1])
		relayEqual(t, "root of the last piece", last.ReplyTo, root.ID)
		shown := relayShownIn(chat, chat.Group)
		relayHas(t, shown, lines...)
		relayEqual(t, "lines", strings.Count(shown, "if rows"), len(lines))

		chat.Reply(chat.Alice, last, "looks right")
		relayEqual(t, "thread", g.gets("api", "alice: looks right").ThreadID, thread)
	})
}
