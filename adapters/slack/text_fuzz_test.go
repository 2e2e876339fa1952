package slack

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/slack-go/slack/slackutilsx"

	"github.com/coordigent/coordigent/internal/richtext"
)

// What Slack has escaped reads as it was typed, and a notification is within its
// limit and holds no markup.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"a && <b> &lt;", "`<@U1>` ```\n&amp;```", "<!channel>", "<|> <@> <#|> :+1::skin-tone-6:", strings.Repeat("é&", 700)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) { // it comes in JSON
			t.Skip()
		}
		nameOf := func(user string) string { return user }
		if got := typedText(text, nameOf); !utf8.ValidString(got) {
			t.Errorf("%q reads as %q", text, got)
		}
		typed := strings.ReplaceAll(text, ":", ";") // or it may name an emoji
		if got := typedText(slackutilsx.EscapeMessage(typed), nameOf); got != typed {
			t.Errorf("%q reads back as %q", typed, got)
		}
		fallback := fallbackOf(richtext.Text(text))
		if len(fallback) > maxFallbackBytes || !utf8.ValidString(fallback) || strings.ContainsAny(fallback, "<>") ||
			!strings.HasPrefix(text, entities.Replace(strings.TrimSuffix(fallback, "…"))) {
			t.Errorf("the notification of %q is %q", text, fallback)
		}
	})
}
