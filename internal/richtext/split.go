package richtext

import (
	"math/bits"
	"slices"
)

// Map returns a copy of d with f applied to the text of each span. It leaves
// URLs as they are, and f never sees text that runs across spans.
func (d Doc) Map(f func(string) string) Doc {
	mapped := slices.Clone(d)
	for i := range mapped {
		spans := slices.Clone(mapped[i].Spans)
		for j := range spans {
			spans[j].Text = f(spans[j].Text)
		}
		mapped[i].Spans = spans
	}
	return mapped
}

// Fits reports whether one message can hold d.
func (d Doc) Fits() bool {
	var used load
	for _, b := range d {
		used = used.withBlock(b)
	}
	return used.fits()
}

// load is how much of each limit a document uses.
type load struct{ length, blocks, styled, urlBytes int }

func (l load) fits() bool {
	return l.length <= MaxLen && l.blocks <= MaxBlocks && l.styled <= MaxStyled && l.urlBytes <= MaxURLBytes
}

func (l load) withBlock(b Block) load {
	if l.blocks > 0 {
		l.length++
		if b.Gap {
			l.length++
		}
	}
	l.blocks++
	if b.Kind != Paragraph {
		l.styled++
	}
	for _, span := range b.Spans {
		l = l.withLook(span)
		l.length += Len(span.Text)
	}
	return l
}

// withLook adds a span's style and link, but not its text.
func (l load) withLook(s Span) load {
	l.styled += bits.OnesCount8(uint8(s.Style))
	if s.URL != "" {
		l.styled++
		l.urlBytes += len(s.URL)
	}
	return l
}

// Split divides d into pieces that each fit a message and are not blank. It
// breaks between blocks if it can, else between lines, words or characters, and
// drops nothing but white space. A link too long for any message becomes text.
func Split(d Doc) []Doc {
	var s splitter
	for _, b := range d {
		b.Spans = sendable(b.Spans)
		switch {
		case s.used.withBlock(b).fits():
			s.add(b)
		case load{}.withBlock(b).fits():
			s.flush()
			s.add(b)
		default:
			s.divide(b)
		}
	}
	s.flush()
	return s.pieces
}

func sendable(spans []Span) []Span {
	var kept []Span
	for _, span := range spans {
		if len(span.URL) > MaxURLBytes {
			span.Text, span.URL = span.Text+" ("+span.URL+")", ""
		}
		if span.Text != "" {
			kept = append(kept, span)
		}
	}
	return kept
}

type splitter struct {
	pieces []Doc
	piece  Doc
	used   load // by piece
}

func (s *splitter) add(b Block) {
	if !blank(b.String()) {
		s.piece, s.used = append(s.piece, b), s.used.withBlock(b)
	}
}

func (s *splitter) flush() {
	if len(s.piece) > 0 {
		s.pieces = append(s.pieces, s.piece)
	}
	s.piece, s.used = nil, load{}
}

// divide spreads a block that no message can hold over several. It consumes b.Spans.
func (s *splitter) divide(b Block) {
	// A short opening, such as the speaker's name, is not left to stand alone.
	if s.used.length > MaxLen/4 || s.used.styled > MaxStyled/4 || s.used.urlBytes > 0 {
		s.flush()
	}
	text, rest := b.String(), b.Spans
	for {
		b.Spans = nil
		limit := room(s.used.withBlock(b), rest)
		if limit == len(text) {
			b.Spans = rest
			s.add(b)
			return
		}
		end, next := breakAt(text, limit)
		b.Spans, rest = take(rest, end)
		_, rest = take(rest, next-end)
		text = text[next:]
		s.add(b)
		s.flush()
	}
}

// room returns how many bytes of spans can be added to used.
func room(used load, spans []Span) int {
	total := 0
	for _, span := range spans {
		if used = used.withLook(span); !used.fits() {
			break
		}
		n := bytesWithin(span.Text, MaxLen-used.length)
		total += n
		if n < len(span.Text) {
			break
		}
		used.length += Len(span.Text)
	}
	return total
}

// take removes the first n bytes of text from spans, which it changes.
func take(spans []Span, n int) (taken, rest []Span) {
	for n > 0 {
		span := spans[0]
		if n < len(span.Text) {
			span.Text, spans[0].Text = span.Text[:n], span.Text[n:]
		} else {
			spans = spans[1:]
		}
		taken, n = append(taken, span), n-len(span.Text)
	}
	return taken, spans
}
