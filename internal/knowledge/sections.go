package knowledge

import (
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/coordigent/coordigent/internal/richtext"
)

const maxTitleChars = 120

func isMarkdown(file string) bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".mdc"}, strings.ToLower(path.Ext(file)))
}

// heading is a title, and where its lines start and end in the file.
type heading struct {
	level      int
	title      string
	start, end int
}

// sections divides a file at its headings, and then into pieces of at most
// pieceChars characters.
func sections(file, source string, pieceChars int) []Section {
	var (
		found []Section
		open  []heading // the path to the current text
		from  int
	)
	closeAt := func(end int) {
		titles := make([]string, len(open))
		for i, h := range open {
			titles[i] = h.title
		}
		for _, piece := range pieces(source[from:end], pieceChars) {
			found = append(found, Section{File: file, Heading: strings.Join(titles, " > "), Text: piece})
		}
	}
	if isMarkdown(file) {
		for _, h := range headings(source) {
			closeAt(h.start)
			open = append(slices.DeleteFunc(open, func(o heading) bool { return o.level >= h.level }), h)
			from = h.end
		}
	}
	closeAt(len(source))
	return found
}

// headings finds those of a Markdown file that are not inside a list or a quote.
func headings(source string) []heading {
	offset := frontMatterLen(source)
	body := []byte(source[offset:])
	document := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(body))
	var found []heading
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		h, ok := node.(*ast.Heading)
		if !ok || h.Lines().Len() == 0 {
			continue
		}
		first, last := offset+h.Lines().At(0).Start, offset+h.Lines().At(h.Lines().Len()-1).Start
		start, end := strings.LastIndexByte(source[:first], '\n')+1, nextLine(source, last)
		if underlined := !strings.Contains(source[start:first], "#"); underlined {
			end = nextLine(source, end)
		}
		title := strings.Join(strings.Fields(string(h.Lines().Value(body))), " ")
		found = append(found, heading{h.Level, richtext.Cut(title, maxTitleChars), start, end})
	}
	return found
}

// frontMatterLen measures a YAML header, which Markdown would take for a heading.
func frontMatterLen(source string) int {
	if end := strings.Index(source, "\n---\n"); end >= 0 && strings.HasPrefix(source, "---\n") {
		return end + len("\n---\n")
	}
	return 0
}

func nextLine(source string, at int) int {
	if i := strings.IndexByte(source[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(source)
}

// pieces splits text at the largest break that leaves a piece well filled.
func pieces(rest string, chars int) []string {
	var all []string
	for rest != "" {
		end := byteOffset(rest, chars)
		if end < len(rest) {
			for _, separator := range []string{"\n\n", "\n", ". ", "。", " "} {
				if i := strings.LastIndex(rest[:end], separator); i > end/3 {
					end = i + len(separator)
					break
				}
			}
		}
		if piece := strings.TrimLeft(strings.TrimRight(rest[:end], " \t\n"), "\n"); piece != "" {
			all = append(all, piece)
		}
		rest = rest[end:]
	}
	return all
}

func byteOffset(s string, chars int) int {
	for i := range s {
		if chars--; chars < 0 {
			return i
		}
	}
	return len(s)
}
