package web

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
)

// text shows what someone else wrote. It is nil if there is nothing to show.
func text(s string) g.Node { return g.If(s != "", g.Text(safetext.Prose(s))) }

// masked is text without the secrets that it may hold.
func masked(s string) g.Node { return text(safetext.Mask(s)) }

// exact shows a short text of which every character matters.
func exact(s string) g.Node { return g.If(s != "", h.Code(g.Text(safetext.Exact(s)))) }

// advice shows words of the gateway's own, in which commands stand between backticks.
func advice(s string) g.Node {
	var all g.Group
	for i, part := range strings.Split(safetext.Mask(s), "`") {
		if i%2 == 1 {
			all = append(all, h.Code(text(part)))
		} else {
			all = append(all, text(part))
		}
	}
	return all
}

// action shows all of what is to be approved, with a diff's lines in colour. Each line
// is an element, which the style numbers, so that none can pass for a wrapped one.
func action(s string) g.Node {
	s = safetext.Exact(s)
	isDiff := strings.Contains(s, "\n@@") || strings.Contains(s, "\n*** Begin Patch")
	var lines g.Group
	inHunk := false // before one, "---" and "+++" name the file
	for line := range strings.Lines(s) {
		class := "context"
		switch {
		case !isDiff:
		case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, "*** "):
			class, inHunk = "hunk", true
		case inHunk && line[0] == '+':
			class = "added"
		case inHunk && line[0] == '-':
			class = "removed"
		}
		lines = append(lines, h.Span(h.Class(class), g.Text(line)))
	}
	return h.Pre(h.Class("action"), h.Code(lines))
}

// markdown shows a message as the chats do: HTML in it is text, and an image a link.
func markdown(source string) g.Node {
	return h.Div(h.Class("prose"), g.Map(richtext.Markdown(source), func(b richtext.Block) g.Node {
		content := g.Group{g.If(b.Gap, h.Class("gap")), g.Map(b.Spans, span)}
		switch b.Kind {
		case richtext.Quote:
			return h.BlockQuote(content)
		case richtext.Preformatted:
			return h.Pre(content)
		}
		return h.P(content)
	}))
}

var styles = []struct {
	style   richtext.Style
	element string
}{{richtext.Code, "code"}, {richtext.Bold, "strong"}, {richtext.Italic, "em"}, {richtext.Strike, "s"}}

func span(s richtext.Span) g.Node {
	node := text(s.Text)
	for _, style := range styles {
		if s.Style&style.style != 0 {
			node = g.El(style.element, node)
		}
	}
	if s.URL != "" {
		node = h.A(h.Href(s.URL), h.Title(s.URL), h.Rel("noopener noreferrer nofollow"), node)
	}
	return node
}
