// Package richtext is formatted text in the small form that every chat
// platform can show: a flat list of blocks, each a run of styled spans.
//
// Text in a Doc is always literal. Markdown is parsed once, on the way in, and
// a platform escapes on the way out, so nothing in between can turn a user's
// words into markup.
package richtext

import (
	"strings"
	"unicode/utf16"
)

// Doc is a piece of formatted text. Each block starts on a new line.
type Doc []Block

// Kind is how a block is set.
type Kind int

// The kinds of block.
const (
	Paragraph Kind = iota
	Quote
	Preformatted // its spans have no style and no URL
)

// Block is one or more lines of the same kind.
type Block struct {
	Kind  Kind   `json:"kind,omitempty"`
	Gap   bool   `json:"gap,omitempty"`  // an empty line stands before it, unless it is first
	Lang  string `json:"lang,omitempty"` // of a Preformatted block; letters, digits and "+#._-" only
	Spans []Span `json:"spans"`
}

// Style is a set of inline styles.
type Style uint8

// The inline styles.
const (
	Bold Style = 1 << iota
	Italic
	Strike
	Code // a span with Code has no other style and no URL
)

// Span is text in one style. It may hold line breaks.
type Span struct {
	Text  string `json:"text"`
	Style Style  `json:"style,omitempty"`
	URL   string `json:"url,omitempty"` // http, https or mailto
}

// Plain returns an unstyled span.
func Plain(text string) Span { return Span{Text: text} }

// Strong returns a bold span.
func Strong(text string) Span { return Span{Text: text, Style: Bold} }

// Mono returns a span of inline code.
func Mono(text string) Span { return Span{Text: text, Style: Code} }

// Line returns a paragraph of the given spans.
func Line(spans ...Span) Block { return Block{Spans: spans} }

// Pre returns a preformatted block.
func Pre(text string) Block { return Block{Kind: Preformatted, Spans: []Span{{Text: text}}} }

// Text returns a document of unstyled text.
func Text(text string) Doc { return Doc{Line(Plain(text))} }

// Spaced returns b with an empty line before it.
func (b Block) Spaced() Block {
	b.Gap = true
	return b
}

// String returns the block's visible text.
func (b Block) String() string {
	var s strings.Builder
	for _, span := range b.Spans {
		s.WriteString(span.Text)
	}
	return s.String()
}

// String returns the document's visible text.
func (d Doc) String() string {
	var s strings.Builder
	for i, b := range d {
		if i > 0 {
			s.WriteByte('\n')
			if b.Gap {
				s.WriteByte('\n')
			}
		}
		s.WriteString(b.String())
	}
	return s.String()
}

// Len is the length of text in UTF-16 units, the strictest of the ways in
// which the platforms count.
func Len(text string) int {
	n := 0
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// What one chat message may hold, on every platform.
const (
	MaxLen      = 3900 // Len of the visible text
	MaxBlocks   = 40
	MaxStyled   = 90   // styles, links and non-paragraph blocks, each counted
	MaxURLBytes = 1500 // of all links together
)
