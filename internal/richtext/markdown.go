package richtext

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// Markdown parses GitHub's Markdown, in time linear in its length. The result
// has no empty span and no blank block, and may be too large to fit a message.
//
// Where a web page would hide or reinterpret what was typed, it stays as text:
// HTML, character references, link reference definitions and the links that use
// them, and links that no platform would open. Line breaks stay too.
func Markdown(source string) Doc {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\ufffd").Replace(strings.ToValidUTF8(source, "\ufffd"))
	// Without a final line break, goldmark loses a lone letter after a last fence.
	w := writer{source: []byte(source + "\n")}
	w.children(markdownParser().Parse(text.NewReader(w.source)))
	if len(w.doc) == 0 && !blank(source) {
		return Text(strings.TrimSpace(source)) // nothing but marks
	}
	for i := range w.doc {
		w.doc[i].Spans = merge(w.doc[i].Spans)
	}
	return w.doc
}

// writer flattens a tree of blocks into a Doc.
type writer struct {
	source []byte
	doc    Doc

	gap    bool // an empty line is due
	quoted bool
	indent string // what each line starts with
	marker string // what the next line starts with instead, if it opens a list item
}

func (w *writer) children(parent ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if n != parent.FirstChild() {
			w.gap = w.gap || n.HasBlankPreviousLines() || n.Kind() == gfm.KindTable
		}
		w.block(n)
	}
}

func (w *writer) block(n ast.Node) {
	switch n := n.(type) {
	case *ast.Heading:
		w.lines(inlines(n, w.source, Bold))
	case *ast.ThematicBreak:
		w.lines([]Span{Plain("———")})
	case *ast.CodeBlock:
		w.code("", string(n.Lines().Value(w.source)))
	case *ast.FencedCodeBlock:
		w.fence(n)
	case *gfm.Table:
		w.code("", table(n, w.source))
	case *ast.Blockquote:
		w.quote(n)
	case *ast.List:
		w.list(n)
	default:
		w.lines(inlines(n, w.source, 0))
	}
}

func (w *writer) quote(n *ast.Blockquote) {
	quoted, indent := w.quoted, w.indent
	if quoted { // platforms have one level of quotation
		w.indent += "> "
		if w.marker != "" {
			w.marker += "> "
		}
	}
	w.quoted = true
	w.children(n)
	w.quoted, w.indent = quoted, indent
}

func (w *writer) list(list *ast.List) {
	indent, number := w.indent, list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := "• "
		if list.IsOrdered() {
			// "1. 1. 1." asks to be counted; "2. 5." may answer questions 2 and 5.
			if typed, ok := w.typedNumber(item); ok && typed != list.Start {
				number = typed
			}
			marker = strconv.Itoa(number) + string(list.Marker) + " "
			number++
		}
		if w.marker == "" {
			w.marker = indent
		}
		w.marker += marker
		w.indent = indent + strings.Repeat(" ", Len(marker))
		w.gap = w.gap || (item != list.FirstChild() && !list.IsTight)
		w.children(item)
		w.flushMarker()
	}
	w.indent = indent
}

func (w *writer) typedNumber(item ast.Node) (int, bool) {
	line := bytes.TrimLeft(w.source[min(max(item.Pos(), 0), len(w.source)):], " \t")
	digits := len(line) - len(bytes.TrimLeft(line, "0123456789"))
	number, err := strconv.Atoi(string(line[:digits]))
	return number, err == nil
}

// fence writes fenced code. Words after the fence that are not just the name of
// a language are its first line, which is how people type code in chat.
func (w *writer) fence(n *ast.FencedCodeBlock) {
	info, code := "", string(n.Lines().Value(w.source))
	if n.Info != nil {
		info = string(n.Info.Value(w.source))
	}
	if !isLang(info) || blank(code) {
		info, code = "", info+"\n"+code
	}
	w.code(info, code)
}

func isLang(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+#._-"
	return len(name) <= 32 && strings.Trim(name, allowed) == ""
}

func (w *writer) code(lang, code string) {
	if blank(code) {
		return
	}
	w.flushMarker()
	block := Pre(strings.Trim(code, "\n"))
	block.Lang = lang
	w.add(block)
}

// flushMarker writes the marker of an item that does not start with text.
func (w *writer) flushMarker() {
	if w.marker != "" {
		w.text([]Span{Plain(strings.TrimRight(w.marker, " "))})
	}
}

// lines writes spans behind the current marker and indentation.
func (w *writer) lines(spans []Span) {
	if blank(Line(spans...).String()) {
		return
	}
	start := w.marker
	if start == "" {
		start = w.indent
	}
	indented := []Span{Plain(start)}
	for _, span := range spans {
		span.Text = strings.ReplaceAll(span.Text, "\n", "\n"+w.indent)
		indented = append(indented, span)
	}
	w.text(indented)
}

// text carries on the last block where it can, so that a list is one block.
func (w *writer) text(spans []Span) {
	w.marker = ""
	kind := Paragraph
	if w.quoted {
		kind = Quote
	}
	if last := len(w.doc) - 1; last >= 0 && !w.gap && w.doc[last].Kind == kind {
		w.doc[last].Spans = append(append(w.doc[last].Spans, Plain("\n")), spans...)
		return
	}
	w.add(Block{Kind: kind, Spans: spans})
}

func (w *writer) add(b Block) {
	b.Gap = w.gap && len(w.doc) > 0
	w.doc, w.gap = append(w.doc, b), false
}

// merge joins neighbours of one style and link, and drops empty spans. Space
// that stands alone loses its style, which would show nothing and yet count.
func merge(spans []Span) []Span {
	spans = slices.DeleteFunc(spans, func(s Span) bool { return s.Text == "" })
	spans = joinAlike(spans)
	for i, span := range spans {
		if blank(span.Text) {
			spans[i] = Plain(span.Text)
		}
	}
	return joinAlike(spans)
}

func joinAlike(spans []Span) []Span {
	var joined []Span
	for len(spans) > 0 {
		first, n := spans[0], 1
		for n < len(spans) && spans[n].Style == first.Style && spans[n].URL == first.URL {
			n++
		}
		first.Text = Line(spans[:n]...).String()
		joined, spans = append(joined, first), spans[n:]
	}
	return joined
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }
