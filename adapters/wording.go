package adapters

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
)

// oneLine is [safetext.Exact] for a field that must not pass for the lines after it.
func oneLine(text string) string {
	return strings.ReplaceAll(safetext.Exact(text), "\n", "‹U+000A›")
}

// prose prepares running text.
func prose(text string) string { return safetext.Prose(safetext.Mask(text)) }

// notice is a few words of the gateway's own, which may quote a user's.
func notice(format string, args ...any) Content {
	text := rt.Cut(prose(fmt.Sprintf(format, args...)), 1500)
	var spans []rt.Span
	for i, part := range strings.Split(text, "`") {
		if part != "" {
			spans = append(spans, rt.Span{Text: part, Style: rt.Style(i%2) * rt.Code})
		}
	}
	return Content{Text: rt.Doc{rt.Line(spans...)}}
}

// sentences joins the parts that are not empty.
func sentences(parts ...string) string {
	var list []string
	for _, part := range parts {
		if first, size := utf8.DecodeRuneInString(part); size > 0 {
			list = append(list, string(unicode.ToUpper(first))+strings.TrimSuffix(part[size:], "."))
		}
	}
	return strings.Join(list, ". ")
}
