package adapters_test

import (
	"log/slog"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/adapters/platformtest"
	rt "github.com/coordigent/coordigent/internal/richtext"
)

// Whatever an agent writes, each platform takes it, shows what was meant, and
// pings nobody.
func FuzzMessageOnEachPlatform(f *testing.F) {
	for _, seed := range []string{
		"<!channel> <@U1> @here @alice /approve", "**a _b_** ~~c~~ `d` </b> &amp;", "[@alice](https://e.org/?a&b=\"c\") <http://x|y>",
		"> q\n```go\"\n<pre>\n```\n- a\n\n|b|\n|-|\n|c|", "@**alice** /`de`ny\u202e\x1b", strings.Repeat("*😀* @bob_1 ", 500),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if !utf8.ValidString(source) { // it comes in JSON
			t.Skip()
		}
		pieces := adapters.MirrorPosts(markupMessage(source))
		for name, subject := range markupPlatforms {
			showsAsMeant(t, name, subject, pieces)
		}
	})
}

func showsAsMeant(t *testing.T, name string, subject platformtest.Subject, pieces []rt.Doc) {
	t.Helper()
	server, err := subject.NewServer()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	platform, err := subject.NewPlatform(server.Settings(""), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	letters := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, piece := range pieces {
		chat := server.NewGroup("fresh") // so that no pace applies
		id, err := platform.Post(t.Context(), adapters.Post{Place: adapters.Place{Chat: chat}, Content: adapters.Content{Text: piece}})
		m, _ := server.Transcript().Get(chat, string(id))
		if err != nil || len(m.Pings) > 0 || len(server.Violations()) > 0 || letters(m.Text) != letters(piece.String()) {
			t.Fatalf("%s shows %q as %q, pinging %q: %v %q", name, piece.String(), m.Text, m.Pings, err, server.Violations())
		}
	}
}
