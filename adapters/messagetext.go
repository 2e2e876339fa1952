package adapters

import (
	"slices"
	"strings"

	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/relay"
)

const (
	agentIcon  = "🤖"
	personIcon = "👤"
)

// markdown parses an agent's or a person's text. Secrets are masked before,
// while they are in one piece, and again after, when escapes have been undone.
func markdown(text string) rt.Doc {
	doc := rt.Markdown(safetext.Mask(text)).Map(prose)
	for i, b := range doc {
		// Quoted, it cannot pass for the line that says who speaks.
		if b.Kind == rt.Paragraph && strings.ContainsAny(b.String(), agentIcon+personIcon) {
			doc[i].Kind = rt.Quote
		}
	}
	return doc
}

// appendMessage adds m to a post, under a line that says who speaks unless the
// message before it in the post says the same.
func appendMessage(text rt.Doc, before []relay.Message, m relay.Message, mirror bool) rt.Doc {
	var blocks rt.Doc
	if n := len(before); n == 0 || before[n-1].From != m.From || before[n-1].Recipients() != m.Recipients() {
		blocks = rt.Doc{speaker(m, mirror).Spaced()}
	}
	// Paragraphs are joined, since a message has room for few blocks.
	for _, b := range append(blocks, markdown(m.Text)...) {
		n := len(text)
		if n == 0 || b.Kind != rt.Paragraph || text[n-1].Kind != rt.Paragraph {
			text = append(text, b)
			continue
		}
		separator := rt.Plain("\n")
		if b.Gap {
			separator = rt.Plain("\n\n")
		}
		text[n-1].Spans = slices.Concat(text[n-1].Spans, []rt.Span{separator}, b.Spans)
	}
	return text
}

func speaker(m relay.Message, mirror bool) rt.Block {
	icon := agentIcon
	if m.From.Kind == relay.PersonParty {
		icon = personIcon
	}
	line := rt.Line(rt.Strong(icon + " " + m.From.String()))
	if mirror {
		line.Spans = append(line.Spans, rt.Plain(" → "+rt.Cut(m.Recipients(), 200)))
	}
	return line
}

// subjectLine shows a message's subject, unless that is only how its text begins.
func subjectLine(m relay.Message) rt.Doc {
	if strings.HasPrefix(strings.Join(strings.Fields(m.Text), " "), strings.TrimSuffix(m.Subject, "…")) {
		return nil
	}
	return rt.Doc{rt.Line(rt.Strong("💬 " + prose(m.Subject)))}
}
