package telegram

import (
	"html"
	"net/url"
	"strings"

	"github.com/coordigent/coordigent/internal/richtext"
)

// maxEntities is how many styles Telegram keeps in a message. It drops the rest
// without a word.
const maxEntities = 100

var escapeText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

var styleTags = []struct {
	style richtext.Style
	tag   string
}{{richtext.Bold, "b"}, {richtext.Italic, "i"}, {richtext.Strike, "s"}, {richtext.Code, "code"}}

// toHTML renders doc for parse_mode=HTML, with every live word set as code.
// When that takes too many entities, it gives up style sooner than let one ping.
func toHTML(doc richtext.Doc) string {
	for _, wholeSpans := range []bool{false, true} {
		var w htmlWriter
		for i, block := range doc {
			if i > 0 {
				w.WriteByte('\n')
				if block.Gap {
					w.WriteByte('\n')
				}
			}
			w.block(block, wholeSpans)
		}
		if w.entities <= maxEntities {
			return w.String()
		}
	}
	return "<pre>" + escapeText(doc.String()) + "</pre>"
}

type htmlWriter struct {
	strings.Builder
	entities int
}

func (w *htmlWriter) block(block richtext.Block, wholeSpans bool) {
	if block.Kind == richtext.Preformatted {
		code := escapeText(block.String())
		if block.Lang != "" {
			code = `<code class="language-` + html.EscapeString(block.Lang) + `">` + code + "</code>"
		}
		w.WriteString(w.wrap("pre", "", code))
		return
	}
	var text strings.Builder
	for _, span := range defuse(block, wholeSpans) {
		text.WriteString(w.span(span))
	}
	if block.Kind == richtext.Quote {
		w.WriteString(w.wrap("blockquote", "", text.String()))
		return
	}
	w.WriteString(text.String())
}

func (w *htmlWriter) span(span richtext.Span) string {
	text := escapeText(span.Text)
	for _, s := range styleTags {
		if span.Style&s.style != 0 {
			text = w.wrap(s.tag, "", text)
		}
	}
	if span.URL != "" {
		text = w.wrap("a", ` href="`+html.EscapeString(span.URL)+`"`, text)
	}
	return text
}

func (w *htmlWriter) wrap(tag, attributes, inner string) string {
	if inner == "" {
		return ""
	}
	w.entities++
	return "<" + tag + attributes + ">" + inner + "</" + tag + ">"
}

// defuse returns the block's spans with each live word, or with wholeSpans each
// span that holds one, turned into code. A word may run across spans.
func defuse(block richtext.Block, wholeSpans bool) []richtext.Span {
	words := liveWords(block)
	var spans []richtext.Span
	end := 0
	for _, span := range block.Spans {
		start := end
		end += len(span.Text)
		text, at := span.Text, 0
		for _, word := range words {
			from, to := max(word.from, start)-start, min(word.to, end)-start
			if from >= to || span.Style&richtext.Code != 0 || isWebLink(span.URL) {
				continue
			}
			if wholeSpans {
				span = richtext.Mono(text)
				break
			}
			span.Text = text[at:from]
			spans = append(spans, span, richtext.Mono(text[from:to]))
			at = to
		}
		span.Text = text[at:]
		spans = append(spans, span)
	}
	return spans
}

// isWebLink reports whether Telegram will keep the link, in whose text it then
// looks for nothing. It drops a link to a host without a dot.
func isWebLink(address string) bool {
	u, err := url.Parse(address)
	return err == nil && isHTTP(address) && strings.Contains(strings.Trim(u.Hostname(), "."), ".")
}
