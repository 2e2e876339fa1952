package policy

import (
	"errors"
	"strings"
	"unicode"

	"github.com/coordigent/coordigent/internal/policy/shellscan"
)

// phrase is words that follow each other in a statement, in any case and with
// any punctuation between them. A lone "*" stands for any number of words.
type phrase struct {
	source string
	words  []string
}

func parsePhrase(text string) (phrase, error) {
	words := wordsOf(text, "*|")
	if len(words) == 0 {
		return phrase{}, errors.New("`text` matches words, and this has none; write it as: drop table")
	}
	return phrase{text, words}, nil
}

func wordsOf(text, keep string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(keep, r)
	})
}

func (p phrase) in(words []string) bool {
	// reached[i] says that the first i words of the phrase end at this point.
	reached := make([]bool, len(p.words)+1)
	for at := 0; ; at++ {
		reached[0] = true
		for i, want := range p.words {
			reached[i+1] = reached[i+1] || reached[i] && want == "*"
		}
		if reached[len(p.words)] || at == len(words) {
			return reached[len(p.words)]
		}
		for i := len(p.words); i > 0; i-- {
			if want := p.words[i-1]; want != "*" {
				reached[i] = reached[i-1] && matchWord(want, words[at]) == yes
			}
		}
	}
}

// matchText looks for phrases in what a command is given.
func matchText(phrases []phrase, step *shellscan.Step) (truth, string) {
	text, whole := step.Input()
	for statement := range strings.SplitSeq(text, ";") {
		words := wordsOf(statement, "")
		for _, p := range phrases {
			if p.in(words) {
				return yes, p.source
			}
		}
	}
	if !whole {
		return maybe, phrases[0].source
	}
	return no, ""
}
