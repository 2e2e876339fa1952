// Package verdict reads what a typed reply says about a pending request.
//
// It knows English words and common emoji, and nothing of who wrote them or
// where. A reply approves only if every part of it is known to be an approval
// or a courtesy: a wrong approval is the worst fault, and asking again is cheap.
package verdict

import (
	"slices"
	"strings"
	"unicode"
)

// Meaning is what a reply asks for.
type Meaning int

// The meanings of a reply.
const (
	Message Meaning = iota // it is not about deciding
	Approve
	Deny
	Unsure // it may be meant to decide: ask, with buttons
)

// Reading is what Read makes of a reply.
type Reading struct {
	Meaning Meaning
	// Note is the reason for a denial or, if Unsure, the words that may be a
	// condition. It is a part of the reply as typed.
	Note string
	// Casual says that the reading rests on a word such as "ok" or "no", which
	// may be the answer to something else.
	Casual bool
}

// Read interprets a reply, given as Markdown. Quoted, struck and code text
// never decides.
func Read(text string) Reading {
	all := parse(text)
	r := reply{text: text, quotes: slices.ContainsFunc(all, is(quotation))}
	r.terms = slices.DeleteFunc(all, is(quotation))

	lead, rest := cutWhile(r.terms, is(courtesy, hedge, symbol, question))
	if len(rest) == 0 {
		return Reading{}
	}
	r.hedged = slices.ContainsFunc(lead, is(hedge, symbol, question))
	switch head := rest[0]; {
	case head.class == yes:
		return r.approval(rest)
	case head.class == no:
		return r.denial(rest)
	case head.class == vague:
		return Reading{Meaning: Unsure, Note: r.note(rest[1:]), Casual: head.casual()}
	case nearMiss(head.word, !slices.ContainsFunc(rest[1:], is(other))):
		return Reading{Meaning: Unsure, Note: r.note(rest[1:])}
	}
	return r.buried()
}

type reply struct {
	text   string
	terms  []term
	quotes bool // it quotes something, and may be about that
	hedged bool // something that casts doubt stands before the verdict
}

// approval reads terms that start with a yes.
func (r reply) approval(terms []term) Reading {
	run, rest := cutWhile(terms, is(yes, courtesy))
	casual := !slices.ContainsFunc(run, term.clear)
	switch {
	case len(rest) == 0 && !r.hedged && !r.quotes && !pleads(r.terms):
		return Reading{Meaning: Approve, Casual: casual}
	case len(run) == 1 && run[0].startsSentence(rest):
		return r.buried()
	}
	return Reading{Meaning: Unsure, Note: r.note(rest), Casual: casual}
}

// pleads reports whether terms ask someone else to decide: "please approve".
func pleads(terms []term) bool {
	for i, t := range terms[1:] {
		if t.clear() && slices.Contains([]string{"please", "pls", "plz"}, terms[i].word) {
			return true
		}
	}
	return false
}

// denial reads terms that start with a no.
func (r reply) denial(terms []term) Reading {
	run, rest := cutWhile(terms, is(no))
	// In "no, don't drop it", the second no is the start of the note.
	if last := len(run) - 1; last > 0 && run[last].casual() && runsOn(rest) {
		run, rest = terms[:last], terms[last:]
	}
	if len(run) == 1 && run[0].startsSentence(rest) {
		return r.buried()
	}
	reading := Reading{Meaning: Deny, Note: r.note(rest), Casual: !slices.ContainsFunc(run, term.clear)}
	switch {
	case r.hedged, asks(rest), reverses(rest, reading.Casual),
		len(rest) > 0 && rest[0].pause != stop && isCondition(rest[0].word),
		reading.Casual && (r.quotes || runsOn(rest)),
		run[0].force == unable && reading.Note != "":
		reading.Meaning = Unsure
	}
	return reading
}

// buried reads a reply that does not open with a verdict. It may still hold
// one, as "if the backup is done, approve" does.
func (r reply) buried() Reading {
	for i, t := range r.terms {
		if i == 0 || !t.clear() || !opensClause(r.terms, i) {
			continue
		}
		note := r.note(r.terms)
		if r.note(r.terms[i+1:]) == "" {
			note = strings.TrimRight(r.text[r.terms[0].start:t.start], dividers+"*_")
		}
		return Reading{Meaning: Unsure, Note: note}
	}
	return Reading{}
}

const dividers = " \t\r\n,;:-–—"

// note returns the reply from the first of terms on, if that says anything.
func (r reply) note(terms []term) string {
	_, terms = cutWhile(terms, func(t term) bool { return t.class == question || t.word == ellipsis })
	says := func(t term) bool { return !is(courtesy, symbol)(t) && strings.ContainsFunc(t.word, isAlphanumeric) }
	if !slices.ContainsFunc(terms, says) {
		return ""
	}
	return strings.TrimSpace(r.text[terms[0].start:])
}

// runsOn reports whether more words follow with no punctuation before them, as
// after the "no" of "no rows are affected".
func runsOn(rest []term) bool {
	if len(rest) == 0 || rest[0].pause != none {
		return false
	}
	return slices.ContainsFunc(rest, is(other, hedge, yes, vague))
}

// asks reports whether a denial's own sentence goes on to a question mark.
func asks(rest []term) bool {
	for i, t := range rest {
		if t.class == question && (i == 0 || t.pause != stop) {
			return true
		}
		if t.pause == stop {
			return false
		}
	}
	return false
}

// reverses reports whether what follows a denial may take it back.
func reverses(rest []term, casual bool) bool {
	for i, t := range rest {
		if t.class == retraction || (t.class == vague && i == 0 && len(rest) == 1) {
			return true
		}
		if t.class != yes {
			continue
		}
		whole := !runsOn(rest[i+1 : min(len(rest), i+4)])
		if opensClause(rest, i) && (whole || (t.force != weak && (casual || i == 0))) {
			return true
		}
		if casual && t.clear() {
			return true
		}
	}
	return false
}

func opensClause(terms []term, i int) bool {
	if i == 0 || terms[i].pause != none {
		return true
	}
	prev := terms[i-1]
	return prev.class == hedge || prev.class == symbol || isConjunction(prev.word)
}

func is(classes ...class) func(term) bool {
	return func(t term) bool { return slices.Contains(classes, t.class) }
}

func cutWhile(terms []term, match func(term) bool) (run, rest []term) {
	n := 0
	for n < len(terms) && match(terms[n]) {
		n++
	}
	return terms[:n], terms[n:]
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
