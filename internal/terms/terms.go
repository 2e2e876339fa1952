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

// Parts returns the terms of a word: the stems of an identifier's parts, or each
// pair of characters where words are not spaced.
func Parts(word string) []string { return stems(split([]rune(word))) }

// Of returns all that a word is found by: its Parts, and an identifier as a whole.
// With singles it adds each character where words are not spaced, so that a word of
// one can be found.
func Of(word string, singles bool) []string {
	runes := []rune(word)
	parts := split(runes)
	switch isSpaced := scriptOf(runes[0]) == spaced; {
	case isSpaced && len(parts) > 1:
		parts = append(parts, strings.Join(parts, ""))
	case !isSpaced && singles && len(runes) > 1:
		parts = append(parts, strings.Split(word, "")...)
	}
	return stems(parts)
}

func split(word []rune) []string {
	switch {
	case scriptOf(word[0]) == spaced:
		return identifierParts(word)
	case len(word) == 1:
		return []string{string(word)}
	}
	pairs := make([]string, len(word)-1)
	for i := range pairs {
		pairs[i] = string(word[i : i+2])
	}
	return pairs
}

func stems(words []string) (all []string) {
	for _, word := range words {
		if !strings.Contains(stopWords, " "+word+" ") {
			all = append(all, stem(word))
		}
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
