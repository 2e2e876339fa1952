package verdict

import (
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// class is the part that a word or phrase plays in a reply.
type class int

const (
	other class = iota
	yes
	no
	vague // about deciding, but neither a yes nor a no
	courtesy
	hedge
	retraction
	question
	symbol // an unknown emoji or sign, including the marks of struck and code text
	quotation
)

// force is how surely a yes or a no is a verdict.
type force int

const (
	informal force = iota // "ok": it may answer something else
	weak                  // "good": it may as well begin a sentence
	formal                // "approved"
	unable                // "can't approve": a refusal, or a complaint about a button
)

type sense struct {
	class class
	force force
}

func (s sense) casual() bool { return s.force == informal || s.force == weak }
func (s sense) clear() bool  { return (s.class == yes || s.class == no) && !s.casual() }

// startsSentence reports whether the word is only the first of a sentence, as
// in "good morning" or "stop words are ignored".
func (s sense) startsSentence(rest []term) bool {
	return s.force == weak && runsOn(rest) && rest[0].class == other && !isCondition(rest[0].word)
}

const longestPhrase = 7 // in words

// vocabulary maps each known phrase, in lower case and without apostrophes, to
// its sense.
var vocabulary = sync.OnceValue(func() map[string]sense {
	known := make(map[string]sense)
	// add enters every phrase made of one choice from each part.
	add := func(c class, f force, parts ...string) {
		phrases := []string{""}
		for _, part := range parts {
			var longer []string
			for _, phrase := range phrases {
				for choice := range strings.SplitSeq(part, "|") {
					longer = append(longer, strings.TrimSpace(phrase+" "+choice))
				}
			}
			phrases = longer
		}
		for _, phrase := range phrases {
			known[phrase] = sense{c, f}
		}
	}
	const (
		who  = "|i|we"
		what = "|it|this|that|this one|this request|the request"
		its  = "|its|it is|this is|thats|that is"
	)

	add(yes, formal, who+"|i hereby", "approve", what)
	add(yes, formal, its+"|request", "approved")
	add(yes, formal, "approval granted|permission granted|approved by me")
	add(yes, informal, "yes|y|yep|yup|yeah|yea|aye|k|kk|okey|sure|sure thing|alright|all right|affirmative|absolutely|of course")
	add(yes, informal, "lgtm|sgtm|go ahead|go for it|do it|run it|ship it|please do|lets go|lets do it|good to go|all good")
	add(yes, informal, "confirmed|accepted|allowed|granted|agreed|+1|👍|👌|✅|✔|☑|✓|🆗")
	add(yes, informal, its, "ok|okay|fine", "|by me|with me")
	add(yes, informal, "looks|sounds", "good|fine|ok|great", "|to me")
	add(yes, weak, "go|good|fine|proceed|continue|confirm|accept|allow", "|it")

	add(no, formal, who, "deny|reject|decline|refuse|disapprove|unapprove|un-approve|veto", what)
	add(no, formal, its+"|request", "denied|rejected|declined|refused|disapproved|unapproved|un-approved|vetoed|not approved")
	add(no, formal, who, "do not|dont|will not|wont|never|not", "approve", what)
	add(no, formal, "this isnt approved|it isnt approved|approval denied")
	add(no, formal, "|im|i am", "not approving", what)
	add(no, unable, who, "cant|cannot|can not", "approve", what)
	add(no, informal, "no|n|nope|nah|nay|no way|no go|no-go|nack|absolutely not|definitely not|of course not")
	add(no, informal, "-1|👎|❌|❎|✖|✗|🚫|⛔|🛑|🙅")
	add(no, informal, its, "not", "ok|okay|fine|good|allowed|lgtm")
	add(no, informal, "do not|dont", "do|run|ship|proceed|continue|go ahead|allow", what)
	add(no, weak, "stop|cancel|abort", what)
	add(no, weak, "dont|do not|never|negative")

	add(vague, informal, "no", "problem|problems|prob|worries|objection|objections|idea|rush|concerns|issues")
	add(vague, informal, "np|why not|not yet|not now|not sure|yeah right")
	add(vague, formal, who, "do not|dont|not|cant|cannot|wont|never", "deny|denied|reject|rejected|disapprove", what)
	add(vague, formal, "i|we|ive|i have|already|i already", "approved|denied|rejected", what)
	add(vague, formal, "id|i would|ill|i will|i can|i might", "approve", what)
	add(vague, formal, "|im|i am", "approving|denying|rejecting", what)

	add(courtesy, informal, "thanks|thank you|thx|ty|many thanks", "|a lot|so much|very much")
	add(courtesy, informal, "please|pls|plz|cheers|🙏|🙂|😊|😀|😄|🚀|🎉|❤|🙌|:)|:-)")
	add(hedge, informal, "wait|actually|maybe|perhaps|probably|hm|hmm|um|uh|oh|oops|well|i think|i guess|i mean|i meant")
	add(retraction, informal, "just kidding|kidding|jk|never mind|nevermind|nvm|scratch that|ignore that")
	return known
})

func isCondition(word string) bool {
	return slices.Contains([]string{"if", "unless", "yet", "only", "when", "once", "until", "after", "or", "but"}, word)
}

func isConjunction(word string) bool {
	return slices.Contains([]string{"then", "so", "and", "or", "but", "otherwise"}, word)
}

// nearMiss reports whether word may be a verdict mistyped. A word that stands
// alone may be further off than one that opens a sentence.
func nearMiss(word string, alone bool) bool {
	for _, verdict := range []string{"approve", "approved", "deny", "denied", "reject", "rejected", "declined"} {
		if rest, ok := strings.CutPrefix(word, verdict); ok && strings.IndexAny(rest, "-.") == 0 {
			return true
		}
		if len(word) < 3 || len(word) > 2*len(verdict) {
			continue
		}
		switch levenshtein.ComputeDistance(word, verdict) {
		case 1:
			return true
		case 2:
			if sameLetters(word, verdict) || (alone && len(verdict) > 4 && word[0] == verdict[0]) {
				return true
			}
		}
	}
	return false
}

func sameLetters(a, b string) bool {
	x, y := []byte(a), []byte(b)
	slices.Sort(x)
	slices.Sort(y)
	return slices.Equal(x, y)
}

// shortCodes holds Slack's names for the emoji of the vocabulary. A skin tone
// stands for nothing.
var shortCodes = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"+1": "👍", "thumbsup": "👍", "thumbs_up": "👍", "ok_hand": "👌", "ok": "🆗", "white_check_mark": "✅",
		"heavy_check_mark": "✔", "ballot_box_with_check": "☑",
		"-1": "👎", "thumbsdown": "👎", "thumbs_down": "👎", "x": "❌", "negative_squared_cross_mark": "❎",
		"heavy_multiplication_x": "✖", "no_entry": "⛔", "no_entry_sign": "🚫", "octagonal_sign": "🛑", "no_good": "🙅",
		"pray": "🙏", "slightly_smiling_face": "🙂", "blush": "😊", "grinning": "😀", "smile": "😄",
		"rocket": "🚀", "tada": "🎉", "heart": "❤", "raised_hands": "🙌", "question": "?", "grey_question": "?",
		"skin-tone-2": "", "skin-tone-3": "", "skin-tone-4": "", "skin-tone-5": "", "skin-tone-6": "",
	}
})
