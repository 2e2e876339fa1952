package knowledge

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/terms"
)

const (
	// The constants of BM25.
	saturation   = 1.2
	lengthEffect = 0.75

	// How many words of text a word in a heading or a file's path counts for.
	headingWeight = 3
	fileWeight    = 2

	// A section that scores less than this share of the best is noise.
	relevantShare = 0.25
)

// ranking scores sections against one question by BM25F. It counts only the
// question's terms, and keeps only the sections that have one.
type ranking struct {
	terms    map[string]int   // the question's, numbered
	matches  map[string][]int // of each word seen, its terms' numbers
	hits     []hit
	sections int
	words    int
}

// hit is a section that has a term of the question.
type hit struct {
	Section

	words           int
	inText, inTitle map[int]float64 // weighted counts, by term
	score           float64
}

func newRanking(question string) *ranking {
	r := &ranking{terms: map[string]int{}, matches: map[string][]int{}}
	terms.EachWord(question, func(word string) {
		for _, term := range terms.Of(word, false) {
			if _, known := r.terms[term]; !known {
				r.terms[term] = len(r.terms)
			}
		}
	})
	return r
}

func (r *ranking) add(section Section) {
	h := hit{Section: section, inText: map[int]float64{}, inTitle: map[int]float64{}}
	h.words = r.count(section.Text, 1, h.inText)
	r.count(section.Heading, headingWeight, h.inTitle)
	r.count(strings.TrimSuffix(section.File, path.Ext(section.File)), fileWeight, h.inTitle)
	r.sections, r.words = r.sections+1, r.words+h.words
	if len(h.inText)+len(h.inTitle) > 0 {
		r.hits = append(r.hits, h)
	}
}

// count adds the question's terms in text to counts, and returns how many words
// text has. A run of unspaced characters counts as one.
func (r *ranking) count(text string, weight float64, counts map[int]float64) (words int) {
	terms.EachWord(text, func(word string) {
		matched, seen := r.matches[word]
		if !seen {
			for _, term := range terms.Of(word, true) {
				if number, asked := r.terms[term]; asked {
					matched = append(matched, number)
				}
			}
			r.matches[word] = matched
		}
		for _, number := range matched {
			counts[number] += weight
		}
		words++
	})
	return words
}

// best returns the relevant sections, best first and otherwise in their order.
func (r *ranking) best() []Section {
	meanWords := max(1, float64(r.words)/float64(max(1, r.sections)))
	for term := range len(r.terms) {
		having := 0.0
		for _, h := range r.hits {
			if h.inText[term]+h.inTitle[term] > 0 {
				having++
			}
		}
		rarity := math.Log(1 + (float64(r.sections)-having+0.5)/(having+0.5))
		for i := range r.hits {
			h := &r.hits[i]
			count := h.inTitle[term] + h.inText[term]/(1-lengthEffect+lengthEffect*float64(h.words)/meanWords)
			h.score += rarity * count / (saturation + count)
		}
	}
	slices.SortStableFunc(r.hits, func(a, b hit) int { return cmp.Compare(b.score, a.score) })
	var best []Section
	for _, h := range r.hits {
		if h.score >= relevantShare*r.hits[0].score {
			best = append(best, h.Section)
		}
	}
	return best
}
