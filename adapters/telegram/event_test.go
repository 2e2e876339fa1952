package telegram

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/coordigent/coordigent/adapters"
)

// Pieces of updates for bot 42, @gate_bot.
const (
	fromAda    = `"from":{"id":5000000007,"is_bot":false,"first_name":"Ada"}`
	fromBot    = `"from":{"id":42,"is_bot":true,"first_name":"Gate"}`
	inPrivate  = `"chat":{"id":5000000007,"type":"private"}`
	inGroup    = `"chat":{"id":-1009,"type":"supergroup","is_forum":true}`
	inTopic    = `"message_thread_id":3,"is_topic_message":true`
	topicRoot  = `"reply_to_message":{"message_id":3,` + fromBot + `,"forum_topic_created":{"name":"api"}}`
	asTheGroup = `"from":{"id":1087968824,"is_bot":true},"sender_chat":{"id":-1009,"type":"supergroup"}`
	ada        = "5000000007"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func read(t *testing.T, payload string) (adapters.Event, bool) {
	t.Helper()
	var u update
	if err := json.Unmarshal([]byte(payload), &u); err != nil {
		t.Fatal(err)
	}
	return u.event("42", "gate_bot")
}

// posted is an update with message 9, which Ada sent to the group unless fields say otherwise.
func posted(fields string) string {
	return `{"update_id":1,"message":{"message_id":9,"date":1800000000,` + fromAda + `,` + inGroup + `,` + fields + `}}`
}

func TestMessagesAreRead(t *testing.T) {
	t.Parallel()
	type event = adapters.Event
	anonymous := func(e *event) { e.Origin, e.User = adapters.Anonymous, "" }
	forwarded := func(e *event) { e.Origin = adapters.Forwarded }
	elsewhere := func(e *event) { e.Parent = &adapters.Parent{} }
	for name, c := range map[string]struct {
		fields string
		differ func(*event)
	}{
		"general topic":   {`"unknown":{"x":[1]}`, func(*event) {}},
		"private":         {inPrivate, func(e *event) { e.Chat, e.Private = ada, true }},
		"plain in topic":  {inTopic + `,` + topicRoot, func(e *event) { e.Thread = "3" }},
		"root, bare":      {inTopic + `,"reply_to_message":{"message_id":3}`, func(e *event) { e.Thread = "3" }},
		"reply in topic":  {inTopic + `,"reply_to_message":{"message_id":5,` + fromAda + `}`, func(e *event) { e.Thread, e.Parent = "3", &adapters.Parent{ID: "5"} }},
		"reply, no topic": {`"message_thread_id":5,"reply_to_message":{"message_id":5},"quote":{"text":"approved"}`, func(e *event) { e.Parent = &adapters.Parent{ID: "5"} }},
		"another bot's":   {`"reply_to_message":{"message_id":5,"from":{"id":43,"is_bot":true}}`, func(e *event) { e.Parent = &adapters.Parent{ID: "5"} }},
		"private topic":   {inPrivate + `,` + inTopic, func(e *event) { e.Chat, e.Private, e.Thread = ada, true, "3" }},
		"external reply":  {inTopic + `,` + topicRoot + `,"external_reply":{"message_id":5}`, func(e *event) { e.Thread = "3"; elsewhere(e) }},
		"deleted target":  {`"message_thread_id":5`, elsewhere},
		"story reply":     {`"reply_to_story":{"id":1}`, elsewhere},
		"forward":         {`"forward_origin":{"type":"hidden_user"}`, forwarded},
		"old forward":     {`"forward_date":1700000000`, forwarded},
		"via a bot":       {`"via_bot":{"id":43}`, forwarded},
		"scheduled":       {`"is_from_offline":true`, forwarded},
		"edited early":    {`"edit_date":1800000003`, func(e *event) { e.Origin = adapters.Edited }},
		"anonymous":       {asTheGroup + `,"forward_origin":{"type":"chat"}`, anonymous},
		"linked channel":  {`"from":{"id":777000}`, anonymous},
		"no sender":       {`"from":null`, anonymous},
		"caption":         {`"text":"","photo":[{}],"caption":"ok","caption_entities":[{"type":"strikethrough","offset":0,"length":2}]`, func(e *event) { e.Text, e.Media = "~~ok~~", "a photo" }},
		"voice":           {`"text":"","voice":{}`, func(e *event) { e.Text, e.Media = "", "a voice note" }},
		"own command":     {`"text":"/deny@Gate_Bot 3f2a\nno"`, func(e *event) { e.Text, e.Mention = "/deny 3f2a\nno", true }},
		"bare command":    {`"text":"/start K7QM"`, func(e *event) { e.Text = "/start K7QM" }},
		"a path":          {`"text":"/srv@host/x"`, func(e *event) { e.Text = "/srv@host/x" }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, ok := read(t, posted(`"text":"ok",`+c.fields))
			want := event{
				ID: got.ID, Kind: adapters.Message, Chat: "-1009", User: ada, Message: "9",
				At: time.Unix(1800000000, 999e6), Origin: adapters.Typed, Text: "ok",
			}
			c.differ(&want)
			equal(t, ok, true)
			equal(t, got, want)
		})
	}
}

func TestOtherUpdatesAreRead(t *testing.T) {
	t.Parallel()
	tapped := func(message string) string {
		return `{"update_id":1,"callback_query":{"id":"77",` + fromAda + `,"data":"deny:a:b"` + message + `}}`
	}
	tap := adapters.Event{ID: "42:1:77", Kind: adapters.Tap, User: ada, Origin: adapters.Typed, Verb: "deny", Ref: "a:b"}
	onCard, inaccessible := tap, tap
	onCard.Chat, onCard.Message, onCard.Thread = "-1009", "5", "3"
	inaccessible.Chat, inaccessible.Message, inaccessible.Private = ada, "5", true

	for payload, want := range map[string]adapters.Event{
		tapped(`,"message":{"message_id":5,"date":1,` + inGroup + `,` + inTopic + `}`): onCard,
		tapped(`,"message":{"message_id":5,"date":0,` + inPrivate + `}`):               inaccessible,
		tapped(""):                           tap,
		posted(`"migrate_to_chat_id":-1002`): {ID: "42:1:-1009:9", Kind: adapters.Moved, Chat: "-1009", MovedTo: "-1002"},
		posted(asTheGroup + `,"migrate_from_chat_id":-7`): {ID: "42:1:-1009:9", Kind: adapters.Moved, Chat: "-7", MovedTo: "-1009"},
		`{"update_id":1,"my_chat_member":{` + inPrivate + `,"new_chat_member":{"status":"member"}}}`: {
			ID: "42:1:5000000007@0", Kind: adapters.Reachable, Chat: ada, Private: true,
		},
		`{"update_id":1,"edited_message":{"message_id":9,` + fromAda + `,` + inGroup + `,"text":"ok"}}`: {
			ID: "42:1:-1009:9", Kind: adapters.Message, Chat: "-1009", User: ada, Message: "9", Origin: adapters.Edited, Text: "ok",
		},
	} {
		got, ok := read(t, payload)
		equal(t, ok, true)
		equal(t, got, want)
	}
}

func TestUpdatesAreDropped(t *testing.T) {
	t.Parallel()
	foreign := func(kind string) string {
		return `{"update_id":1,"` + kind + `":{"message_id":9,` + fromAda + `,` + inGroup + `,"text":"approved"}}`
	}
	for _, payload := range []string{
		posted(`"text":"/approve@other_bot"`),
		posted(`"text":"/approve@gate_bot2 3f2a"`),
		posted(`"text":"approved","from":{"id":43,"is_bot":true}`),
		posted(`"new_chat_members":[{"id":1}]`),
		foreign("channel_post"), foreign("guest_message"), foreign("business_message"), foreign("message_reaction"),
		`{"update_id":1,"my_chat_member":{` + inPrivate + `,"new_chat_member":{"status":"kicked"}}}`,
		`{"update_id":1,"my_chat_member":{` + inGroup + `,"new_chat_member":{"status":"restricted"}}}`,
		`{"update_id":1,"callback_query":{"id":"77","data":"approve:r1"}}`,
		`{"update_id":1,"message":{"text":"approved"}}`,
	} {
		if event, ok := read(t, payload); ok {
			t.Errorf("%s was passed on as %+v", payload, event)
		}
	}
}

func TestReusedUpdateIDsDoNotCollide(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for _, bot := range []string{"42", "43"} {
		for _, u := range []update{
			{ID: 1, Message: &message{ID: 9, Chat: chatInfo{ID: 1}}},
			{ID: 1, Message: &message{ID: 10, Chat: chatInfo{ID: 1}}},
			{ID: 1, Message: &message{ID: 9, Chat: chatInfo{ID: 2}}},
			{ID: 2, Edited: &message{ID: 9, Chat: chatInfo{ID: 1}}},
			{ID: 1, Callback: &callbackQuery{ID: "9"}},
		} {
			event, _ := u.event(bot, "")
			seen[event.ID] = true
		}
	}
	equal(t, len(seen), 10)
}

func TestMarkdownIsRebuilt(t *testing.T) {
	t.Parallel()
	at := func(kind string, offset, length int) entity {
		return entity{Type: kind, Offset: offset, Length: length}
	}
	for _, c := range []struct {
		text     string
		entities []entity
		want     string
	}{
		{"a_b *c* <d> &amp;", []entity{at("underline", 0, 3), at("spoiler", 4, 3)}, "a_b *c* <d> &amp;"},
		{"👍🏽 approved", []entity{at("strikethrough", 5, 8)}, "👍🏽 ~~approved~~"},
		{"one \ntwo", []entity{at("bold", 0, 8)}, "**one** \n**two**"},
		{"very bold", []entity{at("italic", 5, 4), at("bold", 0, 9)}, "**very *bold***"},
		{"run `x`", []entity{at("code", 4, 3)}, "run `` `x` ``"},
		{"see a[0]", []entity{{Type: "text_link", Offset: 4, Length: 4, URL: "https://e.org/(x)"}}, `see [a\[0\]](https://e.org/%28x%29)`},
		{"do ``` now", []entity{{Type: "pre", Offset: 3, Length: 3, Language: "sh"}}, "do \n````sh\n```\n````\n now"},
		{"approved\nreally\nwho?", []entity{at("bold", 0, 15), at("blockquote", 0, 15)}, "> **approved**\n> **really**\nwho?"},
		{"approved\nwho?", []entity{at("expandable_blockquote", 0, 9)}, "> approved\nwho?"},
		{"@Gate_bot approved", []entity{at("mention", 0, 9)}, "approved"},
		{"@gate_bot, approved", nil, "approved"},
		{"ok @gate_bot and @bobby", []entity{at("mention", 3, 9), at("mention", 17, 6)}, "ok and @bobby"},
		{"approved @gate_bot", []entity{at("mention", 9, 9)}, "approved"},
		{"@gate_bot ok", []entity{at("code", 0, 9), at("mention", 0, 9)}, "`@gate_bot` ok"},
		{"@gate_bot2 ok", nil, "@gate_bot2 ok"},
		{"abc", []entity{at("bold", -1, 2), at("code", 9, 1), at("italic", 1, 1<<62)}, "a*bc*"},
	} {
		t.Run(fmt.Sprintf("%q", c.text), func(t *testing.T) {
			t.Parallel()
			got, _ := toMarkdown(c.text, c.entities, "gate_bot")
			equal(t, got, c.want)
		})
	}
}
