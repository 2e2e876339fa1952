package telegram

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/lazyre"
	"github.com/coordigent/coordigent/internal/richtext"
)

// A live word is an "@name" that would notify someone, or a "/command" that a
// stray touch would send in the reader's name. Telegram finds them in any text
// but code and links, whatever the parse mode.

var (
	candidate = lazyre.New(`@\w{2,}|/\w+(?:@\w+)?`)
	bareURL   = lazyre.New(`(?:^|\s)\(?https?://(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}(?::\d{1,4})?/[!#-;=?-~]*`)
)

// stretch is a range of bytes.
type stretch struct{ from, to int }

// bareURLs finds the words that Telegram is sure to take for links: each stands
// alone and lies within one span, so that no other entity cuts into it.
func bareURLs(block richtext.Block) []stretch {
	var urls []stretch
	text := block.String()
	for _, match := range bareURL().FindAllStringIndex(text, -1) {
		from, to := match[0]+strings.IndexByte(text[match[0]:], 'h'), match[1]
		whole, end := to == len(text) || text[to] == ' ' || text[to] == '\n', 0
		for _, span := range block.Spans {
			end += len(span.Text)
			whole = whole && (end <= from || end >= to)
		}
		if whole {
			urls = append(urls, stretch{from, to})
		}
	}
	return urls
}

// liveWords leaves out what is inside a bare URL, so that it stays a link.
func liveWords(block richtext.Block) []stretch {
	var words []stretch
	text, urls := block.String(), bareURLs(block)
	for _, match := range candidate().FindAllStringIndex(text, -1) {
		from, to := match[0], match[1]
		if slices.ContainsFunc(urls, func(u stretch) bool { return u.from < from && to <= u.to }) {
			continue
		}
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
	words := liveWords(richtext.Pre(text))
	if len(words) > maxEntities {
		return []entity{{Type: "pre", Length: richtext.Len(text)}}
	}
	var entities []entity
	for _, word := range words {
		entities = append(entities, entity{Type: "code", Offset: richtext.Len(text[:word.from]), Length: word.to - word.from})
	}
	return entities
}
