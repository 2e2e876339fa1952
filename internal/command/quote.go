package command

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/coordigent/coordigent/internal/safetext"
)

// quoteLine returns a line from which bash would read argv back. syntax.Quote
// would too, but it quotes every "=" and folds a script onto one line.
func quoteLine(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = QuoteWord(arg)
	}
	if first := words[0]; first == argv[0] && (strings.Contains(first, "=") || syntax.IsKeyword(first)) {
		words[0] = "'" + first + "'"
	}
	return strings.Join(words, " ")
}

// QuoteWord returns a word as bash would read it back.
func QuoteWord(word string) string {
	switch {
	case safetext.Reveal(word) != word:
		return escapeWord(word)
	case word != "" && !strings.ContainsFunc(word, needsQuotes):
		return word
	case strings.Contains(word, "'") && !strings.ContainsAny(word, "\"$`\\!"):
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-+=/.,:@%", r)
}

// escapeWord writes word as $'…', with whatever cannot be seen spelt out.
func escapeWord(word string) string {
	var out strings.Builder
	for word != "" {
		r, size := utf8.DecodeRuneInString(word)
		char := word[:size]
		word = word[size:]
		switch {
		case r == '\'', r == '\\':
			out.WriteString(`\` + char)
		case r == '\r':
			out.WriteString(`\r`)
		case safetext.Reveal(char) == char:
			out.WriteString(char)
		case size == 1:
			fmt.Fprintf(&out, `\x%02x`, char[0])
		case r <= 0xFFFF:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	return "$'" + out.String() + "'"
}
