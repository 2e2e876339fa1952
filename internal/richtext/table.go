package richtext

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"golang.org/x/text/width"
)

// maxColumn is the most that a cell is padded to. A wider cell pushes its own
// row out of line instead of widening every row.
const maxColumn = 40

// table sets a table as text for a fixed-width font.
func table(t *gfm.Table, source []byte) string {
	var rows [][]string
	widths := make([]int, len(t.Alignments))
	for row := t.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			text := Line(inlines(cell, source, 0)...).String()
			widths[len(cells)] = max(widths[len(cells)], min(columns(text), maxColumn), 1)
			cells = append(cells, text)
		}
		if extra := beyond(row.LastChild(), source); extra != "" {
			cells = append(cells, extra)
		}
		rows = append(rows, cells)
	}

	var lines []string
	for _, cells := range rows {
		for i, w := range widths {
			cells[i] = pad(cells[i], w, t.Alignments[i])
		}
		lines = append(lines, strings.TrimRight(strings.Join(cells, " | "), " "))
		if len(lines) == 1 {
			lines = append(lines, rule(widths))
		}
	}
	return strings.Join(lines, "\n")
}

// beyond returns what follows a row's last cell on its line: the cells for which
// the header has no column, and which the parser leaves out.
func beyond(last ast.Node, source []byte) string {
	if last == nil || last.Lines().Len() == 0 {
		return ""
	}
	rest, _, _ := bytes.Cut(source[last.Lines().At(0).Stop:], []byte("\n"))
	return strings.Trim(string(rest), " \t|")
}

func rule(widths []int) string {
	dashes := make([]string, len(widths))
	for i, w := range widths {
		dashes[i] = strings.Repeat("-", w)
	}
	return strings.Join(dashes, "-+-")
}

func pad(text string, to int, alignment gfm.Alignment) string {
	missing, left := max(0, to-columns(text)), 0
	if alignment == gfm.AlignRight {
		left = missing
	}
	if alignment == gfm.AlignCenter {
		left = missing / 2
	}
	return strings.Repeat(" ", left) + text + strings.Repeat(" ", missing-left)
}

// columns estimates how wide text is in a fixed-width font.
func columns(text string) int {
	n, previous := 0, rune(0)
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case previous == joiner, extends(r) && !unicode.Is(unicode.Mc, r):
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
		previous = r
	}
	return n
}
