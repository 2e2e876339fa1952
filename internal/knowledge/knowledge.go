// Package knowledge finds the parts of a folder of documents that bear on a
// question.
//
// It keeps no index: each search reads the files, so an edit counts at once. It
// skips links, dot-files, dependency folders and, unless they are Markdown, files
// that are over 1 MiB or not UTF-8 or UTF-16 text. A folder with a Markdown file
// that cannot be read, or with more than 20,000 files or 32 MiB of text, is
// refused, since an answer from part of it would mislead.
package knowledge

import (
	"context"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/richtext"
)

// The bounds on the length of a section's text, in characters.
const (
	minPiece = 200
	maxPiece = 2000
)

// Section is the text under one heading, or a piece of it if that is long.
type Section struct {
	File    string // relative to the folder, with slashes
	Heading string // such as "Billing > Refunds"; empty if there is none
	Text    string
}

func (s Section) chars() int {
	return utf8.RuneCountInString(s.File) + utf8.RuneCountInString(s.Heading) + utf8.RuneCountInString(s.Text)
}

// Search returns the sections of the folder's files that are most relevant to
// the question, best first. Their files, headings and texts together have at most
// maxChars characters. A section that shares no word with the question, other
// than words such as "the" and "how", is never returned.
func Search(ctx context.Context, folder, question string, maxChars int) ([]Section, error) {
	ranking := newRanking(question)
	pieceChars := min(max(maxChars/2, minPiece), maxPiece)
	err := readFiles(ctx, folder, func(file, text string) {
		for _, section := range sections(file, text, pieceChars) {
			ranking.add(section)
		}
	})
	if err != nil {
		return nil, err
	}
	return within(ranking.best(), maxChars), nil
}

// within keeps the sections that fit. The best is cut short if it must be.
func within(ranked []Section, room int) []Section {
	var kept []Section
	for i, section := range ranked {
		if over := section.chars() - room; over > 0 && i == 0 {
			section.Text = richtext.Cut(section.Text, utf8.RuneCountInString(section.Text)-over)
		}
		if chars := section.chars(); chars <= room && section.Text != "" {
			kept, room = append(kept, section), room-chars
		}
	}
	return kept
}
