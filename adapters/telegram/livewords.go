package telegram

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/richtext"
)

// A live word is an "@name" that would notify someone, or a "/command" that a
// stray touch would send in the reader's name. Telegram finds them in any text
// but code and links, whatever the parse mode.

// candidate matches bare URLs too, so as to step over what is inside them.
var candidate = regexp.MustCompile(
	`\bhttps?://(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}(?::\d{1,4})?/[!#-;=?-~]*|@\w{2,}|/\w+(?:@\w+)?`)

// stretch is a range of bytes.
type stretch struct{ from, to int }

func liveWords(text string) []stretch {
	var words []stretch
	for _, match := range candidate.FindAllStringIndex(text, -1) {
		from, to := match[0], match[1]
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[to:])
		inWord := before == '_' || unicode.IsLetter(before) || unicode.IsNumber(before)
		inPath := strings.ContainsRune("/<>", before) || strings.ContainsRune("/<>", after)
		if !inWord && (text[from] == '@' || text[from] == '/' && !inPath) {
			words = append(words, stretch{from, to})
		}
	}
	return words
}

// liveWordsAsCode defuses a text that is sent without markup.
func liveWordsAsCode(text string) []entity {
	words := liveWords(text)
	if len(words) > maxEntities {
		return []entity{{Type: "pre", Length: richtext.Len(text)}}
	}
	var entities []entity
	for _, word := range words {
		entities = append(entities, entity{Type: "code", Offset: richtext.Len(text[:word.from]), Length: word.to - word.from})
	}
	return entities
}
