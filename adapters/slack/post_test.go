package slack

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/standin"
)

func TestAnyDocumentReadsAsWrittenAndPingsNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	word := rapid.SampledFrom([]string{"", " ", "a\nb", "<!channel>", "<@U1>", "@here", "&amp;", "```", "*x*", "👍🏽"})
	block := rapid.Custom(func(t *rapid.T) richtext.Block {
		b := richtext.Block{Kind: richtext.Kind(rapid.IntRange(0, 2).Draw(t, "kind")), Gap: rapid.Bool().Draw(t, "gap")}
		for _, text := range rapid.SliceOfN(word, 0, 3).Draw(t, "spans") {
			b.Spans = append(b.Spans, richtext.Plain(text))
		}
		return b
	})
	rapid.Check(t, func(t *rapid.T) {
		doc := append(rapid.SliceOfN(block, 0, 6).Draw(t, "doc"), richtext.Line(richtext.Strong("end")))
		seen := r.post(r.sim.NewGroup("new"), adapters.Content{Text: doc})
		if want := richtext.Doc(doc).String(); seen.Text != want || len(seen.Pings) > 0 {
			t.Fatalf("shows %q and pings %q, want %q", seen.Text, seen.Pings, want)
		}
	})
}

func TestAPostCarriesItsStylesAndTurnsOffUnfurls(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	r.replace("chat.postMessage", func(w http.ResponseWriter, req *http.Request) {
		equal(t, "blocks", req.FormValue("blocks"), `[{"type":"rich_text","elements":[`+
			`{"type":"rich_text_quote","elements":[{"type":"link","url":"https://a.example","text":"a","style":{"bold":true,"strike":true}},`+
			`{"type":"text","text":"b","style":{"code":true}}]},`+
			`{"type":"rich_text_preformatted","elements":[{"type":"text","text":"c"}],"border":0}]}]`)
		equal(t, "unfurls", req.FormValue("unfurl_links")+" "+req.FormValue("unfurl_media"), "false false")
		equal(t, "header", req.Header.Get("Authorization"), "Bearer "+r.sim.BotToken())
		answering(`{"ok":true,"ts":"1.1"}`)(w, req)
	})
	link := richtext.Span{Text: "a", Style: richtext.Bold | richtext.Strike, URL: "https://a.example"}
	doc := richtext.Doc{{Kind: richtext.Quote, Spans: []richtext.Span{link, richtext.Mono("b")}}, richtext.Pre("c")}
	_, err := r.bot.Post(t.Context(), adapters.Post{Place: adapters.Place{Chat: r.channel}, Content: adapters.Content{Text: doc}})
	must(t, err)
}

func TestTheFallbackIsCutBetweenCharacters(t *testing.T) {
	t.Parallel()
	for _, unit := range []string{"&", "<", "語", "👍"} {
		for pad := range 5 {
			text := fallbackOf(richtext.Text(strings.Repeat("a", pad) + strings.Repeat(unit, 1900)))
			if len(text) > maxFallbackBytes || !utf8.ValidString(text) || strings.Count(text, "&") != strings.Count(text, ";") {
				t.Errorf("%q after %d: %d bytes ending in %q", unit, pad, len(text), text[len(text)-12:])
			}
		}
	}
}

func TestButtonsMayShareAVerb(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket).listen()
	choice := adapters.Content{Text: richtext.Text("Which?"), Buttons: [][]adapters.Button{{
		{Label: "api", Verb: "pick", Ref: "a"}, {Label: "web", Verb: "pick", Ref: "w"},
	}}}
	r.sim.Tap(r.alice, r.post(r.channel, choice), "web")
	tap := next(t, r.events)
	equal(t, "tap", string(tap.Verb)+" "+tap.Ref, "pick w")
}

func TestAPostWhoseAnswerWasLostIsFoundByItsMarker(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	root := r.sim.Say(standin.Say{User: r.alice, Chat: r.channel, Text: "root"})
	for range 20 { // more than a page before the reply
		r.reply(root, "chatter")
	}
	for _, place := range []adapters.Place{{Chat: r.alice}, {Chat: r.channel, ReplyTo: adapters.MessageID(root.ID)}} {
		post := adapters.Post{Place: place, Content: card, Marker: "m-1"}
		r.sim.Inject(standin.Fault{Call: standin.CallPost, Times: 1, LoseAnswer: true})
		_, err := r.bot.Post(t.Context(), post)
		equal(t, "kind", failureOf(t, err).Kind, adapters.Transient)
		for range 20 { // and after the top-level post
			r.sim.Say(standin.Say{User: r.alice, Chat: place.Chat, Text: "chatter"})
		}

		post.MayExist = true
		id, err := r.bot.Post(t.Context(), post)
		must(t, err)
		copies := r.sim.Transcript().Find(func(m standin.Message) bool { return m.FromBot() && m.Chat == place.Chat })
		equal(t, "copies", len(copies), 1)
		equal(t, "id", string(id), copies[0].ID)
	}
}

func TestInDoubtAboutAMarkerThePostIsMade(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	for name, history := range map[string]http.HandlerFunc{
		"no history":           refusing("missing_scope"),
		"another post":         answering(`{"ok":true,"messages":[{"ts":"1.1","user":"U0BOT","metadata":{"event_type":"coordigent_post","event_payload":{"marker":"m-2"}}}]}`),
		"another app's marker": answering(`{"ok":true,"messages":[{"ts":"1.1","user":"U9","metadata":{"event_type":"coordigent_post","event_payload":{"marker":"m-1"}}}]}`),
	} {
		r.replace("conversations.history", history)
		chat := r.sim.NewGroup(name)
		id, err := r.bot.Post(t.Context(), adapters.Post{Place: adapters.Place{Chat: chat}, Content: card, Marker: "m-1", MayExist: true})
		must(t, err)
		_, posted := r.sim.Transcript().Get(chat, string(id))
		equal(t, name+": posted", posted, true)
	}
}

func TestAReplyThatSlackUnthreadedIsWithdrawnOnlyIfItsRootIsGone(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	root := r.sim.Say(standin.Say{User: r.alice, Chat: r.channel, Text: "root"})
	stray := r.post(r.channel, card)
	r.replace("chat.postMessage", answering(`{"ok":true,"channel":"`+r.channel+`","ts":"`+stray.ID+`","message":{"ts":"`+stray.ID+`"}}`))
	reply := adapters.Post{Place: adapters.Place{Chat: r.channel, Thread: adapters.MessageID(root.ID)}, Content: card}

	_, err := r.bot.Post(t.Context(), reply)
	must(t, err)

	r.sim.Delete(root)
	_, err = r.bot.Post(t.Context(), reply)
	equal(t, "kind", failureOf(t, err).Kind, adapters.Gone)
	_, shown := r.sim.Transcript().Get(r.channel, stray.ID)
	equal(t, "stray reply still shown", shown, false)
}

func TestADirectChatWorksWithoutConversationsOpen(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	r.replace("conversations.open", http.NotFound)
	id := adapters.MessageID(r.post(r.alice, card).ID)
	must(t, r.bot.Edit(t.Context(), r.alice, id, adapters.Content{Text: richtext.Text("Approved")}))
	edited := r.await(func(m standin.Message) bool { return m.Text == "Approved" })
	equal(t, "buttons left", len(edited.Buttons), 0)

	r.bot.directs.Clear()
	r.replace("chat.update", refusing("channel_not_found"))
	equal(t, "kind after a restart", failureOf(t, r.bot.Edit(t.Context(), r.alice, id, card)).Kind, adapters.Gone)
}

func TestReceiptsMayBeRepeated(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	said := r.sim.Say(standin.Say{User: r.alice, Chat: r.alice, Text: "hello"})
	for _, receipt := range []adapters.Receipt{adapters.Queued, adapters.Queued, adapters.Delivered} {
		must(t, r.bot.React(t.Context(), r.alice, adapters.MessageID(said.ID), receipt))
	}
	if seen, _ := r.sim.Transcript().Get(r.alice, said.ID); !slices.Equal(seen.Reactions, []string{"eyes", "white_check_mark"}) {
		t.Errorf("reactions are %q", seen.Reactions)
	}
}
