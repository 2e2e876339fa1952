package telegram

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/standin/telegramsim"
)

func TestLiveWordsBecomeCode(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"ask @alice, or /approve@gate_bot.": "ask <code>@alice</code>, or <code>/approve@gate_bot</code>.",
		"a@example.com and/or /usr/bin @":   "a@example.com and/or /usr/bin @",
		"https://example.com/@alice?x=/y":   "https://example.com/@alice?x=/y",
		"https://x,@alice":                  "https://x,<code>@alice</code>",
		"a/b@alice /x@y/@alice":             "a/b@alice /x@y/<code>@alice</code>",
	} {
		equal(t, toHTML(richtext.Text(text)), want)
	}
	equal(t, toHTML(richtext.Doc{richtext.Line(richtext.Strong("a /deny b"))}), "<b>a </b><code>/deny</code><b> b</b>")
	equal(t, toHTML(richtext.Doc{richtext.Line(richtext.Mono("https://e.org/"), richtext.Plain("@alice"))}),
		"<code>https://e.org/</code><code>@alice</code>")
	link := func(url string) string {
		return toHTML(richtext.Doc{richtext.Line(richtext.Span{Text: "@alice", URL: url})})
	}
	equal(t, link(`https://example.com/"`), `<a href="https://example.com/&#34;">@alice</a>`)
	equal(t, link("http://localhost"), "<code>@alice</code>")
}

func TestTooManyLiveWordsCostStyleNotSafety(t *testing.T) {
	t.Parallel()
	many := strings.Repeat("@alice ", 101)
	equal(t, toHTML(richtext.Doc{richtext.Line(richtext.Strong("hi "), richtext.Plain(many))}), "<b>hi </b><code>"+many+"</code>")

	var spans []richtext.Span
	for range 60 {
		spans = append(spans, richtext.Strong("a"), richtext.Plain(" @alice "))
	}
	doc := richtext.Doc{richtext.Line(spans...)}
	equal(t, toHTML(doc), "<pre>"+doc.String()+"</pre>")
}

func TestAnyDocumentIsShownAsItIs(t *testing.T) {
	t.Parallel()
	piece := rapid.SampledFrom([]string{
		"a", "é", "😀", " ", "\n", "<", ">", "&", "&lt;", `"`, "</b>", "@", "@alice", "/", "/deny", "_", ".", "https://e.org", "https://e.org/",
	})
	span := rapid.Custom(func(t *rapid.T) richtext.Span {
		span := richtext.Span{
			Text:  strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "text"), ""),
			Style: richtext.Style(rapid.IntRange(0, int(richtext.Code)).Draw(t, "style")),
		}
		if span.Style != richtext.Code {
			span.URL = rapid.SampledFrom([]string{"", "", "https://e.org/?a&b", "http://localhost"}).Draw(t, "url")
		}
		return span
	})
	block := rapid.Custom(func(t *rapid.T) richtext.Block {
		return richtext.Block{
			Kind:  richtext.Kind(rapid.IntRange(0, 2).Draw(t, "kind")),
			Gap:   rapid.Bool().Draw(t, "gap"),
			Spans: rapid.SliceOfN(span, 1, 4).Draw(t, "spans"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		doc := append(richtext.Doc(rapid.SliceOfN(block, 0, 4).Draw(t, "doc")), richtext.Line(richtext.Plain("end")))
		server, err := telegramsim.New(telegramsim.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer server.Close()
		bot, err := New(Config{Token: server.Token(), APIURL: server.URL()})
		if err != nil {
			t.Fatal(err)
		}
		chat := server.NewUser("Ada")
		id, err := bot.Post(t.Context(), adapters.Post{Place: adapters.Place{Chat: chat}, Content: adapters.Content{Text: doc}})
		m, _ := server.Transcript().Get(chat, string(id))
		if err != nil || strings.TrimSpace(m.Text) != strings.TrimSpace(doc.String()) || m.Pings != nil || server.Violations() != nil {
			t.Fatalf("%q shows as %q, pinging %v: %v %v", toHTML(doc), m.Text, m.Pings, err, server.Violations())
		}
	})
}
