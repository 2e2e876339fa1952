package telegram

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/adapters/platformtest"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/standin"
)

func refuse(code int, description string) answer {
	return answer{code, fmt.Sprintf(`{"ok":false,"error_code":%d,"description":%q}`, code, description)}
}

func post(t *testing.T, bot *Bot, at adapters.Place) error {
	_, err := bot.Post(t.Context(), adapters.Post{Place: at, Content: platformtest.Words("hi")})
	return err
}

func kindOf(err error) adapters.FailureKind {
	if failure, ok := errors.AsType[*adapters.Failure](err); ok {
		return failure.Kind
	}
	return 0
}

func TestRefusalsAreClassified(t *testing.T) {
	t.Parallel()
	for a, want := range map[answer]adapters.FailureKind{
		refuse(429, "Too Many Requests"):                             adapters.RateLimited,
		{429, "slow down"}:                                           adapters.RateLimited,
		refuse(500, "Internal Server Error"):                         adapters.Transient,
		{504, "<html>"}:                                              adapters.Transient,
		{200, `{"ok":tr`}:                                            adapters.Transient,
		refuse(409, "Conflict"):                                      adapters.Transient,
		refuse(401, "Unauthorized: /bot"+testToken):                  adapters.Blocked,
		refuse(403, "Forbidden: bot was blocked by the user"):        adapters.Blocked,
		refuse(403, "Forbidden: bot was kicked from the group chat"): adapters.Blocked,
		refuse(403, "Forbidden: user is deactivated"):                adapters.Blocked,
		refuse(403, "Forbidden: bot can't initiate conversation"):    adapters.Blocked,
		refuse(400, "Bad Request: chat not found"):                   adapters.Blocked,
		refuse(400, "Bad Request: not enough rights to send text"):   adapters.Blocked,
		{302, ""}: adapters.Blocked,
		refuse(400, "Bad Request: message thread not found"):         adapters.Gone,
		refuse(400, "Bad Request: TOPIC_CLOSED"):                     adapters.Gone,
		refuse(400, "Bad Request: message is too long"):              adapters.Rejected,
		refuse(400, "Bad Request: BUTTON_DATA_INVALID"):              adapters.Rejected,
		refuse(400, "Bad Request: can't parse entities: not at all"): adapters.Rejected,
	} {
		bot, _ := scripted(t, Config{}, map[string][]answer{"sendMessage": {a}, "sendDocument": {a}})
		at := adapters.Place{Chat: "7"}
		_, uploadErr := bot.Attach(t.Context(), at, "a.txt", []byte("a"))
		for _, err := range []error{post(t, bot, at), uploadErr} {
			if kindOf(err) != want || strings.Contains(err.Error(), testToken) {
				t.Errorf("%v gives %#v, want kind %d and no token", a, err, want)
			}
		}
	}
}

func TestUnparsedHTMLIsSentAgainAsPlainText(t *testing.T) {
	t.Parallel()
	bot, server := scripted(t, Config{}, map[string][]answer{
		"sendMessage": {refuse(400, "Bad Request: Can't parse entities: x"), success(`{"message_id":8}`)},
	})
	content := platformtest.Card()
	content.Text = richtext.Text("😀 a<b @alice")
	id, err := bot.Post(t.Context(), adapters.Post{Place: adapters.Place{Chat: "7"}, Content: content})
	equal(t, err, nil)
	equal(t, id, "8")
	equal(t, server.sent("sendMessage", "text"), []string{"😀 a&lt;b <code>@alice</code>", "😀 a<b @alice"})
	equal(t, server.sent("sendMessage", "parse_mode"), []string{"HTML", ""})
	equal(t, server.sent("sendMessage", "entities")[1], `[{"type":"code","offset":7,"length":6}]`)
	equal(t, server.sent("sendMessage", "link_preview_options")[1], `{"is_disabled":true}`)
	equal(t, strings.Contains(server.sent("sendMessage", "reply_markup")[1], `"approve:r1"`), true)
}

func TestNicetiesNeverHoldUpAChat(t *testing.T) {
	t.Parallel()
	forum := success(`{"id":-1009,"type":"supergroup","is_forum":true}`)
	for _, a := range []answer{
		{http.StatusNotFound, ""},
		{http.StatusInternalServerError, `{"message":"That method is not supported."}`},
		refuse(400, "Bad Request: not enough rights"),
	} {
		bot, _ := scripted(t, Config{}, map[string][]answer{"getChat": {forum}, "createForumTopic": {a}, "setMessageReaction": {a}})
		topic, err := bot.OpenTopic(t.Context(), "-1009", "api")
		equal(t, topic, "")
		equal(t, err, nil)
		equal(t, kindOf(bot.React(t.Context(), "-1009", "5", adapters.Queued)), adapters.Rejected)
	}
}

func TestTopics(t *testing.T) {
	t.Parallel()
	r, bot, server := newRig(t, false)
	r.GoLive()
	forum := server.NewForum("agents")
	topic, err := bot.OpenTopic(t.Context(), forum, "api\n"+strings.Repeat("😀", 200))
	equal(t, err, nil)
	equal(t, server.Topics(forum), map[string]string{string(topic): "api " + strings.Repeat("😀", 61) + "…"})
	at := adapters.Place{Chat: forum, Thread: topic}
	card := r.Post(at, platformtest.Card())
	equal(t, card.Thread, string(topic))

	server.SayInTopic(standin.Say{User: r.User, Chat: forum, Text: "approved"}, string(topic))
	equal(t, r.Event(1).Thread, topic)
	equal(t, r.Event(1).Parent, nil)
	server.Say(standin.Say{User: r.User, Chat: forum, Text: "approved", ReplyTo: &card})
	equal(t, r.Event(2).Thread, topic)
	equal(t, string(r.Event(2).Parent.ID), card.ID)
	server.SayAnonymously(standin.Say{Chat: forum, Text: "approved", ReplyTo: &card})
	equal(t, r.Event(3).Origin, adapters.Anonymous)

	forum = server.NewForum("old")
	at.Chat = forum
	at.Thread, _ = bot.OpenTopic(t.Context(), forum, "gone")
	server.Delete(standin.Message{Chat: forum, ID: string(at.Thread)})
	equal(t, kindOf(post(t, bot, at)), adapters.Gone)
}

func TestAReplyOutlivesItsParent(t *testing.T) {
	t.Parallel()
	r, _, server := newRig(t, false)
	parent := server.Say(standin.Say{User: r.User, Chat: r.User, Text: "hi"})
	server.Delete(parent)
	equal(t, r.Post(adapters.Place{Chat: r.User, ReplyTo: adapters.MessageID(parent.ID)}, platformtest.Words("hello")).Text, "hello")
}

func TestAMovedGroupIsFollowed(t *testing.T) {
	t.Parallel()
	r, bot, server := newRig(t, false)
	r.GoLive()
	group := server.NewGroup("ops")
	moved := server.Migrate(group)
	equal(t, r.Failure(post(t, bot, adapters.Place{Chat: group}), adapters.ChatMoved).MovedTo, moved)
	for _, e := range []adapters.Event{r.Event(1), r.Event(2)} {
		equal(t, e, adapters.Event{ID: e.ID, Kind: adapters.Moved, Chat: group, MovedTo: moved})
	}
}

func TestAStrangerMustWriteFirst(t *testing.T) {
	t.Parallel()
	r, bot, server := newRig(t, false)
	bob := server.NewStranger("Bob")
	equal(t, strings.Contains(r.Failure(post(t, bot, adapters.Place{Chat: bob}), adapters.Blocked).Fix, "Start"), true)
	server.Command(bob, bob, "start")
	equal(t, post(t, bot, adapters.Place{Chat: bob}), nil)
}

func TestManyChatsAtOnceStayUnderTheOverallRate(t *testing.T) {
	t.Parallel()
	_, bot, server := newRig(t, false)
	var posts sync.WaitGroup
	for range 40 {
		posts.Go(func() { equal(t, post(t, bot, adapters.Place{Chat: server.NewUser("Bob")}), nil) })
	}
	posts.Wait()
}
