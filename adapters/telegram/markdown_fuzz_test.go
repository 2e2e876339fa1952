package telegram

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/verdict"
)

// Whatever the entities, no letter of a reply is lost, and one that is all
// quoted, struck or code never approves. Three bytes make an entity.
func FuzzReplyWithEntities(f *testing.F) {
	f.Add("approved", []byte{3, 0, 8})
	f.Add("not 😀 approved\nyes", []byte{0, 0, 6, 4, 5, 20, 7, 255, 1})
	f.Add("` ok\n\n``` ~ yes", []byte{6, 1, 3})
	f.Add("\n\napproved", []byte{})
	letters := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) || r > 0xffff }), "")
	}
	f.Fuzz(func(t *testing.T, text string, marks []byte) {
		if !utf8.ValidString(text) || strings.Contains(text, "@") { // the bot's name is taken out
			t.Skip()
		}
		var entities []entity
		for m := range slices.Chunk(marks[:len(marks)/3*3], 3) {
			entities = append(entities, entity{Type: nesting[int(m[0])%len(nesting)], Offset: int(int8(m[1])), Length: int(m[2])})
		}
		if got, _ := toMarkdown(text, entities, "gate_bot"); letters(got) != letters(text) {
			t.Errorf("%q with %+v becomes %q", text, entities, got)
		}
		for _, kind := range []string{"blockquote", "expandable_blockquote", "strikethrough", "pre", "code"} {
			got, _ := toMarkdown(text, []entity{{Type: kind, Length: len(utf16.Encode([]rune(text)))}}, "gate_bot")
			if verdict.Read(got).Meaning == verdict.Approve {
				t.Errorf("%q as %s becomes %q, which approves", text, kind, got)
			}
		}
	})
}
