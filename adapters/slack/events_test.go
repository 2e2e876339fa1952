package slack

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/standin"
)

// wrapped puts an event's fields in the Events API's outer object.
func wrapped(fields string) string {
	return `{"type":"event_callback","event_id":"Ev1","authorizations":[{"user_id":"U0BOT","is_bot":true}],"event":{` + fields + `}}`
}

const (
	inChannel = `"type":"message","channel":"C1","ts":"1700000002.000200",`
	byAnn     = inChannel + `"user":"UANN",`
	changed   = `"type":"message","subtype":"message_changed","channel":"C1","ts":"1700000009.000900",`
)

func TestMessagesAreRead(t *testing.T) {
	t.Parallel()
	type event = adapters.Event
	cases := map[string]struct {
		fields string
		differ func(*event) // from Ann's plain "ok"
		ours   bool
	}{
		"plain":              {fields: byAnn + `"text":"ok"`},
		"with unknown block": {fields: byAnn + `"text":"ok","blocks":[{"type":"actions","elements":[{"type":"hologram"}]}]`},
		"root of a thread":   {fields: byAnn + `"text":"ok","thread_ts":"1700000002.000200"`},
		"pasted permalink":   {fields: byAnn + `"text":"ok","attachments":[{"is_msg_unfurl":true,"text":"approved"}]`},
		"mention":            {fields: byAnn + `"text":"<@U0BOT> ok"`, differ: func(e *event) { e.Mention = true }},
		"app_mention": {
			fields: `"type":"app_mention","channel":"C1","ts":"1700000002.000200","user":"UANN","text":"<@U0BOT> ok"`,
			differ: func(e *event) { e.Mention = true },
		},
		"outsider in a shared channel": {
			fields: inChannel + `"user":"WOUT","team":"THOST","user_team":"EOTHER","text":"ok"`,
			differ: func(e *event) { e.User = "WOUT" },
		},
		"direct chat": {
			fields: `"type":"message","channel":"D1","channel_type":"im","ts":"1700000002.000200","user":"UANN","text":"ok"`,
			differ: func(e *event) { e.ID, e.Chat, e.Private = "D1:1700000002.000200", "UANN", true },
		},
		"reply to the bot": {
			fields: byAnn + `"text":"ok","thread_ts":"1700000001.000100","parent_user_id":"U0BOT"`,
			differ: func(e *event) { e.Thread = "1700000001.000100" }, ours: true,
		},
		"reply to a person": {
			fields: byAnn + `"text":"ok","thread_ts":"1700000001.000100","parent_user_id":"UBOB"`,
			differ: func(e *event) { e.Thread = "1700000001.000100" },
		},
		"reply to who knows": {
			fields: byAnn + `"text":"ok","thread_ts":"1700000001.000100"`,
			differ: func(e *event) { e.Thread = "1700000001.000100" }, ours: true,
		},
		"reply also sent to the channel": {
			fields: byAnn + `"subtype":"thread_broadcast","text":"ok","thread_ts":"1700000001.000100","root":{"user":"UBOB"}`,
			differ: func(e *event) { e.Thread = "1700000001.000100" },
		},
		"file": {
			fields: byAnn + `"subtype":"file_share","text":"ok","files":[{"mimetype":"image/png"}]`,
			differ: func(e *event) { e.Media = "an image" },
		},
		"voice note": {
			fields: byAnn + `"subtype":"file_share","text":"","files":[{"subtype":"slack_audio","mimetype":"audio/webm"}]`,
			differ: func(e *event) { e.Text, e.Media = "", "a voice note" },
		},
		"share": {
			fields: byAnn + `"text":"","attachments":[{"is_share":true,"text":"approved"}]`,
			differ: func(e *event) { e.Text, e.Origin = "approved", adapters.Forwarded },
		},
		"share with only a mention": {
			fields: byAnn + `"text":"<@U0BOT>","attachments":[{"is_share":true,"text":"approved"}]`,
			differ: func(e *event) { e.Text, e.Origin, e.Mention = "approved", adapters.Forwarded, true },
		},
		"share with a comment": {
			fields: byAnn + `"text":"ok","attachments":[{"is_share":true,"text":"approved"}]`,
			differ: func(e *event) { e.Media = "a forwarded message" },
		},
		"edit": {
			fields: changed + `"message":{"user":"UANN","text":"ok","edited":{"user":"UANN"}},"previous_message":{"ts":"1700000002.000200","text":"no"}`,
			differ: func(e *event) {
				e.ID, e.Origin, e.At = e.ID+":edit:1700000009.000900", adapters.Edited, time.UnixMicro(1700000009000900)
			},
		},
		"the bot joins": {
			fields: inChannel + `"subtype":"channel_join","user":"U0BOT"`,
			differ: func(e *event) { *e = event{ID: e.ID, Kind: adapters.Reachable, Chat: "C1", At: e.At} },
		},
	}
	r := newRig(t, overHTTP).listen()
	for name, c := range cases {
		want := event{
			ID: "C1:1700000002.000200", Kind: adapters.Message, Chat: "C1", User: "UANN",
			Message: "1700000002.000200", At: time.UnixMicro(1700000002000200), Origin: adapters.Typed, Text: "ok",
		}
		if c.differ != nil {
			c.differ(&want)
		}
		equal(t, name+": status", r.deliver(pathEvents, wrapped(c.fields)).Code, http.StatusOK)
		got := next(t, r.events)
		equal(t, name+": has a parent", got.Parent != nil, want.Thread != "")
		if p := got.Parent; p != nil {
			equal(t, name+": parent", p.ID, want.Thread)
			equal(t, name+": ours, buttons", [2]bool{p.Ours, p.Buttons != nil}, [2]bool{c.ours, c.ours})
		}
		got.Parent = nil
		equal(t, name, got, want)
	}
	equal(t, "look-ups of names", r.callsTo("users.info"), 0)
}

func TestWhatIsNotAPersonsWordIsAcknowledgedAndDropped(t *testing.T) {
	t.Parallel()
	r := newRig(t, overHTTP).listen()
	for name, fields := range map[string]string{
		"own post":      inChannel + `"user":"U0BOT","bot_id":"B0BOT","app_id":"A0APP","text":"approved"`,
		"own upload":    inChannel + `"subtype":"file_share","user":"U0BOT","text":""`,
		"user token":    byAnn + `"app_id":"A9","text":"approved"`,
		"bot as a user": byAnn + `"bot_id":"B9","text":"approved"`,
		"classic bot":   inChannel + `"subtype":"bot_message","bot_id":"B9","text":"approved"`,
		"Slackbot":      inChannel + `"user":"USLACKBOT","text":"approved"`,
		"Slack":         inChannel + `"user":"USLACK","text":"approved"`,
		"topic":         byAnn + `"subtype":"channel_topic","text":"approved"`,
		"join":          byAnn + `"subtype":"channel_join","text":"joined"`,
		"deletion":      inChannel + `"subtype":"message_deleted","deleted_ts":"1.1","previous_message":{"user":"UANN","text":"no"}`,
		"own update":    changed + `"message":{"user":"U0BOT","bot_id":"B0BOT","ts":"1.1","text":"b","edited":{}},"previous_message":{"text":"a"}`,
		"unfurl":        changed + `"message":{"user":"UANN","ts":"1.1","text":"a","edited":{}},"previous_message":{"text":"a"}`,
		"no ts":         `"type":"app_mention","channel":"C1","user":"WOUT"`,
		"another event": `"type":"channel_created","channel":{"id":"C2"},"user":{"id":"UANN"}`,
	} {
		equal(t, name+": status", r.deliver(pathEvents, wrapped(fields)).Code, http.StatusOK)
		if len(r.events) > 0 {
			t.Errorf("%s was passed on: %+v", name, <-r.events)
		}
	}
}

func TestAMentionHasOneIDByEveryRoute(t *testing.T) {
	t.Parallel()
	onBothTransports(t, func(t *testing.T, r *rig) {
		r.listen()
		root := r.post(r.channel, card)
		r.sim.SayThroughApp(standin.Say{User: r.alice, Chat: r.channel, Text: "denied", ReplyTo: &root})
		said := r.sim.SayAlsoToChannel(standin.Say{User: r.alice, Chat: r.channel, Text: "approved", ReplyTo: &root, Mention: true})
		r.sim.Redeliver()
		for range 3 {
			e := next(t, r.events)
			equal(t, "id", e.ID, r.channel+":"+said.ID)
			equal(t, "text", e.Text, "approved")
			equal(t, "ours", e.Parent.Ours, true)
		}
	})
}

func TestOnlyTheBotsOwnRootHasButtons(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket).listen()
	r.reply(r.post(r.alice, card), "approved")
	parent := next(t, r.events).Parent

	buttons, err := parent.Buttons(t.Context())
	must(t, err)
	if !slices.Equal(buttons, card.Buttons[0]) {
		t.Errorf("got %v, want %v", buttons, card.Buttons[0])
	}

	r.replace("conversations.replies", answering(`{"ok":true,"messages":[{"ts":"`+string(parent.ID)+`","user":"UOTHER","bot_id":"B9",
		"blocks":[{"type":"actions","elements":[{"type":"button","action_id":"approve","value":"req-2","text":{"type":"plain_text","text":"Approve"}}]}]}]}`))
	buttons, err = parent.Buttons(t.Context())
	must(t, err)
	equal(t, "buttons of another app's look-alike", len(buttons), 0)

	r.replace("conversations.replies", refusing("internal_error"))
	_, err = parent.Buttons(t.Context())
	equal(t, "kind when the root cannot be read", failureOf(t, err).Kind, adapters.Transient)
}

func TestMentionsAreNamedOnceAndFallBackToTheID(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket).listen()
	bob := r.sim.NewUser("bob")
	for range 2 {
		r.sim.Say(standin.Say{User: r.alice, Chat: r.channel, Text: "ask <@" + bob + ">"})
		equal(t, "text", next(t, r.events).Text, "ask @bob")
	}
	equal(t, "look-ups", r.callsTo("users.info"), 1)

	r.replace("users.info", http.NotFound)
	r.sim.Say(standin.Say{User: bob, Chat: r.channel, Text: "ask <@" + r.alice + ">"})
	equal(t, "text without users.info", next(t, r.events).Text, "ask @"+r.alice)
}
