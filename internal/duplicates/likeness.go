package duplicates

import (
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/lazyre"
	"github.com/coordigent/coordigent/internal/terms"
)

// job is a task line and a branch, read for comparing.
type job struct {
	branch          string
	named           []string // the tickets in its line
	onBranch, maybe []string // those in its branch, and those in doubt

	opening  string   // its first word
	subject  []string // the terms that say what it is about, in order and each once
	numbers  []string
	sorts    []string // of work
	from, to string   // the terms after those words
}

// filler says nothing of what a job is about.
const filler = " across add address after all allow also app automat before build chang chore code configur creat current each enabl" +
	" everi feat featur finish fix get implement improv insid instead introduc investig just let look make more new now onli out over" +
	" peopl per perf proper put rather resolv set some start still support switch up updat use user via while work write" +
	// The commonest words of a few other languages.
	" al das de del dem den der des die du el en et fur im la las le les los mit o os para par por pour und une y zu "

// sortOf names the sorts of work that are never the same job as another sort, though
// their subject be.
func sortOf(term string) string {
	switch term {
	case "test", "spec", "fuzz", "coverag":
		return "test"
	case "doc", "document", "readm", "guid", "tutori":
		return "docs"
	case "remov", "delet", "drop", "disabl", "hide", "revert", "deprec", "downgrad", "decreas", "lower", "reduc":
		return "less"
	case "review", "audit", "benchmark", "backport", "deploy", "renam", "translat":
		return term
	}
	return ""
}

var numeral = lazyre.New(`\bv?(\d+(?:\.\d+)*)\b`)

func readJob(task, branch string) job {
	j := job{branch: branch}
	j.named, task = takeTickets(task)
	j.onBranch, j.maybe = branchTickets(branch)
	for _, m := range numeral().FindAllStringSubmatch(task, -1) {
		j.numbers = append(j.numbers, m[1])
	}
	var before string
	terms.EachWord(numeral().ReplaceAllString(task, " "), func(word string) {
		if j.opening == "" {
			j.opening = strings.ToLower(word)
		}
		for _, term := range terms.Parts(word) {
			j.take(before, term)
		}
		if word = strings.ToLower(word); word != "the" {
			before = word
		}
	})
	return j
}

func (j *job) take(wordBefore, term string) {
	switch wordBefore {
	case "from":
		j.from = term
	case "to":
		j.to = term
	}
	switch sort := sortOf(term); {
	case sort != "" && (sort != "less" || len(j.subject) == 0): // as the verb, and not in "drag and drop"
		j.sorts = append(j.sorts, sort)
	case !listed(filler, term) && !slices.Contains(j.subject, term):
		j.subject = append(j.subject, term)
	}
}

// sharedTicket returns a ticket that both name, or "". A branch that both are on
// says nothing: they may only have been started in one folder.
func sharedTicket(a, b job) string {
	for _, pair := range [][2]job{{a, b}, {b, a}} {
		sure, other := pair[0].named, pair[1].named
		if a.branch != b.branch {
			sure, other = slices.Concat(sure, pair[0].onBranch), slices.Concat(other, pair[1].onBranch, pair[1].maybe)
		}
		if i := slices.IndexFunc(sure, func(t string) bool { return slices.Contains(other, t) }); i >= 0 {
			return sure[i]
		}
	}
	return ""
}

// alike reports whether two task lines state nearly the same job. A false alarm
// costs an agent's attention, so it says no wherever it finds a contrast.
func alike(a, b job) bool {
	const (
		fewestShared = 3
		ofShorter    = 0.5 // the least share of its terms that the shorter line has in the other
		ofLonger     = 1.0 / 3
	)
	if contrast(a, b) {
		return false
	}
	shared := min(len(sharedAt(a.subject, b.subject)), len(sharedAt(b.subject, a.subject)))
	shorter, longer := min(len(a.subject), len(b.subject)), max(len(a.subject), len(b.subject))
	if shared == shorter { // one says all that the other does
		return 2*shared > longer && shared+min(len(a.numbers), len(b.numbers)) >= 2 || shared >= fewestShared && 3*shared >= longer
	}
	// Two lines on one pattern, each with a word of its own, are two jobs of a series:
	// "Fix lint errors in server" and "Fix lint errors in mobile".
	if a.opening == b.opening || inStep(a.subject, b.subject) {
		return false
	}
	// What they share may be only the name of a place, such as "rich text editor".
	if onePhrase(a.subject, b.subject) {
		return false
	}
	return shared >= fewestShared && float64(shared) >= ofShorter*float64(shorter) && float64(shared) >= ofLonger*float64(longer)
}

// contrast reports whether the lines differ in a way that no shared words outweigh.
func contrast(a, b job) bool {
	bothHaveOwn := func(x, y []string) bool { return hasOwn(x, y) && hasOwn(y, x) }
	return bothHaveOwn(a.named, b.named) || bothHaveOwn(a.numbers, b.numbers) ||
		hasOwn(a.sorts, b.sorts) || hasOwn(b.sorts, a.sorts) ||
		a.from != "" && a.from == b.to || b.from != "" && b.from == a.to
}

func hasOwn(x, y []string) bool {
	return slices.ContainsFunc(x, func(s string) bool { return !slices.Contains(y, s) })
}

// inStep reports whether two lists differ only in one term at one place.
func inStep(a, b []string) bool {
	if len(a) != len(b) {
		return false
	}
	differing := 0
	for i := range a {
		if !sameTerm(a[i], b[i]) {
			differing++
		}
	}
	return differing == 1
}

// onePhrase reports whether the terms that two lists share stand in a row in both,
// and in one order.
func onePhrase(a, b []string) bool {
	inA, inB := sharedAt(a, b), sharedAt(b, a)
	for n := range min(len(inA), len(inB)) {
		if inA[n] != inA[0]+n || inB[n] != inB[0]+n || !sameTerm(a[inA[n]], b[inB[n]]) {
			return false
		}
	}
	return true
}

// sharedAt returns the places in these of the terms that are in those too.
func sharedAt(these, those []string) (places []int) {
	for i, term := range these {
		if slices.ContainsFunc(those, func(other string) bool { return sameTerm(term, other) }) {
			places = append(places, i)
		}
	}
	return places
}

// sameTerm lets a short form stand for the long one, as "config" does for
// "configuration". That also does for the endings of languages that are not stemmed.
func sameTerm(a, b string) bool {
	const enough = 5
	common := 0
	for common < min(len(a), len(b)) && a[common] == b[common] {
		common++
	}
	return a == b || common >= enough && common >= min(len(a), len(b))-1
}
