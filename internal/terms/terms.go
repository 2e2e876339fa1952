// Package terms finds the terms by which one text is matched with another.
package terms

import (
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// stopWords say nothing of what a text is about.
const stopWords = " a about am an and any are as at be been but by can could d did do does doesn don for from had has have how i if in" +
	" into is isn it its ll m me my no not of on or our please re s should so t tell than that the their them then there these they" +
	" this those to us ve was we were what when where which who whom whose why will with would you your" +
	" 什么 什麼 怎么 怎麼 如何 我们 我們 可以 是否 哪里 多少 何 "

// script is a class of characters of which a word is made.
type script int

const (
	noScript script = iota
	spaced          // its words stand apart
	hiragana        // mostly grammar, so it is left out
	katakana
	unspaced // Chinese, Korean and Thai, where a run holds several words
)

func scriptOf(r rune) script {
	switch {
	case r == '_':
		return spaced
	case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
		return noScript
	case r < 0x0E00:
		return spaced
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.Is(unicode.Katakana, r) || r == 'ー':
		return katakana
	case unicode.In(r, unicode.Han, unicode.Hangul, unicode.Thai):
		return unspaced
	}
	return spaced
}

// EachWord calls visit with each run of characters of one script.
func EachWord(text string, visit func(word string)) {
	text = norm.NFKC.String(text) + " "
	start, current := 0, noScript
	for i, r := range text {
		if next := scriptOf(r); next != current {
			if current != noScript && current != hiragana {
				visit(text[start:i])
			}
			start, current = i, next
		}
	}
}

// Of returns what a word is matched by: the stems of an identifier and of
// its parts, or each pair of characters where words are not spaced. With singles
// it adds each such character, so that a word of one can be found.
func Of(word string, singles bool) []string {
	var all []string
	add := func(term string) {
		if !strings.Contains(stopWords, " "+term+" ") {
			all = append(all, stem(term))
		}
	}
	runes := []rune(word)
	if scriptOf(runes[0]) != spaced {
		for i := range runes {
			if singles || len(runes) == 1 {
				add(string(runes[i]))
			}
			if i > 0 {
				add(string(runes[i-1 : i+1]))
			}
		}
		return all
	}
	parts := identifierParts(runes)
	for _, part := range parts {
		add(part)
	}
	if len(parts) > 1 {
		add(strings.Join(parts, ""))
	}
	return all
}

// identifierParts splits snake_case, camelCase and HTTPServer, and folds the parts.
func identifierParts(word []rune) []string {
	var apart strings.Builder
	for i, r := range word {
		if i > 0 && unicode.IsUpper(r) {
			// Two small letters must follow an acronym's end, or "URLs" would split.
			startsWord := i+2 < len(word) && unicode.IsLower(word[i+1]) && unicode.IsLower(word[i+2])
			if unicode.IsLower(word[i-1]) || startsWord {
				apart.WriteByte('_')
			}
		}
		apart.WriteRune(r)
	}
	return strings.FieldsFunc(fold(apart.String()), func(r rune) bool { return r == '_' })
}

// fold drops case and accents.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r >= 0x0300 && r <= 0x036F {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(word))
}

func stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}
