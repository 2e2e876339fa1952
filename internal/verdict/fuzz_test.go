package verdict

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// Random bytes seldom spell a word, so each pair of bytes here picks a phrase of
// the grammar's own and what follows it.
func FuzzSentencesOfKnownWords(f *testing.F) {
	known := vocabulary()
	phrases := slices.Sorted(maps.Keys(known))
	joints := []string{" ", ", ", ". ", "! ", "\n", ": ", " - "}
	for i := range phrases {
		f.Add([]byte{byte(i), byte(i >> 8), byte(slices.Index(phrases, "approved")), 2})
	}
	f.Fuzz(func(t *testing.T, picks []byte) {
		var text string
		var agrees bool
		for pair := range slices.Chunk(picks[:min(len(picks)&^1, 16)], 2) {
			phrase := phrases[(int(pair[0])|int(pair[1]&1)<<8)%len(phrases)]
			text += phrase + joints[int(pair[1]>>1)%len(joints)]
			agrees = agrees || known[phrase].class == yes
		}
		got := Read(text)
		if shouted := Read(strings.ToUpper(text)); shouted.Meaning != got.Meaning || shouted.Casual != got.Casual {
			t.Errorf("%q reads as %+v, and in capitals as %+v", text, got, shouted)
		}
		if !agrees && got.Meaning == Approve {
			t.Errorf("%q approves, with no word of approval", text)
		}
		for _, doubtful := range []string{
			text + "\ndenied", "denied\n" + text, text + "\n👎", "if so, " + text, text + "?", text + "\nonly staging", "> why\n" + text,
		} {
			if Read(doubtful).Meaning == Approve {
				t.Errorf("%q approves", doubtful)
			}
		}
	})
}
