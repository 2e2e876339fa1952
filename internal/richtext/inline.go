package richtext

import (
	"bytes"
	"net/url"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

// inlines flattens the content of a paragraph, heading or table cell.
func inlines(block ast.Node, source []byte, style Style) []Span {
	w := spanWriter{source: source, inCell: block.Kind() == gfm.KindTableCell}
	w.children(block, Span{Style: style})
	return w.spans
}

// spanWriter's methods take the style and link in force as a span with no text.
type spanWriter struct {
	source []byte
	inCell bool // the spans will be preformatted, so links cannot be followed
	spans  []Span
}

func (w *spanWriter) write(text string, look Span) {
	look.Text = text
	w.spans = append(w.spans, look)
}

func (w *spanWriter) children(parent ast.Node, look Span) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		w.node(n, look)
	}
}

func (w *spanWriter) node(n ast.Node, look Span) {
	switch n := n.(type) {
	case *ast.Text:
		w.text(n, look)
	case *ast.CodeSpan:
		w.code(n, look)
	case *ast.Emphasis:
		if n.Level == 1 {
			look.Style |= Italic
		} else {
			look.Style |= Bold
		}
		w.children(n, look)
	case *gfm.Strikethrough:
		look.Style |= Strike
		w.children(n, look)
	case *gfm.TaskCheckBox:
		if n.IsChecked {
			w.write("☑ ", look)
		} else {
			w.write("☐ ", look)
		}
	case *ast.Link:
		w.link(n, "[", unescape(n.Destination), unescape(n.Title), look)
	case *ast.Image:
		w.link(n, "![", unescape(n.Destination), unescape(n.Title), look)
	case *ast.AutoLink:
		w.autoLink(n, look)
	default:
		w.children(n, look)
	}
}

func (w *spanWriter) text(n *ast.Text, look Span) {
	w.write(unescape(n.Value(w.source)), look)
	// A backslash after a space continues a shell line, and is kept.
	if end := n.Segment.Stop; n.HardLineBreak() && end > 0 && bytes.HasPrefix(w.source[end-1:], []byte(` \`)) {
		w.write(`\`, look)
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		w.write("\n", look)
	}
}

func (w *spanWriter) code(n *ast.CodeSpan, look Span) {
	if look.URL == "" {
		look.Style = Code
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		if text, ok := child.(*ast.Text); ok {
			code := string(text.Value(w.source))
			if w.inCell {
				code = strings.ReplaceAll(code, `\|`, "|")
			}
			w.write(code, look)
		}
	}
}

// link writes a link or an image. One that cannot be followed keeps its
// brackets, since it may be code such as handlers[i](ctx).
func (w *spanWriter) link(n ast.Node, opening, target, title string, look Span) {
	if title != "" {
		title = ` "` + title + `"`
	}
	linked := look
	linked.URL = followable(target)
	if linked.URL == "" || look.URL != "" || w.inCell {
		w.write(opening, look)
		w.children(n, look)
		w.write("]("+target+title+")", look)
		return
	}
	label := len(w.spans)
	w.children(n, linked)
	if blank(Line(w.spans[label:]...).String()) {
		w.write(target, linked)
	}
	w.write(title, look)
}

func (w *spanWriter) autoLink(n *ast.AutoLink, look Span) {
	label := string(n.Label(w.source))
	target := followable(label)
	if n.AutoLinkType == ast.AutoLinkEmail {
		target = followable("mailto:" + label)
	}
	if target == "" { // such as the end of vector<std::string>
		w.write("<"+label+">", look)
		return
	}
	if look.URL == "" {
		look.URL = target
	}
	w.write(label, look)
}

// followable returns target as the URL of a span, or "" if it cannot be one.
func followable(target string) string {
	unsafe := func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(` <>"|\`, r) }
	if len(target) > MaxURLBytes || strings.ContainsFunc(target, unsafe) {
		return ""
	}
	u, err := url.Parse(target)
	if err != nil {
		return ""
	}
	web := (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
	if web || (u.Scheme == "mailto" && u.Opaque != "") {
		return u.Scheme + target[len(u.Scheme):]
	}
	return ""
}

func unescape(text []byte) string { return string(util.UnescapePunctuations(text)) }
