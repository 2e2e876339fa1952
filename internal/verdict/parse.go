package verdict

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// pause is the punctuation that stands before a term.
type pause int

const (
	none pause = iota
	comma
	stop // a full stop, colon, dash or line break
)

const ellipsis = "..."

// term is a word, phrase or sign of a reply.
type term struct {
	sense
	word  string // folded
	start int    // in the reply, with any quote or emphasis that opens there
	pause pause
}

// parse cuts text into terms, taking the longest known phrase at each place.
// No phrase reaches across punctuation: "no, go" is not "no go".
func parse(text string) []term {
	words := scan(text)
	var terms []term
	for i := 0; i < len(words); {
		t, taken, phrase := words[i], 1, ""
		for n, w := range words[i:min(len(words), i+longestPhrase)] {
			if n > 0 && w.pause != none {
				break
			}
			phrase += " " + w.word
			if s, ok := vocabulary()[phrase[1:]]; ok {
				t.sense, t.word, taken = s, phrase[1:], n+1
			}
		}
		terms = append(terms, t)
		i += taken
	}
	return terms
}

var piecePattern = sync.OnceValue(func() *regexp.Regexp {
	const letters = `[\pL\pN][\pL\pN\pM\p{Cf}]*`
	return regexp.MustCompile(`(?m)^[ \t]*>.*|:[a-z0-9_+-]+:|:-?\)|[+-]1\b|\.{2,}|` +
		letters + `(?:['._-]` + letters + `)*|(?s:.)`)
})

// scan cuts text into single words and signs. It drops only what cannot change
// a meaning; anything it does not know becomes a symbol.
func scan(text string) []term {
	folded, origin := fold(text)
	var (
		terms   []term
		pending pause
		opened  = -1 // where the quotes and emphasis before the next term start
	)
	for _, m := range piecePattern().FindAllStringIndex(folded, -1) {
		piece := folded[m[0]:m[1]]
		t := term{word: piece, start: origin[m[0]], pause: pending, sense: sense{class: symbol}}
		first, _ := utf8.DecodeRuneInString(piece)
		if emoji, ok := shortCodes()[strings.Trim(piece, ":")]; ok && first == ':' {
			t.word = emoji
		}
		switch {
		case strings.HasPrefix(strings.TrimLeft(piece, " \t"), ">") && (m[0] == 0 || folded[m[0]-1] == '\n'):
			t.class = quotation
		case t.word == "", piece == "/" && strings.TrimSpace(folded[:m[0]]) == "":
			continue
		case strings.ContainsRune(`*_"'`, first):
			if opened < 0 {
				opened = t.start
			}
			continue
		case pauseOf(piece) != none && (len(terms) > 0 || piece == "\n"):
			pending, opened = max(pending, pauseOf(piece)), -1
			continue
		case unicode.IsSpace(first):
			opened = -1
			continue
		case t.word == "?":
			t.class = question
		case strings.HasPrefix(piece, ".."):
			t.word = ellipsis
		case isAlphanumeric(first):
			t.class, t.word = other, strings.ReplaceAll(piece, "'", "")
		}
		if opened >= 0 {
			t.start = opened
		}
		terms = append(terms, t)
		pending, opened = none, -1
	}
	return terms
}

func pauseOf(piece string) pause {
	switch piece {
	case ",":
		return comma
	case ".", "!", ":", ";", "-", "\n":
		return stop
	}
	return none
}

// fold returns text in lower case with each character in its plainest form,
// and for each byte of that its place in text.
func fold(text string) (folded string, origin []int) {
	var out strings.Builder
	for i, r := range text {
		out.WriteString(foldRune(r))
		for len(origin) < out.Len() {
			origin = append(origin, i)
		}
	}
	return out.String(), origin
}

func foldRune(r rune) string {
	switch r {
	case '‘', '’', 'ʼ', '´':
		return "'"
	case '“', '”', '„', '«', '»':
		return `"`
	case '–', '—':
		return " - "
	case '。':
		return "."
	case '、':
		return ","
	case '¿', '؟', '❓', '❔':
		return "?"
	case '🏻', '🏼', '🏽', '🏾', '🏿', 0xFE0E, 0xFE0F, 0xFEFF, 0x200E, 0x200F:
		return ""
	}
	return strings.ToLower(norm.NFKC.String(string(r)))
}
